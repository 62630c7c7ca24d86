#pragma once

#include "higgs_events.hpp"

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/types.hpp>

namespace hw = hardwire;

/// LogicNets for Higgs signal against background. The paper does not give its shape, so this is
/// ours.
struct higgs_logicnet
    : hw::classifier<hw::quantised<higgs_features, 3>,
                     hw::network<hw::layer<hw::shape{.neurons = 64, .fan_in = 3, .bits = 2}>,
                                 hw::layer<hw::shape{.neurons = 32, .fan_in = 4, .bits = 2}>,
                                 hw::layer<hw::shape{.neurons = 8, .fan_in = 4, .bits = 2}>,
                                 hw::layer<hw::shape{.neurons = 2, .fan_in = 4, .bits = 4}>>> {
  static constexpr hw::recipe recipe{.epochs = 60, .input_noise = 0.01F};
  static constexpr hw::preparation preparation = higgs_preparation;
};
