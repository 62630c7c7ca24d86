#pragma once

#include <hardwire/data/accuracy.hpp>
#include <hardwire/data/regression_metrics.hpp>
#include <hardwire/train/checkpoint.hpp>

#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

namespace hardwire::train {

/// The errors of a frozen circuit and its decoder. Each is NaN where there is nothing to score.
struct value_errors {
  static constexpr double nothing = std::numeric_limits<double>::quiet_NaN();

  std::size_t samples = 0;
  double rmse = nothing;
  double mae = nothing;
  double r2 = nothing;
  double distance = nothing;  ///< By `fit_params::mean_distance`, if there is one.

  /// Means weighted by rows, and for `rmse` the root of that of its square.
  value_errors& operator+=(value_errors const& other) {
    if (other.samples == 0) return *this;
    if (samples == 0) return *this = other;
    samples += other.samples;
    double const share = static_cast<double>(other.samples) / static_cast<double>(samples);
    rmse = std::sqrt(std::lerp(rmse * rmse, other.rmse * other.rmse, share));
    mae = std::lerp(mae, other.mae, share);
    r2 = std::lerp(r2, other.r2, share);
    distance = std::lerp(distance, other.distance, share);
    return *this;
  }

  bool operator==(value_errors const& other) const {
    auto const same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    return samples == other.samples && same(rmse, other.rmse) && same(mae, other.mae) &&
           same(r2, other.r2) && same(distance, other.distance);
  }
};

/// A classifier's tallies of the same rows after and before freezing, or another model's errors.
struct scores {
  tally frozen;
  tally floating;
  value_errors errors;

  scores& operator+=(scores const& other) {
    frozen += other.frozen;
    floating += other.floating;
    errors += other.errors;
    return *this;
  }
  bool operator==(scores const&) const = default;
};

namespace detail {

inline checkpoint to_checkpoint(scores const& s) {
  auto const real = [](std::size_t count) { return static_cast<double>(count); };
  return {{"scores",
           flat_array(std::vector{real(s.frozen.correct), real(s.floating.correct),
                                  real(s.frozen.samples), real(s.errors.samples), s.errors.rmse,
                                  s.errors.mae, s.errors.r2, s.errors.distance})}};
}

inline scores restore_scores(checkpoint const& saved) {
  std::vector<double> kept(8);
  restore(saved, "scores", kept);
  auto const count = [&](std::size_t i) { return static_cast<std::size_t>(kept[i]); };
  return {
      {count(0), count(2)}, {count(1), count(2)}, {count(3), kept[4], kept[5], kept[6], kept[7]}};
}

}  // namespace detail
}  // namespace hardwire::train
