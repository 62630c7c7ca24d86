#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/train/tree_state.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

// Small states whose entropies and correlations are known, or can be had from all their amplitudes.
namespace hardwire::known_states {

inline train::tree_state zero(std::uint32_t features, tree const& shape,
                              std::uint32_t dimension = 2) {
  return train::tree_state_of(
      topology{.features = features, .feature_bits = 4, .tree = {dimension, shape}});
}

inline train::tree_state random(std::uint32_t features, tree const& shape, std::uint64_t seed,
                                std::uint32_t dimension = 2) {
  train::tree_state state = zero(features, shape, dimension);
  generator draws{seed};
  for (Eigen::MatrixXd& tensor : state.tensors)
    for (Eigen::Index i = 0; i < tensor.size(); ++i)
      tensor(i) = static_cast<double>(draws.next() % 2001) / 1000 - 1;
  return state;
}

/// `first` |00...0> + `second` |11...1>.
inline train::tree_state ghz(std::uint32_t features, double first = 1, double second = 1) {
  train::tree_state state = zero(features, {.bond = 2});
  for (Eigen::MatrixXd& tensor : state.tensors) {
    bool const is_root = tensor.cols() == 1;
    tensor(0, 0) = is_root ? first : 1;
    tensor(3, tensor.cols() - 1) = is_root ? second : 1;
  }
  return state;
}

/// Every amplitude of one output, by plain loops. The first feature is the highest digit.
inline std::vector<double> dense(train::tree_state const& state, std::size_t output = 0) {
  using components = std::vector<std::vector<double>>;
  components basis(state.dimension, std::vector<double>(state.dimension));
  for (std::size_t d = 0; d < basis.size(); ++d) basis[d][d] = 1;
  std::vector<components> vectors(state.features, basis);
  for (std::size_t n = 0; n < state.nodes.size(); ++n) {
    components const x = vectors[state.nodes[n].left];
    components const y = vectors[state.nodes[n].right];
    components& z = vectors.emplace_back(state.nodes[n].shape.outputs,
                                         std::vector<double>(x[0].size() * y[0].size()));
    for (std::size_t i = 0; i < z.size(); ++i)
      for (std::size_t term = 0; term < x.size() * y.size(); ++term)
        for (std::size_t at = 0; at < z[i].size(); ++at)
          z[i][at] += state.tensors[n](Eigen::Index(term), Eigen::Index(i)) *
                      x[term / y.size()][at / y[0].size()] * y[term % y.size()][at % y[0].size()];
  }
  return vectors.back()[output];
}

/// Codes of four bits, drawn evenly and labelled by the state itself.
inline coded_rows rows_for(train::tree_state const& state, std::size_t count) {
  coded_rows rows{.inputs = state.features, .labels = std::vector<std::uint32_t>(count)};
  rows.codes.resize(count * state.features);
  generator draws{5};
  for (std::uint16_t& code : rows.codes) code = static_cast<std::uint16_t>(draws.next() % 16);
  rows.labels = train::classes_of(state, rows);
  return rows;
}

}  // namespace hardwire::known_states
