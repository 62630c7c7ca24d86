#pragma once

#include "support/catch.hpp"

#include <hardwire/circuit/random.hpp>
#include <hardwire/train/tile.hpp>

#include <cstddef>
#include <span>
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

inline double weighted_sum(train::tile<float> const& a, train::tile<float> const& b) {
  double sum = 0;
  for (std::size_t row = 0; row < train::tile_rows; ++row) sum += double{a.rows[row]} * b.rows[row];
  return sum;
}

/// Compares a gradient with central differences of `loss`, as whole vectors: a step across one of a
/// quantiser's corners spoils single entries a little.
void check_gradient(std::span<float> values, std::span<float const> gradient, float step,
                    auto const& loss) {
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    float const middle = values[i];
    values[i] = middle + step;
    double const above = loss();
    values[i] = middle - step;
    double const slope = (above - loss()) / (2 * double{step});
    values[i] = middle;
    error += (slope - gradient[i]) * (slope - gradient[i]);
    size += slope * slope;
  }
  CHECK(size > 0);
  CHECK(error < 0.02 * 0.02 * size);
}

}  // namespace hardwire::testing
