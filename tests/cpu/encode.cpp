#include <hardwire/circuit/random.hpp>
#include <hardwire/cpu/encode.hpp>

#include "cpu/random_encoder.hpp"
#include "support/catch.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

namespace hardwire::testing {

TEST_CASE("encoding counts the thresholds reached, at ties, infinities and missing values") {
  // Through memory, or -ffast-math would rule them out in this test's own code.
  std::uint32_t const volatile odd_bits[] = {0x7f800000, 0xff800000, 0x7fc00000, 0xffc00001,
                                             0x80000000};
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    generator random{seed};
    auto const grid = [&] { return static_cast<float>(random.below(20)) - 10; };
    owned_encoder fitted{.columns = 1 + random.below(50)};
    for (std::uint32_t i = 0; i < fitted.columns; ++i) {
      std::vector<float> thresholds(random.below(seed % 10 == 0 ? 255 : 9));
      std::ranges::generate(thresholds, grid);
      std::ranges::sort(thresholds);
      fitted.add_input(seed % 2 == 0 ? i : random.below(fitted.columns), thresholds, grid());
    }
    std::size_t const rows = seed % 7 == 0 ? 1 : random.below(300);
    std::vector<float> values(rows * fitted.columns);
    std::vector<bool> missing;
    for (float& value : values) {
      std::uint32_t const kind = random.below(40);
      value = kind < 5 ? std::bit_cast<float>(std::uint32_t{odd_bits[kind]}) : grid();
      missing.push_back(kind == 2 || kind == 3);
    }

    std::vector<std::uint8_t> expected;
    for (std::size_t r = 0; r < rows; ++r)
      for (input_rule const& rule : fitted.inputs) {
        std::size_t const at = r * fitted.columns + rule.column;
        float const x = missing[at] ? rule.fill : values[at];
        expected.push_back(static_cast<std::uint8_t>(std::ranges::count_if(
            std::span(fitted.thresholds).subspan(rule.first_threshold, rule.threshold_count),
            [&](float threshold) { return x >= threshold; })));
      }
    std::vector<std::uint8_t> codes(expected.size());
    std::vector<std::uint16_t> wide(expected.size());
    REQUIRE(cpu::encode(fitted.view(), values, codes) == cpu::status::ok);
    REQUIRE(cpu::encode(fitted.view(), values, wide) == cpu::status::ok);
    REQUIRE(codes == expected);
    REQUIRE(std::ranges::equal(wide, expected));
  }
}

TEST_CASE("encoders of every shape give the reference's codes") {
  std::uint32_t const volatile odd_bits[] = {0x7f800000, 0xffc00001, 0x7f7fffff};
  struct shape {
    std::uint32_t columns, inputs_a_column, depth;
    bool is_shuffled = false;
  };
  generator random{1};
  for (auto const [columns, inputs_a_column, depth, is_shuffled] :
       {shape{1, 1, 3}, shape{3, 1, 70}, shape{2, 3, 0}, shape{5, 40, 1}, shape{17, 1, 12},
        shape{400, 3, 1}, shape{40, 2, 255}, shape{18, 1, 1000}, shape{50, 4, 5, true}}) {
    owned_encoder fitted{.columns = columns};
    auto const draw = [&] { return static_cast<float>(random.below(2000)) - 1000; };
    for (std::uint32_t i = 0; i < columns * inputs_a_column; ++i) {
      std::vector<float> thresholds(i % 3 == 0 ? depth : random.below(depth + 1));
      std::ranges::generate(thresholds, draw);
      std::ranges::sort(thresholds);
      fitted.add_input(is_shuffled ? random.below(columns) : i / inputs_a_column, thresholds,
                       draw());
    }
    for (std::size_t const rows : {3U, 64U, columns < 20 ? 9001U : 531U}) {
      CAPTURE(columns, inputs_a_column, depth, rows);
      std::vector<float> values(rows * columns);
      for (float& value : values) {
        std::uint32_t const kind = random.below(30 * columns);
        value = kind < 3 ? std::bit_cast<float>(std::uint32_t{odd_bits[kind]}) : draw();
      }
      std::size_t const inputs = fitted.inputs.size();
      std::vector<std::uint16_t> expected(rows * inputs + 16, 7);
      auto codes = expected;
      for (std::size_t r = 0; r < rows; ++r)
        reference::encode(fitted.view(), std::span(values).subspan(r * columns, columns),
                          std::span(expected).subspan(r * inputs, inputs));
      REQUIRE(cpu::encode(fitted.view(), values, std::span(codes).first(rows * inputs)) ==
              cpu::status::ok);
      REQUIRE(codes == expected);
    }
  }
}

