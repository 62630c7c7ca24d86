#pragma once

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/types.hpp>

namespace hw = hardwire;

/// LogicNets for MNIST with learned wiring, in a quarter of the LUTs of `mnist_logicnet_xs`. Each
/// bit of a hidden neuron is one six-input LUT.
struct mnist_logicnet_wired
    : hw::classifier<hw::quantised<784, 1>,
                     hw::network<hw::layer<hw::shape{.neurons = 480, .fan_in = 6, .bits = 1}>,
                                 hw::layer<hw::shape{.neurons = 180, .fan_in = 6, .bits = 1}>,
                                 hw::layer<hw::shape{.neurons = 50, .fan_in = 6, .bits = 2}>,
                                 hw::layer<hw::shape{.neurons = 10, .fan_in = 4, .bits = 4}>>> {
  static constexpr hw::recipe recipe{
      .epochs = 400, .batch = 512, .input_noise = 0.02F, .candidates = 8};
};
