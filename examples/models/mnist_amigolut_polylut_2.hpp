#pragma once

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/types.hpp>

namespace hw = hardwire;

using mnist_amigolut_polylut_2_member =
    hw::network<hw::layer<hw::shape{.neurons = 600, .fan_in = 4, .bits = 2}, hw::polylut<3>>,
                hw::layer<hw::shape{.neurons = 300, .fan_in = 4, .bits = 2}, hw::polylut<3>>,
                hw::layer<hw::shape{.neurons = 300, .fan_in = 4, .bits = 2}, hw::polylut<3>>,
                hw::layer<hw::shape{.neurons = 10, .fan_in = 4, .bits = 2}, hw::polylut<3>>>;

/// AmigoLUT-PolyLUT for MNIST, with two members.
struct mnist_amigolut_polylut_2
    : hw::classifier<hw::quantised<784, 6>,
                     hw::amigolut<2, mnist_amigolut_polylut_2_member, hw::input_bits<2>>> {
  static constexpr hw::recipe recipe{.epochs = 60, .input_noise = 0.005F};
};
