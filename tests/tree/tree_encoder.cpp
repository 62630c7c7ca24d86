#include "support/catch.hpp"

#include <hardwire/data/coded_rows.hpp>
#include <hardwire/data/split.hpp>
#include <hardwire/train/tree_encoder.hpp>

using namespace hardwire;

namespace {

std::vector<std::uint16_t> angle_codes(std::vector<float> column, spacing how, double arc) {
  dataset const data{.columns = 1, .values = std::move(column)};
  owned_encoder const fitted = train::fit_angles(data, all_rows(data), 6, how, arc);
  CHECK(std::ranges::is_sorted(fitted.thresholds));
  return encode_rows(fitted.view(), data, all_rows(data)).codes;
}

}  // namespace

TEST_CASE("a column's values are spread over the middle of the angles") {
  using codes = std::vector<std::uint16_t>;
  CHECK(angle_codes({0, 1, 3, 9}, spacing::linear, 1) == codes{0, 7, 21, 63});
  CHECK(angle_codes({0, 9}, spacing::linear, 0.5) == codes{16, 47});
  CHECK(angle_codes({0, 1, 3, 1e30F}, spacing::quantile, 1) == codes{8, 24, 39, 55});
  CHECK(angle_codes({-1, 1}, spacing::gaussian, 1) == codes{10, 53});
}

TEST_CASE("flags lie far apart, and constant or missing cells in the middle") {
  using codes = std::vector<std::uint16_t>;
  float const missing = std::numeric_limits<float>::quiet_NaN();
  CHECK(angle_codes({0, 0, 1, 1}, spacing::quantile, 1) == codes{16, 16, 47, 47});
  auto const how = GENERATE(spacing::linear, spacing::gaussian, spacing::quantile);
  CHECK(angle_codes({5, 5, missing}, how, 1) == codes{32, 32, 32});
  CHECK(angle_codes({missing}, how, 1) == codes{32});
  auto const extremes = angle_codes({-3e38F, 3e38F}, how, 1);
  CHECK(extremes[1] - extremes[0] > 30);
}
