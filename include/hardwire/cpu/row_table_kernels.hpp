#pragma once

#include <hardwire/circuit/table.hpp>
#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/row_state.hpp>
#include <hardwire/cpu/row_tables.hpp>
#include <hardwire/cpu/simd.hpp>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>

// Runs the steps of row_tables.hpp.
#if HARDWIRE_HAS_BYTE_SHUFFLES
namespace hardwire::cpu::detail {
inline namespace HWY_NAMESPACE {

HWY_INLINE vector blend(lane_mask choice, vector if_set, vector if_clear) {
  return hn::IfThenElse(choice, if_set, if_clear);
}
template <std::same_as<vector> Vector>
HWY_INLINE vector blend(Vector choice, vector if_set, vector if_clear) {
  return select(choice, if_set, if_clear);
}

template <std::uint32_t Bits>
HWY_INLINE vector choose_byte(auto const* address, std::uint8_t const* table) {
  if constexpr (Bits == 0)
    return load(table);
  else
    return blend(address[Bits - 1],
                 choose_byte<Bits - 1>(address, table + (vector_bytes << (Bits - 1))),
                 choose_byte<Bits - 1>(address, table));
}

/// The low three address bits choose a bit, and the others the byte that holds it.
template <std::uint32_t AddressBits>
HWY_INLINE void store_entries(row_step const& step, auto const* address, std::uint8_t const* tables,
                              std::uint8_t* state) {
  // Loaded, since g++ would otherwise move each constant across from a scalar register.
  static constexpr std::uint32_t halves[] = {0xaaaaaaaa, 0x55555555, 0xcccccccc,
                                             0x33333333, 0xf0f0f0f0, 0x0f0f0f0f};
  std::uint32_t const* from = halves;
  asm("" : "+r"(from));
  auto const half = [&](std::size_t i) __attribute__((always_inline)) {
    return blend(address[i], hn::BitCast(bytes, hn::Set(quads, from[2 * i])),
                 hn::BitCast(bytes, hn::Set(quads, from[2 * i + 1])));
  };
  vector const bit = half(0) & half(1) & half(2);
  vector const byte = choose_byte<AddressBits - 3>(address + 3, tables);
  std::uint8_t* const to = state + std::size_t{4} * step.result;
  if (HARDWIRE_HAS_PERMUTES && step.gives_bytes)
    store(splat(0) - min_bytes(byte & bit, splat(1)), to);
  else
    store_mask(bytes, hn::TestBit(byte, bit), to);
}

template <std::uint32_t AddressBits>
HWY_INLINE void run_tables(row_step const& step, pick_reader data, std::uint8_t* state) {
  std::uint8_t const* const tables = data.constants() + AddressBits * vector_bytes;
  vector picked[AddressBits];
  data.pick(state, 0, picked);
  if (HARDWIRE_HAS_PERMUTES && step.takes_bytes)
    return store_entries<AddressBits>(step, picked, tables, state);
  lane_mask address[AddressBits];
#pragma GCC unroll 16
  for (std::size_t i = 0; i < AddressBits; ++i) address[i] = hn::TestBit(picked[i], data.next());
  store_entries<AddressBits>(step, address, tables, state);
}

/// Six address bits are the commonest, so the search starts there.
template <std::uint32_t AddressBits = 6>
HWY_INLINE void dispatch_tables(row_step const& step, pick_reader data, std::uint8_t* state) {
  if (step.picks == AddressBits) return run_tables<AddressBits>(step, data, state);
  if constexpr (AddressBits != 5)
    dispatch_tables<AddressBits == max_blended_address_bits ? 3 : AddressBits + 1>(step, data,
                                                                                   state);
}

inline void run_wide_tables(row_step const& step, pick_reader data, std::uint64_t const* tables,
                            std::uint8_t* state) {
  auto const address_bit = [&](std::size_t i) {
    return hn::TestBit(data.pick(state, i), load(data.constants() + i * vector_bytes));
  };
  auto const address_byte = [&](std::size_t first) {
    vector byte = splat(0);
    for (std::size_t i = std::min(first + 8, std::size_t{step.picks}); i-- > first;)
      byte = byte + byte - hn::VecFromMask(bytes, address_bit(i));
    return byte;
  };

  // Where several entries share a byte, the low address bits choose among them afterwards.
  std::uint32_t const stride = entry_bits(step.bits);
  auto const inside = static_cast<std::size_t>(3 - std::countr_zero(stride));
  alignas(slot_bytes) std::uint8_t lower[vector_bytes];
  alignas(slot_bytes) std::uint8_t upper[vector_bytes];
  store(address_byte(inside), lower);
  store(address_byte(inside + 8), upper);
#pragma GCC unroll 4
  for (std::size_t lane = 0; lane < step.results; ++lane) {
    std::uint64_t const* const table =
        tables + read_word(data.constants() + step.picks * vector_bytes, lane);
    lower[lane] = reinterpret_cast<std::uint8_t const*>(table)[lower[lane] + 256 * upper[lane]];
  }
  vector entries = load(lower);
  for (std::size_t i = 0; i < inside; ++i)
    entries = hn::IfThenElse(address_bit(i),
                             hn::BitCast(bytes, hn::ShiftRightSame(hn::BitCast(words, entries),
                                                                   static_cast<int>(stride << i))),
                             entries);
  for (std::size_t bit = 0; bit < step.bits; ++bit)
    store_mask(bytes, hn::TestBit(entries, splat(static_cast<std::uint8_t>(1U << bit))),
               state + 4 * std::size_t{step.result} + bit * vector_bytes / 8);
}

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu::detail
#endif
