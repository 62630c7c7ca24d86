#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/accuracy.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/train/epochs.hpp>
#include <hardwire/train/tree_axes.hpp>
#include <hardwire/train/tree_node_problem.hpp>
#include <hardwire/train/tree_quantise.hpp>
#include <hardwire/train/tree_state.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// Training a tree tensor network: a start from the data, then sweeps of one node at a time.
namespace hardwire::train {

inline constexpr std::uint32_t default_sweeps = 8;

namespace detail {

/// Improves a node, which is the centre, and then each below it, and brings the centre back. Every
/// node's vector is kept, and worked out again only when its branch has changed. Gives the loss.
inline double sweep(tree_state& state, std::size_t n, environment const& above,
                    std::vector<Eigen::MatrixXd>& vectors, tree_loss const& loss) {
  constexpr int steps = 6;
  tree_node const node = state.nodes[n];
  double reached = 0;
  {
    auto best = node_problem(vectors[node.left], vectors[node.right], above, loss)
                    .improve(state.tensors[n], steps);
    state.tensors[n] = std::move(best.tensor);
    reached = best.loss;
  }
  for (std::uint32_t const source : {node.left, node.right}) {
    if (source < state.features) continue;
    std::size_t const child = source - state.features;
    move_centre(state, n, child);
    reached = sweep(state, child,
                    environment_below(state, n, leg_towards(state, n, child), above,
                                      vectors[source == node.left ? node.right : node.left]),
                    vectors, loss);
    move_centre(state, child, n);
    tree_node const& below = state.nodes[child];
    vectors[source] =
        pair_products(vectors[below.left], vectors[below.right]) * state.tensors[child];
  }
  return reached;
}

/// A tree for `epoch_loop`, whose step is one sweep. The rows must outlive it.
///
/// It scales each feature's vectors so that their mean has length 1. Otherwise the state's norm,
/// and with it the meaning of the ridge, would grow exponentially with the features.
class tree_learner {
 public:
  struct arrays {
    std::vector<double> parameters;
  };

  tree_learner(tree_state start, coded_rows const& rows, recipe const& how)
      : tree_(std::move(start)), rows_(rows), weight_decay_(how.weight_decay) {
    if (rows.rows() == 0 || rows.inputs != tree_.features)
      throw error("training a tree needs rows that have its number of features");
    if (std::ranges::max(rows.labels) >= std::max(tree_.nodes.back().shape.outputs, 2U))
      throw error("a row's label is none of the tree's classes");
    for (Eigen::MatrixXd const& vector : feature_vectors(tree_, thinned(rows, 8192)))
      gains_.push_back(1 / vector.colwise().mean().norm());
    scale_leaves(tree_, -1);
    keep();
  }

