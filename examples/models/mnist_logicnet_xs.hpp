#pragma once

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/types.hpp>

namespace hw = hardwire;

/// The smallest LogicNets network for MNIST: one bit a pixel.
struct mnist_logicnet_xs
    : hw::classifier<hw::quantised<784, 1>,
                     hw::network<hw::layer<hw::shape{.neurons = 1024, .fan_in = 8, .bits = 1}>,
                                 hw::layer<hw::shape{.neurons = 1024, .fan_in = 8, .bits = 1}>,
                                 hw::layer<hw::shape{.neurons = 128, .fan_in = 8, .bits = 1}>,
                                 hw::layer<hw::shape{.neurons = 10, .fan_in = 8, .bits = 4}>>> {
  static constexpr hw::recipe recipe{.epochs = 100, .input_noise = 0.02F};
};
