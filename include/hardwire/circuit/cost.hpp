#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/fixed_point.hpp>
#include <hardwire/circuit/range.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>

namespace hardwire {

struct cost {
  std::uint64_t tables = 0;
  std::uint64_t table_bits = 0;
  /// Six-input LUTs that are enough to build it, sums and argmax included. The encoder is not, nor
  /// are a contraction's multipliers.
  std::uint64_t lut_bound = 0;

  constexpr cost& operator+=(cost const& other) {
    tables += other.tables;
    table_bits += other.table_bits;
    lut_bound += other.lut_bound;
    return *this;
  }
  friend constexpr cost operator*(std::uint64_t times, cost const& c) {
    return {times * c.tables, times * c.table_bits, times * c.lut_bound};
  }
  constexpr bool operator==(cost const&) const = default;
};

/// Each output bit is a row of six-input tables under a tree of four-way multiplexers.
constexpr cost lookup_cost(std::uint32_t address_bits, std::uint32_t bits) {
  std::uint64_t const leaves = std::uint64_t{1} << (std::max(address_bits, 6U) - 6);
  return {1, std::uint64_t{bits} << address_bits, bits * (leaves + (leaves + 1) / 3)};
}

/// `addends` counts each term once for every set bit of its weight. A full-width adder each, at
/// two LUTs a bit, as without carry chains.
constexpr cost sum_cost(std::uint64_t addends, std::uint32_t bits) {
  return {.lut_bound = 2 * addends * bits};
}

/// Each match of the tournament compares two scores, then selects a score and an index.
constexpr cost argmax_cost(std::uint32_t scores, std::uint32_t bits) {
  return {.lut_bound = std::uint64_t{scores - 1} * (2 * bits + index_bits(scores))};
}

/// Each output bit is a chain of LUTs, which take six inputs and then five more each.
constexpr cost chain_cost(std::uint32_t inputs, std::uint32_t bits) {
  return {.lut_bound = std::uint64_t{bits} * std::max(1U, (inputs + 3) / 5)};
}

/// For one output, beside its multipliers: rounding each product, the adder tree and saturation.
constexpr cost contract_cost(std::uint64_t terms, std::uint32_t bits) {
  return sum_cost(terms + 1, 3 * bits + index_bits(static_cast<std::uint32_t>(terms)));
}

constexpr cost rescale_cost(std::uint32_t from_bits, std::uint32_t bits) {
  return sum_cost(2, std::max(from_bits + 1, bits));
}

constexpr cost cost_of(circuit const& c, stage const& s) {
  cost total;
  for (field const& f : c.fields.subspan(s.first_field, s.field_count)) {
    switch (s.kind) {
      case stage_kind::lookup:
        total += lookup_cost(f.operand_count, f.bits);
        break;
      case stage_kind::sum: {
        std::uint64_t addends = 0;
        for (std::uint64_t const word : c.words_of(f).subspan(1))
          addends += static_cast<unsigned>(std::popcount(word >> 63 != 0 ? 0 - word : word));
        total += sum_cost(addends, f.bits);
        break;
      }
      case stage_kind::argmax:
        total += argmax_cost(f.operand_count, common_field(c, f).bits);
        break;
      case stage_kind::contract:
        total += contract_cost(f.word_count - contraction::header_words, f.bits);
        break;
      case stage_kind::rescale:
        total += rescale_cost(c.fields[c.operands_of(f)[0]].bits, f.bits);
        break;
      case stage_kind::compare:
        total += chain_cost(c.fields[c.operands_of(f)[0]].bits, f.bits);
        break;
      case stage_kind::parity:
        for (std::uint32_t bit = 0; bit < f.bits; ++bit)
          total += chain_cost(
              static_cast<std::uint32_t>(std::ranges::count_if(
                  c.words_of(f), [bit](std::uint64_t mask) { return (mask >> bit & 1) != 0; })),
              1);
        break;
    }
  }
  return total;
}

constexpr cost cost_of(circuit const& c) {
  cost total;
  for (stage const& s : c.stages) total += cost_of(c, s);
  return total;
}

}  // namespace hardwire
