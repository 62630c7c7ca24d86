#include <hardwire/circuit/cost.hpp>
#include <hardwire/circuit/fixed_circuit.hpp>
#include <hardwire/circuit/reference.hpp>

#include "support/catch.hpp"

#include <array>

namespace hardwire::testing {
namespace {

/// Outputs a - 2b - 1; a signed table of (a's bit 1, b's bit 0); and the larger one's position.
constexpr owned_circuit worked_example() {
  owned_circuit built;
  std::array const inputs{built.add_input(2), built.add_input(3)};
  built.begin_stage(stage_kind::sum, "sum", 0);
  std::uint32_t const sum = built.add_sum(inputs, std::array{1, -2}, -1);
  built.begin_stage(stage_kind::lookup, "table", 0);
  std::uint32_t const table = built.add_lookup(std::array{wire(0, 1), wire(1, 0)}, 3, true);
  pack_table(std::array{-1, 2, -4, 3}.data(), 2, 3, built.table(table));
  built.begin_stage(stage_kind::argmax, "decision", 1);
  built.set_decision(built.add_argmax(std::array{sum, table}));
  for (std::uint32_t const output : {sum, table, table + 1}) built.add_output(output);
  return built;
}

constexpr auto& worked = constant_circuit<worked_example>;

constexpr std::array<std::int32_t, 3> worked_outputs(int a, int b) {
  std::array<std::int32_t, 3> outputs{};
  reference::evaluate(worked, std::array{a, b}, outputs);
  return outputs;
}

}  // namespace

TEST_CASE("the reference gives the values worked out on paper") {
  STATIC_REQUIRE(worked_outputs(1, 1) == std::array{-2, -4, 0});
  STATIC_REQUIRE(worked_outputs(2, 1) == std::array{-1, 3, 1});
  STATIC_REQUIRE(worked_outputs(0, 7) == std::array{-15, -4, 1});
}

TEST_CASE("the lowest class wins a tie") {
  STATIC_REQUIRE(worked_outputs(0, 0) == std::array{-1, -1, 0});
  STATIC_REQUIRE(worked_outputs(3, 0) == std::array{2, 2, 0});
}

TEST_CASE("the reference saturates a code that is too large") {
  STATIC_REQUIRE(worked_outputs(4, 200) == worked_outputs(3, 7));
}

TEST_CASE(
    "a compare sets a bit for each threshold reached, and a parity XORs its set wires' words") {
  owned_circuit built;
  built.add_input(3);
  built.begin_stage(stage_kind::compare, "steps", 0);
  std::uint32_t const steps = built.add_compare(0, std::array{2, 5, 6});
  built.begin_stage(stage_kind::parity, "hash", 1);
  std::uint32_t const hash =
      built.add_parity(std::array{wire(steps, 0), wire(steps, 1), wire(steps, 2)},
                       std::array{0b0110, 0b1100, 0b0001}, 4);
  auto const values = reference::values(built.view(), std::array{5});
  CHECK(values[steps] == 0b011);
  CHECK(values[hash] == 0b1010);
}

TEST_CASE("a sum gets the narrowest field that holds its extremes") {
  STATIC_REQUIRE(worked.fields[2].bits == 5);
  STATIC_REQUIRE(worked.fields[2].is_signed);
}

TEST_CASE("a wide table costs its six-input pieces and the multiplexers over them") {
  STATIC_REQUIRE(lookup_cost(6, 2).lut_bound == 2);
  STATIC_REQUIRE(lookup_cost(7, 1).lut_bound == 2 + 1);
  STATIC_REQUIRE(lookup_cost(10, 1).lut_bound == 16 + 4 + 1);
}

}  // namespace hardwire::testing
