#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/train/epochs.hpp>
#include <hardwire/train/estimate.hpp>
#include <hardwire/train/team.hpp>
#include <hardwire/train/tree_axes.hpp>
#include <hardwire/train/tree_batch.hpp>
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
inline double sweep(tree_state& state, std::size_t n, tree_batch& batch) {
  constexpr int steps = 6;
  tree_node const node = state.nodes[n];
  auto best = node_problem(node, batch).improve(state.tensors[n], steps);
  state.tensors[n] = std::move(best.tensor);
  double reached = best.loss;
  for (std::uint32_t const source : {node.left, node.right}) {
    if (source < state.features) continue;
    std::size_t const child = source - state.features;
    move_centre(state, n, child);
    batch.each([&](tree_block& block) {
      block.path.push_back(
          environment_below(state, n, leg_towards(state, n, child), block.path.back(),
                            block.vectors[source == node.left ? node.right : node.left]));
    });
    reached = sweep(state, child, batch);
    move_centre(state, child, n);
    batch.each([&](tree_block& block) {
      block.path.pop_back();
      block.vectors[source] = block.products(state.nodes[child]) * state.tensors[child];
    });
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
    tree_batch drawn = draw(order, 0);
    for (std::size_t n = 0; n < tree_.root(); ++n) {
      tree_node const& node = tree_.nodes[n];
      Eigen::MatrixXd const squares =
          drawn.sum([&](tree_block const& block) { return squares_of(block.products(node)); },
                    std::size_t{node.shape.terms()} * node.shape.terms());
      tree_.tensors[n] =
          axes_of_moments(squares / drawn.rows()).directions.leftCols(node.shape.outputs);
      drawn.each([&](tree_block& block) {
        block.vectors.emplace_back(block.products(node) * tree_.tensors[n]);
      });
    }
    Eigen::MatrixXd const mean = drawn.sum([&](tree_block const& block) {
      return Eigen::MatrixXd(block.products(tree_.nodes.back()).colwise().sum().transpose());
    }) / drawn.rows();
    for (Eigen::Index c = 0; c < tree_.tensors.back().cols(); ++c) {
      double share = 0;
      for (tree_block const& block : drawn.blocks)
        share += block.loss.shares.dot(block.loss.wanted.col(c));
      tree_.tensors.back().col(c) = std::sqrt(share) / mean.squaredNorm() * mean;
    }
    keep();
  }

  arrays& state() { return kept_; }
  static bool classifies() { return true; }

  float step(std::span<std::uint32_t const> order, std::size_t first, std::size_t, std::size_t) {
    tree_ = unpacked();
    canonicalise(tree_, tree_.root());
    tree_batch drawn = draw(order, first);
    drawn.each(
        [&](tree_block& block) { block.vectors = contract(tree_, std::move(block.vectors)); });
    double const reached = sweep(tree_, tree_.root(), drawn);
    keep();
    return static_cast<float>(reached);
  }

  estimate validate(coded_rows const& rows) const {
    return estimate_accuracy(classes_of(result(), rows), rows.labels);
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
  tree_batch draw(std::span<std::uint32_t const> order, std::size_t first) {
    constexpr std::size_t most = tree_block::most_rows;
    std::size_t const size = batch();
    tree_batch drawn{std::vector<tree_block>((size + most - 1) / most),
                     10 * weight_decay_ / static_cast<double>(size), team_};
    Eigen::MatrixXd const table = feature_table(tree_.dimension, tree_.code_bits);
    team_.each(drawn.blocks.size(), [&](std::size_t b) {
      drawn.blocks[b] =
          draw_block(order, first + b * most,
                     static_cast<Eigen::Index>(std::min(most, size - b * most)), table);
    });
    double total = 0;
    for (tree_block const& block : drawn.blocks) total += block.loss.shares.sum();
    for (tree_block& block : drawn.blocks) block.loss.shares /= total;
    return drawn;
  }

  tree_block draw_block(std::span<std::uint32_t const> order, std::size_t first, Eigen::Index size,
                        Eigen::MatrixXd const& table) const {
    Eigen::Index const outputs = tree_.tensors.back().cols();
    coded_rows part{.inputs = rows_.inputs};
    tree_loss loss{Eigen::MatrixXd::Zero(size, outputs), Eigen::VectorXd::Ones(size)};
    for (Eigen::Index r = 0; r < size; ++r) {
      std::uint32_t const row = order[(first + static_cast<std::size_t>(r)) % order.size()];
      std::uint32_t const label = rows_.labels[row];
      part.codes.insert(part.codes.end(), rows_.row(row).begin(), rows_.row(row).end());
      if (outputs > 1 || label == 1) loss.wanted(r, outputs > 1 ? label : 0) = 1;
      if (!rows_.weights.empty()) loss.shares(r) = rows_.weights[row];
    }
    part.labels.resize(static_cast<std::size_t>(size));
    auto vectors = leaf_vectors(
        tree_, part, [each = &table](std::size_t) -> Eigen::MatrixXd const& { return *each; });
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
  team team_;
};

inline curves run_sweeps(tree_learner& student, std::size_t rows, coded_rows const& validation,
                         recipe how, generator random, checkpoint const& resume_from,
                         callbacks const& tell) {
  how.batch = student.batch();
  if (how.epochs == 0) how.epochs = default_sweeps;
  return epoch_loop(student, rows, validation, how, random).run(resume_from, tell);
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
