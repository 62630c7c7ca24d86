#pragma once

#include "bot_iot_flows.hpp"

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/weightless.hpp>

namespace hw = hardwire;

/// ULEEN for botnet traffic, as in Table I of "LogicNets vs. ULEEN".
struct bot_iot_uleen
    : hw::classifier<hw::thermometer<bot_iot_features, 8, hw::spacing::quantile>,
                     hw::uleen<2, hw::filter{.inputs = 12, .entries = 128, .hashes = 1}>> {
  static constexpr hw::recipe recipe{.epochs = 100, .batch = 128};
  static constexpr hw::preparation preparation = bot_iot_preparation;
};
