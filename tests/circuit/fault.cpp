#include <hardwire/circuit/fault.hpp>

#include "support/catch.hpp"
#include "support/random_circuit.hpp"

#include <string>
#include <utility>
#include <vector>

TEST_CASE("random circuits are well formed") {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    auto const built = hardwire::testing::random_circuit(seed);
    auto const found = hardwire::find_fault(built.view());
    INFO("seed " << seed << ": " << (found ? found.message : ""));
    REQUIRE_FALSE(found);
  }
}

TEST_CASE("each way to break a circuit is named") {
  using namespace hardwire;
  std::vector<field> fields{{.bits = 2}, {2, false, 0, 2, 0, 1}, {3, false, 2, 1, 1, 2}};
  std::vector<stage> stages{{"table", stage_kind::lookup, 0, 1, 1},
                            {"sum", stage_kind::sum, 1, 2, 1}};
  std::vector<std::uint32_t> operands{wire(0, 0), wire(0, 1), 1};
  std::vector<std::uint64_t> words{0b11100100, 1, 2};
  std::vector<std::uint32_t> outputs{2};
  auto const message = [&]() -> std::string {
    fault const found = find_fault({1, fields, stages, operands, words, outputs});
    return found ? found.message : "none";
  };
  auto const after = [&](auto& place, auto value) {
    auto const kept = std::exchange(place, value);
    std::string result = message();
    place = kept;
    return result;
  };
  REQUIRE(message() == "none");
  CHECK_THAT(after(operands[1], wire(0, 2)), ContainsSubstring("outside its field"));
  CHECK_THAT(after(operands[1], wire(1, 0)), ContainsSubstring("earlier stage"));
  CHECK_THAT(after(words[2], 3U), ContainsSubstring("overflow"));
  CHECK_THAT(after(words[2], ~0ULL), ContainsSubstring("overflow"));
  CHECK_THAT(after(fields[1].bits, 32U), ContainsSubstring("1 to 31 bits"));
  CHECK_THAT(after(fields[1].bits, 17U), ContainsSubstring("wrong size"));
  CHECK_THAT(after(fields[2].word_count, ~0U), ContainsSubstring("outside their arrays"));
  CHECK_THAT(after(fields[0].is_signed, true), ContainsSubstring("unsigned"));
  CHECK_THAT(after(stages[0].name[1], ' '), ContainsSubstring("identifier"));
  CHECK_THAT(after(stages[0].layer, 2U), ContainsSubstring("layers must rise"));
  CHECK_THAT(after(stages[1].kind, stage_kind{99}), ContainsSubstring("unknown kind"));
  CHECK_THAT(after(stages[1].field_count, 2U), ContainsSubstring("cover the fields"));
  CHECK_THAT(after(outputs[0], 3U), ContainsSubstring("not a field"));
}
