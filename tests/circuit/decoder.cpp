#include <hardwire/circuit/decoder.hpp>
#include <hardwire/circuit/random.hpp>

#include "support/catch.hpp"

#include <cmath>
#include <vector>

namespace hardwire::testing {

TEST_CASE("a decoder gives the values worked out by hand, in any batch") {
  // sigmoid(relu(a - b) + 2 relu(b - a - 1) - 3), and that of a sum far out of range.
  float_decoder const d{{{2, 2, activation::relu, {1, -1, -1, 1}, {0, -1}},
                         {2, 2, activation::sigmoid, {1, 2, 0, 0}, {-3, -1e30F}}}};
  generator random{1};
  for (std::size_t const rows : {0U, 1U, 31U, 32U, 33U, 100U}) {
    std::vector<std::int32_t> outputs(2 * rows);
    for (std::int32_t& output : outputs) output = static_cast<std::int32_t>(random.below(9)) - 4;
    auto const values = decode(d, outputs);
    REQUIRE(values.size() == 2 * rows);
    for (std::size_t r = 0; r < rows; ++r) {
      int const gap = outputs[2 * r] - outputs[2 * r + 1];
      int const sum = std::max(gap, 0) + 2 * std::max(-gap - 1, 0) - 3;
      CHECK(std::abs(values[2 * r] - 1 / (1 + std::exp(-sum))) < 1e-6);
      CHECK(std::abs(values[2 * r + 1]) < 1e-30F);
    }
  }
}

TEST_CASE("a decoder refuses sizes that do not fit") {
  float_decoder const d{{{2, 1, activation::none, {1, 1}, {0.5F}}}};
  std::vector<std::int32_t> const outputs{1, 2, 3};
  std::vector<float> value(1);
  std::vector<float> scratch(scratch_size(d));
  auto const row = std::span(outputs).first(2);
  CHECK(decode(d, outputs).empty());
  CHECK(decode(float_decoder{}, outputs).empty());
  CHECK_FALSE(decode(d, row, {}, scratch));
  CHECK_FALSE(decode(d, row, value, std::span(scratch).subspan(1)));
  CHECK(decode(d, row, value, scratch));
  CHECK(value[0] == 3.5F);
}

}  // namespace hardwire::testing
