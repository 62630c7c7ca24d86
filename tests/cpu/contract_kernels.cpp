#include <hardwire/circuit/fixed_circuit.hpp>
#include <hardwire/cpu/baked.hpp>
#include <hardwire/cpu/loaded.hpp>

#include "cpu/agreement.hpp"
#include "support/random_tree.hpp"

namespace hardwire::testing {
namespace {

template <std::uint64_t Seed>
constexpr owned_circuit small_random_tree() {
  return random_tree(Seed, 5);
}

}  // namespace

TEST_CASE("the loaded engine contracts as the reference does, saturation included") {
  for (std::uint64_t seed = 0; seed < 90; ++seed) {
    CAPTURE(seed);
    auto const built = random_tree(seed, seed % 30 == 0 ? max_bond : 11);
    circuit const c = built.view();
    REQUIRE_FALSE(find_fault(c));
    require_agreement(cpu::loaded(c), c,
                      random_codes(c, seed % 30 == 0 ? 130 : 200 + 330 * (seed % 2), seed));
  }
}

TEST_CASE("so does the baked engine") {
  constexpr auto& wide = constant_circuit<small_random_tree<3>>;
  constexpr auto& narrow = constant_circuit<small_random_tree<4>>;
  require_agreement(cpu::baked<wide>{}, wide, random_codes(wide, 700, 1));
  require_agreement(cpu::baked<narrow>{}, narrow, random_codes(narrow, 700, 1));
}

}  // namespace hardwire::testing
