#pragma once

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/types.hpp>

namespace hw = hardwire;

using jsc_amigolut_neuralut_xs_4_member =
    hw::network<hw::layer<hw::shape{.neurons = 64, .fan_in = 3, .bits = 2}, hw::neuralut<16>>,
                hw::layer<hw::shape{.neurons = 5, .fan_in = 3, .bits = 2}, hw::neuralut<16>>>;

/// AmigoLUT-NeuraLUT-XS: four small NeuraLUT networks behind one shared 6-bit quantiser.
struct jsc_amigolut_neuralut_xs_4
    : hw::classifier<hw::quantised<16, 6>,
                     hw::amigolut<4, jsc_amigolut_neuralut_xs_4_member, hw::input_bits<2>>> {
  // For a sample of 1,000 jets. The full set needs fewer epochs and less noise.
  static constexpr hw::recipe recipe{.epochs = 200, .learning_rate = 0.01F, .input_noise = 0.06F};
};
