#pragma once

#include <hardwire/circuit/owned_circuit.hpp>
#include <hardwire/circuit/passes/draft.hpp>

#include <cstdint>

// From a draft back to a circuit, without its dead fields and bits.
namespace hardwire::detail {

/// The inverse of `extract_truth`, into a table whose bit is still zero.
constexpr void insert_truth(std::uint64_t const* truth, std::uint32_t address_bits,
                            std::uint32_t value_bits, std::uint32_t bit, std::uint64_t* table) {
  std::uint32_t const stride = entry_bits(value_bits);
  std::uint64_t masks[7] = {};
  std::uint32_t steps = 0;
  for (std::uint32_t gap = stride; stride > 1 && gap < 64; gap *= 2, ++steps)
    masks[steps] = ~0ULL / ((1ULL << gap) - 1) * ((1ULL << (1U << steps)) - 1);
  std::uint32_t const entries =
      address_bits < 6 && 1U << address_bits < 64 / stride ? 1U << address_bits : 64 / stride;
  for (std::uint32_t w = 0, words = table_words(address_bits, value_bits); w < words; ++w) {
    std::uint64_t part = truth[w / stride] >> w % stride * (64 / stride) & ~0ULL >> (64 - entries);
    for (std::uint32_t s = steps; s-- > 0;) part = (part | part << ((stride - 1) << s)) & masks[s];
    table[w] |= part << bit;
  }
}

/// The bits that a field keeps. Arithmetic keeps all, since they depend on one another. A wide
/// table keeps its dead bits as zeros: the CPU reads such tables together only at equal widths.
constexpr std::uint32_t kept_bits(draft_field const& f) {
  constexpr std::uint32_t wide_address_bits = 10;
  if (f.kind == stage_kind::lookup && f.operand_count >= wide_address_bits) return f.all_bits();
  return reads_wires(f.kind) || f.kind == stage_kind::compare ? f.live : (1U << f.bits) - 1;
}

constexpr std::uint32_t add_kept(owned_circuit& built, draft const& d, std::uint32_t index,
                                 std::span<std::uint32_t const> operands) {
  draft_field const& f = d.fields[index];
  field const& was = d.source.fields.data()[index];
  std::uint32_t const kept = kept_bits(f);
  bool const is_intact = kept == f.all_bits();
  field const type{.bits = static_cast<std::uint32_t>(__builtin_popcount(kept)),
                   .is_signed = f.is_signed && is_intact};
  std::uint32_t const words = f.kind == stage_kind::lookup ? table_words(f.operand_count, type.bits)
                              : f.kind == stage_kind::compare
                                  ? type.bits
                                  : was.word_count - (was.operand_count - f.operand_count);
  std::uint32_t const added = built.add(type, operands, words);
  std::uint64_t* const out = built.table(added);
  if (is_intact && !f.is_edited && (f.kind != stage_kind::lookup || f.live == kept)) {
    std::uint64_t const* const from =
        f.kind == stage_kind::lookup ? d.source.words.data() + was.first_word : f.words;
    for (std::uint32_t w = 0; w < words; ++w) out[w] = from[w];
    return added;
  }
  for (std::uint32_t bit = 0, to = 0; bit < f.bits; ++bit) {
    if ((kept >> bit & 1) == 0) continue;
    if (f.kind == stage_kind::compare)
      out[to] = f.words[bit];
    else if (f.kind == stage_kind::parity)
      for (std::uint32_t w = 0; w < words; ++w) out[w] |= (f.words[w] >> bit & 1) << to;
    else if ((f.live >> bit & 1) != 0)
      insert_truth(f.plane(bit), f.operand_count, type.bits, to, out);
    ++to;
  }
  return added;
}

constexpr owned_circuit rebuild(draft const& d) {
  circuit const& c = d.source;
  owned_circuit built;
  buffer<std::uint32_t> moved(d.count);
  buffer<std::uint32_t> kept(d.count, ~0U);
  buffer<std::uint32_t> operands;
  for (std::uint32_t i = 0; i < c.inputs; ++i) moved.items[i] = built.add_input(d.fields[i].bits);
  std::uint32_t layers = 0;
  for (stage const& s : c.stages) {
    bool const by_wire = reads_wires(s.kind);
    std::uint32_t const start = built.next_field();
    for (std::uint32_t i = s.first_field, end = s.end_field(); i < end; ++i) {
      draft_field const& f = d.fields[i];
      if (f.live == 0) continue;
      if (built.next_field() == start) built.begin_stage(s.kind, s.label(), s.layer);
      layers = s.layer + 1;
      operands.reserve(f.operand_count);
      for (std::uint32_t k = 0; k < f.operand_count; ++k) {
        std::uint32_t const from = f.operands[k];
        operands.items[k] = !by_wire ? moved.items[from]
                                     : moved.items[from >> 5] << 5 |
                                           static_cast<std::uint32_t>(__builtin_popcount(
                                               kept.items[from >> 5] & ((1U << (from & 31)) - 1)));
      }
      kept.items[i] = kept_bits(f);
      moved.items[i] = add_kept(built, d, i, {operands.items, f.operand_count});
    }
  }
  if (layers != layer_count(c)) {
    // Latency is read from the last stage, so one constant that nothing reads stands in for it.
    built.begin_stage(stage_kind::lookup, c.stages.back().label(), c.stages.back().layer);
    built.add_lookup({}, 1);
  }
  for (std::uint32_t const output : c.outputs) built.add_output(moved[output]);
  if (c.decision != no_field) built.set_decision(moved[c.decision]);
  return built;
}

}  // namespace hardwire::detail
