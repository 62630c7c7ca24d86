#pragma once

#include <hardwire/train/tile.hpp>

#include <cstddef>

// Products of matrices so small that packing them, as a general library does, costs more than
// multiplying them.
namespace hardwire::train::detail {

/// Rows of a product that are held in registers together.
inline constexpr std::size_t product_rows = 8;

/// The left matrix, whose entries are read one by one.
struct left_factor {
  float const* entries;
  std::size_t row_step;
  std::size_t column_step;
};

/// The right matrix, whose rows are read in whole vectors.
struct right_factor {
  float const* entries;
  std::size_t pitch;
  std::size_t rows;
  std::size_t columns;
};

/// Calls `finish(row, column, start(row, column) + product)` for each vector of a product. Its rows
/// must be a multiple of `product_rows`.
HWY_INLINE void multiply(left_factor a, right_factor b, std::size_t rows, auto const& start,
                         auto const& finish) {
  using namespace simd;
  for (std::size_t column = 0; column < b.columns; column += lanes()) {
    for (std::size_t row = 0; row < rows; row += product_rows) {
      vector s0 = start(row, column), s1 = start(row + 1, column), s2 = start(row + 2, column),
             s3 = start(row + 3, column), s4 = start(row + 4, column), s5 = start(row + 5, column),
             s6 = start(row + 6, column), s7 = start(row + 7, column);
      float const* left = a.entries + row * a.row_step;
      for (std::size_t k = 0; k < b.rows; ++k, left += a.column_step) {
        vector const right = hn::LoadU(floats{}, b.entries + k * b.pitch + column);
        s0 = hn::MulAdd(all(left[0]), right, s0);
        s1 = hn::MulAdd(all(left[a.row_step]), right, s1);
        s2 = hn::MulAdd(all(left[2 * a.row_step]), right, s2);
        s3 = hn::MulAdd(all(left[3 * a.row_step]), right, s3);
        s4 = hn::MulAdd(all(left[4 * a.row_step]), right, s4);
        s5 = hn::MulAdd(all(left[5 * a.row_step]), right, s5);
        s6 = hn::MulAdd(all(left[6 * a.row_step]), right, s6);
        s7 = hn::MulAdd(all(left[7 * a.row_step]), right, s7);
      }
      finish(row, column, s0);
      finish(row + 1, column, s1);
      finish(row + 2, column, s2);
      finish(row + 3, column, s3);
      finish(row + 4, column, s4);
      finish(row + 5, column, s5);
      finish(row + 6, column, s6);
      finish(row + 7, column, s7);
    }
  }
}

}  // namespace hardwire::train::detail
