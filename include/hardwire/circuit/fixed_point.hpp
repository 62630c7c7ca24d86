#pragma once

#include <hardwire/circuit/circuit.hpp>

#include <algorithm>
#include <cstdint>
#include <span>

// The one way in which circuits round and saturate, and the contract stage's parts.
namespace hardwire {

inline constexpr std::uint32_t max_contract_bits = 16;
/// Components of each of a contraction's two vectors.
inline constexpr std::uint32_t max_bond = 32;
inline constexpr std::uint32_t max_shift = 31;

/// `value / 2^shift` to the nearest integer, halves upwards: one addition in hardware.
constexpr std::int64_t round_shift(std::int64_t value, std::uint64_t shift) {
  return (value + (std::int64_t{1} << shift >> 1)) >> shift;
}

constexpr std::int64_t saturate(std::int64_t value, field const& f) {
  return std::clamp(value, f.lowest(), f.highest());
}

/// The value of a rescale stage's field, from its operand and its words.
constexpr std::int64_t rescale(std::int64_t value, std::uint64_t const* words, field const& f) {
  return saturate(round_shift(words[0] != 0 && value < 0 ? -value : value, words[1]), f);
}

/// The upper half of a product of two of the field's values, rounded. Only the square of the lowest
/// value saturates.
constexpr std::int64_t half_product(std::int64_t x, std::int64_t y, field const& f) {
  return saturate(round_shift(x * y, f.bits - 1), f);
}

/// One field of a contract stage: `saturate(round_shift(sum of weight(j, k) * half_product(x[j],
/// y[k]), shift))`. The sum itself is exact.
struct contraction {
  static constexpr std::uint32_t header_words = 2;

  std::span<std::uint32_t const> x;
  std::span<std::uint32_t const> y;
  std::uint64_t shift;
  std::uint64_t const* weights;

  constexpr contraction(circuit const& c, field const& f)
      : x(c.operands_of(f).first(static_cast<std::size_t>(c.words[f.first_word]))),
        y(c.operands_of(f).subspan(x.size())),
        shift(c.words[f.first_word + 1]),
        weights(c.words.data() + f.first_word + header_words) {}

  constexpr std::int64_t weight(std::size_t j, std::size_t k) const {
    return static_cast<std::int64_t>(weights[j * y.size() + k]);
  }
};

/// Whether a contraction's sum, with its rounding, fits an int32_t for any operands. The CPU's
/// vector kernel needs that.
constexpr bool sum_fits_32_bits(circuit const& c, field const& f) {
  contraction const node(c, f);
  std::int64_t reach = 0;
  for (std::size_t j = 0; j < node.x.size(); ++j)
    for (std::size_t k = 0; k < node.y.size(); ++k)
      reach += std::max(node.weight(j, k), -node.weight(j, k));
  return reach * f.highest() + (std::int64_t{1} << node.shift >> 1) <= INT32_MAX;
}

/// The end of the node that starts at field `first` of a contract stage: the run of fields with the
/// same two vectors, which share their products.
constexpr std::uint32_t node_end(circuit const& c, stage const& s, std::uint32_t first) {
  contraction const node(c, c.fields[first]);
  std::uint32_t end = first + 1;
  for (; end < s.end_field(); ++end) {
    contraction const next(c, c.fields[end]);
    if (!std::ranges::equal(next.x, node.x) || !std::ranges::equal(next.y, node.y)) break;
  }
  return end;
}

}  // namespace hardwire
