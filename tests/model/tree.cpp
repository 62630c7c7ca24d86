#include <hardwire/circuit/fault.hpp>
#include <hardwire/model/freeze.hpp>
#include <hardwire/model/tree.hpp>

#include "support/catch.hpp"
#include "support/drawn_tree.hpp"

#include <cmath>

namespace hardwire::testing {
namespace {

template <std::uint32_t Features, tree Shape>
using tree_model = classifier<feature_map<Features>, tensor_network<Shape>>;

constexpr contract_params partial{architecture::partial_parallel};

template <model_type Model>
void check_tree_promises() {
  constexpr auto& core = freeze<Model, drawn_tree<Model>>;
  STATIC_REQUIRE(!find_fault(core));
  STATIC_REQUIRE(timing_of(core) == timing_of(Model::topology));
  STATIC_REQUIRE(timing_of(core, partial) == timing_of(Model::topology, partial));
  STATIC_REQUIRE(out_bits(core) == output_width<Model>);
  STATIC_REQUIRE(cost_of(core).lut_bound <= lut_bound<Model>);
}

}  // namespace

TEST_CASE("bonds grow as far as the cap, or are as listed") {
  constexpr auto& capped = contraction_schedule<tree_model<16, tree{.bond = 8}>>;
  STATIC_REQUIRE(capped[0].shape == node_shape{2, 2, 4});
  STATIC_REQUIRE(capped[8].shape == node_shape{4, 4, 8});
  STATIC_REQUIRE(capped[12].shape == node_shape{8, 8, 8});
  STATIC_REQUIRE(capped[14].shape == node_shape{8, 8, 1});
  constexpr auto& listed = contraction_schedule<tree_model<8, tree{.bonds = {3, 5}, .outputs = 4}>>;
  STATIC_REQUIRE(listed[4].shape == node_shape{3, 3, 5});
  STATIC_REQUIRE(listed[6].shape == node_shape{5, 5, 4});
}

TEST_CASE("an odd vector waits for a later level") {
  constexpr auto& nodes = contraction_schedule<tree_model<5, tree{.bond = 6}>>;
  STATIC_REQUIRE((nodes[2].left == 5 && nodes[2].right == 6 && nodes[2].level == 1));
  STATIC_REQUIRE((nodes[3].left == 7 && nodes[3].right == 4 && nodes[3].level == 2));
  STATIC_REQUIRE(nodes[3].shape == node_shape{6, 2, 1});
}

TEST_CASE("multipliers are no more than the published formulas give") {
  STATIC_REQUIRE(multipliers<tree_model<4, tree{.bond = 4}>> == 72);
  STATIC_REQUIRE(multipliers<tree_model<8, tree{.bond = 4}>> == 272);
  STATIC_REQUIRE(multipliers<tree_model<16, tree{.bond = 8}>> == 2016);
  STATIC_REQUIRE(multipliers<tree_model<4, tree{.bond = 4}>, partial> == 12);   // Of 27.
  STATIC_REQUIRE(multipliers<tree_model<16, tree{.bond = 8}>, partial> == 96);  // Of 303.
}

TEST_CASE("cycles are no more than the published formulas give") {
  // The feature map, the magnitudes and the decision take a cycle each beside the tree's.
  STATIC_REQUIRE(latency<tree_model<4, tree{.bond = 4}>> == 3 + 10);
  STATIC_REQUIRE(latency<tree_model<16, tree{.bond = 8}>> == 3 + 26);
  STATIC_REQUIRE(latency<tree_model<4, tree{.bond = 4}>, partial> == 3 + 24);    // Of 27.
  STATIC_REQUIRE(latency<tree_model<16, tree{.bond = 8}>, partial> == 3 + 156);  // Of 173.
  STATIC_REQUIRE(interval<tree_model<16, tree{.bond = 8}>> == 1);
  STATIC_REQUIRE(interval<tree_model<16, tree{.bond = 8}>, partial> == 64);
}

TEST_CASE("no node of any shape passes the published formulas") {
  int over = 0;
  for (std::uint32_t depth = 1; depth <= max_multiplier_latency; ++depth)
    for (std::uint32_t terms = 1; terms <= max_bond * max_bond; ++terms)
      for (std::uint32_t outputs = 1; outputs <= 70; ++outputs) {
        timing const full =
            timing_of(node_shape{terms, 1, outputs}, {architecture::full_parallel, depth});
        timing const part =
            timing_of(node_shape{terms, 1, outputs}, {architecture::partial_parallel, depth});
        over += full.multipliers > std::uint64_t{terms} * (outputs + 1) ||
                full.latency > depth * (2 + std::ceil(std::log2(terms))) ||
                part.multipliers > terms + 1 || part.latency > depth * (terms + outputs + 1);
      }
  CHECK(over == 0);
}

TEST_CASE("a single output's cut is the root of a half") {
  STATIC_REQUIRE(single_output_cut(14) == 11585);
  STATIC_REQUIRE(single_output_cut(2) == 2);
}

TEST_CASE("a frozen tree keeps what its type promised") {
  check_tree_promises<tree_model<4, tree{.bond = 4}>>();
  check_tree_promises<tree_model<7, tree{.bond = 3, .outputs = 3}>>();
}

}  // namespace hardwire::testing
