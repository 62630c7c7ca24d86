#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/schedule.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace hardwire {

inline constexpr std::uint32_t max_tree_levels = 12;

/// The shape and number format of a tree tensor network.
struct tree {
  /// The most components that a node gives. It never gives more than its two vectors have pairs.
  std::uint32_t bond = 8;
  /// In place of `bond`, level by level from the leaves. The root's is `outputs`.
  std::uint32_t bonds[max_tree_levels] = {};
  /// 1 for two classes, or else one a class.
  std::uint32_t outputs = 1;
  std::uint32_t bits = 16;           ///< Of every value and weight, with the sign.
  std::uint32_t fraction_bits = 14;  ///< Of the feature map and of a single output.
};

/// One contraction. Vectors are numbered from the features' on, and each node gives the next.
struct tree_node {
  std::uint32_t level;  ///< From 0.
  std::uint32_t left;
  std::uint32_t right;
  node_shape shape;
  /// In `weights::parameters`: its shift, then `V[output][left component][right component]`.
  std::size_t first_parameter;

  constexpr std::size_t parameter_count() const {
    return 1 + std::size_t{shape.terms()} * shape.outputs;
  }
};

/// A tree tensor network as a plain value.
struct tree_spec {
  std::uint32_t dimension = 0;  ///< Of the feature map; 0 where the model is of another family.
  hardwire::tree shape;
};

/// The nodes in the order of contraction, the root last. Each level joins neighbours in pairs, and
/// an odd vector at its end waits for the next.
///
/// The parameters start with the feature map: for each component, its value at every input code.
constexpr detail::buffer<tree_node> tree_nodes(std::uint32_t features, std::uint32_t code_bits,
                                               tree_spec const& spec) {
  detail::buffer<tree_node> nodes;
  detail::buffer<std::uint32_t> sizes(features, spec.dimension);
  detail::buffer<std::uint32_t> open;
  while (open.size() < features) open.push(open.size());
  std::size_t parameters = std::size_t{spec.dimension} << code_bits;
  for (std::uint32_t level = 0; open.count > 1; ++level) {
    std::uint32_t const cap = spec.shape.bonds[0] != 0 ? spec.shape.bonds[level] : spec.shape.bond;
    detail::buffer<std::uint32_t> next;
    for (std::size_t i = 0; i + 1 < open.count; i += 2) {
      node_shape shape{sizes[open[i]], sizes[open[i + 1]], spec.shape.outputs};
      if (open.count > 2) shape.outputs = std::min(cap, shape.terms());
      nodes.push({level, open[i], open[i + 1], shape, parameters});
      parameters += nodes[nodes.count - 1].parameter_count();
      next.push(sizes.size());
      sizes.push(shape.outputs);
    }
    if (open.count % 2 == 1) next.push(open[open.count - 1]);
    open.swap(next);
  }
  return nodes;
}

}  // namespace hardwire
