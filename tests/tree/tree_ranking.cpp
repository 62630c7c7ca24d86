#include <hardwire/analysis/tree_bonds.hpp>
#include <hardwire/analysis/tree_cost.hpp>
#include <hardwire/analysis/tree_ranking.hpp>

#include "known_states.hpp"
#include "support/catch.hpp"

#include <vector>

namespace hardwire::analysis {
namespace {

using index_list = std::vector<std::uint32_t>;

/// The first two features scale both classes alike, and the last two decide.
train::tree_state half_idle_tree() {
  train::tree_state state = known_states::zero(4, {.bond = 2, .outputs = 2});
  state.tensors[0].col(0).setOnes();
  state.tensors[1] << 1, 0, 0, 1, 0, 1, 1, 0;
  state.tensors[1](3, 0) = 2;
  state.tensors[2](0, 0) = 1;
  state.tensors[2](1, 1) = 1.4;
  return state;
}

TEST_CASE("ranking drops the branch that plays no part") {
  auto const state = half_idle_tree();
  auto const ranking = rank_tree(state, entanglement_of(state), known_states::rows_for(state, 400));
  CHECK(ranking.dropped == index_list{0, 1});
  CHECK(ranking.accuracy_without_dropped == 1);
  CHECK(ranking.branches[0].features.first >= 2);
  CHECK(ranking.branches[0].accuracy_without < 0.9);
}

TEST_CASE("ranking keeps the number of features asked for, and those that are pinned") {
  auto const state = half_idle_tree();
  auto const rows = known_states::rows_for(state, 400);
  auto const rank = [&](ranking_params const& params) {
    return rank_tree(state, entanglement_of(state), rows, params).dropped;
  };
  CHECK(rank({.features = 4}).empty());
  CHECK(rank({.features = 3}).size() == 1);
  CHECK(rank({.pinned = {0}}) == index_list{1});
  CHECK(rank({.features = 2, .pinned = {0, 1}}) == index_list{2, 3});
  CHECK_THROWS_WITH(rank({.features = 5}), Catch::Contains("from 2 to 4"));
}

TEST_CASE("ranking scores a sample of many rows, by their labels and weights") {
  auto const state = half_idle_tree();
  coded_rows rows = known_states::rows_for(state, max_ranking_rows + 1);
  rows.weights.assign(rows.rows(), 1);
  rows.labels[0] ^= 1;
  rows.weights[0] = max_ranking_rows - 1;
  auto const ranking = rank_tree(state, entanglement_of(state), rows, {.features = 4});
  CHECK(ranking.samples == max_ranking_rows);
  CHECK(ranking.accuracy == 0.5);
}

TEST_CASE("a feature of no entropy stays if it decides the class") {
  train::tree_state state = known_states::zero(3, {.bond = 1});
  state.tensors[0].setConstant(0.6);
  state.tensors[1] << 1, 0;
  auto const ranking = rank_tree(state, entanglement_of(state), known_states::rows_for(state, 400));
  CHECK(ranking.branches[0].entropy < 1e-9);
  CHECK(std::ranges::count(ranking.dropped, 2U) == 0);
}

TEST_CASE("all features of a GHZ state but one are repeats, and rank last") {
  auto const state = known_states::ghz(4);
  auto const ranked = rank_branches(branches_of(state), entanglement_of(state), 0.95);
  for (std::size_t i = 0; i < 6; ++i) CHECK(ranked[i].repeats.has_value() == (i >= 3));
}

TEST_CASE("chosen bonds keep to a weight, or to a number of multipliers") {
  auto state = known_states::ghz(8, 1, 0.01);
  auto const spectra = train::truncate_tree(state, train::bonds_of(state));
  CHECK(choose_bonds(state, spectra, {.most_dropped = 1e-5}) == index_list{2, 2});
  CHECK(choose_bonds(state, spectra, {.most_dropped = 1e-2}) == index_list{1, 1});
  CHECK(choose_bonds(state, spectra, {.most_multipliers = 80}) == index_list{2, 2});
  train::truncate_tree(state, choose_bonds(state, spectra, {.most_multipliers = 79}));
  CHECK(timing_of(train::topology_of(state)).multipliers < 80);
  CHECK_THROWS_WITH(choose_bonds(state, spectra, {.most_multipliers = 37}),
                    Catch::Contains("need 38 multipliers"));
}

TEST_CASE("a projection has the published multipliers of the full-parallel trees") {
  auto const trees = project_trees({.features = {16, 8, 8}, .bonds = {8, 4}});
  REQUIRE(trees.size() == 4);
  CHECK(trees[0].full_parallel.multipliers == 272);
  CHECK(trees[2].full_parallel.multipliers == 496);
  CHECK(trees[3].full_parallel.multipliers == 2016);
  CHECK(trees[3].partial_parallel.interval == 64);
  CHECK(multiplier_chart(trees).series[2].points[1].y == 2016);
}

}  // namespace
}  // namespace hardwire::analysis
