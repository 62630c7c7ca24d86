#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/circuit/error.hpp>

#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

namespace hardwire {

/// Each is NaN where there is nothing to score.
struct regression_stats {
  double rmse = 0;  ///< Over all cells.
  double mae = 0;   ///< Likewise.
  /// 1 less the squared error over the squared distance of the truth from its columns' means, so a
  /// column counts by its variance. NaN where no column varies.
  double r2 = 0;
};

/// Scores row-major predictions of `width` values a row. Cells whose truth is missing (NaN) are
/// left out.
inline regression_stats regression_errors(std::span<float const> predicted,
                                          std::span<float const> truth, std::size_t width) {
  if (width == 0 || predicted.size() != truth.size() || truth.size() % width != 0)
    throw error("the predictions and the truth must be whole rows, and as many of each");
  std::vector<double> counts(width);
  std::vector<double> means(width);
  double cells = 0;
  double squared = 0;
  double absolute = 0;
  double spread = 0;
  for (std::size_t first = 0; first < truth.size(); first += width) {
    for (std::size_t c = 0; c < width; ++c) {
      if (is_nan(truth[first + c])) continue;
      double const value = truth[first + c];
      double const miss = predicted[first + c] - value;
      ++cells;
      squared += miss * miss;
      absolute += std::abs(miss);
      // Welford's update, which a large offset does not upset.
      double const step = value - means[c];
      means[c] += step / ++counts[c];
      spread += step * (value - means[c]);
    }
  }
  constexpr double nothing = std::numeric_limits<double>::quiet_NaN();
  if (cells == 0) return {nothing, nothing, nothing};
  return {std::sqrt(squared / cells), absolute / cells,
          spread > 0 ? 1 - squared / spread : nothing};
}

}  // namespace hardwire
