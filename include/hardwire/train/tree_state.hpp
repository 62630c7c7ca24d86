#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/model/saved_model.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/tree_spec.hpp>

#include <Eigen/Core>
#include <Eigen/QR>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

// A tree tensor network in float64: its value on rows, and its canonical form.
namespace hardwire::train {

/// Node n gives vector `features + n`; the vectors before those are the features'.
struct tree_state {
  std::uint32_t features = 0;
  std::uint32_t dimension = 0;
  std::uint32_t code_bits = 0;
  std::vector<tree_node> nodes;  ///< The root last.
  /// One a node, terms by outputs. Row `j * y + k` is for left component j and right component k.
  std::vector<Eigen::MatrixXd> tensors;

  std::size_t root() const { return nodes.size() - 1; }
  /// The node that reads this one, which must not be the root.
  std::size_t parent(std::size_t node) const {
    std::size_t above = node + 1;
    while (nodes[above].left != features + node && nodes[above].right != features + node) ++above;
    return above;
  }
};

/// With every weight 0.
inline tree_state tree_state_of(topology const& t) {
  auto const nodes = t.nodes();
  tree_state state{t.features, t.tree.dimension, t.feature_bits, {nodes.begin(), nodes.end()}, {}};
  state.tensors.reserve(nodes.count);
  for (tree_node const& node : nodes)
    state.tensors.emplace_back(Eigen::MatrixXd::Zero(node.shape.terms(), node.shape.outputs));
  return state;
}

/// Codes by components, each row of length 1. With `a` from 0 at the first code to a quarter turn
/// at the last, component d is `sqrt(binomial(D - 1, d)) * sin(a)^(D - 1 - d) * cos(a)^d`.
inline Eigen::MatrixXd feature_table(std::uint32_t dimension, std::uint32_t code_bits) {
  Eigen::MatrixXd table(Eigen::Index{1} << code_bits, dimension);
  for (Eigen::Index code = 0; code < table.rows(); ++code) {
    double const angle =
        std::numbers::pi / 2 * static_cast<double>(code) / static_cast<double>(table.rows() - 1);
    double binomial = 1;
    for (std::uint32_t d = 0; d < dimension; ++d) {
      std::uint32_t const sines = dimension - 1 - d;
      table(code, d) =
          std::sqrt(binomial) * std::pow(std::sin(angle), sines) * std::pow(std::cos(angle), d);
      binomial *= sines / (d + 1.0);
    }
  }
  return table;
}

/// One matrix a feature, rows by components, for at most `count` rows from `first` on.
/// `table_of(feature)` is that feature's map, codes by components.
std::vector<Eigen::MatrixXd> leaf_vectors(tree_state const& state, coded_rows const& rows,
                                          std::invocable<std::size_t> auto const& table_of,
                                          std::size_t first = 0, std::size_t count = SIZE_MAX) {
  if (rows.rows() > 0 && rows.inputs != state.features)
    throw error("the rows do not have the tensor network's number of features");
  count = std::min(count, rows.rows() - first);
  std::vector<Eigen::MatrixXd> vectors(state.features,
                                       Eigen::MatrixXd(count, std::size_t{state.dimension}));
  for (std::size_t r = 0; r < count; ++r) {
    for (std::size_t i = 0; i < state.features; ++i) {
      Eigen::MatrixXd const& table = table_of(i);
      vectors[i].row(static_cast<Eigen::Index>(r)) =
          table.row(std::min<Eigen::Index>(rows.row(first + r)[i], table.rows() - 1));
    }
  }
  return vectors;
}

/// The same, with `feature_table` for every feature.
inline std::vector<Eigen::MatrixXd> feature_vectors(tree_state const& state, coded_rows const& rows,
                                                    std::size_t first = 0,
                                                    std::size_t count = SIZE_MAX) {
  Eigen::MatrixXd const table = feature_table(state.dimension, state.code_bits);
  return leaf_vectors(
      state, rows, [&](std::size_t) -> Eigen::MatrixXd const& { return table; }, first, count);
}

/// Row by row, every component of `x` times every one of `y`, in the order of a tensor's rows.
inline Eigen::MatrixXd pair_products(Eigen::MatrixXd const& x, Eigen::MatrixXd const& y) {
  Eigen::MatrixXd products(x.rows(), x.cols() * y.cols());
  for (Eigen::Index j = 0; j < x.cols(); ++j)
    for (Eigen::Index k = 0; k < y.cols(); ++k)
      products.col(j * y.cols() + k) = x.col(j).cwiseProduct(y.col(k));
  return products;
}

/// The features' vectors, followed by each node's.
inline std::vector<Eigen::MatrixXd> contract(tree_state const& state,
                                             std::vector<Eigen::MatrixXd> vectors) {
  vectors.reserve(vectors.size() + state.nodes.size());
  for (std::size_t n = 0; n < state.nodes.size(); ++n)
    vectors.emplace_back(
        pair_products(vectors[state.nodes[n].left], vectors[state.nodes[n].right]) *
        state.tensors[n]);
  return vectors;
}

/// Rows by outputs.
inline Eigen::MatrixXd amplitudes(tree_state const& state, coded_rows const& rows) {
  constexpr std::size_t block = 512;
  Eigen::MatrixXd all(static_cast<Eigen::Index>(rows.rows()), state.tensors.back().cols());
  for (std::size_t first = 0; first < rows.rows(); first += block) {
    auto const vectors = contract(state, feature_vectors(state, rows, first, block));
    all.middleRows(static_cast<Eigen::Index>(first), vectors.back().rows()) = vectors.back();
  }
  return all;
}

/// Rows by classes: each square's share of their sum. A single output's square, up to 1, is the
/// probability of class 1.
inline Eigen::MatrixXd probabilities(Eigen::MatrixXd const& amplitudes) {
  Eigen::MatrixXd shares(amplitudes.rows(), std::max<Eigen::Index>(amplitudes.cols(), 2));
  for (Eigen::Index r = 0; r < shares.rows(); ++r) {
    double const sum = amplitudes.row(r).squaredNorm();
    if (amplitudes.cols() == 1) {
      shares(r, 1) = std::min(sum, 1.0);
      shares(r, 0) = 1 - shares(r, 1);
    } else if (sum > 0) {
      shares.row(r) = amplitudes.row(r).cwiseAbs2() / sum;
    } else {
      shares.row(r).setConstant(1 / static_cast<double>(shares.cols()));
    }
  }
  return shares;
}

/// The likeliest class of each row, the lowest on a tie.
inline std::vector<std::uint32_t> classes_of(tree_state const& state, coded_rows const& rows) {
  Eigen::MatrixXd const shares = probabilities(amplitudes(state, rows));
  std::vector<std::uint32_t> classes(rows.rows());
  for (Eigen::Index r = 0; r < shares.rows(); ++r) {
    std::uint32_t& best = classes[static_cast<std::size_t>(r)];
    for (std::uint32_t c = 1; c < shares.cols(); ++c)
      if (shares(r, c) > shares(r, best)) best = c;
  }
  return classes;
}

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

/// Adds the state to a model's arrays. `tree_shape` holds the features, dimension and code bits,
/// `tree_bonds` each node's outputs, and `tree_tensors` each node's `V[output][left][right]`.
inline void store_tree(saved_model& model, tree_state const& state) {
  std::vector<std::uint32_t> bonds;
  std::vector<double> values;
  bonds.reserve(state.nodes.size());
  for (Eigen::MatrixXd const& tensor : state.tensors) {
    bonds.push_back(static_cast<std::uint32_t>(tensor.cols()));
    values.insert(values.end(), tensor.data(), tensor.data() + tensor.size());
  }
  model.arrays["tree_shape"] = {{3}, std::vector{state.features, state.dimension, state.code_bits}};
  model.arrays["tree_bonds"] = {{bonds.size()}, bonds};
  model.arrays["tree_tensors"] = {{values.size()}, values};
}

namespace detail {

template <class T>
std::span<T const> tree_array(saved_model const& model, char const* name) {
  auto const found = model.arrays.find(name);
  auto const* const values =
      found == model.arrays.end() ? nullptr : std::get_if<std::vector<T>>(&found->second.values);
  if (values == nullptr) throw error("the model is not a trained tree tensor network");
  return *values;
}

}  // namespace detail

/// What `store_tree` left. Throws for a model of another family.
inline tree_state tree_state_of(saved_model const& model) {
  auto const shape = detail::tree_array<std::uint32_t>(model, "tree_shape");
  auto const bonds = detail::tree_array<std::uint32_t>(model, "tree_bonds");
  auto values = detail::tree_array<double>(model, "tree_tensors");
  auto const need = [](bool holds) {
    if (!holds) throw error("the model's tensors are damaged; train it again");
  };
  need(shape.size() == 3 && shape[0] >= 2 && shape[0] <= 1U << max_tree_levels && shape[1] >= 2 &&
       shape[1] <= 8 && shape[2] >= 1 && shape[2] <= 12 && bonds.size() == shape[0] - 1);
  need(std::ranges::all_of(values, [](double value) { return std::isfinite(value); }));
  tree_state state = tree_state_of(
      topology{.features = shape[0], .feature_bits = shape[2], .tree = {shape[1], {.bond = 1}}});
  auto const size = [&](std::uint32_t v) { return v < shape[0] ? shape[1] : bonds[v - shape[0]]; };
  std::size_t parameters = state.nodes[0].first_parameter;
  for (std::size_t n = 0; n < bonds.size(); ++n) {
    tree_node& node = state.nodes[n];
    need(bonds[n] >= 1 && bonds[n] <= (n == state.root() ? 256 : max_bond));
    node.shape = {size(node.left), size(node.right), bonds[n]};
    node.first_parameter = std::exchange(parameters, parameters + node.parameter_count());
    need(values.size() >= node.parameter_count() - 1);
    state.tensors[n].resize(node.shape.terms(), bonds[n]);
    std::copy_n(values.begin(), state.tensors[n].size(), state.tensors[n].data());
    values = values.subspan(node.parameter_count() - 1);
  }
  need(values.empty());
  return state;
}

/// The type that holds this state in the number format of `format`. Each level's bond is its
/// largest node's.
inline topology topology_of(tree_state const& state, tree const& format = {}) {
  tree shape{.outputs = state.nodes.back().shape.outputs,
             .bits = format.bits,
             .fraction_bits = format.fraction_bits};
  for (tree_node const& node : std::span(state.nodes).first(state.root()))
    shape.bonds[node.level] = std::max(shape.bonds[node.level], node.shape.outputs);
  return {.features = state.features,
          .feature_bits = state.code_bits,
          .tree = {state.dimension, shape}};
}

/// The type of a trained tree tensor network, with its number format.
inline topology topology_of(saved_model const& model) {
  auto const format = detail::tree_array<std::uint32_t>(model, "tree_format");
  if (format.size() != 2 || format[0] > max_contract_bits || format[1] < 1 ||
      std::uint64_t{format[1]} + 2 > format[0])
    throw error("the model's number format is damaged; train it again");
  return topology_of(tree_state_of(model), {.bits = format[0], .fraction_bits = format[1]});
}

/// With the number format, for `topology_of`.
inline void store_tree(saved_model& model, tree_state const& state, tree const& format) {
  store_tree(model, state);
  model.arrays["tree_format"] = {{2}, std::vector{format.bits, format.fraction_bits}};
}

}  // namespace hardwire::train
