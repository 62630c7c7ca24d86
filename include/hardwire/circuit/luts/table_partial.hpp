#pragma once

#include <hardwire/circuit/luts/function.hpp>
#include <hardwire/circuit/truth_table.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace hardwire::luts::detail {

using hardwire::detail::variable_mask;
using words = std::vector<std::uint64_t>;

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

  /// What is left when the last input has this value.
  partial half(bool value) const {
    partial rest({inputs.begin(), inputs.end() - 1}, outputs());
    std::size_t const n = rest.stride();
    std::uint32_t const size = 1U << rest.width();
    for (std::size_t plane = 0; plane < 2 * outputs(); ++plane)
      if (width() > 6)
        std::copy_n(&bits[(2 * plane + (value ? 1 : 0)) * n], n, &rest.bits[plane * n]);
      else
        rest.bits[plane] = bits[plane] >> (value ? size : 0) & ((1ULL << size) - 1);
    return rest;
  }

  /// At how many pairs of addresses an output must change with this input.
  std::uint32_t influence(std::uint32_t input) const {
    int changes = 0;
    for (std::size_t output = 0; output < outputs(); ++output)
      for (std::size_t w = 0; w < stride(); ++w)
        changes += std::popcount(on(output)[w] & across(off(output), w, input));
    return static_cast<std::uint32_t>(changes);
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
      swap_inputs(input, width() - 1);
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

}  // namespace hardwire::luts::detail
