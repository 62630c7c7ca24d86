#pragma once

#include "higgs_events.hpp"

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/weightless.hpp>

namespace hw = hardwire;

/// ULEEN for Higgs signal against background, as in Table I of "LogicNets vs. ULEEN".
struct higgs_uleen
    : hw::classifier<hw::thermometer<higgs_features, 12, hw::spacing::quantile>,
                     hw::uleen<2, hw::filter{.inputs = 6, .entries = 16, .hashes = 1},
                               hw::filter{.inputs = 7, .entries = 32, .hashes = 1},
                               hw::filter{.inputs = 8, .entries = 64, .hashes = 1}>> {
  static constexpr hw::recipe recipe{.epochs = 30, .input_noise = 0.1F, .dropout = 0.1F};
  static constexpr hw::preparation preparation = higgs_preparation;
};
