#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/circuit/fixed_point.hpp>
#include <hardwire/io/import_source.hpp>
#include <hardwire/io/model_check.hpp>
#include <hardwire/model/tree_spec.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <string>
#include <vector>

// The arrays of a tree tensor network, checked and still in floating point.
namespace hardwire::io::arrays {

inline constexpr std::uint32_t max_tree_code_bits = 12;
inline constexpr std::size_t max_tree_dimension = 8;
inline constexpr std::size_t max_tree_outputs = 256;

struct float_tree {
  std::uint32_t leaves = 0;
  std::uint32_t dimension = 0;
  std::uint32_t code_bits = 10;
  /// Codes by components: one that all leaves share, or one for each.
  std::vector<std::vector<double>> maps;
  std::vector<tree_node> nodes;              ///< In the order of contraction.
  std::vector<std::vector<double>> tensors;  ///< `V[left][right][output]`.
  bool is_signed = false;                    ///< The largest output wins, not the largest square.
  double square_cut = 0.5;                   ///< Of a single output.
  owned_encoder encoder;
  std::vector<std::uint16_t> calibration;  ///< Rows of codes.
};

/// The codes of row `r` of an array of raw rows.
inline std::vector<std::uint16_t> encode_row(owned_encoder const& e, source_array const& rows,
                                             std::size_t r) {
  std::vector<float> row(e.columns);
  for (std::size_t i = 0; i < row.size(); ++i)
    row[i] = static_cast<float>(rows[r * row.size() + i]);
  std::vector<std::uint16_t> codes(e.inputs.size());
  reference::encode<std::uint16_t>(e.view(), row, codes);
  return codes;
}

inline void read_nodes(source& from, float_tree& tree) {
  auto const name = [](std::size_t level, std::size_t i) {
    return fmt::format("node_{}_{}", level, i);
  };
  constexpr char const* meaning = "its shape is (left, right, outputs), and level 0 is the leaves'";
  source_array const first = from.get(name(0, 0), meaning);
  first.need_shape(
      first.shape().size() == 3 && first.shape()[0] >= 2 && first.shape()[0] <= max_tree_dimension,
      "(left, right, outputs), with a feature map of 2 to 8 components");
  tree.dimension = static_cast<std::uint32_t>(first.shape()[0]);
  tree.leaves = 1;
  for (std::size_t level = 0; level < max_tree_levels; ++level)
    for (std::size_t i = 0; from.has(name(level, i)); ++i) ++tree.leaves;
  if (tree.leaves > 1U << max_tree_levels) throw error("the tree has more than 4,096 leaves");

  auto const nodes = tree_nodes(tree.leaves, 1, {tree.dimension, {}});
  tree.nodes.assign(nodes.begin(), nodes.end());
  std::vector<std::uint32_t> sizes(tree.leaves, tree.dimension);
  std::size_t in_level[max_tree_levels] = {};
  for (tree_node& node : tree.nodes) {
    source_array const tensor = from.get(name(node.level, in_level[node.level]++), meaning);
    std::size_t const most = &node == &tree.nodes.back() ? max_tree_outputs : max_bond;
    auto const& shape = tensor.shape();
    tensor.need_shape(shape.size() == 3 && shape[0] == sizes[node.left] &&
                          shape[1] == sizes[node.right] && shape[2] > 0 && shape[2] <= most,
                      fmt::format("({}, {}, 1 to {}): left, right and outputs", sizes[node.left],
                                  sizes[node.right], most));
    node.shape = {sizes[node.left], sizes[node.right], static_cast<std::uint32_t>(shape[2])};
    sizes.push_back(node.shape.outputs);
    std::vector<double>& values = tree.tensors.emplace_back(tensor.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = tensor.finite(i);
  }
}

inline void read_map_table(source_array const& table, float_tree& tree) {
  auto const& shape = table.shape();
  std::size_t const codes = shape.size() < 2 ? 0 : shape[shape.size() - 2];
  table.need_shape(
      (shape.size() == 2 || (shape.size() == 3 && shape[0] == tree.leaves)) && codes >= 2 &&
          codes <= 1U << max_tree_code_bits && std::has_single_bit(codes) &&
          shape.back() == tree.dimension,
      fmt::format("(codes, {0}) or ({1}, codes, {0}), with for codes a power of two up to 4,096",
                  tree.dimension, tree.leaves));
  tree.code_bits = static_cast<std::uint32_t>(std::countr_zero(codes));
  tree.maps.assign(shape.size() == 2 ? 1 : tree.leaves,
                   std::vector<double>(codes * tree.dimension));
  for (std::size_t i = 0; std::vector<double> & map : tree.maps)
    for (double& value : map) value = table.finite(i++);
}

inline void read_feature_map(source& from, float_tree& tree) {
  source_array const given = from.get("feature_map", "it names the map, or is a table of it");
  if (!given.holds<std::string>()) return read_map_table(given, tree);
  enum kind : std::uint8_t { sin_cos_half, cos_sin_half, sin_cos, cos_sin, powers, unit_powers };
  std::size_t const chosen = from.choice(
      "feature_map",
      {"sin_cos_half_pi", "cos_sin_half_pi", "sin_cos_pi", "cos_sin_pi", "powers", "unit_powers"});
  if (chosen < powers && tree.dimension != 2)
    throw given.fault(fmt::format("it gives 2 components, but the leaves have {}", tree.dimension));
  if (auto const bits = from.find("input_bits"))
    tree.code_bits = bits->scalar(1, max_tree_code_bits);
  std::size_t const codes = std::size_t{1} << tree.code_bits;
  std::vector<double>& map = tree.maps.emplace_back(codes * tree.dimension);
  for (std::size_t code = 0; code < codes; ++code) {
    std::span const vector(&map[code * tree.dimension], tree.dimension);
    double const x = static_cast<double>(code) / static_cast<double>(codes - 1);
    if (chosen < powers) {
      double const angle = std::numbers::pi * (chosen < sin_cos ? x / 2 : x);
      bool const sine_first = chosen == sin_cos_half || chosen == sin_cos;
      vector[sine_first ? 0 : 1] = std::sin(angle);
      vector[sine_first ? 1 : 0] = std::cos(angle);
      continue;
    }
    for (std::size_t d = 0; d < vector.size(); ++d) vector[d] = d == 0 ? 1 : vector[d - 1] * x;
    double const square = std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0);
    if (chosen == unit_powers)
      for (double& value : vector) value /= std::sqrt(square);
  }
}

/// A value takes the nearest of the codes, which lie evenly over its column's range.
inline void read_ranges(source& from, float_tree& tree, source_array const& rows) {
  std::size_t const columns = rows.size() / rows.shape()[0];
  source_array const least = from.get("feature_min", "it is the raw value that the map takes as 0");
  source_array const most = from.get("feature_max", "it is the raw value that the map takes as 1");
  auto const order = from.find("feature_order");
  if (order) order->need_sizes({tree.leaves}, "a column for each leaf");
  rows.need_shape(
      order ? columns <= max_columns : columns == tree.leaves,
      fmt::format("(rows, {}): a column for each leaf, or else add feature_order", tree.leaves));
  tree.encoder.columns = static_cast<std::uint32_t>(columns);
  std::size_t const top = (std::size_t{1} << tree.code_bits) - 1;
  for (std::uint32_t leaf = 0; leaf < tree.leaves; ++leaf) {
    std::uint32_t const column = order ? order->index(leaf, columns) : leaf;
    double const low = least.of_column(column, columns);
    double const high = most.of_column(column, columns);
    if (high < low) throw most.fault(fmt::format("column {} is below its feature_min", column));
    if (std::isinf(static_cast<float>(low)) || std::isinf(static_cast<float>(high)))
      throw most.fault(fmt::format("the range of column {} is too wide for a float", column));
    std::vector<float> steps(high > low ? top : 0);
    for (std::size_t i = 0; i < steps.size(); ++i)
      steps[i] = static_cast<float>(
          std::lerp(low, high, (static_cast<double>(i) + 0.5) / static_cast<double>(top)));
    tree.encoder.add_input(column, steps, static_cast<float>(std::midpoint(low, high)));
  }
}

inline float_tree read_tree(source& from) {
  float_tree tree;
  read_nodes(from, tree);
  read_feature_map(from, tree);
  if (tree.nodes.back().shape.outputs > 1) {
    tree.is_signed = from.choice("decision", {"largest_square", "largest"}) == 1;
  } else {
    source_array const cut =
        from.get("square_cut", "one output means class 1 where its square is over this, often 0.5");
    cut.need_shape(cut.size() == 1, "one number");
    tree.square_cut = cut.finite(0);
    if (tree.square_cut <= 0) throw cut.fault("it must be positive");
  }

  source_array const rows = from.get(
      from.has("check_rows") && !from.has("calibration_rows") ? "check_rows" : "calibration_rows",
      "fixed point needs some raw training rows, to find how large the values get");
  rows.need_shape(rows.shape().size() >= 2 && rows.size() > 0, "(rows, columns)");
  read_ranges(from, tree, rows);
  constexpr std::size_t most_rows = 8192;
  std::size_t const count = rows.shape()[0];
  for (std::size_t r = 0; r < count; r += (count + most_rows - 1) / most_rows) {
    auto const codes = encode_row(tree.encoder, rows, r);
    tree.calibration.insert(tree.calibration.end(), codes.begin(), codes.end());
  }
  return tree;
}

}  // namespace hardwire::io::arrays
