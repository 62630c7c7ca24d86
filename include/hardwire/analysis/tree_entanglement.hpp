#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/train/tree_state.hpp>
#include <hardwire/train/tree_truncation.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

// One output of a tree tensor network, measured as a quantum state.
namespace hardwire::analysis {

/// The features that one vector depends on, which are neighbours.
struct branch {
  std::uint32_t first = 0;
  std::uint32_t end = 0;

  std::uint32_t size() const { return end - first; }
};

/// Numbered as vectors are: the features, then each node but the root.
inline std::vector<branch> branches_of(train::tree_state const& state) {
  std::vector<branch> all;
  all.reserve(state.features + state.root());
  for (std::uint32_t i = 0; i < state.features; ++i) all.push_back({i, i + 1});
  for (std::size_t n = 0; n < state.root(); ++n)
    all.push_back({all[state.nodes[n].left].first, all[state.nodes[n].right].end});
  return all;
}

struct entanglement {
  /// The von Neumann entropy, in nats, between each branch and the rest of the tree.
  std::vector<double> entropy;
  /// Features by features: the expectation of Z_i Z_j, with no means subtracted. Z is diagonal,
  /// and falls evenly from 1 to -1.
  Eigen::MatrixXd correlation;
};

namespace detail {

/// A node's tensor with one matrix for each output, right components by left components.
class sliced_tensor {
 public:
  sliced_tensor(Eigen::MatrixXd const& tensor, node_shape shape)
      : slices_(shape.outputs, Eigen::MatrixXd(std::size_t{shape.y}, std::size_t{shape.x})) {
    for (Eigen::Index i = 0; Eigen::MatrixXd & slice : slices_)
      std::copy_n(tensor.col(i++).data(), slice.size(), slice.data());
  }

  /// With the legs exchanged, so that what is written for the left one serves the right.
  sliced_tensor mirrored() const {
    sliced_tensor other = *this;
    for (Eigen::MatrixXd& slice : other.slices_) slice = Eigen::MatrixXd(slice.transpose());
    return other;
  }

  /// Contracts two tensors over their outputs, and through `right` over their right legs.
  Eigen::MatrixXd onto_left(sliced_tensor const& other, Eigen::MatrixXd const& right) const {
    Eigen::MatrixXd sum = Eigen::MatrixXd::Zero(slices_[0].cols(), slices_[0].cols());
    for (std::size_t i = 0; i < slices_.size(); ++i)
      sum += Eigen::MatrixXd(slices_[i].transpose() * Eigen::MatrixXd(right * other.slices_[i]));
    return sum;
  }
  Eigen::MatrixXd onto_left(sliced_tensor const& other) const {
    return onto_left(other, Eigen::MatrixXd::Identity(slices_[0].rows(), slices_[0].rows()));
  }

  /// An operator on the left leg, as one on the outputs of this isometry.
  Eigen::MatrixXd lift(Eigen::MatrixXd const& left) const {
    Eigen::MatrixXd lifted(slices_.size(), slices_.size());
    for (Eigen::Index i = 0; Eigen::MatrixXd const& slice : slices_) {
      Eigen::MatrixXd const applied = slice * left;
      for (Eigen::Index j = 0; Eigen::MatrixXd const& other : slices_)
        lifted(i, j++) = applied.cwiseProduct(other).sum();
      ++i;
    }
    return lifted;
  }

 private:
  std::vector<Eigen::MatrixXd> slices_;
};

/// The reduced density matrix of each vector, for a state of norm 1 whose centre is the root.
inline std::vector<Eigen::MatrixXd> densities(train::tree_state const& state) {
  std::vector<Eigen::MatrixXd> all(state.features + state.nodes.size());
  all.back() = Eigen::MatrixXd::Identity(1, 1);
  for (std::size_t n = state.nodes.size(); n-- > 0;) {
    tree_node const& node = state.nodes[n];
    sliced_tensor const plain(state.tensors[n], node.shape);
    sliced_tensor const weighted(state.tensors[n] * all[state.features + n], node.shape);
    all[node.left] = plain.onto_left(weighted);
    all[node.right] = plain.mirrored().onto_left(weighted.mirrored());
  }
  return all;
}

/// Each feature's Z rises through the tree, and meets each other's at one node.
inline Eigen::MatrixXd correlations(train::tree_state const& state,
                                    std::vector<Eigen::MatrixXd> const& density) {
  Eigen::MatrixXd z = Eigen::MatrixXd::Identity(state.dimension, state.dimension);
  for (std::uint32_t d = 0; d < state.dimension; ++d) z(d, d) -= 2.0 * d / (state.dimension - 1);
  Eigen::MatrixXd const z_squared = z * z;
  Eigen::MatrixXd all(std::size_t{state.features}, std::size_t{state.features});
  std::vector<Eigen::MatrixXd> risen(state.features, z);
  auto const features = branches_of(state);
  for (std::uint32_t i = 0; i < state.features; ++i)
    all(i, i) = z_squared.cwiseProduct(density[i]).sum();
  for (std::size_t n = 0; n < state.nodes.size(); ++n) {
    tree_node const& node = state.nodes[n];
    sliced_tensor const plain(state.tensors[n], node.shape);
    sliced_tensor const mirrored = plain.mirrored();
    sliced_tensor const weighted(state.tensors[n] * density[state.features + n], node.shape);
    branch const left = features[node.left];
    branch const right = features[node.right];
    for (std::uint32_t j = right.first; j < right.end; ++j) {
      Eigen::MatrixXd const rest = plain.onto_left(weighted, risen[j]);
      for (std::uint32_t i = left.first; i < left.end; ++i)
        all(i, j) = all(j, i) = risen[i].cwiseProduct(rest).sum();
      risen[j] = mirrored.lift(risen[j]);
    }
    for (std::uint32_t i = left.first; i < left.end; ++i) risen[i] = plain.lift(risen[i]);
  }
  return all;
}

}  // namespace detail

/// An output that is 0 everywhere has no entropy and no correlations.
inline entanglement entanglement_of(train::tree_state state, std::uint32_t output) {
  if (output >= state.nodes.back().shape.outputs)
    throw error("the tensor network has no such output");
  train::fold(state, state.root(), train::tree_leg::output, state.tensors.back().col(output));
  train::canonicalise(state, state.root());
  state.tensors.back().normalize();
  auto const density = detail::densities(state);
  entanglement measured{std::vector<double>(density.size() - 1),
                        detail::correlations(state, density)};
  for (std::size_t v = 0; v < measured.entropy.size(); ++v)
    for (double const share : train::detail::spectrum(density[v]).shares())
      if (share > 0) measured.entropy[v] -= share * std::log(share);
  return measured;
}

/// One an output. A single output is the state of class 1.
inline std::vector<entanglement> entanglement_of(train::tree_state const& state) {
  std::vector<entanglement> all;
  all.reserve(state.nodes.back().shape.outputs);
  for (std::uint32_t output = 0; output < state.nodes.back().shape.outputs; ++output)
    all.push_back(entanglement_of(state, output));
  return all;
}

}  // namespace hardwire::analysis
