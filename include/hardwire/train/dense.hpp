#pragma once

#include <hardwire/train/tile.hpp>

#include <algorithm>
#include <cstddef>
#include <span>

// Matrix products on tiles. Blocks keep eight sums in registers; one that overhangs repeats the
// last index, which writes the same value twice.
namespace hardwire::train {

struct matrix_view {
  float const* entries;
  std::size_t row_stride;
  std::size_t column_stride;

  matrix_view transposed() const { return {entries, column_stride, row_stride}; }
};

/// out[o] = scale * (the sum of m[o][i] * in[i]).
inline void multiply(matrix_view m, float scale, std::span<tile<float> const> in,
                     std::span<tile<float>> out) {
  using namespace simd;
  std::size_t const n = lanes();
  for (std::size_t first = 0; first < out.size(); first += 4) {
    std::size_t o[4];
    for (std::size_t j = 0; j < 4; ++j) o[j] = std::min(first + j, out.size() - 1);
    for (std::size_t row = 0; row < tile_rows; row += 2 * n) {
      vector a0 = all(0), a1 = a0, b0 = a0, b1 = a0, c0 = a0, c1 = a0, d0 = a0, d1 = a0;
      for (std::size_t i = 0; i < in.size(); ++i) {
        vector const x0 = load(in[i], row);
        vector const x1 = load(in[i], row + n);
        auto const add = [&](std::size_t j, vector& low, vector& high) {
          vector const w = all(m.entries[o[j] * m.row_stride + i * m.column_stride]);
          low = hn::MulAdd(w, x0, low);
          high = hn::MulAdd(w, x1, high);
        };
        add(0, a0, a1), add(1, b0, b1), add(2, c0, c1), add(3, d0, d1);
      }
      auto const put = [&](std::size_t j, vector low, vector high) {
        store(hn::Mul(low, all(scale)), out[o[j]], row);
        store(hn::Mul(high, all(scale)), out[o[j]], row + n);
      };
      put(0, a0, a1), put(1, b0, b1), put(2, c0, c1), put(3, d0, d1);
    }
  }
}

/// products[l][r] = scale * dot(left[l], right[r]), row-major.
inline void dot_each(std::span<tile<float> const> left, std::span<tile<float> const> right,
                     float scale, float* products) {
  using namespace simd;
  for (std::size_t first = 0; first < left.size(); first += 4) {
    std::size_t l[4];
    for (std::size_t j = 0; j < 4; ++j) l[j] = std::min(first + j, left.size() - 1);
    for (std::size_t r0 = 0; r0 < right.size(); r0 += 2) {
      std::size_t const r1 = std::min(r0 + 1, right.size() - 1);
      vector a0 = all(0), a1 = a0, b0 = a0, b1 = a0, c0 = a0, c1 = a0, d0 = a0, d1 = a0;
      for (std::size_t row = 0; row < tile_rows; row += lanes()) {
        vector const x0 = load(right[r0], row);
        vector const x1 = load(right[r1], row);
        auto const add = [&](std::size_t j, vector& low, vector& high) {
          vector const y = load(left[l[j]], row);
          low = hn::MulAdd(y, x0, low);
          high = hn::MulAdd(y, x1, high);
        };
        add(0, a0, a1), add(1, b0, b1), add(2, c0, c1), add(3, d0, d1);
      }
      auto const put = [&](std::size_t j, vector low, vector high) {
        products[l[j] * right.size() + r0] = scale * total(low);
        products[l[j] * right.size() + r1] = scale * total(high);
      };
      put(0, a0, a1), put(1, b0, b1), put(2, c0, c1), put(3, d0, d1);
    }
  }
}

}  // namespace hardwire::train
