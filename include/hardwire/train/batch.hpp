#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/train/tile.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hardwire::train {

/// A tile of rows, turned so that each input's codes lie along the vector lanes.
struct input_tiles {
  tile<std::uint16_t> labels;
  std::vector<tile<std::uint16_t>> codes;

  explicit input_tiles(std::size_t inputs) : codes(inputs) {}

  /// Takes the rows `order[first]` onwards, going round to the start if they run out.
  void load(coded_rows const& rows, std::span<std::uint32_t const> order, std::size_t first) {
    std::size_t at = first % order.size();
    for (std::size_t row = 0; row < tile_rows; row += block) {
      std::uint16_t const* from[block];
      for (std::size_t i = 0; i < block; ++i) {
        from[i] = rows.row(order[at]).data();
        labels.rows[row + i] = static_cast<std::uint16_t>(rows.labels[order[at]]);
        if (++at == order.size()) at = 0;
      }
      std::size_t input = 0;
#if HWY_TARGET != HWY_SCALAR
      for (; input + block <= codes.size(); input += block) turn_block(from, input, row);
#endif
      for (; input < codes.size(); ++input)
        for (std::size_t i = 0; i < block; ++i) codes[input].rows[row + i] = from[i][input];
    }
  }

  /// Replaces about `share` of the codes by the same input's code in another row.
  void add_noise(float share, generator random) {
    auto const count =
        static_cast<std::size_t>(share * static_cast<float>(codes.size() * tile_rows));
    for (std::size_t i = 0; i < count; ++i) {
      std::uint64_t const draw = random.next();
      std::uint16_t* const rows = codes[(draw >> 32) * codes.size() >> 32].rows;
      rows[draw % tile_rows] = rows[draw / tile_rows % tile_rows];
    }
  }

 private:
  static constexpr std::size_t block = 8;

#if HWY_TARGET != HWY_SCALAR
  /// Three perfect shuffles transpose 8 rows of 8 codes.
  HWY_INLINE void turn_block(std::uint16_t const* const* from, std::size_t input, std::size_t row) {
    hn::Full128<std::uint16_t> const d;
    auto const read = [&](std::size_t i) { return hn::LoadU(d, from[i] + input); };
    auto const zip = [d](auto& low, auto& high) {
      auto const lower = hn::InterleaveLower(d, low, high);
      high = hn::InterleaveUpper(d, low, high);
      low = lower;
    };
    auto v0 = read(0), v1 = read(1), v2 = read(2), v3 = read(3);
    auto v4 = read(4), v5 = read(5), v6 = read(6), v7 = read(7);
    zip(v0, v4), zip(v1, v5), zip(v2, v6), zip(v3, v7);
    zip(v0, v2), zip(v1, v3), zip(v4, v6), zip(v5, v7);
    zip(v0, v1), zip(v2, v3), zip(v4, v5), zip(v6, v7);
    tile<std::uint16_t>* to = &codes[input];
    auto const write = [&](auto... v) { (hn::Store(v, d, (to++)->rows + row), ...); };
    write(v0, v1, v2, v3, v4, v5, v6, v7);
  }
#endif
};

}  // namespace hardwire::train