TEST_CASE("encoding is exact beside every threshold, with a kept plan or without") {
  for (std::uint64_t seed = 0; seed < 240; ++seed) {
    CAPTURE(seed);
    REQUIRE((seed % 2 == 0 ? encodes_exactly<std::uint8_t>(seed)
                           : encodes_exactly<std::uint16_t>(seed)));
  }
}

TEST_CASE("thresholds count as evenly spaced only where floats give them exactly") {
  auto const are_even = [](std::vector<float> const& t) {
    return cpu::detail::are_even(t.data(), static_cast<std::uint32_t>(t.size()));
  };
  CHECK(are_even({0.5F, 1.5F, 2.5F}));
  CHECK(are_even({-3, 0, 3, 6}));
  CHECK_FALSE(are_even({0.1F, 0.2F, 0.3F, 0.4F}));
  CHECK_FALSE(are_even({1, 1, 1}));
  CHECK_FALSE(are_even({1, 2, 4}));
  CHECK_FALSE(are_even({0x1p23F, 0x1p23F + 1, 0x1p23F + 2}));
}

TEST_CASE("scaled rows give the reference's codes, also where their sum is near a power of two") {
  std::uint32_t const volatile odd_bits[] = {0x7f800000, 0xffc00001, 0x7f7fffff, 0x00800000, 0};
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    generator random{seed};
    owned_encoder fitted{.columns = 1 + random.below(70), .scaling = row_scaling::power_of_two_sum};
    std::vector<float> steps{-0.01F};
    for (float step = 0x1p-12F; steps.size() < 15; step *= 2) steps.push_back(step);
    for (std::uint32_t i = 0; i < fitted.columns; ++i) fitted.add_input(i, steps, 0.3F);

    std::vector<float> values;
    std::vector<std::uint8_t> expected;
    for (int r = 0; r < 200; ++r) {
      std::vector<float> row(fitted.columns);
      std::ranges::generate(row, [&] { return random.unit() + 0.01F; });
      float const sum = r % 2 == 0 ? std::accumulate(row.begin(), row.end(), 0.0F) : 1;
      float const size = std::ldexp(1 / sum, static_cast<int>(random.below(180)) - 90);
      for (float& cell : row) cell *= random.below(9) == 0 ? -size : size;
      if (std::uint32_t const kind = random.below(40); kind < 5)
        row[random.below(fitted.columns)] = std::bit_cast<float>(std::uint32_t{odd_bits[kind]});
      values.insert(values.end(), row.begin(), row.end());
      expected.resize(values.size());
      reference::encode(fitted.view(), row, std::span(expected).last(row.size()));
    }
    std::vector<std::uint8_t> codes(expected.size());
    REQUIRE(cpu::encode(fitted.view(), values, codes) == cpu::status::ok);
    REQUIRE(codes == expected);
  }
}

TEST_CASE("encoding refuses rows of the wrong width, and bytes for wider codes") {
  owned_encoder fitted{.columns = 2};
  fitted.add_input(1, std::vector<float>(256), 0);
  std::vector<std::uint16_t> wide(1);
  CHECK(cpu::encode(fitted.view(), std::vector<float>(3), wide) == cpu::status::wrong_size);
  CHECK(cpu::encode(fitted.view(), std::vector<float>(2), std::vector<std::uint8_t>(1)) ==
        cpu::status::narrow_type);
  CHECK(cpu::encode(fitted.view(), std::vector<float>(2), wide) == cpu::status::ok);
  CHECK(wide[0] == 256);
}

}  // namespace hardwire::testing
