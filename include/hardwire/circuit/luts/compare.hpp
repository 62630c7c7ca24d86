#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/luts/bounds.hpp>
#include <hardwire/circuit/luts/network.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// Thresholds on one number share the LUTs that compare parts of it, as the network builds equal
// LUTs once.
namespace hardwire::luts {
namespace detail {

constexpr std::uint64_t low_bits(std::uint64_t x, std::size_t count) {
  return x & ((std::uint64_t{1} << count) - 1);
}

/// LUTs in a row that reads `bits` bits, where each but the first also reads the one before.
constexpr std::size_t luts_in_row(std::size_t bits, std::uint32_t lut_inputs) {
  return bits <= 1 ? 0 : (bits - 2) / (lut_inputs - 1) + 1;
}

/// The fewest LUTs for one threshold. The lowest is the narrowest, so that many share it.
inline signal at_least_in_row(network& net, std::span<signal const> bits, std::uint64_t threshold) {
  if (threshold == 0) return high;
  std::uint32_t const pins = net.lut_inputs();
  auto const idle = static_cast<std::size_t>(std::countr_zero(threshold));
  if (idle < bits.size() && luts_in_row(bits.size() - idle, pins) < luts_in_row(bits.size(), pins))
    return at_least_in_row(net, bits.subspan(idle), threshold >> idle);
  if (bits.size() <= pins)
    return net.lut(bits, [&](std::uint32_t address) { return address >= threshold; });
  std::size_t const lower = bits.size() - (pins - 1);
  std::vector<signal> inputs{at_least_in_row(net, bits.first(lower), low_bits(threshold, lower))};
  inputs.insert(inputs.end(), bits.begin() + static_cast<std::ptrdiff_t>(lower), bits.end());
  return net.lut(inputs, [&](std::uint32_t address) { return address > threshold >> lower << 1; });
}

/// The widths of three digits, lowest first, under the top bits that the last LUT reads itself.
inline std::array<std::size_t, 3> digit_widths(std::size_t bits, std::uint32_t lut_inputs) {
  std::size_t const rest = bits - (lut_inputs - 5);
  return {(rest + 2) / 3, (rest + 1) / 3, rest / 3};
}

/// One LUT for a threshold, over thermometer codes of three digits that all thresholds share.
inline signal at_least_by_digits(network& net, std::span<signal const> bits,
                                 std::uint64_t threshold) {
  std::vector<signal> inputs;
  for (std::size_t const width : digit_widths(bits.size(), net.lut_inputs())) {
    std::uint64_t const digit = low_bits(threshold, width);
    inputs.push_back(at_least_in_row(net, bits.first(width), digit));
    if (inputs.size() > 1) inputs.push_back(at_least_in_row(net, bits.first(width), digit + 1));
    bits = bits.subspan(width);
    threshold >>= width;
  }
  inputs.insert(inputs.end(), bits.begin(), bits.end());
  return net.lut(inputs, [&](std::uint32_t address) {
    auto const pin = [address](int i) { return (address >> i & 1) != 0; };
    if (address >> 5 != threshold) return address >> 5 > threshold;
    return pin(4) || (pin(3) && (pin(2) || (pin(1) && pin(0))));
  });
}

/// Whether digits take fewer LUTs than rows, if the thresholds share no more than they must.
inline bool digits_pay(std::size_t bits, std::uint64_t thresholds, std::uint32_t lut_inputs) {
  if (lut_inputs < 5 || luts_in_row(bits, lut_inputs) < 3) return false;
  auto const widths = digit_widths(bits, lut_inputs);
  if (widths[0] > lut_inputs) return false;
  auto const distinct = [](std::uint64_t uses, std::size_t width) {
    return std::min(uses, (std::uint64_t{1} << width) - 1);
  };
  std::uint64_t in_rows = distinct(thresholds, bits);
  while (bits > lut_inputs) {
    bits -= lut_inputs - 1;
    in_rows += distinct(thresholds, bits);
  }
  return thresholds + distinct(thresholds, widths[0]) + distinct(2 * thresholds, widths[1]) +
             distinct(2 * thresholds, widths[2]) <
         in_rows;
}

}  // namespace detail

/// Whether a value is at least a threshold, which is one of `thresholds` on that value.
inline signal at_least(network& net, value const& operand, std::int64_t threshold,
                       std::size_t thresholds = 1) {
  if (threshold <= operand.lowest) return high;
  if (threshold > operand.highest) return low;
  auto const [bits, offset] = to_offset_binary(net, operand);
  auto const above_offset = static_cast<std::uint64_t>(threshold - offset);
  return detail::digits_pay(bits.size(), thresholds, net.lut_inputs())
             ? detail::at_least_by_digits(net, bits, above_offset)
             : detail::at_least_in_row(net, bits, above_offset);
}

/// A field of a compare stage. Where further fields compare the same operand, `thresholds` counts
/// the bits of them all.
inline value map_compare(network& net, value const& operand, std::span<std::uint64_t const> words,
                         field const& f, std::size_t thresholds = 0) {
  std::vector<signal> bits(f.bits);
  for (std::uint32_t bit = 0; bit < f.bits; ++bit)
    bits[bit] = at_least(net, operand, static_cast<std::int64_t>(words[bit]),
                         std::max<std::size_t>(thresholds, f.bits));
  return value_of_bits(std::move(bits));
}

}  // namespace hardwire::luts
