#include <hardwire/data/regression_metrics.hpp>

#include "support/catch.hpp"

#include <cmath>
#include <vector>

namespace hardwire::testing {

TEST_CASE("regression errors have their known values, and leave out missing truths") {
  // The misses are 1, 0, -1 and 0, 4, 0; the columns' squared spreads are 2 and 200.
  std::vector<float> const truth{1, 1000010, 2, 1000020, 3, 1000030, NAN, NAN};
  std::vector<float> const predicted{2, 1000010, 2, 1000024, 2, 1000030, 7, 7};
  auto const errors = regression_errors(predicted, truth, 2);
  CHECK(std::abs(errors.rmse - std::sqrt(3)) < 1e-12);
  CHECK(errors.mae == 1);
  CHECK(std::abs(errors.r2 - (1 - 18.0 / 202)) < 1e-12);
}

TEST_CASE("regression errors claim nothing without rows or spread") {
  std::vector<float> const flat{5, 5};
  CHECK(std::isnan(regression_errors({}, {}, 1).rmse));
  CHECK(std::isnan(regression_errors(flat, flat, 1).r2));
  CHECK_THROWS_AS(regression_errors(flat, {}, 1), error);
  CHECK_THROWS_AS(regression_errors(flat, flat, 3), error);
}

}  // namespace hardwire::testing
