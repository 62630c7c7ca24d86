#pragma once

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/tree.hpp>

namespace hw = hardwire;

/// A tree tensor network for five kinds of jet.
struct jsc_ttn
    : hw::classifier<hw::feature_map<16>, hw::tensor_network<hw::tree{.bond = 4, .outputs = 5}>> {
  static constexpr hw::recipe recipe{.validation = 0, .arc = 1};
};
