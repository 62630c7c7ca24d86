#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/train/tree_state.hpp>

#include <cstddef>
#include <cstdint>

namespace hardwire::testing {

inline topology tree_type(std::uint32_t features, std::uint32_t dimension, tree const& shape) {
  return {.features = features, .feature_bits = 6, .tree = {dimension, shape}};
}

/// Weights from -1 to 1.
inline train::tree_state drawn_state(topology const& t, std::uint64_t seed) {
  generator random{seed};
  train::tree_state state = train::tree_state_of(t);
  for (Eigen::MatrixXd& tensor : state.tensors)
    for (double& weight : tensor.reshaped()) weight = 2 * random.unit() - 1;
  return state;
}

inline coded_rows drawn_codes(topology const& t, std::size_t count, std::uint64_t seed) {
  generator random{seed};
  coded_rows rows{.inputs = t.features};
  while (rows.rows() < count) rows.labels.push_back(random.below(t.outputs()));
  rows.codes.resize(count * t.features);
  for (std::uint16_t& code : rows.codes)
    code = static_cast<std::uint16_t>(random.below(1U << t.feature_bits));
  return rows;
}

}  // namespace hardwire::testing
