#pragma once

#include <hardwire/model/preparation.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/model/tree.hpp>

namespace hw = hardwire;

/// A tree tensor network for Kaggle's Titanic file. The ticket, as a category, is the eighth
/// feature.
struct titanic_ttn : hw::classifier<hw::feature_map<8>, hw::tensor_network<hw::tree{.bond = 4}>> {
  static constexpr hw::recipe recipe{.validation = 0, .angles = hw::spacing::gaussian};
  static constexpr hw::preparation preparation{.label = "Survived", .keep = "Ticket"};
};
