#pragma once

#include <hardwire/cpu/block_permutes.hpp>
#include <hardwire/cpu/contract_kernels.hpp>
#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/simd.hpp>
#include <hardwire/cpu/transpose.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace hardwire::cpu::detail {
inline namespace HWY_NAMESPACE {

template <gate_kind Kind>
HWY_INLINE raw_vector apply_gate(raw_vector a, raw_vector b, raw_vector c) {
  if constexpr (Kind == gate_kind::select)
    return (a & b) | (~a & c);
  else if constexpr (Kind == gate_kind::parity)
    return a ^ b ^ c;
  else
    return (a & b) | (c & (a | b));
}

template <gate_kind Kind>
void run_gates(packed_gate const* gates, std::size_t count, std::uint8_t* scratch) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) {
    packed_gate const pair = gates[i];
    auto const slot = [scratch](std::uint64_t offset) {
      return reinterpret_cast<raw_vector*>(scratch + static_cast<std::uint32_t>(offset));
    };
#pragma GCC unroll 4
    for (std::size_t v = 0; v < slot_bytes / vector_bytes; ++v)
      slot(pair.c_out >> 32)[v] =
          apply_gate<Kind>(slot(pair.a_b)[v], slot(pair.a_b >> 32)[v], slot(pair.c_out)[v]);
  }
}

/// The address bits above the lowest two choose among `functions` of those, in registers.
template <std::uint32_t Levels>
HWY_INLINE raw_vector select_leaf(std::uint8_t const* functions, std::uint8_t const* leaves,
                                  raw_vector const* choices) {
  if constexpr (Levels == 0)
    return *reinterpret_cast<raw_vector const*>(functions + *leaves * (vector_bytes / 8));
  else
    return apply_gate<gate_kind::select>(
        choices[Levels - 1],
        select_leaf<Levels - 1>(functions, leaves + (1 << (Levels - 1)), choices),
        select_leaf<Levels - 1>(functions, leaves, choices));
}

/// Runs the neighbouring trees of one size, and returns the step after them. A tree has more gates
/// than the table's decision diagram, but each costs one load where an interpreted gate costs five
/// and a store.
template <std::uint32_t Bits = max_tree_bits>
block_step const* run_trees(block_step const* step, block_step const* end,
                            std::uint32_t const* all_slots, std::uint8_t* scratch) {
  if constexpr (Bits > min_tree_bits)
    if (step->count < Bits) return run_trees<Bits - 1>(step, end, all_slots, scratch);
  raw_vector functions[16];
  functions[0] = raw_vector{};
  functions[15] = ~raw_vector{};
  for (; step != end && step->kind == kernel::select_tree && step->count == Bits; ++step) {
    std::uint32_t const* const slots = all_slots + step->first;
    std::uint32_t const results = step->results;
    for (std::size_t at = 0; at < slot_bytes; at += vector_bytes) {
      auto const slot = [=](std::size_t i) -> raw_vector& {
        return *reinterpret_cast<raw_vector*>(scratch + slots[i] * slot_bytes + at);
      };
      raw_vector address[Bits];
#pragma GCC unroll 8
      for (std::uint32_t i = 0; i < Bits; ++i) address[i] = slot(i);
      raw_vector const of_first[] = {raw_vector{}, ~address[0], address[0], ~raw_vector{}};
#pragma GCC unroll 14
      for (std::size_t i = 1; i < 15; ++i)
        functions[i] = apply_gate<gate_kind::select>(address[1], of_first[i / 4], of_first[i % 4]);
      auto const* leaves = reinterpret_cast<std::uint8_t const*>(slots + Bits + results);
      for (std::uint32_t i = 0; i < results; ++i, leaves += 4 * table_leaf_words(Bits))
        slot(Bits + i) = select_leaf<Bits - 2>(reinterpret_cast<std::uint8_t const*>(functions),
                                               leaves, address + 2);
    }
  }
  return step;
}

