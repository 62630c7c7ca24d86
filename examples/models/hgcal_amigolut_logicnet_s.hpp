#pragma once

#include "hgcal_sensor.hpp"

#include <hardwire/model/regression.hpp>

#include <cstdint>

namespace hw = hardwire;

using hgcal_logicnet_s_member =
    hw::network<hw::layer<hw::shape{.neurons = 128, .fan_in = 2, .bits = 2}>,
                hw::layer<hw::shape{.neurons = 256, .fan_in = 6, .bits = 2}>,
                hw::layer<hw::shape{.neurons = 128, .fan_in = 5, .bits = 2}>,
                hw::layer<hw::shape{.neurons = 128, .fan_in = 4, .bits = 6}>,
                hw::layer<hw::shape{.neurons = 16, .fan_in = 2, .bits = 6}>>;

/// AmigoLUT-LogicNet-S for the HGCal: a module's 48 charges, compressed to 16 values.
template <std::uint32_t Members>
struct hgcal_amigolut_logicnet_s
    : hw::autoencoder<hw::quantised<48, 6, hw::row_scaling::power_of_two_sum>,
                      hw::amigolut<Members, hgcal_logicnet_s_member, hw::input_bits<4>>,
                      hw::decoder<128, 64>> {
  static constexpr hw::recipe recipe = hgcal_recipe;
};

using hgcal_amigolut_logicnet_s_1 = hgcal_amigolut_logicnet_s<1>;
using hgcal_amigolut_logicnet_s_2 = hgcal_amigolut_logicnet_s<2>;
using hgcal_amigolut_logicnet_s_16 = hgcal_amigolut_logicnet_s<16>;
