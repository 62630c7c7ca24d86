#pragma once

#include <hardwire/circuit/owned_circuit.hpp>
#include <hardwire/circuit/passes/address_bits.hpp>
#include <hardwire/circuit/passes/codes.hpp>
#include <hardwire/circuit/passes/constants.hpp>
#include <hardwire/circuit/passes/dead_bits.hpp>
#include <hardwire/circuit/passes/draft.hpp>
#include <hardwire/circuit/passes/duplicates.hpp>
#include <hardwire/circuit/passes/rebuild.hpp>
#include <hardwire/circuit/passes/recode.hpp>

#include <cstdint>

namespace hardwire {
namespace detail {

/// Timing depends on which contractions are read, so whatever follows one keeps its operands. So do
/// the decision and the difference before a cut, whose shape `decision_rule_of` reads.
constexpr void mark_fixed(draft& d) {
  bool has_any = false;
  for (std::uint32_t i = d.source.inputs; i < d.count; ++i) {
    draft_field& f = d.fields[i];
    f.is_fixed = f.kind == stage_kind::contract;
    for (std::uint32_t k = 0; has_any && k < f.operand_count && !f.is_fixed; ++k)
      f.is_fixed = d.fields[source_field(f.kind, f.operands[k])].is_fixed;
    has_any |= f.is_fixed;
  }
  if (d.source.decision == no_field) return;
  draft_field& decision = d.fields[d.source.decision];
  if (decision.kind == stage_kind::argmax) decision.is_fixed = true;
  if (decision.kind == stage_kind::compare &&
      d.fields[decision.operands[0]].kind == stage_kind::sum)
    decision.is_fixed = d.fields[decision.operands[0]].is_fixed = true;
}

constexpr void simplify_table(draft& d, draft_field& table) {
  substitute_address(d, table);
  buffer<std::uint64_t> const care = care_of(d, table);
  std::uint32_t const address_bits = table.operand_count;
  drop_address_bits(table, care.items);
  find_plain_bits(table, care.items);
  // A bit that has just become plain may have been the last to need an address bit.
  if (table.is_edited && address_bits != 0) drop_address_bits(table, care.items);
  list_table_codes(d, table, care.items);
}

/// From the inputs on, visits each field that has changed or reads one that has.
constexpr void sweep(draft& d, duplicate_finder& duplicates, buffer<std::uint32_t>& scratch) {
  for (std::uint32_t i = d.source.inputs; i < d.count; ++i) {
    draft_field& f = d.fields[i];
    f.has_news = false;
    if (f.live == 0 || f.is_fixed) continue;
    std::uint32_t const shift = reads_wires(f.kind) ? 5 : 0;
    for (std::uint32_t k = 0; k < f.operand_count && !f.is_stale; ++k)
      f.is_stale = d.fields[f.operands[k] >> shift].has_news;
    if (!f.is_stale) continue;
    f.is_stale = false;

    value_range const range = f.range;
    std::uint32_t const code_count = f.code_count;
    for (std::uint32_t bit = 0; bit < f.bits; ++bit) f.equals[bit] = literal_of(wire(i, bit));
    if (f.kind == stage_kind::lookup) {
      simplify_table(d, f);
    } else {
      substitute_operands(d, f, scratch);
      list_other_codes(d, f);
      find_constant_bits(d, f);
    }
    duplicates.find(d, i);
    f.has_news = f.code_count != code_count || f.range.lowest != range.lowest ||
                 f.range.highest != range.highest;
    for (std::uint32_t bit = 0; bit < f.bits; ++bit)
      f.has_news |= f.equals[bit] != literal_of(wire(i, bit));
  }
}

}  // namespace detail

/// A well-formed circuit without the logic that no input can show. It has the same inputs, outputs
/// and decision, in value and in type, the same timing and the same contract stages. The stages
/// that remain keep their names.
constexpr owned_circuit simplify(circuit const& c) {
  detail::draft d(c);
  detail::duplicate_finder duplicates(d);
  detail::draft_field const& last = d.fields[d.count - 1];
  detail::buffer<std::uint32_t> scratch(static_cast<std::size_t>(last.equals - d.fields[0].equals) +
                                        last.bits);
  detail::mark_fixed(d);
  detail::drop_dead_bits(d);
  // Every further round has fewer live bits, and visits only what those touch.
  do {
    detail::sweep(d, duplicates, scratch);
  } while (detail::drop_dead_bits(d) || detail::recode_fields(d));
  return detail::rebuild(d);
}

}  // namespace hardwire
