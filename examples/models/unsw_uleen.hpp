#pragma once

#include "unsw_flows.hpp"

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/weightless.hpp>

namespace hw = hardwire;

/// ULEEN for intrusion detection, as in Table I of "LogicNets vs. ULEEN". Sixteen filters are too
/// few for random wiring, which costs about three points.
struct unsw_uleen
    : hw::classifier<hw::thermometer<unsw_features, 4, hw::spacing::quantile>,
                     hw::uleen<2, hw::filter{.inputs = 10, .entries = 64, .hashes = 1}>> {
  static constexpr hw::recipe recipe{
      .epochs = 30, .input_noise = 0, .dropout = 0, .pruned = 0, .wiring_rounds = 48};
  static constexpr hw::preparation preparation = unsw_preparation;
};
