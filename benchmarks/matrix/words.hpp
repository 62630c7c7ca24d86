#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

// The baseline on 64-bit words: 64 rows are packed bit by bit, the gates run as straight code, and
// the answers are unpacked bit by bit.
namespace matrix {

/// Bit `bit` of a row's byte `place` lies in `slot`.
struct pin {
  std::uint32_t place, bit, slot;
};

template <class Gates>
void answer_on_words(std::span<std::uint8_t const> rows, std::span<std::uint8_t> out) {
  static std::uint64_t slots[Gates::slots] = {0, ~std::uint64_t{0}};
  std::size_t const total = out.size() / Gates::width;
  std::ranges::fill(out, 0);
  for (std::size_t first = 0; first < total; first += 64) {
    std::size_t const count = std::min<std::size_t>(64, total - first);
    for (pin const p : Gates::in) {
      std::uint8_t const* const column = &rows[first * Gates::inputs + p.place];
      std::uint64_t word = 0;
      for (std::size_t r = count; r-- > 0;)
        word = word << 1 | (column[r * Gates::inputs] >> p.bit & 1U);
      slots[p.slot] = word;
    }
    Gates::run(slots);
    for (pin const p : Gates::out) {
      std::uint8_t* const column = &out[first * Gates::width + p.place];
      std::uint64_t const word = slots[p.slot];
      for (std::size_t r = 0; r < count; ++r)
        column[r * Gates::width] |= static_cast<std::uint8_t>((word >> r & 1) << p.bit);
    }
  }
}

}  // namespace matrix
