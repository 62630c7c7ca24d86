#pragma once

#include <hardwire/model/tree_spec.hpp>
#include <hardwire/train/tree_value.hpp>

#include <Eigen/Core>
#include <Eigen/QR>

#include <cstddef>
#include <cstdint>
#include <vector>

// A tree's canonical form.
namespace hardwire::train {

enum class tree_leg { left, right, output };

/// The leg of `node` that leads to a neighbouring node.
inline tree_leg leg_towards(tree_state const& state, std::size_t node, std::size_t neighbour) {
  if (neighbour > node) return tree_leg::output;
  return state.nodes[node].left == state.features + neighbour ? tree_leg::left : tree_leg::right;
}

namespace detail {

/// Calls `visit(row, column)` of a tensor with the `(row, column)` of its unfolding.
inline void each_unfolded(node_shape shape, tree_leg leg, auto const& visit) {
  for (Eigen::Index i = 0; i < shape.outputs; ++i)
    for (Eigen::Index j = 0; j < shape.x; ++j)
      for (Eigen::Index k = 0; k < shape.y; ++k) {
        Eigen::Index const term = j * shape.y + k;
        if (leg == tree_leg::left)
          visit(term, i, i * shape.y + k, j);
        else if (leg == tree_leg::right)
          visit(term, i, i * shape.x + j, k);
        else
          visit(term, i, term, i);
      }
}

inline std::uint32_t& size_of(node_shape& shape, tree_leg leg) {
  if (leg == tree_leg::output) return shape.outputs;
  return leg == tree_leg::left ? shape.x : shape.y;
}

}  // namespace detail

/// A node's tensor as a matrix whose columns are one leg.
inline Eigen::MatrixXd unfold(tree_state const& state, std::size_t node, tree_leg leg) {
  node_shape shape = state.nodes[node].shape;
  Eigen::MatrixXd const& tensor = state.tensors[node];
  Eigen::Index const columns = detail::size_of(shape, leg);
  Eigen::MatrixXd matrix(tensor.size() / columns, columns);
  detail::each_unfolded(shape, leg,
                        [&](auto t, auto i, auto r, auto c) { matrix(r, c) = tensor(t, i); });
  return matrix;
}

/// The reverse of `unfold`. The leg takes the size of the matrix's columns.
inline void fold(tree_state& state, std::size_t node, tree_leg leg, Eigen::MatrixXd const& matrix) {
  node_shape& shape = state.nodes[node].shape;
  detail::size_of(shape, leg) = static_cast<std::uint32_t>(matrix.cols());
  Eigen::MatrixXd& tensor = state.tensors[node];
  tensor.resize(shape.terms(), shape.outputs);
  detail::each_unfolded(shape, leg,
                        [&](auto t, auto i, auto r, auto c) { tensor(t, i) = matrix(r, c); });
}

/// Makes `node` an isometry towards a neighbour, which takes up the rest. The function and all
/// shapes stay: a bond with more components than the node's other legs can fill gets zeros.
inline void move_centre(tree_state& state, std::size_t node, std::size_t neighbour) {
  tree_leg const out = leg_towards(state, node, neighbour);
  tree_leg const in = leg_towards(state, neighbour, node);
  Eigen::MatrixXd const matrix = unfold(state, node, out);
  Eigen::MatrixXd q = Eigen::MatrixXd::Identity(matrix.rows(), matrix.cols());
  Eigen::HouseholderQR<Eigen::MatrixXd> const qr(matrix);
  // One reflection at a time compiles much faster than Eigen's blocked product, and these are
  // small.
  for (Eigen::Index i = qr.hCoeffs().size(); i-- > 0;) {
    Eigen::VectorXd v = qr.matrixQR().col(i);
    v.head(i).setZero();
    v(i) = 1;
    for (Eigen::Index c = 0; c < q.cols(); ++c) q.col(c) -= qr.hCoeffs()(i) * v.dot(q.col(c)) * v;
  }
  Eigen::MatrixXd const rest = matrix.transpose() * q;
  fold(state, node, out, q);
  fold(state, neighbour, in, unfold(state, neighbour, in) * rest);
}

/// Towards the root.
inline void move_centre(tree_state& state, std::size_t node) {
  move_centre(state, node, state.parent(node));
}

/// Makes every node but `centre` an isometry towards it.
inline void canonicalise(tree_state& state, std::size_t centre) {
  for (std::size_t node = 0; node < state.root(); ++node) move_centre(state, node);
  std::vector<std::size_t> path{centre};
  while (path.back() != state.root()) path.push_back(state.parent(path.back()));
  for (std::size_t i = path.size(); i-- > 1;) move_centre(state, path[i], path[i - 1]);
}

}  // namespace hardwire::train
