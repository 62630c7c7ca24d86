#include <hardwire/train/tree_truncation.hpp>

#include "known_states.hpp"
#include "support/catch.hpp"

#include <cmath>
#include <vector>

namespace hardwire::train {
namespace {

using bond_list = std::vector<std::uint32_t>;

/// The squared distance between two states over all outputs, as a share of the first's norm.
double dense_error(tree_state const& whole, tree_state const& cut) {
  double error = 0;
  double norm = 0;
  for (std::size_t k = 0; k < whole.nodes.back().shape.outputs; ++k) {
    auto const a = known_states::dense(whole, k);
    auto const b = known_states::dense(cut, k);
    for (std::size_t i = 0; i < a.size(); ++i) {
      error += (a[i] - b[i]) * (a[i] - b[i]);
      norm += a[i] * a[i];
    }
  }
  return error / norm;
}

TEST_CASE("truncating an uneven GHZ state to a product keeps its larger half") {
  tree_state state = known_states::ghz(8, 0.6, 0.8);
  truncation_stats const stats = truncate_tree(state, bond_list{1, 1});
  CHECK(stats.cuts[0].weights[0] == Approx(0.64));
  CHECK(stats.dropped() == Approx(0.36));
  CHECK(dense_error(known_states::ghz(8, 0, 0.8), state) < 1e-20);
}

TEST_CASE("a Bell pair across a bond loses half its weight to a bond of 1") {
  tree_state state = known_states::zero(3, {.bond = 2});
  state.tensors[0](0, 0) = state.tensors[0](1, 1) = 1;
  state.tensors[1] << 1, 0, 0, 1;
  CHECK(truncate_tree(state, bond_list{1}).dropped() == Approx(0.5));
}

TEST_CASE("a product state that is held in wide bonds loses nothing to bonds of 1") {
  tree_state whole = known_states::random(8, {.bond = 4}, 3);
  for (Eigen::MatrixXd& tensor : whole.tensors)
    for (Eigen::Index c = 1; c < tensor.cols(); ++c) tensor.col(c) = 0.5 * tensor.col(c - 1);
  tree_state state = whole;
  CHECK(truncate_tree(state, bond_list{1, 1}).dropped() < 1e-12);
  CHECK(dense_error(whole, state) < 1e-12);
}

TEST_CASE("a truncated tree has the shape of its type, and is as far off as it says") {
  auto const features = GENERATE(5U, 7U, 8U);
  auto const bonds = GENERATE(bond_list{3, 3}, bond_list{4, 2}, bond_list{1, 8}, bond_list{9, 9});
  tree_state const whole = known_states::random(features, {.bond = 8, .outputs = 2}, features);
  tree_state state = whole;
  double const dropped = truncate_tree(state, bonds).dropped();
  CHECK(dense_error(whole, state) == Approx(dropped).margin(1e-12));

  tree_state const typed = known_states::zero(
      features, {.bonds = {std::min(bonds[0], 8U), std::min(bonds[1], 8U)}, .outputs = 2});
  for (std::size_t n = 0; n < state.nodes.size(); ++n) {
    CHECK(state.nodes[n].shape == typed.nodes[n].shape);
    CHECK(state.nodes[n].first_parameter == typed.nodes[n].first_parameter);
    CHECK(state.tensors[n].rows() == typed.tensors[n].rows());
    CHECK(state.tensors[n].cols() == typed.tensors[n].cols());
  }
}

TEST_CASE("truncation by rows drops their share of the squared amplitudes") {
  tree_state const whole = known_states::random(4, {.bond = 4}, 2);
  coded_rows grid{.inputs = 4, .labels = std::vector<std::uint32_t>(81)};
  for (int r = 0; r < 81; ++r)
    for (int const code : {r % 3, 5 * (r / 3 % 3), 7 * (r / 9 % 3), 9})
      grid.codes.push_back(static_cast<std::uint16_t>(code));
  Eigen::MatrixXd const before = amplitudes(whole, grid);
  auto const error_of = [&](tree_state const& state) {
    return (amplitudes(state, grid) - before).squaredNorm() / before.squaredNorm();
  };
  tree_state plain = whole;
  truncate_tree(plain, bond_list{1});
  tree_state weighted = whole;
  double const dropped = truncate_tree(weighted, bond_list{1}, grid).dropped();
  CHECK(dropped > 1e-3);
  CHECK(error_of(weighted) == Approx(dropped).epsilon(0.01));
  CHECK(error_of(weighted) < error_of(plain));
}

TEST_CASE("bonds must be listed for every level, and be at least 1") {
  tree_state state = known_states::ghz(8);
  auto const bonds = GENERATE(bond_list{2}, bond_list{2, 2, 2}, bond_list{2, 0});
  CHECK_THROWS_WITH(truncate_tree(state, bonds), Catch::Contains("a list of 2"));
}

}  // namespace
}  // namespace hardwire::train
