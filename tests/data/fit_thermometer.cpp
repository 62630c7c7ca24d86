#include "support/catch.hpp"

#include <hardwire/data/fit_thermometer.hpp>
#include <hardwire/data/split.hpp>

#include <cmath>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

using namespace hardwire;

namespace {

std::vector<float> thermometer_of(std::vector<float> column, thermometer_params const& params) {
  dataset const data{.columns = 1, .values = std::move(column)};
  return fit_thermometer(data, all_rows(data), params).thresholds;
}

}  // namespace

TEST_CASE("each spacing puts a thermometer's thresholds where its formula says") {
  std::vector<float> column(100);
  std::iota(column.begin(), column.end(), 0.0F);
  CHECK(thermometer_of(column, {3, spacing::linear}) == std::vector{24.75F, 49.5F, 74.25F});
  CHECK(thermometer_of(column, {3, spacing::quantile}) == std::vector{24.5F, 49.5F, 74.5F});
  // A normal distribution's quartiles lie 0.67449 deviations from its mean.
  double const reach = 0.67449 * std::sqrt((100 * 100 - 1) / 12.0);
  auto const gaussian = thermometer_of(column, {3, spacing::gaussian});
  REQUIRE(gaussian.size() == 3);
  for (std::size_t i = 0; i < 3; ++i)
    CHECK(std::abs(gaussian[i] - (49.5 + (static_cast<double>(i) - 1) * reach)) < 1e-3);
}

TEST_CASE("a thermometer wastes no threshold on heavy tails, infinities or missing cells") {
  generator random{GENERATE(1U, 2U, 3U)};
  std::vector<float> column(300, 0);
  for (int i = 0; i < 200; ++i) column.push_back(std::exp(100 * random.unit()));
  column.push_back(-std::numeric_limits<float>::infinity());
  column.push_back(std::numeric_limits<float>::quiet_NaN());
  auto const thresholds =
      thermometer_of(column, {20, GENERATE(spacing::linear, spacing::gaussian, spacing::quantile)});
  REQUIRE(thresholds.size() == 20);
  std::ptrdiff_t before = 0;
  for (float const threshold : thresholds) {
    auto const below = std::ranges::count_if(column, [&](float x) { return x < threshold; });
    CHECK(std::isfinite(threshold));
    CHECK(std::exchange(before, below) < below);
  }
  CHECK(before < 501);
}

TEST_CASE("a thermometer repeats the thresholds of few values, and has none for one") {
  spacing const kind = GENERATE(spacing::linear, spacing::gaussian, spacing::quantile);
  auto const flags = thermometer_of({0, 0, 0, 1}, {3, kind});
  CHECK(flags == std::vector(3, flags.at(0)));
  CHECK((flags[0] > 0 && flags[0] <= 1));
  CHECK(thermometer_of({0, 0, 0, 1}, {.thresholds = 3, .spacing = kind, .moves_idle = false})
            .size() == 1);
  CHECK(thermometer_of({7, 7, 7}, {3, kind}).empty());
  CHECK(thermometer_of({std::numeric_limits<float>::quiet_NaN()}, {3, kind}).empty());
  CHECK(thermometer_of({std::numeric_limits<float>::infinity()}, {3, kind}).empty());
}

TEST_CASE("a thermometer sees only the given rows, and a shared one all their columns") {
  dataset const data{.columns = 2, .values = {0, 4, 2, 8, 1000, -1000}};
  std::vector<std::uint32_t> const rows{0, 1};
  CHECK(fit_thermometer(data, rows, {1, spacing::linear}).thresholds == std::vector{1.0F, 6.0F});
  CHECK(fit_thermometer(data, rows, {1, spacing::linear, true}).thresholds ==
        std::vector{4.0F, 4.0F});
}
