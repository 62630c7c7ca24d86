#pragma once

#include <hardwire/cpu/block_kernels.hpp>
#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/simd.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

// A gate list as straight-line code, for the baked engine.
namespace hardwire::cpu::detail {

/// Gates in one generated function. More keeps more values in registers, but compiles slowly.
inline constexpr std::uint32_t chunk_gates = 192;

/// Marks an operand as the result of that gate of the same chunk, and not a slot.
inline constexpr std::uint32_t in_chunk = 1U << 31;
/// The slot of a result that is read only inside its chunk.
inline constexpr std::uint32_t not_stored = ~std::uint32_t{0};

/// A program's gates, regrouped: a step of kind `gates` is now a chunk, of gates of any kind, and a
/// `permute` stands for the run that starts at the program's step `first`.
struct chunked_program {
  buffer<gate> gates;
  buffer<block_step> steps;
};

constexpr chunked_program chunk(program const& p) {
  chunked_program result;
  result.gates.reserve(p.gates.size());
  gate const* const original = p.gates.data();
  gate* const gates = result.gates.items;
  // For each slot, one more than the gate whose result it holds.
  buffer<std::uint32_t> writers(p.sizes.slots);
  std::uint32_t* const writer = writers.items;
  std::uint32_t chunk_start = 0;
  std::uint32_t next = 0;

  auto const read = [&](std::uint32_t slot) {
    std::uint32_t const w = writer[slot];
    if (w > chunk_start) return in_chunk | (w - 1 - chunk_start);
    if (w != 0) gates[w - 1].out = slot;
    return slot;
  };
  auto const close_chunk = [&] {
    if (next > chunk_start) result.steps.push({kernel::gates, chunk_start, next - chunk_start});
    chunk_start = next;
  };

  bool is_inside_run = false;  // Of permutes.
  for (block_step const& step : p.block_steps) {
    if (step.kind != kernel::gates) {
      close_chunk();
      for (std::uint32_t const slot : p.slots.subspan(step.first, step.count)) read(slot);
      for (std::uint32_t const slot : p.slots.subspan(step.first + step.count, step.results))
        writer[slot] = 0;
      block_step kept = step;
      if (step.kind == kernel::permute)
        kept.first = static_cast<std::uint32_t>(&step - p.block_steps.data());
      if (!is_inside_run) result.steps.push(kept);
      is_inside_run = step.kind == kernel::permute && step.offset > 1;
      continue;
    }
    for (std::uint32_t const end = next + step.count; next < end;) {
      gate const g = original[next];
      gates[next] = {g.kind, not_stored, read(g.a), read(g.b), read(g.c)};
      writer[g.out] = ++next;
      if (next - chunk_start == chunk_gates) close_chunk();
    }
  }
  close_chunk();
  for (port const& from : p.ports)
    for (std::uint32_t const slot : p.slots.subspan(from.first_slot, from.bits)) read(slot);
  result.gates.count = next;
  return result;
}

inline namespace HWY_NAMESPACE {

inline constexpr std::size_t slot_vectors = slot_bytes / vector_bytes;

template <std::uint32_t Operand>
HWY_INLINE raw_vector operand(raw_vector const* results, raw_vector const* scratch) {
  if constexpr (Operand >= in_chunk)
    return results[Operand - in_chunk];
  else if constexpr (Operand == low || Operand == high)
    return Operand == low ? raw_vector{} : ~raw_vector{};
  else
    return scratch[Operand * slot_vectors];
}

template <std::uint32_t Slot>
HWY_INLINE void keep([[maybe_unused]] raw_vector result, [[maybe_unused]] raw_vector* scratch) {
  if constexpr (Slot != not_stored) scratch[Slot * slot_vectors] = result;
}

template <auto const& Draft, std::uint32_t First, std::uint32_t... I>
HWY_NOINLINE void run_chunk(std::uint8_t* slots,
                            std::integer_sequence<std::uint32_t, I...> /*gates*/) {
  // The draft is named only in template arguments, or a debug build would hold all of it.
  auto* scratch = reinterpret_cast<raw_vector*>(slots);
  for (std::size_t part = 0; part < slot_vectors; ++part, ++scratch) {
    raw_vector results[sizeof...(I)];
    (keep<Draft.chunks.gates.items[First + I].out>(
         results[I] = apply_gate<Draft.chunks.gates.items[First + I].kind>(
             operand<Draft.chunks.gates.items[First + I].a>(results, scratch),
             operand<Draft.chunks.gates.items[First + I].b>(results, scratch),
             operand<Draft.chunks.gates.items[First + I].c>(results, scratch)),
         scratch),
     ...);
  }
}

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu::detail
