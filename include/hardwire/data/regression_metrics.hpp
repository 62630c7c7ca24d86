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

/// Scores row-major predictions of `width` values a row, as they come. Cells whose truth is missing
/// (NaN) are left out.
class regression_sums {
 public:
  explicit regression_sums(std::size_t width) : counts_(width), means_(width) {}

  void add(std::span<float const> predicted, std::span<float const> truth) {
    std::size_t const width = means_.size();
    if (width == 0 || predicted.size() != truth.size() || truth.size() % width != 0)
      throw error("the predictions and the truth must be whole rows, and as many of each");
    for (std::size_t first = 0; first < truth.size(); first += width) {
      for (std::size_t c = 0; c < width; ++c) {
        if (is_nan(truth[first + c])) continue;
        double const value = truth[first + c];
        double const miss = predicted[first + c] - value;
        ++cells_;
        squared_ += miss * miss;
        absolute_ += std::abs(miss);
        // Welford's update, which a large offset does not upset.
        double const step = value - means_[c];
        means_[c] += step / ++counts_[c];
        spread_ += step * (value - means_[c]);
      }
    }
  }

  regression_stats errors() const {
    constexpr double nothing = std::numeric_limits<double>::quiet_NaN();
    if (cells_ == 0) return {nothing, nothing, nothing};
    return {std::sqrt(squared_ / cells_), absolute_ / cells_,
            spread_ > 0 ? 1 - squared_ / spread_ : nothing};
  }

 private:
  std::vector<double> counts_;
  std::vector<double> means_;
  double cells_ = 0;
  double squared_ = 0;
  double absolute_ = 0;
  double spread_ = 0;
};

inline regression_stats regression_errors(std::span<float const> predicted,
                                          std::span<float const> truth, std::size_t width) {
  regression_sums sums(width);
  sums.add(predicted, truth);
  return sums.errors();
}

}  // namespace hardwire
