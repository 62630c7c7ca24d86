#pragma once

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/types.hpp>

namespace hw = hardwire;

using jsc_amigolut_neuralut_s_32_member =
    hw::network<hw::layer<hw::shape{.neurons = 64, .fan_in = 3, .bits = 2}, hw::neuralut<16>>,
                hw::layer<hw::shape{.neurons = 5, .fan_in = 3, .bits = 2}, hw::neuralut<16>>>;

/// AmigoLUT-NeuraLUT-S: 32 members that read four bits of each feature, in 12-bit tables.
struct jsc_amigolut_neuralut_s_32
    : hw::classifier<hw::quantised<16, 6>,
                     hw::amigolut<32, jsc_amigolut_neuralut_s_32_member, hw::input_bits<4>>> {
  // For a sample of 1,000 jets. The full set needs fewer epochs and less noise.
  static constexpr hw::recipe recipe{.epochs = 200, .learning_rate = 0.01F, .input_noise = 0.06F};
};
