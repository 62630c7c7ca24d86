#pragma once

#include <hardwire/model/tree_spec.hpp>
#include <hardwire/train/team.hpp>
#include <hardwire/train/tree_value.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

// The rows that a tree trains on, in blocks that threads share.
namespace hardwire::train::detail {

/// Half the squared error of the squared amplitudes, which therefore come to be probabilities.
struct tree_loss {
  Eigen::MatrixXd wanted;  ///< Rows by outputs: 1 at the row's class, else 0.
  Eigen::VectorXd shares;  ///< Of each row in the mean.

  /// `slopes` becomes the derivative by each amplitude.
  double operator()(Eigen::MatrixXd const& f, Eigen::MatrixXd& slopes) const {
    slopes.resize(f.rows(), f.cols());
    double total = 0;
    for (Eigen::Index c = 0; c < f.cols(); ++c)
      for (Eigen::Index r = 0; r < f.rows(); ++r) {
        double const miss = f(r, c) * f(r, c) - wanted(r, c);
        total += shares(r) * miss * miss / 2;
        slopes(r, c) = 2 * shares(r) * miss * f(r, c);
      }
    return total;
  }
};

/// The rest of a tree as a node sees it: for each output of the tree, rows by the node's outputs,
/// the derivative of the one by the other. Empty for the root.
using environment = std::vector<Eigen::MatrixXd>;

/// Some of a sweep's rows: few enough that their products stay in one core's cache.
struct tree_block {
  static constexpr std::size_t most_rows = 256;

  std::vector<Eigen::MatrixXd> vectors;  ///< The features', then the nodes'.
  tree_loss loss;
  /// Of each node from the root to the centre.
  std::vector<environment> path = std::vector<environment>(1);

  Eigen::MatrixXd products(tree_node const& node) const {
    return pair_products(vectors[node.left], vectors[node.right]);
  }
};

/// All rows of a sweep. Sums over them have a fixed order, so the count of threads changes nothing.
struct tree_batch {
  std::vector<tree_block> blocks;
  double ridge = 0;  ///< The price of the state's squared norm.
  team& threads;

  void each(auto const& body) {
    threads.each(blocks.size(), [&](std::size_t b) { body(blocks[b]); });
  }

  /// The sum of `part(block)`. Where that has many `entries`, fewer partial sums are kept.
  Eigen::MatrixXd sum(std::function<Eigen::MatrixXd(tree_block const&)> const& part,
                      std::size_t entries = 1) const {
    std::vector<Eigen::MatrixXd> sums(
        std::min(blocks.size(), std::clamp<std::size_t>((1U << 22) / entries, 2, 64)));
    threads.each(sums.size(), [&](std::size_t i) {
      std::size_t b = blocks.size() * i / sums.size();
      sums[i] = part(blocks[b]);
      while (++b < blocks.size() * (i + 1) / sums.size()) sums[i] += part(blocks[b]);
    });
    for (Eigen::MatrixXd const& other : std::span(sums).subspan(1)) sums[0] += other;
    return std::move(sums[0]);
  }

  double rows() const {
    Eigen::Index count = 0;
    for (tree_block const& block : blocks) count += block.loss.shares.size();
    return static_cast<double>(count);
  }
};

}  // namespace hardwire::train::detail
