#pragma once

#include <hardwire/train/tree_axes.hpp>
#include <hardwire/train/tree_batch.hpp>
#include <hardwire/train/tree_canonical.hpp>

#include <Eigen/Core>

#include <cmath>
#include <cstddef>
#include <limits>
#include <utility>
#include <vector>

// The best tensor for one node of a tree, with all others held.
namespace hardwire::train::detail {

inline double inner(Eigen::MatrixXd const& a, Eigen::MatrixXd const& b) {
  return a.cwiseProduct(b).sum();
}

/// The amplitudes are linear in one node's tensor. At the centre of the canonical form, that
/// tensor's norm is also the whole state's. The batch must outlive this.
class node_problem {
 public:
  node_problem(tree_node const& node, tree_batch const& batch) : node_(node), batch_(batch) {
    auto const axes_of = [&](auto const& part) {
      return axes_of_moments(batch.sum(part) / batch.rows());
    };
    axes const left =
        axes_of([&](tree_block const& b) { return squares_of(b.vectors[node.left]); });
    axes const right =
        axes_of([&](tree_block const& b) { return squares_of(b.vectors[node.right]); });
    Eigen::Index const outputs = node.shape.outputs;
    axes const top = axes_of([&](tree_block const& b) {
      Eigen::MatrixXd squares = Eigen::MatrixXd::Zero(outputs, outputs);
      if (b.path.back().empty())
        squares.diagonal().setConstant(static_cast<double>(b.loss.shares.size()));
      for (Eigen::MatrixXd const& part : b.path.back()) squares += squares_of(part);
      return squares;
    });
    output_axes_ = top.directions;
    term_axes_.resize(node.shape.terms(), node.shape.terms());
    curvatures_.resize(node.shape.terms(), outputs);
    for (Eigen::Index j = 0, size = node.shape.y; j < node.shape.x; ++j) {
      for (Eigen::Index i = 0; i < node.shape.x; ++i)
        term_axes_.block(i * size, j * size, size, size) = left.directions(i, j) * right.directions;
      for (Eigen::Index i = 0; i < outputs; ++i)
        curvatures_.col(i).segment(j * size, size) =
            left.variances(j) * top.variances(i) * right.variances;
    }
    curvatures_.array() +=
        2 * batch.ridge + 1e-6 * curvatures_.maxCoeff() + std::numeric_limits<double>::min();
  }

  struct point {
    Eigen::MatrixXd tensor;
    Eigen::MatrixXd gradient;
    double loss = 0;  ///< With the ridge.
  };

  point at(Eigen::MatrixXd tensor) const {
    Eigen::MatrixXd const sums =
        batch_.sum([&](tree_block const& block) { return gradient_and_loss(block, tensor); },
                   node_.parameter_count());
    Eigen::MatrixXd gradient = sums.topRows(tensor.rows()) + 2 * batch_.ridge * tensor;
    double const loss = sums(tensor.rows(), 0) + batch_.ridge * tensor.squaredNorm();
    return {std::move(tensor), std::move(gradient), loss};
  }

  /// Steps of L-BFGS. The loss never rises.
  point improve(Eigen::MatrixXd const& tensor, int steps) const {
    point now = at(tensor);
    std::vector<secant> history;
    for (int step = 0; step < steps; ++step) {
      Eigen::MatrixXd const direction = -newton_step(now.gradient, history);
      double const promise = inner(now.gradient, direction);
      point next;
      for (double length = 1;; length /= 4) {
        if (length < 1e-8 || !(-promise > 1e-12 * now.loss)) return now;
        next = at(now.tensor + length * direction);
        if (next.loss <= now.loss + 1e-4 * length * promise) break;
      }
      secant latest{next.tensor - now.tensor, next.gradient - now.gradient};
      if (inner(latest.move, latest.turn) > 0) history.push_back(std::move(latest));
      now = std::move(next);
    }
    return now;
  }

