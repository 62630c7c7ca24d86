#pragma once

#include <hardwire/circuit/passes/draft.hpp>

#include <cstdint>

namespace hardwire::detail {

/// Narrows each field's `live` to what is still read. Returns whether any that lives on lost a bit.
constexpr bool drop_dead_bits(draft& d) {
  buffer<std::uint32_t> read(d.count);
  constexpr std::uint32_t whole = ~0U;
  for (std::uint32_t const output : d.source.outputs) read[output] = whole;
  if (d.source.decision != no_field) read[d.source.decision] = whole;
  bool is_changed = false;
  for (std::uint32_t i = d.count; i-- > d.source.inputs;) {
    draft_field& f = d.fields[i];
    // Weight registers are addressed by their order, so even a dead contraction stays.
    f.is_whole = read.items[i] == whole || f.kind == stage_kind::contract;
    std::uint32_t const live = f.is_whole ? f.all_bits() : read.items[i];
    if (live != f.live && live != 0) f.is_stale = is_changed = true;
    f.live = live;
    if (live == 0) continue;
    std::uint32_t const* operand = f.operands;
    std::uint32_t const* const end = operand + f.operand_count;
    if (reads_wires(f.kind))
      for (; operand != end; ++operand) read.items[*operand >> 5] |= 1U << (*operand & 31);
    else
      for (; operand != end; ++operand) read.items[*operand] = whole;
  }
  return is_changed;
}

}  // namespace hardwire::detail
