#pragma once

#include <hardwire/circuit/passes/address_bits.hpp>
#include <hardwire/circuit/passes/draft.hpp>

#include <bit>
#include <cstdint>
#include <utility>

// Finds the bits that an earlier field gives already, as they are or complemented.
namespace hardwire::detail {

/// One bit of a table as a function of the wires that it depends on, in rising order.
struct bit_function {
  std::uint32_t wires[max_address_bits] = {};
  std::uint32_t count = 0;
  buffer<std::uint64_t> truth;

  constexpr bit_function(draft_field const& table, std::uint32_t bit)
      : truth({table.plane(bit), table.plane_words()}) {
    for (std::uint32_t v = 0, variables = table.operand_count; v < table.operand_count; ++v) {
      if (influence(truth.items, truth_words(variables), count) != 0)
        wires[count++] = table.operands[v];
      else
        remove_variable(truth.items, variables--, count);
    }
    truth.count = truth_words(count);
    for (std::uint32_t v = 0; v < count; ++v) {
      std::uint32_t least = v;
      for (std::uint32_t u = v + 1; u < count; ++u)
        if (wires[u] < wires[least]) least = u;
      if (least == v) continue;
      std::swap(wires[v], wires[least]);
      swap_variables(truth.items, truth.size(), v, least);
    }
  }

  constexpr bool is_complement_of(bit_function const& other) const {
    return ((truth[0] ^ other.truth[0]) & 1) != 0;
  }

  /// Up to a complement.
  constexpr bool matches(bit_function const& other) const {
    if (count != other.count) return false;
    for (std::uint32_t v = 0; v < count; ++v)
      if (wires[v] != other.wires[v]) return false;
    std::uint64_t const flip = is_complement_of(other) ? ~0ULL : 0;
    for (std::size_t w = 0; w < truth.count; ++w)
      if ((truth.items[w] ^ other.truth.items[w]) != flip) return false;
    return true;
  }
};

/// Holds wires by a hash of their function. A match is checked against the field as it stands, so
/// entries may outlive edits.
class duplicate_finder {
 public:
  constexpr explicit duplicate_finder(draft const& d)
      : heads_(std::bit_ceil(2 * std::size_t{d.count - d.source.inputs})), entries_(1) {}

  constexpr void find(draft& d, std::uint32_t index) {
    draft_field& f = d.fields[index];
    bool const is_bitwise = f.kind == stage_kind::lookup || f.kind == stage_kind::compare;
    std::uint64_t const whole = is_bitwise ? 0 : hash_of_whole(f);
    for (std::uint32_t bit = 0; bit < f.bits; ++bit) {
      std::uint32_t const own = wire(index, bit);
      if ((f.live >> bit & 1) == 0 || f.equals[bit] != literal_of(own)) continue;
      std::uint64_t const hash = f.kind == stage_kind::lookup ? hash_of_table_bit(f, bit)
                                 : is_bitwise                 ? mix(f.operands[0], f.words[bit])
                                                              : mix(bit, whole);
      std::uint32_t& head = heads_.items[hash & (heads_.count - 1)];
      bool is_listed = false;
      for (std::uint32_t e = head; e != 0 && f.equals[bit] == literal_of(own);
           e = entries_.items[e].next) {
        if (entries_.items[e].hash != hash) continue;
        std::uint32_t const other = entries_.items[e].wire;
        is_listed |= other == own;
        if (other < own) f.equals[bit] = compare(d, own, other);
        // It is the later one that must give way.
        if (field_of(other) > index) d.fields[field_of(other)].is_stale = true;
      }
      if (is_listed || f.equals[bit] != literal_of(own)) continue;
      entries_.push({hash, own, head});
      head = entries_.size() - 1;
    }
  }

 private:
  struct entry {
    std::uint64_t hash = 0;
    std::uint32_t wire = 0;
    std::uint32_t next = 0;
  };

  static constexpr std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
    std::uint64_t const x = ((a + 1) * 0x9e3779b97f4a7c15 ^ b) * 0xbf58476d1ce4e5b9;
    return x ^ x >> 31;
  }

  static constexpr std::uint32_t word_count(draft_field const& f) {
    return f.kind == stage_kind::sum       ? f.operand_count + 1
           : f.kind == stage_kind::parity  ? f.operand_count
           : f.kind == stage_kind::rescale ? 2
                                           : 0;
  }

  static constexpr std::uint64_t hash_of_whole(draft_field const& f) {
    std::uint64_t hash = 0;
    for (std::uint32_t i = 0; i < f.operand_count; ++i) hash = mix(hash, f.operands[i]);
    for (std::uint32_t i = 0, words = word_count(f); i < words; ++i) hash = mix(hash, f.words[i]);
    return hash;
  }

  /// The same for any order of the address, with any unused bits in it, and for the complement.
  static constexpr std::uint64_t hash_of_table_bit(draft_field const& f, std::uint32_t bit) {
    std::uint64_t const* const truth = f.plane(bit);
    std::uint32_t const words = f.plane_words();
    std::uint64_t hash = 0;
    for (std::uint32_t v = 0; v < f.operand_count; ++v)
      if (std::uint64_t const changes = influence(truth, words, v); changes != 0)
        hash += mix(f.operands[v], (changes << max_address_bits) / words);
    return hash;
  }

  /// What the wire `own` equals: `other`, its complement, or only itself.
  static constexpr literal compare(draft const& d, std::uint32_t own, std::uint32_t other) {
    draft_field const& f = d.fields[field_of(own)];
    draft_field const& g = d.fields[field_of(other)];
    bool is_same = f.kind == g.kind && (g.live >> bit_of(other) & 1) != 0 &&
                   g.equals[bit_of(other)] == literal_of(other);
    if (!is_same) return literal_of(own);
    if (f.kind == stage_kind::lookup) {
      bit_function const a(f, bit_of(own));
      bit_function const b(g, bit_of(other));
      return a.matches(b) ? literal_of(other) | (a.is_complement_of(b) ? 1U : 0U) : literal_of(own);
    }
    is_same = f.kind == stage_kind::compare
                  ? f.words[bit_of(own)] == g.words[bit_of(other)]
                  : bit_of(own) == bit_of(other) && f.bits == g.bits &&
                        f.is_signed == g.is_signed && f.operand_count == g.operand_count;
    for (std::uint32_t i = 0; is_same && i < f.operand_count; ++i)
      is_same = f.operands[i] == g.operands[i];
    for (std::uint32_t i = 0; is_same && i < word_count(f); ++i) is_same = f.words[i] == g.words[i];
    return literal_of(is_same ? other : own);
  }

  buffer<std::uint32_t> heads_;
  buffer<entry> entries_;  ///< The first ends every chain.
};

}  // namespace hardwire::detail
