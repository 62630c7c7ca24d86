#pragma once

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/types.hpp>

namespace hw = hardwire;

using mnist_amigolut_neuralut_4_member =
    hw::network<hw::layer<hw::shape{.neurons = 600, .fan_in = 4, .bits = 2}, hw::neuralut<16>>,
                hw::layer<hw::shape{.neurons = 300, .fan_in = 4, .bits = 2}, hw::neuralut<16>>,
                hw::layer<hw::shape{.neurons = 300, .fan_in = 4, .bits = 2}, hw::neuralut<16>>,
                hw::layer<hw::shape{.neurons = 10, .fan_in = 4, .bits = 2}, hw::neuralut<16>>>;

/// AmigoLUT-NeuraLUT for MNIST, with four members.
struct mnist_amigolut_neuralut_4
    : hw::classifier<hw::quantised<784, 6>,
                     hw::amigolut<4, mnist_amigolut_neuralut_4_member, hw::input_bits<2>>> {
  static constexpr hw::recipe recipe{.epochs = 20, .learning_rate = 0.01F, .input_noise = 0.005F};
};
