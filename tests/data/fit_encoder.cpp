#include "support/blobs.hpp"
#include "support/catch.hpp"

#include <hardwire/data/coded_rows.hpp>
#include <hardwire/data/fit_encoder.hpp>
#include <hardwire/data/split.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

using namespace hardwire;

namespace {

owned_encoder fit_column(std::vector<float> values, std::uint32_t bits) {
  dataset const data{1, std::move(values)};
  return fit_encoder(data, all_rows(data), bits);
}

std::vector<std::uint16_t> own_codes(dataset const& data, std::uint32_t bits) {
  owned_encoder const e = fit_encoder(data, all_rows(data), bits);
  return encode_rows(e.view(), data, all_rows(data)).codes;
}

}  // namespace

TEST_CASE("without classes, thresholds lie midway between equal parts") {
  CHECK(fit_column({8, 1, 2, 3, 4, 5, 6, 7}, 2).thresholds == std::vector{2.5F, 4.5F, 6.5F});
}

TEST_CASE("a value that fills most of a column wastes no code") {
  CHECK(fit_column({0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3}, 2).thresholds ==
        std::vector{0.5F, 1.5F, 2.5F});
  CHECK(fit_column({1, 2, 3, 9, 9, 9, 9, 9, 9, 9, 9, 9}, 2).thresholds ==
        std::vector{1.5F, 2.5F, 6.0F});
}

TEST_CASE("a threshold moves to the border between classes") {
  dataset data{.columns = 1, .class_names = {"low", "high"}};
  for (int i = 0; i < 100; ++i) {
    data.values.push_back(static_cast<float>(i));
    data.labels.push_back(i < 80 ? 0 : 1);
  }
  CHECK(fit_encoder(data, all_rows(data), 1).thresholds == std::vector{79.5F});
}

TEST_CASE("constant, empty, infinite and nearly constant columns are encoded") {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  constexpr float infinity = std::numeric_limits<float>::infinity();
  CHECK(fit_column({4, 4, 4}, 3).thresholds.empty());
  CHECK(fit_column({nan, nan}, 3).inputs[0] == input_rule{});
  CHECK(own_codes({1, {1, nan, 5, 9}}, 2) == std::vector<std::uint16_t>{0, 1, 1, 2});
  CHECK(own_codes({1, {-infinity, infinity}}, 1) == std::vector<std::uint16_t>{0, 1});
  CHECK(own_codes({1, {1, std::nextafter(1.0F, 2.0F)}}, 1) == std::vector<std::uint16_t>{0, 1});
  std::vector<float> rare(50'000);
  rare[123] = 1;
  CHECK(fit_column(rare, 1).thresholds == std::vector{0.5F});
}

TEST_CASE("codes depend on the order of values alone, and fit their bits") {
  auto const bits = GENERATE(1U, 3U, 6U, 12U);
  dataset data = testing::blobs(300, 4, 3, bits);
  auto const codes = own_codes(data, bits);
  CHECK(std::ranges::max(codes) == std::min(1U << bits, 300U) - 1);
  for (float& value : data.values) value = std::exp(30 * value);
  CHECK(own_codes(data, bits) == codes);
}

TEST_CASE("an encoder is fitted on the given rows alone") {
  dataset const first = testing::blobs(50, 4, 2, 1);
  CHECK(fit_encoder(testing::joined(first, testing::blobs(50, 4, 2, 2)), all_rows(first), 2) ==
        fit_encoder(first, all_rows(first), 2));
}
