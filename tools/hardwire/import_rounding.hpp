#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/circuit/reference.hpp>
#include <hardwire/io/import_arrays.hpp>
#include <hardwire/model/dwn_lower.hpp>
#include <hardwire/model/tree_lower.hpp>
#include <hardwire/train/tree_quantise.hpp>

#include <fmt/format.h>
#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

// An imported tree in fixed point. This joins io/ and train/, which may not include each other.
namespace hardwire::tools {

using row_major = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// A node with more outputs than its inputs have pairs hands its tensor to its parent.
inline train::tree_state state_of(io::arrays::float_tree const& source) {
  train::tree_state state{source.leaves, source.dimension, source.code_bits, source.nodes, {}};
  state.tensors.reserve(state.nodes.size());
  for (std::size_t n = 0; n < state.nodes.size(); ++n)
    state.tensors.emplace_back(row_major::Map(
        source.tensors[n].data(), state.nodes[n].shape.terms(), state.nodes[n].shape.outputs));
  for (std::size_t n = 0; n < state.root(); ++n) {
    Eigen::MatrixXd const tensor = state.tensors[n].transpose();
    if (tensor.rows() <= tensor.cols()) continue;
    std::size_t const parent = state.parent(n);
    train::tree_leg const leg = leg_towards(state, parent, n);
    fold(state, parent, leg, unfold(state, parent, leg) * tensor);
    fold(state, n, train::tree_leg::output,
         Eigen::MatrixXd::Identity(tensor.cols(), tensor.cols()));
  }
  return state;
}

/// Rounds a tree with any feature map. As in `quantise_tree`, each bond is turned to its principal
/// axes and scaled to fill its words, which the parent undoes. The rows here may be few, so no
/// outlier is cut and nothing is fitted to them.
class tree_rounder {
 public:
  explicit tree_rounder(io::arrays::float_tree const& source)
      : source_(source), state_(state_of(source)), type_(train::topology_of(state_)) {}

  io::imported_arrays round() && {
    auto const nodes = type_.nodes();
    tree_node const& root = nodes[state_.root()];
    owned_weights w;
    w.parameters.resize(root.first_parameter + root.parameter_count());
    for (std::size_t leaf = 0; leaf < source_.leaves; ++leaf) add_leaf(leaf);
    for (std::size_t n = 0; n < nodes.count; ++n) {
      Eigen::MatrixXd const weights = scaled_node(n);
      if (!weights.allFinite()) throw error("the tree's values overflow a double; normalise it");
      train::detail::write_node(train::detail::round_node(weights, highest), state_.nodes[n].shape,
                                nodes[n], w.parameters);
    }

    io::imported_arrays made{{.encoder = source_.encoder}, unit_};
    owned_circuit& core = made.model.core;
    auto scores = hardwire::detail::add_tree(core, type_, w.view());
    for (std::uint32_t i = 0; i < source_.leaves * source_.dimension; ++i)
      pack_table(&maps_[std::size_t{i} << source_.code_bits], source_.code_bits,
                 type_.tree.shape.bits, core.table(source_.leaves + i));
    if (source_.is_signed)
      for (std::uint32_t& score : scores)
        score = core.view().operands_of(core.view().fields[score])[0];
    hardwire::detail::add_decision(core, scores.span(), layer_count(core.view()));
    check_classes(core.view());
    return made;
  }

 private:
  static constexpr double highest = (1 << (tree{}.bits - 1)) - 1;
  static constexpr double one = 1 << tree{}.fraction_bits;
  /// Other rows may exceed the calibration rows by this factor.
  static constexpr double headroom = 2;

  std::size_t rows() const { return source_.calibration.size() / source_.leaves; }

