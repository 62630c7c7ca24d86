#pragma once

#include "higgs_events.hpp"

#include <hardwire/model/assemble.hpp>
#include <hardwire/model/recipe.hpp>

namespace hw = hardwire;

/// NeuraLUT-Assemble for Higgs signal against background: levels of 162, 54, 18, 6 and 2 tables.
struct higgs_assemble : hw::classifier<hw::quantised<higgs_features, 4>,
                                       hw::network<hw::assemble<hw::assembly{.leaves = 162,
                                                                             .roots = 2,
                                                                             .leaf_fan_in = 2,
                                                                             .fan_in = 3,
                                                                             .inner_bits = 2,
                                                                             .bits = 5}>>> {
  static constexpr hw::recipe recipe{
      .epochs = 60, .weight_decay = 0.02F, .input_noise = 0.05F, .candidates = 8};
  static constexpr hw::preparation preparation = higgs_preparation;
};
