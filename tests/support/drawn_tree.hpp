#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/model/tree.hpp>
#include <hardwire/model/weights.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>

namespace hardwire::testing {

/// Untrained weights for a 16-bit tree, scaled so that values neither vanish nor always saturate.
template <model_type Model>
struct drawn_tree_parameters {
  static constexpr tree_node root = contraction_schedule<Model>.back();
  std::int32_t values[root.first_parameter + root.parameter_count()] = {};

  constexpr drawn_tree_parameters() {
    generator random{3};
    for (std::size_t i = 0; i < contraction_schedule<Model>[0].first_parameter; ++i)
      values[i] = static_cast<std::int32_t>(random.below(60'000)) - 30'000;
    for (tree_node const& node : contraction_schedule<Model>) {
      values[node.first_parameter] =
          8 + static_cast<std::int32_t>(std::bit_width(node.shape.terms())) / 2;
      for (std::size_t i = 1; i < node.parameter_count(); ++i)
        values[node.first_parameter + i] = static_cast<std::int32_t>(random.below(2001)) - 1000;
    }
  }
};

template <model_type Model>
inline constexpr drawn_tree_parameters<Model> drawn_tree_storage;

template <model_type Model>
inline constexpr weights drawn_tree{
    fingerprint(Model::topology), {}, drawn_tree_storage<Model>.values};

}  // namespace hardwire::testing
