#pragma once

#include "hgcal_sensor.hpp"

#include <hardwire/model/regression.hpp>

#include <cstdint>

namespace hw = hardwire;

using hgcal_polylut_member =
    hw::network<hw::layer<hw::shape{.neurons = 512, .fan_in = 2, .bits = 3}, hw::polylut<2>>,
                hw::layer<hw::shape{.neurons = 512, .fan_in = 4, .bits = 3}, hw::polylut<2>>,
                hw::layer<hw::shape{.neurons = 64, .fan_in = 5, .bits = 4}, hw::polylut<2>>,
                hw::layer<hw::shape{.neurons = 16, .fan_in = 3, .bits = 5}, hw::polylut<2>>>;

/// AmigoLUT-PolyLUT for the HGCal: a module's 48 charges, compressed to 16 values.
template <std::uint32_t Members>
struct hgcal_amigolut_polylut
    : hw::autoencoder<hw::quantised<48, 6, hw::row_scaling::power_of_two_sum>,
                      hw::amigolut<Members, hgcal_polylut_member, hw::input_bits<6>>,
                      hw::decoder<128, 64>> {
  static constexpr hw::recipe recipe = hgcal_recipe;
};

using hgcal_amigolut_polylut_2 = hgcal_amigolut_polylut<2>;