  void add_leaf(std::size_t leaf) {
    Eigen::Index const codes = Eigen::Index{1} << source_.code_bits;
    Eigen::MatrixXd map =
        row_major::Map(source_.maps[leaf % source_.maps.size()].data(), codes, source_.dimension);
    double const largest = map.cwiseAbs().maxCoeff();
    leaf_steps_.push_back(largest > 0 ? largest / highest : 1);
    map /= leaf_steps_.back();
    for (double const value : std::span(map.data(), static_cast<std::size_t>(map.size())))
      maps_.push_back(static_cast<std::int32_t>(std::round(value)));
    // Few rows say little of the ranges, so random codes make up the number.
    constexpr std::size_t fewest_rows = 256;
    Eigen::MatrixXd& vector =
        vectors_.emplace_back(std::max(rows(), fewest_rows), std::size_t{source_.dimension});
    generator draw = generator{1}.fork(static_cast<std::uint32_t>(leaf));
    for (std::size_t r = 0; r < std::max(rows(), fewest_rows); ++r)
      vector.row(static_cast<Eigen::Index>(r)) =
          map.row(r < rows() ? source_.calibration[r * source_.leaves + leaf]
                             : static_cast<Eigen::Index>(draw.next() >> (64 - source_.code_bits)));
  }

  /// The weights that take a node's products to its outputs, both in the circuit's units.
  Eigen::MatrixXd scaled_node(std::size_t n) {
    tree_node const& node = state_.nodes[n];
    Eigen::MatrixXd const products = train::pair_products(std::exchange(vectors_[node.left], {}),
                                                          std::exchange(vectors_[node.right], {})) /
                                     (highest + 1);
    Eigen::MatrixXd weights = state_.tensors[n] * (highest + 1);
    for (std::uint32_t const input : {node.left, node.right})
      if (input < source_.leaves) weights *= leaf_steps_[input];
    Eigen::MatrixXd values = products * weights;
    // A greater gain would magnify the products' rounding, and cost other weights their digits.
    auto const step_of = [](Eigen::MatrixXd const& reached, Eigen::MatrixXd const& gains) {
      double const step = std::max(headroom * reached.cwiseAbs().maxCoeff() / highest,
                                   gains.cwiseAbs().maxCoeff() / 32);
      return step > 0 ? step : 1;
    };
    if (n == state_.root()) {
      unit_ =
          weights.cols() == 1 ? std::sqrt(2 * source_.square_cut) / one : step_of(values, weights);
      weights /= unit_;
      values /= unit_;
    } else {
      values /= step_of(values, weights);
      Eigen::MatrixXd axes = train::detail::principal_axes(values).directions;
      weights = weights * axes;
      values = products * weights;
      for (Eigen::Index i = 0; i < axes.cols(); ++i) {
        double const step = step_of(values.col(i), weights.col(i));
        weights.col(i) /= step;
        values.col(i) /= step;
        axes.col(i) *= weights.col(i).isZero(0) ? 0 : step;
      }
      std::size_t const parent = state_.parent(n);
      train::tree_leg const leg = leg_towards(state_, parent, n);
      fold(state_, parent, leg, unfold(state_, parent, leg) * axes);
    }
    vectors_.push_back(std::move(values));
    return weights;
  }

  void check_classes(circuit const& c) const {
    Eigen::MatrixXd exact = vectors_.back();
    if (!source_.is_signed) exact = exact.cwiseAbs();
    std::size_t changed = 0;
    for (std::size_t r = 0; r < rows(); ++r) {
      auto const row = static_cast<Eigen::Index>(r);
      std::uint32_t const given = reference::predict(c, &source_.calibration[r * source_.leaves]);
      bool const is_right = exact.cols() == 1
                                ? (exact(row, 0) > one / std::numbers::sqrt2) == (given == 1)
                                : exact(row, given) == exact.row(row).maxCoeff();
      if (!is_right) ++changed;
    }
    if (static_cast<double>(changed) >
        std::ceil(io::arrays::rounding_tolerance * static_cast<double>(rows())))
      throw error(fmt::format(
          "16-bit words change the class of {} of {} calibration rows, since the tree's values "
          "differ too much in size from row to row; train it on narrower ranges or fewer features",
          changed, rows()));
  }

  io::arrays::float_tree const& source_;
  train::tree_state state_;
  topology type_;
  std::vector<std::int32_t> maps_;  ///< For each leaf and component, its value at every code.
  std::vector<double> leaf_steps_;
  std::vector<Eigen::MatrixXd> vectors_;  ///< Rows by components, in the circuit's units.
  double unit_ = 1;
};

}  // namespace hardwire::tools
