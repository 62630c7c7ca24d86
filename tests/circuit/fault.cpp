#include <hardwire/circuit/fault.hpp>

#include "support/catch.hpp"
#include "support/random_circuit.hpp"

TEST_CASE("random circuits are well formed") {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    auto const built = hardwire::testing::random_circuit(seed);
    auto const found = hardwire::find_fault(built.view());
    INFO("seed " << seed << ": " << (found ? found.message : ""));
    REQUIRE_FALSE(found);
  }
}
