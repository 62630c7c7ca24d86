#pragma once

#include <hardwire/circuit/passes/codes.hpp>
#include <hardwire/circuit/passes/draft.hpp>

#include <algorithm>
#include <cstdint>

// Gives a table fewer bits where only tables read it, and they can tell few of its codes apart.
namespace hardwire::detail {

/// A table that reads a field, and the address bits at which it does.
struct field_reader {
  draft_field* table = nullptr;
  std::uint32_t chosen = 0;
  std::uint32_t next = 0;

  constexpr bool tells_apart(std::uint32_t code, std::uint32_t other) const {
    cofactor const part(chosen);
    cofactor const a(address_of(*table, chosen, code));
    cofactor const b(address_of(*table, chosen, other));
    std::uint64_t const base = cofactor(0).places(part);
    for (std::uint32_t bit = 0, words = table->plane_words(); bit < table->bits; ++bit) {
      if ((table->live >> bit & 1) == 0) continue;
      std::uint64_t const* const truth = table->plane(bit);
      for (std::uint32_t w = 0; w < words; w = ((w | part.word) + 1) & ~part.word)
        if (((truth[w | a.word] >> a.shift ^ truth[w | b.word] >> b.shift) & base) != 0)
          return true;
    }
    return false;
  }

  /// New code `n` stands for `old_codes[n]`. Address bits that are left over go unused.
  constexpr void recode(std::uint32_t index, buffer<std::uint32_t> const& old_codes) const {
    std::uint32_t const bits = index_bits(old_codes.size());
    std::uint32_t const words = table->plane_words();
    cofactor const part(chosen);
    std::uint64_t const base = cofactor(0).places(part);
    for (std::uint32_t bit = 0; bit < table->bits; ++bit) {
      std::uint64_t* const truth = table->plane(bit);
      buffer<std::uint64_t> const before({truth, words});
      for (std::uint32_t w = 0; w < words; ++w) truth[w] = 0;
      std::uint32_t pattern = 0;
      for (std::uint32_t n = 0; n == 0 || pattern != 0; ++n) {
        std::uint32_t code = n % (1U << bits);
        if (code >= old_codes.count) code -= 1U << (bits - 1);
        cofactor const from(address_of(*table, chosen, old_codes[code]));
        cofactor const to(pattern);
        for (std::uint32_t w = 0; w < words; w = ((w | part.word) + 1) & ~part.word)
          truth[w | to.word] |= (before.items[w | from.word] >> from.shift & base) << to.shift;
        pattern = (pattern - chosen) & chosen;
      }
    }
    for (std::uint32_t v = 0, n = 0; v < table->operand_count; ++v)
      if ((chosen >> v & 1) != 0) table->operands[v] = wire(index, std::min(n++, bits - 1));
    table->is_edited = table->is_stale = true;
  }
};

/// `first` starts a chain of all its readers. No reader's address may grow.
constexpr bool recode_field(draft& d, std::uint32_t index, field_reader const* readers,
                            std::uint32_t first) {
  draft_field& f = d.fields[index];
  int most_bits = __builtin_popcount(f.live) - 1;
  for (std::uint32_t r = first; r != 0; r = readers[r].next)
    most_bits = std::min(most_bits, __builtin_popcount(readers[r].chosen));

  buffer<std::uint32_t> codes({d.codes.items + f.first_code, f.code_count});
  if (f.code_count == 0)
    for (std::uint32_t code = 0; code <= f.live; ++code)
      if ((code & ~f.live) == 0) codes.push(code);
  std::sort(codes.begin(), codes.end());
  buffer<std::uint32_t> distinct;
  buffer<std::uint32_t> new_codes;
  for (std::uint32_t const code : codes) {
    std::uint32_t n = 0;
    for (; n < distinct.count; ++n) {
      std::uint32_t r = first;
      while (r != 0 && !readers[r].tells_apart(code, distinct.items[n])) r = readers[r].next;
      if (r == 0) break;
    }
    if (n >> most_bits != 0) return false;
    if (n == distinct.count) distinct.push(code);
    new_codes.push(n);
  }

  for (std::uint32_t r = first; r != 0; r = readers[r].next) readers[r].recode(index, distinct);
  std::uint32_t const bits = index_bits(distinct.size());
  for (std::uint32_t w = 0, words = f.plane_words(); w < words; ++w) {
    std::uint64_t planes[max_listed_bits] = {};
    for (std::size_t i = 0; i < codes.count; ++i) {
      std::uint64_t const places = places_of(f, w, codes.items[i]);
      for (std::uint32_t bit = 0; bit < bits; ++bit)
        if ((new_codes.items[i] >> bit & 1) != 0) planes[bit] |= places;
    }
    for (std::uint32_t bit = 0; bit < bits; ++bit) f.plane(bit)[w] = planes[bit];
  }
  f.live = (1U << bits) - 1;
  f.is_edited = f.is_stale = true;
  return true;
}

/// Returns whether any field changed. Every field's codes must be up to date.
constexpr bool recode_fields(draft& d) {
  constexpr std::uint32_t barred = ~0U;
  buffer<std::uint32_t> first(d.count, barred);
  buffer<field_reader> readers(1);
  for (std::uint32_t i = d.source.inputs; i < d.count; ++i) {
    draft_field& f = d.fields[i];
    if (f.live == 0 || !reads_wires(f.kind)) continue;
    bool const is_free = f.kind == stage_kind::lookup && !f.is_fixed;
    if (is_free && !f.is_whole && f.bits <= max_listed_bits && (f.live & (f.live - 1)) != 0)
      first.items[i] = 0;
    for (std::uint32_t v = 0; v < f.operand_count; ++v) {
      std::uint32_t& head = first.items[f.operands[v] >> 5];
      if (!is_free) head = barred;
      if (head == barred) continue;
      if (readers.items[head].table != &f) {
        readers.push({&f, 0, head});
        head = readers.size() - 1;
      }
      readers.items[head].chosen |= 1U << v;
    }
  }
  bool is_changed = false;
  for (std::uint32_t i = d.count; i-- > d.source.inputs;)
    if (first.items[i] != barred) is_changed |= recode_field(d, i, readers.items, first.items[i]);
  return is_changed;
}

}  // namespace hardwire::detail