  /// The rows of a sweep: all, up to 65,536 or about 512 MB of vectors, but at least 1,024.
  std::uint32_t batch() const {
    std::size_t width = std::size_t{tree_.features} * tree_.dimension;
    std::size_t bond = 0;
    for (tree_node const& node : tree_.nodes) {
      width += node.shape.outputs;
      bond = std::max<std::size_t>({bond, node.shape.x, node.shape.y});
    }
    tree_node const& root = tree_.nodes.back();
    width += bond * (bond + std::size_t{root.level} * root.shape.outputs);
    return static_cast<std::uint32_t>(
        std::min(rows_.rows(), std::clamp<std::size_t>((1U << 26) / width, 1024, 65'536)));
  }

  /// From the leaves up, each node keeps the principal axes of its products. The root starts by
  /// giving every row about its classes' shares.
  void initialise(generator random) {
    auto order = in_order(rows_.rows());
    random.shuffle(order);
    auto [vectors, loss] = draw(order, 0);
    for (std::size_t n = 0; n < tree_.nodes.size(); ++n) {
      tree_node const& node = tree_.nodes[n];
      Eigen::MatrixXd const products = pair_products(vectors[node.left], vectors[node.right]);
      Eigen::MatrixXd& tensor = tree_.tensors[n];
      if (n < tree_.root()) {
        tensor = principal_axes(products).directions.leftCols(node.shape.outputs);
        vectors.emplace_back(products * tensor);
        continue;
      }
      Eigen::VectorXd const mean = products.colwise().mean();
      for (Eigen::Index c = 0; c < tensor.cols(); ++c)
        tensor.col(c) = std::sqrt(loss.shares.dot(loss.wanted.col(c))) / mean.squaredNorm() * mean;
    }
    keep();
  }

  arrays& state() { return kept_; }
  static bool classifies() { return true; }

  float step(std::span<std::uint32_t const> order, std::size_t first, std::size_t, std::size_t) {
    tree_ = unpacked();
    canonicalise(tree_, tree_.root());
    auto [vectors, loss] = draw(order, first);
    vectors = contract(tree_, std::move(vectors));
    double const reached = sweep(tree_, tree_.root(), {}, vectors, loss);
    keep();
    return static_cast<float>(reached);
  }

  estimate validate(coded_rows const& rows) const {
    double const right = count_matches(classes_of(result(), rows), rows.labels).accuracy();
    return {right, std::sqrt(right * (1 - right) / static_cast<double>(rows.rows()))};
  }

  /// For the feature map as it is.
  tree_state result() const {
    tree_state plain = unpacked();
    scale_leaves(plain, 1);
    return plain;
  }

 private:
  void scale_leaves(tree_state& state, int power) const {
    for (std::size_t n = 0; n < state.nodes.size(); ++n)
      for (std::uint32_t const source : {state.nodes[n].left, state.nodes[n].right})
        if (source < state.features) state.tensors[n] *= std::pow(gains_[source], power);
  }

  /// A batch from `order[first]` on. The last of an epoch is filled up from the first.
  std::pair<std::vector<Eigen::MatrixXd>, tree_loss> draw(std::span<std::uint32_t const> order,
                                                          std::size_t first) const {
    Eigen::Index const size = batch();
    Eigen::Index const outputs = tree_.tensors.back().cols();
    coded_rows part{.inputs = rows_.inputs};
    tree_loss loss{Eigen::MatrixXd::Zero(size, outputs), Eigen::VectorXd::Ones(size),
                   10 * weight_decay_ / static_cast<double>(size)};
    for (Eigen::Index r = 0; r < size; ++r) {
      std::uint32_t const row = order[(first + static_cast<std::size_t>(r)) % order.size()];
      std::uint32_t const label = rows_.labels[row];
      part.codes.insert(part.codes.end(), rows_.row(row).begin(), rows_.row(row).end());
      if (outputs > 1 || label == 1) loss.wanted(r, outputs > 1 ? label : 0) = 1;
      if (!rows_.weights.empty()) loss.shares(r) = rows_.weights[row];
    }
    part.labels.resize(static_cast<std::size_t>(size));
    loss.shares /= loss.shares.sum();
    auto vectors = feature_vectors(tree_, part);
    for (std::size_t i = 0; i < vectors.size(); ++i) vectors[i] *= gains_[i];
    return {std::move(vectors), std::move(loss)};
  }

  void keep() {
    kept_.parameters.clear();
    for (Eigen::MatrixXd const& tensor : tree_.tensors)
      kept_.parameters.insert(kept_.parameters.end(), tensor.data(), tensor.data() + tensor.size());
  }

  tree_state unpacked() const {
    tree_state state = tree_;
    for (double const* next = kept_.parameters.data(); Eigen::MatrixXd & tensor : state.tensors) {
      std::copy_n(next, tensor.size(), tensor.data());
      next += tensor.size();
    }
    return state;
  }

  tree_state tree_;
  coded_rows const& rows_;
  double weight_decay_;
  std::vector<double> gains_;
  arrays kept_;
};

inline curves run_sweeps(tree_learner& student, std::size_t rows, coded_rows const& validation,
                         recipe how, generator random, checkpoint const& resume_from,
                         callbacks const& tell) {
  how.batch = student.batch();
  if (how.epochs == 0) how.epochs = default_sweeps;
  epoch_loop loop(student, rows, validation, how, random);
  if (!resume_from.empty()) loop.resume(resume_from);
  return loop.run(tell);
}

}  // namespace detail

/// Sweeps from a given state, such as a truncated one, whose shapes stay. Of the recipe, `epochs`
/// and `weight_decay` count. Validation rows, if any, choose the epoch.
inline tree_state refine_tree(tree_state state, coded_rows const& rows, recipe const& how = {},
                              coded_rows const& validation = {}, std::uint64_t seed = 1,
                              callbacks const& tell = {}) {
  detail::tree_learner student(std::move(state), rows, how);
  detail::run_sweeps(student, rows.rows(), validation, how, generator{seed}, {}, tell);
  return student.result();
}

/// A start for `refine_tree`, from the rows' principal axes.
inline tree_state initial_tree(topology const& t, coded_rows const& rows, std::uint64_t seed = 1) {
  detail::tree_learner student(tree_state_of(t), rows, {});
  student.initialise(generator{seed});
  return student.result();
}

}  // namespace hardwire::train
