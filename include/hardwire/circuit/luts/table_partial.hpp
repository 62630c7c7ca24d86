#pragma once

#include <hardwire/circuit/luts/function.hpp>
#include <hardwire/circuit/truth_table.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace hardwire::luts::table_detail {

using hardwire::detail::variable_mask;
using words = std::vector<std::uint64_t>;

/// Without the instruction, which a portable build lacks, std::popcount is a library call.
constexpr std::uint32_t ones(std::uint64_t x) {
  x -= (x & variable_mask[0]) >> 1;
  x = (x & ~variable_mask[1]) + (x >> 2 & ~variable_mask[1]);
  return static_cast<std::uint32_t>(((x + (x >> 4)) & ~variable_mask[2]) * (~0ULL / 255) >> 56);
}

constexpr std::uint32_t lowest(std::uint64_t x) {
  return static_cast<std::uint32_t>(std::countr_zero(x));
}

/// The lowest `count` bits, for 1 to 64.
constexpr std::uint64_t first_bits(std::uint32_t count) { return ~0ULL >> (64 - count); }

/// Functions of the same inputs, each free at the addresses where it is neither on nor off. The
/// bits of a word past the last address are free too.
struct partial {
  std::vector<signal> inputs;
  words bits;  ///< For each output, where it is on and then where it is off.

  partial(std::vector<signal> over, std::size_t outputs)
      : inputs(std::move(over)), bits(2 * outputs * stride()) {}

  std::uint32_t width() const { return static_cast<std::uint32_t>(inputs.size()); }
  std::size_t stride() const { return width() <= 6 ? 1 : std::size_t{1} << (width() - 6); }
  std::size_t outputs() const { return bits.size() / (2 * stride()); }
  std::uint64_t const* on(std::size_t output) const { return &bits[2 * output * stride()]; }
  std::uint64_t const* off(std::size_t output) const { return on(output) + stride(); }

  void set(std::size_t output, std::uint32_t address, bool value) {
    bits[(2 * output + (value ? 0 : 1)) * stride() + address / 64] |= 1ULL << address % 64;
  }

  partial only(std::size_t output) const {
    partial one(inputs, 1);
    std::copy_n(on(output), one.bits.size(), one.bits.begin());
    return one;
  }

  void swap_inputs(std::uint32_t a, std::uint32_t b) {
    if (a == b) return;
    hardwire::detail::swap_variables(bits.data(), static_cast<std::uint32_t>(bits.size()),
                                     std::min(a, b), std::max(a, b));
    std::swap(inputs[a], inputs[b]);
  }

  void move_input(signal input, std::uint32_t place) {
    swap_inputs(place,
                static_cast<std::uint32_t>(std::ranges::find(inputs, input) - inputs.begin()));
  }

  /// The others keep their order, in which the bits of one number are neighbours.
  void move_last(std::uint32_t input) {
    for (; input + 1 < width(); ++input) swap_inputs(input, input + 1);
  }

  /// What is left when the last input has this value.
  partial half(bool value) const {
    partial rest({inputs.begin(), inputs.end() - 1}, outputs());
    std::size_t const n = rest.stride();
    std::uint32_t const size = 1U << rest.width();
    for (std::size_t plane = 0; plane < 2 * outputs(); ++plane)
      if (width() > 6)
        std::copy_n(&bits[(2 * plane + (value ? 1 : 0)) * n], n, &rest.bits[plane * n]);
      else
        rest.bits[plane] = bits[plane] >> (value ? size : 0) & first_bits(size);
    return rest;
  }

  /// At how many pairs of addresses an output must change with this input.
  std::uint32_t influence(std::uint32_t input) const {
    std::uint32_t changes = 0;
    for (std::size_t output = 0; output < outputs(); ++output)
      for (std::size_t w = 0; w < stride(); ++w)
        changes += ones(on(output)[w] & across(off(output), w, input));
    return changes;
  }

  /// Word `w` of a plane with one input inverted.
  static std::uint64_t across(std::uint64_t const* plane, std::size_t w, std::uint32_t input) {
    if (input >= 6) return plane[w ^ std::size_t{1} << (input - 6)];
    std::uint64_t const mask = variable_mask[input];
    return (plane[w] & mask) >> (1U << input) | (plane[w] << (1U << input) & mask);
  }

  /// Spends free addresses on doing without inputs.
  void drop_needless_inputs() {
    for (std::uint32_t input = width(); input-- > 0;) {
      if (influence(input) != 0) continue;
      move_last(input);
      partial const upper = half(true);
      *this = half(false);
      for (std::size_t w = 0; w < bits.size(); ++w) bits[w] |= upper.bits[w];
    }
  }

  /// The first output, low wherever it is free. It must fit a function.
  function completed() const {
    function f{.count = width()};
    std::ranges::copy(inputs, f.pins.begin());
    std::copy_n(on(0), stride(), f.truth.begin());
    return f;
  }
};

}  // namespace hardwire::luts::table_detail
