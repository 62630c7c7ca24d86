#pragma once

#include "higgs_events.hpp"

#include <hardwire/model/kanele.hpp>
#include <hardwire/model/recipe.hpp>

namespace hw = hardwire;

/// KANELÉ for Higgs signal against background. A fifth of its 592 edges stay.
struct higgs_kanele
    : hw::classifier<
          hw::quantised<higgs_features, 5>,
          hw::kanele<hw::splines{.grid = 5, .degree = 3}, hw::nodes{.count = 16, .bits = 5},
                     hw::nodes{.count = 8, .bits = 5}, hw::nodes{.count = 2, .bits = 5}>> {
  static constexpr hw::recipe recipe{.epochs = 60,
                                     .weight_decay = 0.3F,
                                     .input_noise = 0.01F,
                                     .pruned = 0.8F,
                                     .fine_tuning = 0.3F};
  static constexpr hw::preparation preparation = higgs_preparation;
};
