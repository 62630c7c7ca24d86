#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/fixed_point.hpp>
#include <hardwire/circuit/luts/bounds.hpp>
#include <hardwire/circuit/luts/compare.hpp>
#include <hardwire/circuit/luts/network.hpp>
#include <hardwire/circuit/luts/sum.hpp>
#include <hardwire/circuit/range.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hardwire::luts {
namespace detail {

inline value_range magnitudes(value const& v) {
  return {std::max({v.lowest, -v.highest, std::int64_t{0}}), std::max(v.highest, -v.lowest)};
}

/// The operand or its magnitude, which lies in `range`, shifted and rounded.
inline value round_shifted(network& net, value const& operand, bool magnitude, value_range range,
                           std::uint64_t shift) {
  std::int64_t const half = std::int64_t{1} << shift >> 1;
  weighted_bits sum{.weights = {}, .bias = half};
  auto const [bits, offset] = to_offset_binary(net, operand);
  if (magnitude && operand.lowest < 0) {
    // A negative number's magnitude is its complement plus one.
    signal const sign = operand.highest < 0 ? high : net.invert(bits.back());
    std::uint32_t const width = value_range{operand.lowest, operand.highest}.narrowest().bits;
    for (std::uint32_t bit = 0; bit + 1 < width; ++bit)
      sum.add(net, net.lut({2, {bit_at(operand, bit), sign}, {6}}), std::int64_t{1} << bit);
    sum.add(net, sign, 1);
  } else {
    // Bits under the half cannot carry into the result.
    sum.bias += offset;
    for (std::size_t bit = std::max<std::uint64_t>(shift, 1) - 1; bit < bits.size(); ++bit)
      sum.add(net, bits[bit], std::int64_t{1} << bit);
  }
  value_range const rounded{round_shift(range.lowest, shift), round_shift(range.highest, shift)};
  auto const total = add_up(net, sum, varying_bits(rounded) + static_cast<std::uint32_t>(shift));
  return value_within(std::span(total).subspan(shift), rounded, rounded.narrowest());
}

}  // namespace detail

/// A field of a rescale stage.
inline value map_rescale(network& net, value const& operand, std::span<std::uint64_t const> words,
                         field const& f) {
  bool const magnitude = words[0] != 0;
  value_range const before =
      magnitude ? detail::magnitudes(operand) : value_range{operand.lowest, operand.highest};
  value_range const range{saturate(round_shift(before.lowest, words[1]), f),
                          saturate(round_shift(before.highest, words[1]), f)};
  std::uint32_t const width = varying_bits(range);
  if (offset_binary const x = to_offset_binary(net, operand); x.bits.size() <= net.lut_inputs()) {
    auto const rescaled = [&](std::uint32_t at) { return rescale(x.offset + at, words.data(), f); };
    return value_within(tabulate_number(net, x.bits, width, rescaled), range, f);
  }

  value const rounded = detail::round_shifted(net, operand, magnitude, before, words[1]);
  signal const not_under = at_least(net, rounded, f.lowest());
  signal const over = at_least(net, rounded, f.highest() + 1);
  std::vector<signal> bits(width);
  for (std::uint32_t bit = 0; bit < width; ++bit)
    bits[bit] = net.lut(std::array{bit_at(rounded, bit), not_under, over}, [&](std::uint32_t at) {
      if ((at & 6) == 2) return (at & 1) != 0;
      return (((at & 4) != 0 ? f.highest() : f.lowest()) >> bit & 1) != 0;
    });
  return value_within(bits, range, f);
}

}  // namespace hardwire::luts
