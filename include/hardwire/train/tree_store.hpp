#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/model/saved_model.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/tree_spec.hpp>
#include <hardwire/train/tree_value.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// A tree's float tensors in a saved model.
namespace hardwire::train {

/// Adds the state to a model's arrays. `tree_shape` holds the features, dimension and code bits,
/// `tree_bonds` each node's outputs, and `tree_tensors` each node's `V[output][left][right]`.
inline void store_tree(saved_model& model, tree_state const& state) {
  std::vector<std::uint32_t> bonds;
  std::vector<double> values;
  bonds.reserve(state.nodes.size());
  for (Eigen::MatrixXd const& tensor : state.tensors) {
    bonds.push_back(static_cast<std::uint32_t>(tensor.cols()));
    values.insert(values.end(), tensor.data(), tensor.data() + tensor.size());
  }
  model.arrays["tree_shape"] = {{3}, std::vector{state.features, state.dimension, state.code_bits}};
  model.arrays["tree_bonds"] = {{bonds.size()}, bonds};
  model.arrays["tree_tensors"] = {{values.size()}, values};
}

namespace detail {

template <class T>
std::span<T const> tree_array(saved_model const& model, char const* name) {
  auto const found = model.arrays.find(name);
  auto const* const values =
      found == model.arrays.end() ? nullptr : std::get_if<std::vector<T>>(&found->second.values);
  if (values == nullptr) throw error("the model is not a trained tree tensor network");
  return *values;
}

}  // namespace detail

/// What `store_tree` left. Throws for a model of another family.
inline tree_state tree_state_of(saved_model const& model) {
  auto const shape = detail::tree_array<std::uint32_t>(model, "tree_shape");
  auto const bonds = detail::tree_array<std::uint32_t>(model, "tree_bonds");
  auto values = detail::tree_array<double>(model, "tree_tensors");
  auto const need = [](bool holds) {
    if (!holds) throw error("the model's tensors are damaged; train it again");
  };
  need(shape.size() == 3 && shape[0] >= 2 && shape[0] <= 1U << max_tree_levels && shape[1] >= 2 &&
       shape[1] <= 8 && shape[2] >= 1 && shape[2] <= 12 && bonds.size() == shape[0] - 1);
  need(std::ranges::all_of(values, [](double value) { return std::isfinite(value); }));
  tree_state state = tree_state_of(
      topology{.features = shape[0], .feature_bits = shape[2], .tree = {shape[1], {.bond = 1}}});
  auto const size = [&](std::uint32_t v) { return v < shape[0] ? shape[1] : bonds[v - shape[0]]; };
  std::size_t parameters = state.nodes[0].first_parameter;
  for (std::size_t n = 0; n < bonds.size(); ++n) {
    tree_node& node = state.nodes[n];
    need(bonds[n] >= 1 && bonds[n] <= (n == state.root() ? 256 : max_bond));
    node.shape = {size(node.left), size(node.right), bonds[n]};
    node.first_parameter = std::exchange(parameters, parameters + node.parameter_count());
    need(values.size() >= node.parameter_count() - 1);
    state.tensors[n].resize(node.shape.terms(), bonds[n]);
    std::copy_n(values.begin(), state.tensors[n].size(), state.tensors[n].data());
    values = values.subspan(node.parameter_count() - 1);
  }
  need(values.empty());
  return state;
}

/// The type that holds this state in the number format of `format`. Each level's bond is its
/// largest node's.
inline topology topology_of(tree_state const& state, tree const& format = {}) {
  tree shape{.outputs = state.nodes.back().shape.outputs,
             .bits = format.bits,
             .fraction_bits = format.fraction_bits};
  for (tree_node const& node : std::span(state.nodes).first(state.root()))
    shape.bonds[node.level] = std::max(shape.bonds[node.level], node.shape.outputs);
  return {.features = state.features,
          .feature_bits = state.code_bits,
          .tree = {state.dimension, shape}};
}

/// The type of a trained tree tensor network, with its number format.
inline topology topology_of(saved_model const& model) {
  auto const format = detail::tree_array<std::uint32_t>(model, "tree_format");
  if (format.size() != 2 || format[0] > max_contract_bits || format[1] < 1 ||
      std::uint64_t{format[1]} + 2 > format[0])
    throw error("the model's number format is damaged; train it again");
  return topology_of(tree_state_of(model), {.bits = format[0], .fraction_bits = format[1]});
}

/// With the number format, for `topology_of`.
inline void store_tree(saved_model& model, tree_state const& state, tree const& format) {
  store_tree(model, state);
  model.arrays["tree_format"] = {{2}, std::vector{format.bits, format.fraction_bits}};
}

}  // namespace hardwire::train
