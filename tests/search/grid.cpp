#include "grids.hpp"
#include "support/catch.hpp"

#include <hardwire/model/grid.hpp>

#include <concepts>
#include <cstdint>
#include <set>

namespace {

template <class Input, class Network>
using joined = hw::classifier<Input, Network>;

template <class Neuron, std::uint32_t FanIn>
using one_layer =
    hw::classifier<hw::quantised<8, 2>, hw::network<hw::layer<hw::shape{2, FanIn, 2}, Neuron>>>;

template <class Input, class Neuron, std::uint32_t Classes>
using any_input = hw::classifier<Input, hw::network<hw::layer<hw::shape{Classes, 2, 2}, Neuron>>>;

template <std::uint32_t Thresholds, hw::spacing Spacing, hw::filter Filter>
using filtered = hw::classifier<hw::thermometer<8, Thresholds, Spacing>, hw::uleen<2, Filter>>;

template <class... Expected>
constexpr bool holds(auto grid) {
  return std::same_as<decltype(grid), hw::type_list<Expected...>>;
}

TEST_CASE("a grid has every combination, the last list changing fastest") {
  using poly = hw::polylut<2>;
  STATIC_REQUIRE(holds<one_layer<hw::logicnet, 2>, one_layer<hw::logicnet, 3>, one_layer<poly, 2>,
                       one_layer<poly, 3>>(
      hw::grid<one_layer>(hw::types<hw::logicnet, poly>, hw::values<2, 3>)));
}

TEST_CASE("a grid's template may take values, types or both") {
  using in = hw::quantised<8, 2>;
  STATIC_REQUIRE(holds<estimate<4>, estimate<8>, estimate<16>>(value_grid));
  STATIC_REQUIRE(holds<joined<in, small_net<4, 2>>>(
      hw::grid<joined>(hw::types<in>, hw::types<small_net<4, 2>>)));
  STATIC_REQUIRE(holds<any_input<in, hw::logicnet, 3>>(
      hw::grid<any_input>(hw::types<in>, hw::types<hw::logicnet>, hw::values<3>)));
}

TEST_CASE("candidates carry each type's text, topology and recipe") {
  auto const all = hw::candidates_of(value_grid + hw::types<one_pass>);
  REQUIRE(all.size() == 4);
  CHECK(all[1].type == "estimate<8>");
  CHECK(all[1].topology.layers[0].neurons == 8);
  CHECK(all[1].recipe.epochs == 60);
  CHECK(all[3].type == "one_pass");
  CHECK(all[3].topology.is_weightless());
  CHECK(all[3].recipe.epochs == 0);
}

TEST_CASE("enumerators and filters are values too") {
  std::set<std::uint64_t> different;
  for (hw::candidate const& c : hw::candidates_of(hw::grid<filtered>(
           hw::values<1, 2, 3>, hw::values<hw::spacing::linear, hw::spacing::quantile>,
           hw::values<hw::filter{4, 16, 1}, hw::filter{4, 16, 2}>)))
    different.insert(fingerprint(c.topology));
  CHECK(different.size() == 12);
}

}  // namespace
