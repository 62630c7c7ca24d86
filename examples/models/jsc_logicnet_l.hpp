#pragma once

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/types.hpp>

namespace hw = hardwire;

/// LogicNets' JSC-L: five kinds of jet from 16 features. Tables have 12 to 15 address bits.
struct jsc_logicnet_l
    : hw::classifier<hw::quantised<16, 4>,
                     hw::network<hw::layer<hw::shape{.neurons = 32, .fan_in = 3, .bits = 3}>,
                                 hw::layer<hw::shape{.neurons = 64, .fan_in = 4, .bits = 3}>,
                                 hw::layer<hw::shape{.neurons = 192, .fan_in = 4, .bits = 3}>,
                                 hw::layer<hw::shape{.neurons = 192, .fan_in = 4, .bits = 3}>,
                                 hw::layer<hw::shape{.neurons = 16, .fan_in = 4, .bits = 3}>,
                                 hw::layer<hw::shape{.neurons = 5, .fan_in = 5, .bits = 7}>>> {
  static constexpr hw::recipe recipe{.epochs = 100, .weight_decay = 0.5F, .input_noise = 0.06F};
};
