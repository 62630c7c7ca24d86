#include "support/catch.hpp"

#include <hardwire/data/accuracy.hpp>

#include <array>
#include <cmath>

using namespace hardwire;

TEST_CASE("accuracy is the share of rows whose class has the first largest score") {
  std::array const scores{0.F, 1.F, 3.F, 1.F, 2.F, 2.F, -3.F, -1.F};
  std::array const labels{1U, 0U, 1U, 1U};
  CHECK(count_matches(decide(scores, 2), labels).accuracy() == 0.75);
  CHECK(std::isnan(tally{}.accuracy()));
}
