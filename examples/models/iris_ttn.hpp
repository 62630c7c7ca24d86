#pragma once

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/tree.hpp>

namespace hw = hardwire;

/// A tree tensor network for all three species of iris.
struct iris_ttn
    : hw::classifier<hw::feature_map<4>, hw::tensor_network<hw::tree{.bond = 4, .outputs = 3}>> {
  static constexpr hw::recipe recipe{
      .weight_decay = 0.003F, .validation = 0, .angles = hw::spacing::linear};
};