/// Vectors build the addresses and plain loads fetch the bytes: gather instructions are no faster,
/// and would read past a table's end.
inline void gather(block_step const& step, std::uint32_t const* slots, std::uint64_t const* tables,
                   std::uint8_t* scratch, std::uint8_t* out) {
  std::uint8_t const* const table =
      reinterpret_cast<std::uint8_t const*>(tables + step.word) + step.offset;
  if (step.count == 2 && step.entry_shift == 0) {
    // Loads bound the speed, so four addresses share one.
    alignas(slot_bytes) std::int16_t address[block_rows];
    join_bytes(scratch + slots[0] * slot_bytes, scratch + slots[1] * slot_bytes, address);
#pragma GCC unroll 4
    for (std::size_t r = 0; r < block_rows; r += 4) {
      std::uint64_t four = 0;
      std::memcpy(&four, address + r, sizeof four);
#pragma GCC unroll 4
      for (std::size_t i = 0; i < 4; ++i) out[r + i] = table[four >> 16 * i & 0xffff];
    }
    return;
  }
  alignas(slot_bytes) std::uint32_t address[block_rows] = {};
  for (std::uint32_t byte = 0; byte < step.count; ++byte) {
    std::uint8_t const* const index = scratch + slots[byte] * slot_bytes;
    std::uint32_t const shift = 8 * byte + step.entry_shift;
    for (std::size_t r = 0; r < block_rows; ++r) address[r] |= std::uint32_t{index[r]} << shift;
  }
#pragma GCC unroll 16
  for (std::size_t r = 0; r < block_rows; ++r) out[r] = table[address[r]];
}

/// Any step but gates, trees, permutes and contractions, which each engine does in its own way.
inline void run_call(block_step const& step, std::uint32_t const* all_slots,
                     std::uint64_t const* tables, std::uint8_t* scratch) {
  std::uint32_t const* const slots = all_slots + step.first;
  switch (step.kind) {
    case kernel::to_lanes:
      return to_lanes(scratch, slots, step.count, scratch + slots[step.count] * slot_bytes);
    case kernel::to_sliced:
      return to_sliced(scratch + slots[0] * slot_bytes, scratch, slots + 1);
    case kernel::gather:
      return gather(step, slots, tables, scratch, scratch + slots[step.count] * slot_bytes);
    case kernel::gather_words:
      return gather_words(scratch + slots[0] * slot_bytes,
                          reinterpret_cast<lane_word const*>(tables + step.word), step.offset,
                          step.bits, words_at(scratch, slots[1]));
    case kernel::join_bytes:
      return join_bytes(scratch + slots[0] * slot_bytes, scratch + slots[1] * slot_bytes,
                        words_at(scratch, slots[2]));
    case kernel::split_words:
      return split_words(words_at(scratch, slots[0]), step.offset, scratch + slots[1] * slot_bytes);
    case kernel::contract_each_row:
      return contract_each_row(step, slots, tables + step.word, scratch);
    case kernel::gates:
    case kernel::contract:
    case kernel::select_tree:
    case kernel::permute:
      return;
  }
}

inline void interpret_block(program const& p, packed_gate const* gates, std::uint64_t const* tables,
                            std::uint8_t* scratch) {
  block_step const* const end = p.block_steps.data() + p.block_steps.size();
  for (block_step const* next = p.block_steps.data(); next != end;) {
#if HARDWIRE_HAS_PERMUTES
    if (next->kind == kernel::permute) {
      next = dispatch_permutes(p, next, scratch);
      continue;
    }
#endif
    if (next->kind == kernel::select_tree) {
      next = run_trees(next, end, p.slots.data(), scratch);
      continue;
    }
    block_step const& step = *next++;
    if (step.kind == kernel::contract) {
      dispatch_contract(step, p.slots.data() + step.first, tables + step.word, scratch);
      continue;
    }
    if (step.kind != kernel::gates) {
      run_call(step, p.slots.data(), tables, scratch);
      continue;
    }
    packed_gate const* const first = gates + step.first;
    switch (static_cast<gate_kind>(step.offset)) {
      case gate_kind::select:
        run_gates<gate_kind::select>(first, step.count, scratch);
        break;
      case gate_kind::parity:
        run_gates<gate_kind::parity>(first, step.count, scratch);
        break;
      case gate_kind::majority:
        run_gates<gate_kind::majority>(first, step.count, scratch);
        break;
    }
  }
}

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu::detail
