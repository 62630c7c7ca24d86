#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/train/tree_state.hpp>

#include <fmt/format.h>
#include <Eigen/Core>
#include <Eigen/Eigenvalues>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// Makes a tree tensor network's bonds smaller, by singular value decomposition.
namespace hardwire::train {

/// What truncation did to the bond above one node.
struct bond_cut {
  std::uint32_t level = 0;
  std::uint32_t kept = 0;
  std::vector<double> weights;  ///< The squared singular values, falling, as shares of their sum.
  double dropped = 0;           ///< The sum of those that were not kept.
};

struct truncation_stats {
  std::vector<bond_cut> cuts;  ///< One a node but the root.

  /// The share of the state's squared norm that all cuts together took.
  double dropped() const {
    double lost = 0;
    for (bond_cut const& cut : cuts) lost += (1 - lost) * cut.dropped;
    return lost;
  }
};

/// The bond of each level below the root.
inline std::vector<std::uint32_t> bonds_of(tree_state const& state) {
  tree const shape = topology_of(state).tree.shape;
  return {shape.bonds, shape.bonds + state.nodes.back().level};
}

namespace detail {

/// Of a symmetric matrix with none below 0, the largest first.
struct spectrum {
  std::vector<double> values;
  Eigen::MatrixXd vectors;

  explicit spectrum(Eigen::MatrixXd const& matrix) : vectors(matrix.rows(), matrix.cols()) {
    Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> const solver(matrix);
    if (solver.info() != Eigen::Success || !std::isfinite(matrix.sum()))
      throw error("the tensor network's norm is too large for float64");
    values.reserve(static_cast<std::size_t>(matrix.cols()));
    for (Eigen::Index i = matrix.cols(); i-- > 0;) {
      values.push_back(std::max(solver.eigenvalues()(i), 0.0));
      vectors.col(matrix.cols() - 1 - i) = solver.eigenvectors().col(i);
    }
  }

  /// All 0 for a zero matrix.
  std::vector<double> shares() const {
    double sum = 0;
    for (double const value : values) sum += value;
    std::vector<double> all = values;
    for (double& value : all) value = sum > 0 ? value / sum : 0;
    return all;
  }
};

inline void multiply_leg(tree_state& state, std::size_t node, tree_leg leg,
                         Eigen::MatrixXd const& matrix) {
  fold(state, node, leg, unfold(state, node, leg) * matrix);
}

/// Multiplies each feature's leg by a power of its matrix.
inline void multiply_features(tree_state& state, std::span<spectrum const> matrices, double power) {
  for (std::size_t n = 0; n < state.nodes.size(); ++n)
    for (auto const& [leg, vector] : {std::pair(tree_leg::left, state.nodes[n].left),
                                      std::pair(tree_leg::right, state.nodes[n].right)}) {
      if (vector >= state.features) continue;
      Eigen::MatrixXd scaled = matrices[vector].vectors;
      for (Eigen::Index d = 0; double const value : matrices[vector].values)
        scaled.col(d++) *= std::pow(value, power);
      multiply_leg(state, n, leg, scaled * matrices[vector].vectors.transpose());
    }
}

/// The mean outer product of each feature's vector with itself.
inline std::vector<spectrum> feature_moments(tree_state const& state, coded_rows const& rows) {
  if (rows.rows() == 0 || rows.inputs != state.features)
    throw error("there are no rows with the tensor network's number of features");
  // A feature that never varies would leave a matrix with no inverse.
  constexpr double ridge = 1e-6;
  Eigen::MatrixXd const table = feature_table(state.dimension, state.code_bits);
  std::vector<spectrum> moments;
  moments.reserve(state.features);
  for (std::size_t i = 0; i < state.features; ++i) {
    Eigen::MatrixXd counted = Eigen::MatrixXd::Zero(table.rows(), table.cols());
    for (std::size_t r = 0; r < rows.rows(); ++r) {
      Eigen::Index const code = std::min<Eigen::Index>(rows.row(r)[i], table.rows() - 1);
      counted.row(code) += table.row(code) / static_cast<double>(rows.rows());
    }
    Eigen::MatrixXd moment = table.transpose() * counted;
    for (Eigen::Index d = 0; d < moment.rows(); ++d) moment(d, d) += ridge;
    moments.emplace_back(moment);
  }
  return moments;
}

/// Cuts every bond below `node`, which is the centre before and after.
inline void cut_below(tree_state& state, std::size_t node, std::span<std::uint32_t const> bonds,
                      truncation_stats& stats) {
  for (std::uint32_t const vector : {state.nodes[node].left, state.nodes[node].right}) {
    if (vector < state.features) continue;
    std::size_t const child = vector - state.features;
    move_centre(state, node, child);
    cut_below(state, child, bonds, stats);

    // The centre's right singular vectors are the eigenvectors of this small matrix.
    spectrum const singular(state.tensors[child].transpose() * state.tensors[child]);
    tree_node const& own = state.nodes[child];
    bond_cut& cut = stats.cuts[child];
    cut = {own.level, std::min({bonds[own.level], own.shape.outputs, own.shape.terms()}),
           singular.shares()};
    for (double const weight : std::span(cut.weights).subspan(cut.kept)) cut.dropped += weight;
    Eigen::MatrixXd const kept = singular.vectors.leftCols(cut.kept);
    multiply_leg(state, child, tree_leg::output, kept);
    multiply_leg(state, node, leg_towards(state, node, child), kept);
    move_centre(state, child, node);
  }
}

}  // namespace detail

/// Cuts each level's bonds to at most `bonds[level]`, keeping the largest singular values. Leaves
/// the centre at the root.
inline truncation_stats truncate_tree(tree_state& state, std::span<std::uint32_t const> bonds) {
  if (bonds.size() != state.nodes.back().level || std::ranges::count(bonds, 0U) != 0)
    throw error(
        fmt::format("the bonds of a tree of {} features are a list of {}, each at least 1: one for "
                    "each level below the root, from the leaves up",
                    state.features, state.nodes.back().level));
  canonicalise(state, state.root());
  truncation_stats stats{std::vector<bond_cut>(state.root())};
  detail::cut_below(state, state.root(), bonds, stats);
  auto const renumbered = topology_of(state).nodes();
  state.nodes.assign(renumbered.begin(), renumbered.end());
  return stats;
}

/// The state whose squared norm is the mean square of this one's amplitudes, over features drawn
/// from `rows` independently of one another. The plain norm counts all directions of the feature
/// map alike, though rows reach some of them far less than others.
inline tree_state weighted_by(tree_state state, coded_rows const& rows) {
  detail::multiply_features(state, detail::feature_moments(state, rows), 0.5);
  return state;
}

/// Truncates in the norm of `weighted_by`, so that what is dropped matters little on such rows.
inline truncation_stats truncate_tree(tree_state& state, std::span<std::uint32_t const> bonds,
                                      coded_rows const& rows) {
  auto const moments = detail::feature_moments(state, rows);
  tree_state cut = state;
  detail::multiply_features(cut, moments, 0.5);
  truncation_stats stats = truncate_tree(cut, bonds);
  detail::multiply_features(cut, moments, -0.5);
  canonicalise(cut, cut.root());
  state = std::move(cut);
  return stats;
}

}  // namespace hardwire::train
