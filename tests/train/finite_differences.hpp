#pragma once

#include "support/catch.hpp"

#include <hardwire/circuit/random.hpp>
#include <hardwire/train/tile.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace hardwire::testing {

using float_tiles = std::vector<train::tile<float>>;

/// Uniform in [0, top).
inline float_tiles random_tiles(std::size_t count, float top, generator& random) {
  float_tiles tiles(count);
  for (auto& t : tiles)
    for (float& value : t.rows) value = top * random.unit();
  return tiles;
}

/// A tile in double precision. The losses to differentiate are written afresh on these, so that a
/// step can be too short to cross one of a quantiser's corners.
using column = std::vector<double>;

inline column column_of(train::tile<float> const& t) { return {t.rows, std::end(t.rows)}; }

inline double weighted_sum(column const& a, train::tile<float> const& b) {
  return std::inner_product(a.begin(), a.end(), b.rows, 0.0);
}

/// Batch norm and a quantiser that does not round.
inline column smooth_activation(column sums, double gain, double offset, std::uint32_t bits) {
  double const mean = std::accumulate(sums.begin(), sums.end(), 0.0) / train::tile_rows;
  for (double& x : sums) x -= mean;
  double const variance =
      std::inner_product(sums.begin(), sums.end(), sums.begin(), 0.0) / train::tile_rows;
  for (double& x : sums)
    x = (std::clamp(gain * x / std::sqrt(variance + 1e-4) + offset, -1.0, 1.0) + 1) *
        (1U << (bits - 1));
  return sums;
}

/// Compares each entry of a gradient with a central difference of `loss`.
void check_gradient(std::span<double> values, std::span<float const> gradient, auto const& loss) {
  constexpr double step = 1e-7;
  double largest = 0;
  for (float const entry : gradient) largest = std::max(largest, std::abs(double{entry}));
  REQUIRE(largest > 0);
  for (std::size_t i = 0; i < values.size(); ++i) {
    double const middle = std::exchange(values[i], values[i] + step);
    double const above = loss();
    values[i] = middle - step;
    double const slope = (above - loss()) / (2 * step);
    values[i] = middle;
    CHECK(gradient[i] == Approx(slope).margin(1e-4 * largest));
  }
}

}  // namespace hardwire::testing
