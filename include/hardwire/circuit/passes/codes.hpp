#pragma once

#include <hardwire/circuit/fixed_point.hpp>
#include <hardwire/circuit/passes/draft.hpp>

#include <algorithm>
#include <cstdint>

// Which values each field can take, and so which addresses each table can meet. Both err towards
// too many.
namespace hardwire::detail {

/// Wider tables, and arithmetic with more values than this many bits hold, have a range alone.
inline constexpr std::uint32_t max_listed_bits = 8;

/// The address that some of a table's wires, all of one field, spell for one code of it.
constexpr std::uint32_t address_of(draft_field const& table, std::uint32_t chosen,
                                   std::uint32_t code) {
  std::uint32_t address = 0;
  for (std::uint32_t v = 0; chosen >> v != 0; ++v)
    address |= (chosen >> v & code >> (table.operands[v] & 31) & 1) << v;
  return address;
}

/// Clears every address whose `chosen` bits are none of `patterns`.
constexpr void allow_only(buffer<std::uint64_t>& care, std::uint32_t chosen,
                          buffer<std::uint32_t> const& patterns) {
  cofactor const part(chosen);
  buffer<std::uint64_t> allowed(part.word + 1);
  for (std::size_t i = 0; i < patterns.count; ++i) {
    cofactor const pattern(patterns.items[i]);
    allowed.items[pattern.word] |= pattern.places(part);
  }
  for (std::size_t w = 0; w < care.count; ++w) care.items[w] &= allowed.items[w & part.word];
}

/// Calls `visit` with values of a field: for each that it can take, one on the same side of every
/// constant.
constexpr void for_each_side(draft const& d, draft_field const& f, std::uint64_t const* constants,
                             std::uint32_t count, auto const& visit) {
  for (std::uint32_t i = 0; i < f.code_count; ++i) {
    std::int64_t const code = d.codes.items[f.first_code + i];
    visit(f.is_signed && code >> (f.bits - 1) != 0 ? code - (std::int64_t{1} << f.bits) : code);
  }
  if (f.code_count != 0) return;
  visit(f.range.lowest);
  for (std::uint32_t i = 0; i < count; ++i)
    if (auto const step = static_cast<std::int64_t>(constants[i]);
        f.range.lowest < step && step <= f.range.highest)
      visit(step);
}

/// Comparisons of one value are taken together, whichever fields hold them. Returns their bits.
constexpr std::uint32_t compared_patterns(draft const& d, draft_field const& table,
                                          std::uint32_t compared, buffer<std::uint32_t>& patterns) {
  std::uint64_t constants[max_address_bits] = {};
  std::uint32_t places[max_address_bits] = {};
  std::uint32_t count = 0;
  std::uint32_t chosen = 0;
  for (std::uint32_t v = 0; v < table.operand_count; ++v) {
    draft_field const& from = d.fields[field_of(table.operands[v])];
    if (from.kind != stage_kind::compare || from.operands[0] != compared) continue;
    constants[count] = from.words[bit_of(table.operands[v])];
    chosen |= places[count++] = 1U << v;
  }
  for_each_side(d, d.fields[compared], constants, count, [&](std::int64_t value) {
    std::uint32_t pattern = 0;
    for (std::uint32_t i = 0; i < count; ++i)
      if (value >= static_cast<std::int64_t>(constants[i])) pattern |= places[i];
    patterns.push(pattern);
  });
  return chosen;
}

/// A truth table of the addresses that a lookup can meet.
constexpr buffer<std::uint64_t> care_of(draft const& d, draft_field const& table) {
  buffer<std::uint64_t> care(table.plane_words(), ~0ULL);
  buffer<std::uint32_t> patterns;
  std::uint32_t const* const wires = table.operands;
  std::uint32_t done = 0;
  for (std::uint32_t v = 0; v < table.operand_count; ++v) {
    for (std::uint32_t u = 0; u < v; ++u)
      if (wires[u] == wires[v])
        for (std::uint32_t w = 0; w < care.count; ++w)
          care.items[w] &= ~(variable_word(w, u) ^ variable_word(w, v));
    draft_field const& from = d.fields[wires[v] >> 5];
    if ((done >> v & 1) != 0 || (from.code_count == 0 && from.kind != stage_kind::compare))
      continue;
    std::uint32_t chosen = 0;
    patterns.count = 0;
    if (from.kind == stage_kind::compare) {
      chosen = compared_patterns(d, table, from.operands[0], patterns);
    } else {
      for (std::uint32_t u = v; u < table.operand_count; ++u)
        if (wires[u] >> 5 == wires[v] >> 5) chosen |= 1U << u;
      for (std::uint32_t i = 0; i < from.code_count; ++i)
        patterns.push(address_of(table, chosen, d.codes.items[from.first_code + i]));
    }
    allow_only(care, chosen, patterns);
    done |= chosen;
  }
  return care;
}

/// The places in word `w` where a table's live bits give this code.
constexpr std::uint64_t places_of(draft_field const& table, std::uint32_t w, std::uint32_t code) {
  std::uint64_t places = ~0ULL;
  for (std::uint32_t bit = 0; bit < table.bits; ++bit)
    if ((table.live >> bit & 1) != 0)
      places &= table.words[bit * table.pitch + w] ^ (std::uint64_t{code >> bit & 1} - 1);
  return places;
}

constexpr void list_table_codes(draft& d, draft_field& table, std::uint64_t const* care) {
  table.code_count = 0;
  if (table.bits > max_listed_bits) return;
  table.first_code = d.codes.size();
  std::uint32_t const possible = 1U << __builtin_popcount(table.live);
  std::uint64_t seen[(1U << max_listed_bits) / 64] = {};
  std::uint32_t found = 0;
  for (std::uint32_t w = 0, words = table.plane_words(); w < words && found < possible; ++w) {
    for (std::uint64_t left = care[w]; left != 0;) {
      int const place = __builtin_ctzll(left);
      std::uint32_t code = 0;
      for (std::uint32_t bit = 0; bit < table.bits; ++bit)
        code |= static_cast<std::uint32_t>(table.words[bit * table.pitch + w] >> place & 1) << bit;
      code &= table.live;
      left &= ~places_of(table, w, code);
      if ((seen[code / 64] >> code % 64 & 1) != 0) continue;
      seen[code / 64] |= 1ULL << code % 64;
      d.codes.push(code);
      ++found;
    }
  }
  field const type = table.type();
  table.range = {type.lowest(), type.highest()};
  if (found == possible) {
    d.codes.count = table.first_code;
    return;
  }
  table.code_count = found;
  value_range range{type.highest(), type.lowest()};
  for_each_side(d, table, nullptr, 0, [&](std::int64_t value) {
    range = {std::min(range.lowest, value), std::max(range.highest, value)};
  });
  table.range = range;
}

constexpr value_range arithmetic_range(draft const& d, draft_field const& f) {
  auto const word = [&](std::uint32_t i) { return static_cast<std::int64_t>(f.words[i]); };
  if (f.kind == stage_kind::sum) {
    value_range range{word(0), word(0)};
    for (std::uint32_t i = 0; i < f.operand_count; ++i) {
      value_range const& term = d.fields[f.operands[i]].range;
      std::int64_t const weight = word(i + 1);
      range.lowest += weight * (weight < 0 ? term.highest : term.lowest);
      range.highest += weight * (weight < 0 ? term.lowest : term.highest);
    }
    return range;
  }
  if (f.kind == stage_kind::argmax) return {0, f.operand_count - 1};
  if (f.kind != stage_kind::rescale) return f.range;
  value_range const from = d.fields[f.operands[0]].range;
  std::int64_t const ends[] = {
      rescale(from.lowest, f.words, f.type()), rescale(from.highest, f.words, f.type()),
      rescale(std::clamp<std::int64_t>(0, from.lowest, from.highest), f.words, f.type())};
  return {std::min({ends[0], ends[1], ends[2]}), std::max({ends[0], ends[1], ends[2]})};
}

/// For a field that is neither an input nor a lookup.
constexpr void list_other_codes(draft& d, draft_field& f) {
  f.first_code = d.codes.size();
  f.code_count = 0;
  if (f.kind == stage_kind::compare) {
    value_range range{f.all_bits(), 0};
    for_each_side(d, d.fields[f.operands[0]], f.words, f.bits, [&](std::int64_t value) {
      std::int64_t code = 0;
      for (std::uint32_t bit = 0; bit < f.bits; ++bit)
        if (value >= static_cast<std::int64_t>(f.words[bit])) code |= std::int64_t{1} << bit;
      range = {std::min(range.lowest, code), std::max(range.highest, code)};
      d.codes.push(static_cast<std::uint32_t>(code));
    });
    f.range = range;
  } else {
    f.range = arithmetic_range(d, f);
    std::int64_t const reach = f.range.highest - f.range.lowest;
    if (reach < f.all_bits() && reach >> max_listed_bits == 0)
      for (std::int64_t value = f.range.lowest; value <= f.range.highest; ++value)
        d.codes.push(static_cast<std::uint32_t>(value) & f.all_bits());
  }
  f.code_count = d.codes.size() - f.first_code;
}

}  // namespace hardwire::detail
