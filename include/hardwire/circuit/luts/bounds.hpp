#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/luts/network.hpp>
#include <hardwire/circuit/range.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// What a value's bounds say about its bits.
namespace hardwire::luts {

constexpr signal constant(bool is_set) { return is_set ? high : low; }

/// A bit of a value, which may lie past its width.
inline signal bit_at(value const& v, std::size_t bit) {
  if (bit < v.bits.size()) return v.bits[bit];
  return v.is_signed ? v.bits.back() : low;
}

/// How many low bits vary within a range. Those above are constant, or repeat the sign.
constexpr std::uint32_t varying_bits(value_range range) {
  if (range.lowest < 0 && range.highest >= 0) return range.narrowest().bits;
  return static_cast<std::uint32_t>(
      std::bit_width(static_cast<std::uint64_t>(range.lowest ^ range.highest)));
}

/// A value of the field, from at least the varying bits of its range.
inline value value_within(std::span<signal const> bits, value_range range, field const& f) {
  std::uint32_t const varying = varying_bits(range);
  bool const either_sign = range.lowest < 0 && range.highest >= 0;
  value result{std::vector<signal>(f.bits), f.is_signed, range.lowest, range.highest};
  for (std::uint32_t bit = 0; bit < f.bits; ++bit)
    result.bits[bit] = bit < varying ? bits[bit]
                       : either_sign ? bits[varying - 1]
                                     : constant((range.lowest >> bit & 1) != 0);
  return result;
}

/// An unsigned value, bounded by those of its bits that are constant.
inline value value_of_bits(std::vector<signal> bits) {
  value result{std::move(bits)};
  for (std::size_t bit = 0; bit < result.bits.size(); ++bit) {
    result.lowest |= std::int64_t{result.bits[bit] == high} << bit;
    result.highest |= std::int64_t{result.bits[bit] != low} << bit;
  }
  return result;
}

/// A value as `offset` plus an unsigned number.
struct offset_binary {
  std::vector<signal> bits;
  std::int64_t offset = 0;
};

/// The offset and the width depend on `range` alone, which must hold the value's bounds.
inline offset_binary to_offset_binary(network& net, value const& v, value_range range) {
  std::uint32_t const width = varying_bits(range);
  offset_binary result{std::vector<signal>(width), range.lowest >> width << width};
  std::uint32_t const varying = varying_bits({v.lowest, v.highest});
  bool const either_sign = v.lowest < 0 && v.highest >= 0;
  for (std::uint32_t bit = 0; bit < width; ++bit)
    result.bits[bit] = bit < varying || either_sign ? bit_at(v, std::min(bit, varying - 1))
                                                    : constant((v.lowest >> bit & 1) != 0);
  if (range.lowest < 0 && range.highest >= 0) {
    result.bits.back() = net.invert(result.bits.back());
    result.offset = -(std::int64_t{1} << (width - 1));
  }
  return result;
}

inline offset_binary to_offset_binary(network& net, value const& v) {
  return to_offset_binary(net, v, {v.lowest, v.highest});
}

inline bool is_inverter(network const& net, signal s) {
  return net[s].kind == node_kind::lut && net.function_of(s).count == 1;
}

/// A LUT for each of the low `width` bits of `number_at(address)`.
std::vector<signal> tabulate_number(network& net, std::span<signal const> inputs,
                                    std::uint32_t width,
                                    std::invocable<std::uint32_t> auto const& number_at) {
  std::array<std::int64_t, 1U << max_lut_inputs> numbers{};
  for (std::uint32_t address = 0; address < 1U << inputs.size(); ++address)
    numbers[address] = number_at(address);
  std::vector<signal> bits(width);
  for (std::uint32_t bit = 0; bit < width; ++bit)
    bits[bit] =
        net.lut(inputs, [&](std::uint32_t address) { return (numbers[address] >> bit & 1) != 0; });
  return bits;
}

}  // namespace hardwire::luts