 private:
  struct secant {
    Eigen::MatrixXd move;
    Eigen::MatrixXd turn;  ///< Of the gradient.
  };

  /// The loss starts a further row. Products are made anew, which is quicker than fetching them.
  Eigen::MatrixXd gradient_and_loss(tree_block const& block, Eigen::MatrixXd const& tensor) const {
    environment const& above = block.path.back();
    Eigen::MatrixXd const products = block.products(node_);
    Eigen::MatrixXd slopes;
    Eigen::MatrixXd both = Eigen::MatrixXd::Zero(tensor.rows() + 1, tensor.cols());
    both(tensor.rows(), 0) = block.loss(amplitudes_of(products * tensor, above), slopes);
    Eigen::MatrixXd pull = slopes;
    if (!above.empty()) pull.setZero(pull.rows(), tensor.cols());
    for (Eigen::Index c = 0; Eigen::MatrixXd const& part : above)
      pull += slopes.col(c++).asDiagonal() * part;
    both.topRows(tensor.rows()) = Eigen::MatrixXd(products.transpose() * pull);
    return both;
  }

  static Eigen::MatrixXd amplitudes_of(Eigen::MatrixXd own, environment const& above) {
    if (above.empty()) return own;
    Eigen::MatrixXd all = Eigen::MatrixXd::Zero(own.rows(), std::ssize(above));
    for (Eigen::Index c = 0; c < all.cols(); ++c)
      for (Eigen::Index i = 0; i < own.cols(); ++i)
        all.col(c) += own.col(i).cwiseProduct(above[static_cast<std::size_t>(c)].col(i));
    return all;
  }

  /// Divides by the curvature that the loss would have if the node's three legs were independent.
  Eigen::MatrixXd precondition(Eigen::MatrixXd const& slope) const {
    Eigen::MatrixXd turned = term_axes_.transpose() * slope;
    turned = turned * output_axes_;
    turned = turned.cwiseQuotient(curvatures_);
    turned = term_axes_ * turned;
    return turned * Eigen::MatrixXd(output_axes_.transpose());
  }

  /// Nocedal's two loops.
  Eigen::MatrixXd newton_step(Eigen::MatrixXd step, std::vector<secant> const& history) const {
    std::vector<double> parts(history.size());
    for (std::size_t i = history.size(); i-- > 0;) {
      parts[i] = inner(history[i].move, step) / inner(history[i].move, history[i].turn);
      step -= parts[i] * history[i].turn;
    }
    step = precondition(step);
    if (!history.empty()) {
      auto const& [move, turn] = history.back();
      step *= inner(move, turn) / inner(turn, precondition(turn));
    }
    for (std::size_t i = 0; i < history.size(); ++i) {
      auto const& [move, turn] = history[i];
      step += (parts[i] - inner(turn, step) / inner(move, turn)) * move;
    }
    return step;
  }

  tree_node node_;
  tree_batch const& batch_;
  Eigen::MatrixXd term_axes_;
  Eigen::MatrixXd output_axes_;
  Eigen::MatrixXd curvatures_;
};

/// What a node's left or right child sees, from the node's own environment and its other vector.
inline environment environment_below(tree_state const& state, std::size_t node, tree_leg leg,
                                     environment const& above, Eigen::MatrixXd const& other) {
  Eigen::MatrixXd const matrix = unfold(state, node, leg);
  environment below(static_cast<std::size_t>(state.tensors.back().cols()));
  for (std::size_t c = 0; c < below.size(); ++c)
    below[c] = above.empty()
                   ? Eigen::MatrixXd(
                         other * Eigen::MatrixXd(matrix.middleRows(
                                     static_cast<Eigen::Index>(c) * other.cols(), other.cols())))
                   : Eigen::MatrixXd(pair_products(above[c], other) * matrix);
  return below;
}

}  // namespace hardwire::train::detail
