#include <hardwire/circuit/luts/toggles.hpp>

#include "support/catch.hpp"

#include <array>

using namespace hardwire;

TEST_CASE("toggles count each LUT and each flip-flop that changes between rows") {
  owned_circuit built;
  built.add_input(2);
  built.begin_stage(stage_kind::lookup, "both", 0);
  auto const both = built.add_lookup(std::array{wire(0, 0), wire(0, 1)}, 1);
  *built.table(both) = 0b1000;
  built.add_output(both);

  // The answers are 0, 0, 0, 1 over and over: 100 changes in 200 steps, across several batches.
  std::vector<std::uint16_t> codes(201);
  for (std::size_t i = 0; i < codes.size(); ++i) codes[i] = i % 4;
  CHECK(luts::toggles_per_row(built.view(), codes) == 1.0);
  CHECK(luts::toggles_per_row(built.view(), codes, {.pipeline = {registers::none}}) == 0.5);
  CHECK(luts::toggles_per_row(built.view(), std::vector<std::uint16_t>(70, 3)) == 0.0);
}
