#include "../../examples/models/jsc_amigolut_neuralut_s_32.hpp"
#include "../../examples/models/jsc_amigolut_neuralut_xs_4.hpp"
#include "../../examples/models/mnist_amigolut_neuralut_4.hpp"

#include <hardwire/model/facts.hpp>
#include <hardwire/model/lower.hpp>
#include <hardwire/model/neuron.hpp>

#include "support/catch.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <span>

namespace hardwire::testing {
namespace {

using one_table = std::array<std::uint64_t, 4>;

constexpr layer_spec neuron_layer(neuron_spec neuron, std::uint32_t fan_in, std::uint32_t bits) {
  return {.input_bits = bits, .fan_in = fan_in, .bits = 4, .neuron = neuron};
}

/// Tabulates twice, since one neuron must leave nothing behind for the next.
constexpr one_table table_of(layer_spec const& layer, auto next_parameter) {
  detail::buffer<std::int32_t> parameters(parameter_count(layer));
  for (std::int32_t& parameter : parameters) parameter = next_parameter();
  one_table table{};
  detail::tabulator tabulate(layer);
  tabulate(parameters.items, table.data());
  tabulate(parameters.items, table.data());
  return table;
}

constexpr one_table listed_table(layer_spec const& layer, std::span<std::int32_t const> values) {
  return table_of(layer, [next = values.begin()]() mutable { return *next++; });
}

constexpr one_table seeded_table(layer_spec const& layer, std::uint32_t spread) {
  return table_of(layer, [spread, random = generator{3}]() mutable {
    return static_cast<std::int32_t>(random.below(spread) - spread / 3);
  });
}

constexpr one_table uniform_table(layer_spec const& layer, std::int32_t value) {
  return table_of(layer, [value] { return value; });
}

}  // namespace

TEST_CASE("a PolyLUT table is its polynomial, worked by hand") {
  // 8.5 + 2 y + 8 x + 16 x y in codes, where x is input 0 and both are -1/2 or 1/2.
  constexpr std::int32_t code = 1 << 16;
  constexpr std::array parameters{17 * code / 2, 2 * code, 0, 8 * code, 16 * code, 0};
  STATIC_REQUIRE(listed_table(neuron_layer(polylut<2>::spec, 2, 1), parameters)[0] == 0xF177);
}

TEST_CASE("a NeuraLUT table is its small network, worked by hand") {
  // 1 + 8 relu(x) + 16 relu(-x) + 4 x in codes, where x is -3/4, -1/4, 1/4 or 3/4.
  constexpr std::int32_t one = 1 << 16;
  constexpr std::array parameters{0, 0, one, -one, one, 8 * one, 16 * one, 4 * one};
  STATIC_REQUIRE(listed_table(neuron_layer(neuralut<2, 2, 2>::spec, 1, 2), parameters)[0] ==
                 0xA44A);
}

TEST_CASE("the compiler's tables are the program's") {
  constexpr std::array layers{neuron_layer(polylut<3>::spec, 3, 2),
                              neuron_layer(neuralut<6>::spec, 2, 3)};
  constexpr std::array tables{seeded_table(layers[0], 1U << 21), seeded_table(layers[1], 1U << 17)};
  auto const kind = GENERATE(0U, 1U);
  CHECK(seeded_table(layers[kind], kind == 0 ? 1U << 21 : 1U << 17) == tables[kind]);
  CHECK(tables[kind][0] != tables[kind][3]);
}

TEST_CASE("the largest parameters saturate a table and never wrap") {
  // An overflow would not be a constant expression.
  using limits = std::numeric_limits<std::int32_t>;
  constexpr layer_spec widest = neuron_layer(neuralut<64, 3, 1>::spec, 1, 1);
  STATIC_REQUIRE(uniform_table(widest, limits::max())[0] == 0xFF);
  STATIC_REQUIRE(uniform_table(widest, limits::min())[0] == 0);
  constexpr layer_spec steepest = neuron_layer(polylut<8>::spec, 4, 1);
  STATIC_REQUIRE(uniform_table(steepest, limits::max())[0] == ~std::uint64_t{0});
  STATIC_REQUIRE(uniform_table(steepest, limits::min())[0] == 0);
}

TEST_CASE("the compiler freezes a small NeuraLUT ensemble, and not a large one") {
  STATIC_REQUIRE(compiler_can_freeze(jsc_amigolut_neuralut_xs_4::topology));
  STATIC_REQUIRE(latency<jsc_amigolut_neuralut_xs_4> <= 8);
  STATIC_REQUIRE_FALSE(compiler_can_freeze(jsc_amigolut_neuralut_s_32::topology));
  STATIC_REQUIRE_FALSE(compiler_can_freeze(mnist_amigolut_neuralut_4::topology));
}

}  // namespace hardwire::testing
