#include <hardwire/circuit/fixed_point.hpp>
#include <hardwire/circuit/owned_circuit.hpp>
#include <hardwire/circuit/reference.hpp>

#include "support/catch.hpp"

#include <array>

namespace hardwire::testing {

TEST_CASE("halves round upwards, and only the lowest value's square saturates") {
  constexpr field q15{.bits = 16, .is_signed = true};
  STATIC_REQUIRE(round_shift(5, 1) == 3);
  STATIC_REQUIRE(round_shift(-5, 1) == -2);
  STATIC_REQUIRE(round_shift(-7, 2) == -2);
  STATIC_REQUIRE(round_shift(-7, 0) == -7);
  STATIC_REQUIRE(half_product(16384, -16384, q15) == -8192);
  STATIC_REQUIRE(half_product(-32768, 32767, q15) == -32767);
  STATIC_REQUIRE(half_product(-32768, -32768, q15) == 32767);
}

TEST_CASE("a contraction and its magnitude have the values worked out on paper") {
  owned_circuit built;
  built.add_input(4);
  built.begin_stage(stage_kind::sum, "vectors", 0);
  // Five-bit values: x = (c - 16), y = (-c, c - 1).
  auto const term = [&](int weight, int bias) {
    return built.add_sum(std::array{0U}, std::array{weight}, bias);
  };
  std::array const vectors{term(1, -16), term(-1, 0), term(1, -1)};
  built.begin_stage(stage_kind::contract, "node", 1);
  std::uint32_t const small = built.add_contract(vectors, 1, std::array{-3, 2}, 2, 5);
  std::uint32_t const large = built.add_contract(vectors, 1, std::array{-3, 2}, 0, 5);
  built.begin_stage(stage_kind::rescale, "magnitude", 2);
  std::uint32_t const magnitude = built.add_rescale(large, {.magnitude = true, .bits = 4});
  // At c = 6 the products are 60 / 16 and -50 / 16, so 4 and -3, and the sum is -18.
  auto const values = reference::values(built.view(), std::array{6});
  CHECK(values[small] == -4);
  CHECK(values[large] == -16);
  CHECK(values[magnitude] == 15);
}

}  // namespace hardwire::testing
