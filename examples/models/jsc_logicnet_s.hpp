#pragma once

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/types.hpp>

namespace hw = hardwire;

/// LogicNets' JSC-S: five kinds of jet from 16 features. Each table has six address bits.
struct jsc_logicnet_s
    : hw::classifier<hw::quantised<16, 2>,
                     hw::network<hw::layer<hw::shape{.neurons = 64, .fan_in = 3, .bits = 2}>,
                                 hw::layer<hw::shape{.neurons = 32, .fan_in = 3, .bits = 2}>,
                                 hw::layer<hw::shape{.neurons = 32, .fan_in = 3, .bits = 2}>,
                                 hw::layer<hw::shape{.neurons = 32, .fan_in = 3, .bits = 2}>,
                                 hw::layer<hw::shape{.neurons = 5, .fan_in = 3, .bits = 2}>>> {
  // For a sample of 1,000 jets. The full set needs fewer epochs and less noise.
  static constexpr hw::recipe recipe{.epochs = 500, .weight_decay = 0.5F, .input_noise = 0.06F};
};
