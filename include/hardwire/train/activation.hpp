#pragma once

#include <hardwire/train/tile.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>

// What follows every kind of neuron: batch norm, then the quantiser.
namespace hardwire::train {

struct affine {
  float gain = 1;
  float offset = 0;

  affine after(affine inner) const { return {gain * inner.gain, gain * inner.offset + offset}; }
};

/// Batch norm's statistics of one neuron's sums.
struct moments {
  float mean = 0;
  float variance = 0;

  /// To mean 0 and variance 1. A neuron that never varied stays constant on any input.
  affine standardiser() const {
    float const gain = variance > 0 ? 1 / std::sqrt(variance + 1e-4F) : 0;
    return {gain, -gain * mean};
  }
};

HWY_INLINE moments moments_of(tile<float> const& sums) {
  using namespace simd;
  // Measured from the first row, so that little cancels and a constant has no variance at all.
  vector const origin = all(sums.rows[0]);
  vector first = all(0);
  vector second = all(0);
  for (std::size_t row = 0; row < tile_rows; row += lanes()) {
    vector const x = hn::Sub(load(sums, row), origin);
    first = hn::Add(first, x);
    second = hn::MulAdd(x, x, second);
  }
  float const mean = total(first) / tile_rows;
  return {sums.rows[0] + mean, total(second) / tile_rows - mean * mean};
}

/// Cuts the range from -1 to 1 into equal steps, one a code, and saturates outside it.
struct quantiser {
  float levels;

  explicit quantiser(std::uint32_t bits) : levels(static_cast<float>(1U << bits)) {}

  /// The code is the floor of this.
  affine to_code() const { return {levels / 2, levels / 2}; }

  /// `to_range` takes the sums to the quantiser's range.
  template <activation_value Value>
  HWY_INLINE void forward(tile<float> const& sums, affine to_range, tile<Value>& outputs) const {
    using namespace simd;
    affine const map = to_code().after(to_range);
    vector const top = all(std::same_as<Value, float> ? levels : levels - 1);
    for (std::size_t row = 0; row < tile_rows; row += lanes()) {
      vector const code = hn::MulAdd(load(sums, row), all(map.gain), all(map.offset));
      store(hn::Min(hn::Max(code, all(0)), top), outputs, row);
    }
  }

  /// Back through the quantiser, straight, and through `learned` and batch norm, whose statistics
  /// were those of `sums`. Turns the outputs' `gradient` into the sums', and returns `learned`'s.
  HWY_INLINE affine backward(tile<float> const& sums, affine standardiser, affine learned,
                             tile<float>& gradient) const {
    using namespace simd;
    auto const standard = [&](std::size_t row) {
      return hn::MulAdd(load(sums, row), all(standardiser.gain), all(standardiser.offset));
    };
    vector of_gain = all(0);
    vector of_offset = all(0);
    for (std::size_t row = 0; row < tile_rows; row += lanes()) {
      vector const x = standard(row);
      vector const ranged = hn::MulAdd(x, all(learned.gain), all(learned.offset));
      vector const passed =
          hn::IfThenElseZero(hn::Lt(hn::Abs(ranged), all(1)), load(gradient, row));
      of_gain = hn::MulAdd(passed, x, of_gain);
      of_offset = hn::Add(of_offset, passed);
      store(passed, gradient, row);
    }
    affine const totals{total(of_gain), total(of_offset)};
    float const slope = to_code().gain;
    vector const scale = all(slope * learned.gain * standardiser.gain);
    for (std::size_t row = 0; row < tile_rows; row += lanes()) {
      vector const through_moments =
          hn::MulAdd(standard(row), all(totals.gain / tile_rows), all(totals.offset / tile_rows));
      store(hn::Mul(hn::Sub(load(gradient, row), through_moments), scale), gradient, row);
    }
    return {slope * totals.gain, slope * totals.offset};
  }
};

}  // namespace hardwire::train
