#include "support/catch.hpp"

#include <hardwire/train/boosting.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace hardwire::testing {

TEST_CASE("SAMME weighs a member by its odds, and raises the rows that it missed") {
  std::vector<double> weights(4, 1);
  CHECK(train::boost_samme(weights, {true, false, false, false}, 3) == Approx(std::log(3 * 2)));
  CHECK(weights[0] == Approx(6 * weights[1]));
  // Those rows now hold two thirds of the weight, which is chance among three classes.
  CHECK(train::boost_samme(weights, {true, true, false, false}, 3) == 0);
  CHECK(weights == std::vector<double>(4, 1));
  CHECK(train::boost_samme(weights, std::vector<bool>(4), 2) == Approx(std::log(7)));
}

TEST_CASE("AdaBoost.R2 weighs a member by its mean error, and lowers the rows that it fits") {
  std::vector<double> weights(4, 1);
  CHECK(train::boost_r2(weights, std::vector<float>{8, 4, 0, 0}) == Approx(std::log(5.0 / 3)));
  CHECK(weights[2] == Approx(0.6 * weights[0]));
  CHECK(weights[1] == Approx(std::sqrt(0.6) * weights[0]));
  CHECK(train::boost_r2(weights, std::vector<float>{3, 3, 3, 1}) == 0);
  CHECK(weights == std::vector<double>(4, 1));
  CHECK(train::boost_r2(weights, std::vector<float>(4)) == Approx(std::log(7)));
}

TEST_CASE("rows are drawn in proportion to their weights") {
  std::vector<double> weights(3000);
  weights[5] = 1;
  weights[2000] = 2;
  auto const rows = train::draw_rows(weights, generator{1});
  auto const fives = std::ranges::count(rows, 5U);
  CHECK(static_cast<double>(fives) == Approx(1000).margin(80));
  CHECK(std::ranges::count(rows, 2000U) == 3000 - fives);
}

TEST_CASE("members' weights are rounded to six bits") {
  CHECK(train::round_member_weights(std::vector{2.0, 0.5, 0.0}) == std::vector{63, 16, 0});
  CHECK(train::round_member_weights(std::vector{0.0, 0.0}) == std::vector{1, 1});
}

}  // namespace hardwire::testing
