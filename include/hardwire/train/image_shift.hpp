#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/train/tile.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace hardwire::train {

/// Moves each row's image by -1, 0 or 1 pixels across, and likewise down. The edge is repeated.
inline void shift_images(std::span<tile<std::uint16_t>> pixels, std::size_t width,
                         generator random) {
  constexpr hn::CappedTag<std::uint16_t, 32> lanes;
  auto const shift = [&](std::size_t lines, std::size_t line_stride, std::size_t length,
                         std::size_t stride) {
    tile<std::uint16_t> ways;
    for (std::uint16_t& way : ways.rows) way = static_cast<std::uint16_t>(random.below(3));
    for (std::size_t row = 0; row < tile_rows; row += hn::Lanes(lanes)) {
      auto const goes = [&](std::uint16_t way) {
        return hn::Eq(hn::Load(lanes, ways.rows + row), hn::Set(lanes, way));
      };
      for (std::size_t line = 0; line < lines; ++line) {
        auto const at = [&](std::size_t i) {
          return pixels[line * line_stride + i * stride].rows + row;
        };
        auto before = hn::Load(lanes, at(0));
        for (std::size_t i = 0; i < length; ++i) {
          auto const own = hn::Load(lanes, at(i));
          auto const after = hn::Load(lanes, at(i + 1 < length ? i + 1 : i));
          hn::Store(hn::IfThenElse(goes(0), before, hn::IfThenElse(goes(1), after, own)), lanes,
                    at(i));
          before = own;
        }
      }
    }
  };
  std::size_t const height = pixels.size() / width;
  shift(height, width, width, 1);
  shift(width, 1, height, width);
}

}  // namespace hardwire::train
