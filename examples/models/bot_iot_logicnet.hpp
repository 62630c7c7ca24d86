#pragma once

#include "bot_iot_flows.hpp"

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/types.hpp>

namespace hw = hardwire;

/// The layers of LogicNets' NID-M, on two bits a column and with a score a class.
struct bot_iot_logicnet
    : hw::classifier<hw::quantised<bot_iot_features, 2>,
                     hw::network<hw::layer<hw::shape{.neurons = 593, .fan_in = 7, .bits = 2}>,
                                 hw::layer<hw::shape{.neurons = 256, .fan_in = 7, .bits = 2}>,
                                 hw::layer<hw::shape{.neurons = 128, .fan_in = 7, .bits = 2}>,
                                 hw::layer<hw::shape{.neurons = 128, .fan_in = 7, .bits = 2}>,
                                 hw::layer<hw::shape{.neurons = 2, .fan_in = 7, .bits = 2}>>> {
  static constexpr hw::recipe recipe{.epochs = 100};
  static constexpr hw::preparation preparation = bot_iot_preparation;
};
