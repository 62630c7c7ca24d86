#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/fixed_point.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/weights.hpp>
#include <hardwire/train/tree_axes.hpp>
#include <hardwire/train/tree_state.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// From a tree's float tensors to the integers of its circuit.
namespace hardwire::train {

namespace detail {

/// At most `most` rows, evenly spaced.
inline coded_rows thinned(coded_rows const& rows, std::size_t most) {
  if (rows.rows() == 0) return rows;
  std::size_t const stride = (rows.rows() + most - 1) / most;
  coded_rows few{.inputs = rows.inputs};
  for (std::size_t r = 0; r < rows.rows(); r += stride)
    few.codes.insert(few.codes.end(), rows.row(r).begin(), rows.row(r).end());
  few.labels.resize(few.codes.size() / few.inputs);
  return few;
}

/// Scaled by a power of two, which changes no digit, so that squares neither overflow nor vanish.
inline Eigen::MatrixXd near_one(Eigen::MatrixXd const& values) {
  int exponent = 0;
  std::frexp(values.cwiseAbs().maxCoeff(), &exponent);
  return values * std::ldexp(1.0, std::clamp(-exponent, -1000, 1000));
}

/// The magnitude that is to fill a word: a little over the largest, unless that is a far outlier.
inline double reach_of(Eigen::VectorXd const& values, double headroom) {
  double const largest = values.cwiseAbs().maxCoeff();
  if (largest == 0) return 0;
  double const typical =
      largest * (values / largest).norm() / std::sqrt(static_cast<double>(values.size()));
  return std::min(headroom * largest, 8 * typical);
}

/// Whether weights that are scaled by `factor` and rounded fit a word, and their sums 32 bits.
inline bool weights_fit(Eigen::MatrixXd const& real, int shift, double highest) {
  Eigen::MatrixXd const whole = (real * std::ldexp(1.0, shift)).array().round().abs();
  return whole.maxCoeff() <= highest &&
         whole.colwise().sum().maxCoeff() * highest + std::ldexp(0.5, shift) <= INT32_MAX;
}

struct rounded_node {
  int shift = 0;
  Eigen::MatrixXd weights;  ///< Whole numbers.
};

/// With the largest shift that fits.
inline rounded_node round_node(Eigen::MatrixXd const& real, double highest) {
  int shift = 0;
  while (shift < static_cast<int>(max_shift) && weights_fit(real, shift + 1, highest)) ++shift;
  // A single output, whose scale is given, can need more than a word at a shift of 0.
  double const most =
      weights_fit(real, shift, highest)
          ? highest
          : std::min(highest, std::floor(INT32_MAX / highest / static_cast<double>(real.rows())));
  return {shift, (real * std::ldexp(1.0, shift)).array().round().max(-most).min(most)};
}

/// The shape of `node` may exceed `own`, which leaves weights of 0.
inline void write_node(rounded_node const& rounded, node_shape own, tree_node const& node,
                       std::vector<std::int32_t>& parameters) {
  parameters[node.first_parameter] = rounded.shift;
  double const* next = rounded.weights.data();
  for (std::size_t i = 0; i < own.outputs; ++i)
    for (std::size_t j = 0; j < own.x; ++j)
      for (std::size_t k = 0; k < own.y; ++k)
        parameters[node.first_parameter + 1 + i * node.shape.terms() + j * node.shape.y + k] =
            static_cast<std::int32_t>(*next++);
}

/// `round_shift` and `saturate`, on whole numbers that doubles hold exactly.
inline Eigen::MatrixXd shifted(Eigen::MatrixXd const& values, int shift, double highest) {
  return (values.array() * std::ldexp(1.0, -shift) + 0.5).floor().max(-highest - 1).min(highest);
}

/// A small change of weights that makes up for what rounding has done to the products. Errors that
/// all rows share would otherwise add up over the nodes. Only the main axes are trusted.
inline Eigen::MatrixXd correction(Eigen::MatrixXd const& products, Eigen::MatrixXd const& missing) {
  auto const [directions, variances] = principal_axes(products);
  Eigen::MatrixXd const pull = products.transpose() * missing;
  Eigen::MatrixXd along = directions.transpose() * pull;
  for (Eigen::Index i = 0; i < along.rows(); ++i)
    along.row(i) /= static_cast<double>(products.rows()) * (variances(i) + 1e-3 * variances(0) + 1);
  return directions * along;
}

inline void check_holds(topology const& t, tree_state const& state) {
  auto const nodes = t.nodes();
  bool holds = t.features == state.features && t.tree.dimension == state.dimension &&
               t.feature_bits == state.code_bits &&
               t.tree.shape.outputs == state.nodes.back().shape.outputs;
  for (std::size_t n = 0; holds && n < nodes.count; ++n)
    holds = state.nodes[n].shape.outputs <= nodes[n].shape.outputs;
  if (!holds) throw error("the tensors do not fit the tree's type; take it from topology_of");
}

}  // namespace detail

/// A leaf's feature map in the circuit's units, before rounding.
struct leaf_table {
  Eigen::MatrixXd values;  ///< Codes by components.
  double scale = 1;        ///< What 1 has become.
};

struct node_rounding {
  /// What 1 is to become at a single output. Several outputs take the scale that fills their words.
  double single_output_scale = 1;
  /// With few rows no outlier is cut, nothing is fitted to them, and others may go twice as far.
  bool has_few_rows = false;
};

struct quantised_nodes {
  std::vector<std::int32_t> parameters;  ///< Those of the feature map are left at 0.
  double score_unit = 1;                 ///< The amplitude that a score of 1 stands for.
  Eigen::MatrixXd exact_scores;          ///< Of the calibration rows, with nothing rounded.
};

/// The nodes' integer weights, for any feature map: a table for each leaf, or one that all share.
///
/// Each bond is turned to the principal axes of the calibration rows, so that no component is a
/// small difference of large ones. Each component is then scaled to fill its word, which its parent
/// undoes, and each node takes the shift that leaves its weights the most digits. A node also makes
/// up for the rounding of those below it, as far as least squares can.
inline quantised_nodes quantise_nodes(topology const& t, tree_state state,
                                      std::span<leaf_table const> leaves,
                                      coded_rows const& calibration, node_rounding how) {
  detail::check_holds(t, state);
  if (calibration.rows() == 0) throw error("quantising a tree needs rows to find its ranges");
  auto const nodes = t.nodes();
  double const half_word = std::ldexp(1.0, static_cast<int>(t.tree.shape.bits) - 1);
  double const highest = half_word - 1;
  double const headroom = how.has_few_rows ? 2 : 1.25;
  // A greater gain would magnify the products' rounding, and cost other weights their digits.
  double const most_root_gain = std::min(32.0, highest);
  double const most_gain = how.has_few_rows ? most_root_gain : std::min(8.0, highest);
  tree_node const& root = nodes[state.root()];
  quantised_nodes result;
  result.parameters.resize(root.first_parameter + root.parameter_count());

  // From here on the vectors are in the circuit's units, and each tensor is made to read those.
  auto const leaf = [&](std::size_t i) -> leaf_table const& { return leaves[i % leaves.size()]; };
  auto vectors = leaf_vectors(
      state, calibration, [&](std::size_t i) -> Eigen::MatrixXd const& { return leaf(i).values; });
  // The same as the circuit has them, with its rounding.
  auto words = vectors;
  for (Eigen::MatrixXd& vector : words) vector = vector.array().round();
  for (std::size_t n = 0; n < nodes.count; ++n) {
    tree_node const& node = state.nodes[n];
    Eigen::MatrixXd const products = pair_products(std::exchange(vectors[node.left], {}),
                                                   std::exchange(vectors[node.right], {})) /
                                     half_word;
    Eigen::MatrixXd real = state.tensors[n] * half_word;
    for (std::uint32_t const source : {node.left, node.right})
      if (source < state.features) real /= leaf(source).scale;
    Eigen::MatrixXd values = products * real;

    if (n < state.root()) {
      Eigen::MatrixXd axes = detail::principal_axes(detail::near_one(values)).directions;
      real = real * axes;
      values = values * axes;
      for (Eigen::Index i = 0; i < real.cols(); ++i) {
        double const reach = how.has_few_rows ? headroom * values.col(i).cwiseAbs().maxCoeff()
                                              : detail::reach_of(values.col(i), headroom);
        double const step =
            std::max(reach / highest, real.col(i).cwiseAbs().maxCoeff() / most_gain);
        axes.col(i) *= step;
        if (step == 0) continue;
        real.col(i) /= step;
        values.col(i) /= step;
      }
      std::size_t const parent = state.parent(n);
      tree_leg const leg = leg_towards(state, parent, n);
      fold(state, parent, leg, unfold(state, parent, leg) * axes);
    } else if (real.cols() == 1) {
      real *= how.single_output_scale;
      values *= how.single_output_scale;
      result.score_unit = 1 / how.single_output_scale;
    } else {
      // Outputs share a scale. Two that saturate would tie, so no outlier is cut.
      double const step = std::max({headroom * values.cwiseAbs().maxCoeff() / highest,
                                    real.cwiseAbs().maxCoeff() / most_root_gain});
      if (step > 0) {
        real /= step;
        values /= step;
        result.score_unit = step;
      }
    }
    if (!real.allFinite())
      throw error(
          "the tree's tensors are not finite, or overflow a double; normalise it or train it "
          "again");
    Eigen::MatrixXd const actual = detail::shifted(
        pair_products(std::exchange(words[node.left], {}), std::exchange(words[node.right], {})),
        static_cast<int>(t.tree.shape.bits) - 1, highest);
    if (!how.has_few_rows) {
      Eigen::MatrixXd const uncorrected = actual * real;
      real += detail::correction(actual, values - uncorrected);
    }
    auto const rounded = detail::round_node(real, highest);
    detail::write_node(rounded, node.shape, nodes[n], result.parameters);
    words.push_back(detail::shifted(actual * rounded.weights, rounded.shift, highest));
    vectors.push_back(std::move(values));
  }
  result.exact_scores = std::move(vectors.back());
  return result;
}

/// Integer weights in the number format of `t`, whose bonds may be larger than the state's.
inline owned_weights quantise_tree(topology const& t, tree_state state,
                                   coded_rows const& calibration) {
  double const one = std::ldexp(1.0, static_cast<int>(t.tree.shape.fraction_bits));
  leaf_table const table{feature_table(state.dimension, state.code_bits) * one, one};
  owned_weights result{.fingerprint = fingerprint(t)};
  result.parameters =
      quantise_nodes(t, std::move(state), {&table, 1}, detail::thinned(calibration, 4096),
                     {.single_output_scale = one})
          .parameters;
  std::transform(table.values.data(), table.values.data() + table.values.size(),
                 result.parameters.begin(),
                 [](double value) { return static_cast<std::int32_t>(std::round(value)); });
  return result;
}

}  // namespace hardwire::train
