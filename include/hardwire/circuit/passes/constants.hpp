#pragma once

#include <hardwire/circuit/passes/draft.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>

// Finds constant bits, and makes each field read what its operands are known to equal.
namespace hardwire::detail {

constexpr literal equal_of(draft const& d, std::uint32_t wire) {
  return d.fields[wire >> 5].equals[wire & 31];
}

/// An earlier field with the same type and value, or else the field itself.
constexpr std::uint32_t twin_of(draft const& d, std::uint32_t index) {
  draft_field const& f = d.fields[index];
  std::uint32_t twin = index;
  for (std::uint32_t bit = 0; bit < f.bits; ++bit)
    if (f.equals[bit] < always_clear) twin = field_of(f.equals[bit] >> 1);
  draft_field const& other = d.fields[twin];
  if (twin == index || other.bits != f.bits || other.is_signed != f.is_signed ||
      other.live != other.all_bits())
    return index;
  for (std::uint32_t bit = 0; bit < f.bits; ++bit)
    if (f.equals[bit] !=
        (f.equals[bit] < always_clear ? literal_of(wire(twin, bit)) : other.equals[bit]))
      return index;
  return twin;
}

/// A constant address bit is left for `drop_address_bits`, with the table ignoring it.
constexpr void substitute_address(draft const& d, draft_field& table) {
  for (std::uint32_t v = 0; v < table.operand_count; ++v) {
    std::uint32_t const given = table.operands[v];
    literal const equal = d.fields[given >> 5].equals[given & 31];
    if (equal == given << 1) continue;
    table.is_edited = true;
    if (equal < always_clear) table.operands[v] = equal >> 1;
    if (equal < always_clear && (equal & 1) == 0) continue;
    std::uint32_t const words = table.plane_words();
    for (std::uint32_t bit = 0; bit < table.bits; ++bit) {
      buffer<std::uint64_t> const before({table.plane(bit), words});
      for (std::uint32_t w = 0; w < words; ++w) {
        std::uint64_t const kept = equal == always_set     ? variable_word(w, v)
                                   : equal == always_clear ? ~variable_word(w, v)
                                                           : 0;
        table.plane(bit)[w] = (before.items[w] & kept) | (flipped(before.items, w, v) & ~kept);
      }
    }
  }
}

/// Joins the words of repeated operands, and drops those whose word is then zero. `place` is zero
/// for every operand, before and after.
constexpr void join_repeats(draft_field& f, std::uint64_t* words, buffer<std::uint32_t>& place,
                            auto const& key_of) {
  std::uint32_t kept = 0;
  for (std::uint32_t i = 0; i < f.operand_count; ++i) {
    std::uint32_t& first = place.items[key_of(f.operands[i])];
    if (first == 0)
      first = i + 1;
    else if (f.kind == stage_kind::sum)
      words[first - 1] += std::exchange(words[i], 0);
    else
      words[first - 1] ^= std::exchange(words[i], 0);
  }
  for (std::uint32_t i = 0; i < f.operand_count; ++i) {
    place.items[key_of(f.operands[i])] = 0;
    if (words[i] == 0) continue;
    f.operands[kept] = f.operands[i];
    words[kept++] = words[i];
  }
  f.operand_count = kept;
}

/// `place` has an entry for each bit of the draft.
constexpr void substitute_operands(draft const& d, draft_field& f, buffer<std::uint32_t>& place) {
  auto const bit_number = [&](std::uint32_t w) {
    return d.fields[w >> 5].equals - d.fields[0].equals + (w & 31);
  };
  if (f.kind == stage_kind::parity) {
    // It has no constant term, so it goes on reading wires that are always set, or complements.
    for (std::uint32_t i = 0; i < f.operand_count; ++i) {
      literal const equal = equal_of(d, f.operands[i]);
      f.words[i] &= equal == always_clear ? 0 : f.live;
      if (equal < always_clear && (equal & 1) == 0) f.operands[i] = equal >> 1;
    }
    join_repeats(f, f.words, place, bit_number);
    return;
  }
  for (std::uint32_t i = 0; i < f.operand_count; ++i) f.operands[i] = twin_of(d, f.operands[i]);
  if (f.kind != stage_kind::sum || f.operand_count == 0) return;
  for (std::uint32_t i = 0; i < f.operand_count; ++i)
    if (value_range const& term = d.fields[f.operands[i]].range; term.lowest == term.highest)
      f.words[0] += std::exchange(f.words[i + 1], 0) * static_cast<std::uint64_t>(term.lowest);
  join_repeats(f, f.words + 1, place, [](std::uint32_t index) { return index; });
  if (f.operand_count != 0) return;
  // Back ends expect a term.
  f.operand_count = 1;
  f.operands[0] = 0;
  f.words[1] = 0;
}

/// Marks the bits that a table holds constant, or copies from its address, wherever it matters.
constexpr void find_plain_bits(draft_field& table, std::uint64_t const* care) {
  std::uint32_t const words = table.plane_words();
  for (std::uint32_t bit = 0; bit < table.bits; ++bit) {
    if ((table.live >> bit & 1) == 0) continue;
    std::uint64_t* const truth = table.plane(bit);
    // The variable after the last is zero everywhere, and stands for the constants.
    for (std::uint32_t v = table.operand_count + 1; v-- > 0;) {
      bool const is_constant = v == table.operand_count;
      std::uint64_t differs = 0;
      std::uint64_t agrees = 0;
      for (std::uint32_t w = 0; w < words && (differs == 0 || agrees == 0); ++w) {
        std::uint64_t const change = truth[w] ^ (is_constant ? 0 : variable_word(w, v));
        differs |= change & care[w];
        agrees |= ~change & care[w];
      }
      if (differs != 0 && agrees != 0) continue;
      table.equals[bit] =
          (is_constant ? always_clear : literal_of(table.operands[v])) | (differs != 0 ? 1U : 0U);
      for (std::uint32_t w = 0; w < words; ++w)
        truth[w] = (is_constant ? 0 : variable_word(w, v)) ^ (differs != 0 ? ~0ULL : 0);
      table.is_edited = true;
      break;
    }
  }
}

/// For a field that is no lookup, from its codes or its range.
constexpr void find_constant_bits(draft const& d, draft_field& f) {
  auto value = static_cast<std::uint32_t>(f.range.lowest);
  auto const ends = static_cast<std::uint64_t>(f.range.lowest ^ f.range.highest);
  auto varies = static_cast<std::uint32_t>(ends == 0 ? 0 : ~0ULL >> __builtin_clzll(ends));
  if (f.kind == stage_kind::parity) {
    value = varies = 0;
    for (std::uint32_t i = 0; i < f.operand_count; ++i) {
      auto const mask = static_cast<std::uint32_t>(f.words[i]);
      equal_of(d, f.operands[i]) == always_set ? value ^= mask : varies |= mask;
    }
    if (varies == 0) f.range = {value, value};
  } else if (f.code_count != 0) {
    varies = 0;
    for (std::uint32_t i = 0; i < f.code_count; ++i)
      varies |= d.codes.items[f.first_code + i] ^ value;
  }
  for (std::uint32_t bit = 0; bit < f.bits; ++bit)
    if ((varies >> bit & 1) == 0) f.equals[bit] = always_clear | (value >> bit & 1);
}

}  // namespace hardwire::detail
