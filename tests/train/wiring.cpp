#include "support/catch.hpp"

#include <hardwire/train/wiring.hpp>

#include <algorithm>
#include <array>
#include <vector>

using namespace hardwire;

TEST_CASE("a neuron's inputs are distinct, and each input is read by its share") {
  auto const seed = GENERATE(1U, 2U, 3U);
  std::array const layers{layer_spec{6, 1, 100, 2, 1}};
  auto const wiring =
      train::draw_wiring({6, 1, layers}, std::vector<double>{0, 1, 1, 2, 2, 2}, generator{seed});
  for (std::size_t n = 0; n < 100; ++n) CHECK(wiring[2 * n] < wiring[2 * n + 1]);
  CHECK(std::ranges::count(wiring, 0U) == 0);
  CHECK(std::abs(std::ranges::count(wiring, 1U) - 25) <= 1);
  CHECK(std::abs(std::ranges::count(wiring, 5U) - 50) <= 1);
}

TEST_CASE("constant inputs are read when a neuron needs them all") {
  std::array const layers{layer_spec{3, 1, 2, 3, 1}};
  CHECK(train::draw_wiring({3, 1, layers}, std::vector<double>{0, 0, 1}, generator{1}) ==
        std::vector<std::uint32_t>{0, 1, 2, 0, 1, 2});
}

TEST_CASE("an input's variety is the chance that two rows differ in it") {
  coded_rows const rows{3, {1, 0, 0, 1, 0, 1, 1, 1, 2, 1, 1, 3}, {0, 0, 0, 0}};
  CHECK(train::input_variety(rows, 2) == std::vector{0.0, 0.5, 0.75});
}
