#pragma once

#include <hardwire/train/tree_axes.hpp>
#include <hardwire/train/tree_state.hpp>

#include <Eigen/Core>

#include <cmath>
#include <cstddef>
#include <limits>
#include <utility>
#include <vector>

// The best tensor for one node of a tree, with all others held.
namespace hardwire::train::detail {

/// Half the squared error of the squared amplitudes, which therefore come to be probabilities.
struct tree_loss {
  Eigen::MatrixXd wanted;  ///< Rows by outputs: 1 at the row's class, else 0.
  Eigen::VectorXd shares;  ///< Of each row in the mean.
  double ridge = 0;        ///< The price of the state's squared norm.

  /// Without the ridge. `slopes` becomes the derivative by each amplitude.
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

inline double inner(Eigen::MatrixXd const& a, Eigen::MatrixXd const& b) {
  return a.cwiseProduct(b).sum();
}

/// The amplitudes are linear in one node's tensor. At the centre of the canonical form, that
/// tensor's norm is also the whole state's. The environment and the loss must outlive this.
class node_problem {
 public:
  node_problem(Eigen::MatrixXd const& x, Eigen::MatrixXd const& y, environment const& above,
               tree_loss const& loss)
      : products_(pair_products(x, y)), above_(above), loss_(loss) {
    axes const left = principal_axes(x);
    axes const right = principal_axes(y);
    Eigen::Index const outputs = above.empty() ? loss.wanted.cols() : above[0].cols();
    Eigen::MatrixXd moments = Eigen::MatrixXd::Identity(outputs, outputs);
    if (!above.empty()) moments.setZero();
    for (Eigen::MatrixXd const& part : above) {
      Eigen::MatrixXd const own = part.transpose() * part;
      moments += own / static_cast<double>(part.rows());
    }
    axes const top = axes_of_moments(moments);
    output_axes_ = top.directions;
    term_axes_.resize(products_.cols(), products_.cols());
    curvatures_.resize(products_.cols(), outputs);
    for (Eigen::Index j = 0, size = y.cols(); j < x.cols(); ++j) {
      for (Eigen::Index i = 0; i < x.cols(); ++i)
        term_axes_.block(i * size, j * size, size, size) = left.directions(i, j) * right.directions;
      for (Eigen::Index i = 0; i < outputs; ++i)
        curvatures_.col(i).segment(j * size, size) =
            left.variances(j) * top.variances(i) * right.variances;
    }
    curvatures_.array() +=
        2 * loss.ridge + 1e-6 * curvatures_.maxCoeff() + std::numeric_limits<double>::min();
  }

  struct point {
    Eigen::MatrixXd tensor;
    Eigen::MatrixXd amplitudes;
    Eigen::MatrixXd slopes;
    double loss = 0;  ///< With the ridge.
  };

  point at(Eigen::MatrixXd const& tensor) const { return at(tensor, amplitudes_of(tensor)); }

  Eigen::MatrixXd gradient(point const& p) const {
    Eigen::MatrixXd pull = p.slopes;
    if (!above_.empty()) pull.setZero(pull.rows(), p.tensor.cols());
    for (Eigen::Index c = 0; Eigen::MatrixXd const& part : above_)
      pull += p.slopes.col(c++).asDiagonal() * part;
    Eigen::MatrixXd const of_rows = products_.transpose() * pull;
    return of_rows + 2 * loss_.ridge * p.tensor;
  }

  /// Steps of L-BFGS. The loss never rises.
  point improve(Eigen::MatrixXd const& tensor, int steps) const {
    point now = at(tensor);
    Eigen::MatrixXd slope = gradient(now);
    std::vector<secant> history;
    for (int step = 0; step < steps; ++step) {
      Eigen::MatrixXd const direction = -newton_step(slope, history);
      Eigen::MatrixXd const change = amplitudes_of(direction);
      double const promise = inner(slope, direction);
      point next;
      for (double length = 1;; length /= 4) {
        if (length < 1e-8 || !(-promise > 1e-12 * now.loss)) return now;
        next = at(now.tensor + length * direction, now.amplitudes + length * change);
        if (next.loss <= now.loss + 1e-4 * length * promise) break;
      }
      Eigen::MatrixXd next_slope = gradient(next);
      secant latest{next.tensor - now.tensor, next_slope - slope};
      if (inner(latest.move, latest.turn) > 0) history.push_back(std::move(latest));
      now = std::move(next);
      slope = std::move(next_slope);
    }
    return now;
  }

 private:
  struct secant {
    Eigen::MatrixXd move;
    Eigen::MatrixXd turn;  ///< Of the gradient.
  };

  point at(Eigen::MatrixXd tensor, Eigen::MatrixXd amplitudes) const {
    point p{std::move(tensor), std::move(amplitudes)};
    p.loss = loss_(p.amplitudes, p.slopes) + loss_.ridge * p.tensor.squaredNorm();
    return p;
  }

  Eigen::MatrixXd amplitudes_of(Eigen::MatrixXd const& tensor) const {
    Eigen::MatrixXd own = products_ * tensor;
    if (above_.empty()) return own;
    Eigen::MatrixXd all = Eigen::MatrixXd::Zero(own.rows(), loss_.wanted.cols());
    for (Eigen::Index c = 0; c < all.cols(); ++c)
      for (Eigen::Index i = 0; i < own.cols(); ++i)
        all.col(c) += own.col(i).cwiseProduct(above_[static_cast<std::size_t>(c)].col(i));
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

  Eigen::MatrixXd products_;
  environment const& above_;
  tree_loss const& loss_;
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
