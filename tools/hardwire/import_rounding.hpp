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

/// Each feature map, scaled to fill its words.
inline std::vector<train::leaf_table> leaf_tables(io::arrays::float_tree const& source) {
  constexpr double highest = (1 << (tree{}.bits - 1)) - 1;
  std::vector<train::leaf_table> tables;
  tables.reserve(source.maps.size());
  for (std::vector<double> const& values : source.maps) {
    Eigen::MatrixXd const map =
        row_major::Map(values.data(), Eigen::Index{1} << source.code_bits, source.dimension);
    double const largest = map.cwiseAbs().maxCoeff();
    double const scale = largest > 0 ? highest / largest : 1;
    tables.push_back({map * scale, scale});
  }
  return tables;
}

/// Few rows say little of the ranges, so random codes follow the source's to make up the number.
inline coded_rows calibration_rows(io::arrays::float_tree const& source) {
  constexpr std::size_t fewest_rows = 256;
  coded_rows rows{.inputs = source.leaves, .codes = source.calibration};
  rows.labels.resize(std::max(rows.codes.size() / rows.inputs, fewest_rows));
  rows.codes.resize(rows.rows() * rows.inputs);
  generator draw{1};
  for (std::uint16_t& code : std::span(rows.codes).subspan(source.calibration.size()))
    code = static_cast<std::uint16_t>(draw.next() >> (64 - source.code_bits));
  return rows;
}

inline void check_classes(io::arrays::float_tree const& source,
                          train::quantised_nodes const& rounded, circuit const& c) {
  Eigen::MatrixXd exact = rounded.exact_scores;
  if (!source.is_signed) exact = exact.cwiseAbs();
  double const cut = std::sqrt(source.square_cut) / rounded.score_unit;
  std::size_t const rows = source.calibration.size() / source.leaves;
  std::size_t changed = 0;
  for (std::size_t r = 0; r < rows; ++r) {
    auto const row = static_cast<Eigen::Index>(r);
    std::uint32_t const given = reference::predict(c, &source.calibration[r * source.leaves]);
    bool const is_right = exact.cols() == 1 ? (exact(row, 0) > cut) == (given == 1)
                                            : exact(row, given) == exact.row(row).maxCoeff();
    if (!is_right) ++changed;
  }
  if (static_cast<double>(changed) >
      std::ceil(io::arrays::rounding_tolerance * static_cast<double>(rows)))
    throw error(fmt::format(
        "16-bit words change the class of {} of {} calibration rows, since the tree's values "
        "differ too much in size from row to row; train it on narrower ranges or fewer features",
        changed, rows));
}

inline io::imported_arrays round_tree(io::arrays::float_tree const& source) {
  constexpr double one = 1 << tree{}.fraction_bits;
  train::tree_state state = state_of(source);
  topology const type = train::topology_of(state);
  auto const tables = leaf_tables(source);
  // The circuit sets a single output's square against a half.
  auto const rounded = train::quantise_nodes(
      type, std::move(state), tables, calibration_rows(source),
      {.single_output_scale = one / std::sqrt(2 * source.square_cut), .has_few_rows = true});

  io::imported_arrays made{{.encoder = source.encoder}, rounded.score_unit};
  owned_circuit& core = made.model.core;
  owned_weights const weights{.parameters = rounded.parameters};
  auto scores = hardwire::detail::add_tree(core, type, weights.view());
  for (std::uint32_t leaf = 0; leaf < source.leaves; ++leaf) {
    Eigen::MatrixXi const map = tables[leaf % tables.size()].values.array().round().cast<int>();
    for (std::uint32_t d = 0; d < source.dimension; ++d)
      pack_table(map.col(d).data(), source.code_bits, type.tree.shape.bits,
                 core.table(source.leaves + leaf * source.dimension + d));
  }
  if (source.is_signed)
    for (std::uint32_t& score : scores)
      score = core.view().operands_of(core.view().fields[score])[0];
  core.add_classes(scores.span(), layer_count(core.view()));
  check_classes(source, rounded, core.view());
  return made;
}

}  // namespace hardwire::tools
