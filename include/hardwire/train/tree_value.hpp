#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/tree_spec.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <vector>

// A tree tensor network in float64, and its value on rows.
namespace hardwire::train {

/// Node n gives vector `features + n`; the vectors before those are the features'.
struct tree_state {
  std::uint32_t features = 0;
  std::uint32_t dimension = 0;
  std::uint32_t code_bits = 0;
  std::vector<tree_node> nodes;  ///< The root last.
  /// One a node, terms by outputs. Row `j * y + k` is for left component j and right component k.
  std::vector<Eigen::MatrixXd> tensors;

  std::size_t root() const { return nodes.size() - 1; }
  /// The node that reads this one, which must not be the root.
  std::size_t parent(std::size_t node) const {
    std::size_t above = node + 1;
    while (nodes[above].left != features + node && nodes[above].right != features + node) ++above;
    return above;
  }
};

/// With every weight 0.
inline tree_state tree_state_of(topology const& t) {
  auto const nodes = t.nodes();
  tree_state state{t.features, t.tree.dimension, t.feature_bits, {nodes.begin(), nodes.end()}, {}};
  state.tensors.reserve(nodes.count);
  for (tree_node const& node : nodes)
    state.tensors.emplace_back(Eigen::MatrixXd::Zero(node.shape.terms(), node.shape.outputs));
  return state;
}

/// Codes by components, each row of length 1. With `a` from 0 at the first code to a quarter turn
/// at the last, component d is `sqrt(binomial(D - 1, d)) * sin(a)^(D - 1 - d) * cos(a)^d`.
inline Eigen::MatrixXd feature_table(std::uint32_t dimension, std::uint32_t code_bits) {
  Eigen::MatrixXd table(Eigen::Index{1} << code_bits, dimension);
  for (Eigen::Index code = 0; code < table.rows(); ++code) {
    double const angle =
        std::numbers::pi / 2 * static_cast<double>(code) / static_cast<double>(table.rows() - 1);
    double binomial = 1;
    for (std::uint32_t d = 0; d < dimension; ++d) {
      std::uint32_t const sines = dimension - 1 - d;
      table(code, d) =
          std::sqrt(binomial) * std::pow(std::sin(angle), sines) * std::pow(std::cos(angle), d);
      binomial *= sines / (d + 1.0);
    }
  }
  return table;
}

/// One matrix a feature, rows by components, for at most `count` rows from `first` on.
/// `table_of(feature)` is that feature's map, codes by components.
std::vector<Eigen::MatrixXd> leaf_vectors(tree_state const& state, coded_rows const& rows,
                                          std::invocable<std::size_t> auto const& table_of,
                                          std::size_t first = 0, std::size_t count = SIZE_MAX) {
  if (rows.rows() > 0 && rows.inputs != state.features)
    throw error("the rows do not have the tensor network's number of features");
  count = std::min(count, rows.rows() - first);
  std::vector<Eigen::MatrixXd> vectors(state.features,
                                       Eigen::MatrixXd(count, std::size_t{state.dimension}));
  for (std::size_t r = 0; r < count; ++r) {
    for (std::size_t i = 0; i < state.features; ++i) {
      Eigen::MatrixXd const& table = table_of(i);
      vectors[i].row(static_cast<Eigen::Index>(r)) =
          table.row(std::min<Eigen::Index>(rows.row(first + r)[i], table.rows() - 1));
    }
  }
  return vectors;
}

/// The same, with `feature_table` for every feature.
inline std::vector<Eigen::MatrixXd> feature_vectors(tree_state const& state, coded_rows const& rows,
                                                    std::size_t first = 0,
                                                    std::size_t count = SIZE_MAX) {
  Eigen::MatrixXd const table = feature_table(state.dimension, state.code_bits);
  return leaf_vectors(
      state, rows, [&](std::size_t) -> Eigen::MatrixXd const& { return table; }, first, count);
}

/// Row by row, every component of `x` times every one of `y`, in the order of a tensor's rows.
inline Eigen::MatrixXd pair_products(Eigen::MatrixXd const& x, Eigen::MatrixXd const& y) {
  Eigen::MatrixXd products(x.rows(), x.cols() * y.cols());
  for (Eigen::Index j = 0; j < x.cols(); ++j)
    for (Eigen::Index k = 0; k < y.cols(); ++k)
      products.col(j * y.cols() + k) = x.col(j).cwiseProduct(y.col(k));
  return products;
}

/// The features' vectors, followed by each node's.
inline std::vector<Eigen::MatrixXd> contract(tree_state const& state,
                                             std::vector<Eigen::MatrixXd> vectors) {
  vectors.reserve(vectors.size() + state.nodes.size());
  for (std::size_t n = 0; n < state.nodes.size(); ++n)
    vectors.emplace_back(
        pair_products(vectors[state.nodes[n].left], vectors[state.nodes[n].right]) *
        state.tensors[n]);
  return vectors;
}

/// Rows by outputs.
inline Eigen::MatrixXd amplitudes(tree_state const& state, coded_rows const& rows) {
  constexpr std::size_t block = 512;
  Eigen::MatrixXd all(static_cast<Eigen::Index>(rows.rows()), state.tensors.back().cols());
  for (std::size_t first = 0; first < rows.rows(); first += block) {
    auto const vectors = contract(state, feature_vectors(state, rows, first, block));
    all.middleRows(static_cast<Eigen::Index>(first), vectors.back().rows()) = vectors.back();
  }
  return all;
}

/// Rows by classes: each square's share of their sum. A single output's square, up to 1, is the
/// probability of class 1.
inline Eigen::MatrixXd probabilities(Eigen::MatrixXd const& amplitudes) {
  Eigen::MatrixXd shares(amplitudes.rows(), std::max<Eigen::Index>(amplitudes.cols(), 2));
  for (Eigen::Index r = 0; r < shares.rows(); ++r) {
    double const sum = amplitudes.row(r).squaredNorm();
    if (amplitudes.cols() == 1) {
      shares(r, 1) = std::min(sum, 1.0);
      shares(r, 0) = 1 - shares(r, 1);
    } else if (sum > 0) {
      shares.row(r) = amplitudes.row(r).cwiseAbs2() / sum;
    } else {
      shares.row(r).setConstant(1 / static_cast<double>(shares.cols()));
    }
  }
  return shares;
}

/// The likeliest class of each row, the lowest on a tie.
inline std::vector<std::uint32_t> classes_of(tree_state const& state, coded_rows const& rows) {
  Eigen::MatrixXd const shares = probabilities(amplitudes(state, rows));
  std::vector<std::uint32_t> classes(rows.rows());
  for (Eigen::Index r = 0; r < shares.rows(); ++r) {
    std::uint32_t& best = classes[static_cast<std::size_t>(r)];
    for (std::uint32_t c = 1; c < shares.cols(); ++c)
      if (shares(r, c) > shares(r, best)) best = c;
  }
  return classes;
}

}  // namespace hardwire::train
