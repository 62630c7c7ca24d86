#include <hardwire/circuit/hex.hpp>

#include "support/catch.hpp"
#include "support/random_circuit.hpp"

#include <array>

namespace {

/// Inputs of 3, 2 and 5 bits. Outputs: a signed 4-bit difference, then the last input.
hardwire::owned_circuit hex_circuit() {
  hardwire::owned_circuit built;
  for (unsigned const bits : {3U, 2U, 5U}) built.add_input(bits);
  built.begin_stage(hardwire::stage_kind::sum, "difference", 0);
  built.add_output(built.add_sum(std::array{0U, 1U}, std::array{1, -1}, 0));
  built.add_output(2);
  return built;
}

}  // namespace

TEST_CASE("the first field lies in a word's lowest bits") {
  auto const built = hex_circuit();
  CHECK(hardwire::pack_inputs(built.view(), std::array{5, 2, 29}) == "3b5");
  CHECK(hardwire::pack_inputs(built.view(), std::array{200, 0, 0}) == "007");
  CHECK(hardwire::pack_outputs(built.view(), std::array{-3, 16}) == "10d");
  std::array<std::uint8_t, 3> codes{};
  hardwire::unpack_inputs(built.view(), "3B5", codes);
  CHECK(codes == std::array<std::uint8_t, 3>{5, 2, 29});
}

TEST_CASE("a bad word is refused at its column") {
  auto const built = hex_circuit();
  auto const column = [&](std::string_view text) -> std::size_t {
    try {
      hardwire::unpack_inputs(built.view(), text, std::array<std::uint8_t, 3>{});
    } catch (hardwire::hex_error const& e) {
      return e.column;
    }
    return 0;
  };
  CHECK(column("3g5") == 2);
  CHECK(column("") == 1);
  CHECK(column("3b") == 3);
  CHECK(column("03b5") == 4);
  CHECK(column("400") == 1);
}

TEST_CASE("unpacking undoes packing") {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    auto const built = hardwire::testing::random_circuit(seed, {.max_input_bits = 16});
    auto const c = built.view();
    auto const codes = hardwire::testing::random_codes<std::uint16_t>(c, 4, seed);
    std::vector<std::uint16_t> back(codes.size());
    for (std::size_t at = 0; at < codes.size(); at += c.inputs)
      hardwire::unpack_inputs(c, hardwire::pack_inputs(c, &codes[at]), &back[at]);
    CHECK(back == codes);
  }
}
