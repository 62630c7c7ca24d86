#pragma once

#include "unsw_flows.hpp"

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/types.hpp>

namespace hw = hardwire;

/// The layers of LogicNets' NID-M. That reads 593 prepared bits and gives one score; this reads two
/// bits a column and gives a score a class.
struct unsw_logicnet
    : hw::classifier<hw::quantised<unsw_features, 2>,
                     hw::network<hw::layer<hw::shape{.neurons = 593, .fan_in = 7, .bits = 2}>,
                                 hw::layer<hw::shape{.neurons = 256, .fan_in = 7, .bits = 2}>,
                                 hw::layer<hw::shape{.neurons = 128, .fan_in = 7, .bits = 2}>,
                                 hw::layer<hw::shape{.neurons = 128, .fan_in = 7, .bits = 2}>,
                                 hw::layer<hw::shape{.neurons = 2, .fan_in = 7, .bits = 2}>>> {
  static constexpr hw::recipe recipe{
      .epochs = 20, .learning_rate = 0.01F, .weight_decay = 0.01F, .input_noise = 0};
  static constexpr hw::preparation preparation = unsw_preparation;
};
