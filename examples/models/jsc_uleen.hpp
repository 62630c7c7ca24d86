#pragma once

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/weightless.hpp>

namespace hw = hardwire;

/// ULEEN for five kinds of jet, as in Table I of "LogicNets vs. ULEEN".
struct jsc_uleen
    : hw::classifier<hw::thermometer<16, 32, hw::spacing::quantile>,
                     hw::uleen<5, hw::filter{.inputs = 8, .entries = 128, .hashes = 1},
                               hw::filter{.inputs = 10, .entries = 256, .hashes = 1},
                               hw::filter{.inputs = 12, .entries = 512, .hashes = 1},
                               hw::filter{.inputs = 14, .entries = 512, .hashes = 1},
                               hw::filter{.inputs = 16, .entries = 1024, .hashes = 1}>> {
  static constexpr hw::recipe recipe{.epochs = 30, .dropout = 0.2F};
};
