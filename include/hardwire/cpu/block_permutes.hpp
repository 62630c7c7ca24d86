#pragma once

#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/simd.hpp>
#include <hardwire/cpu/transpose.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

// Tables of bytes by AVX-512's byte permutes, which Highway 1.0 does not offer. Other targets get
// gathers and select trees from the planner.
#if HARDWIRE_HAS_PERMUTES
namespace hardwire::cpu::detail {
inline namespace HWY_NAMESPACE {

/// `transpose_bits` in fewer steps, where a rotation is one. Only the first `Given` vectors are
/// read, so the higher bits of each byte are arbitrary.
template <int Given>
HWY_INLINE void rotate_across(vector (&v)[8]) {
  [&]<int... I>(std::integer_sequence<int, I...>) __attribute__((always_inline)) {
    auto const rotated = []<int Bits>(vector x) __attribute__((always_inline)) {
      return Bits == 0 ? x : vector{_mm512_maskz_rol_epi64(0xff, x.raw, Bits)};
    };
    // Bit q of each byte then comes from the vector q places on, by four, two and one.
    vector const a[] = { I < Given ? rotated.template operator()<I>(v[I]) : splat(0)... };
    vector const b[] = {I >= Given         ? a[I ^ 4]
                        : (I ^ 4) >= Given ? a[I]
                                           : select(splat(0x0f), a[I], a[I ^ 4])...};
    vector const c[] = {select(splat(0x33), b[I], b[(I + 2) % 8])...};
    vector const d[] = {select(splat(0x55), c[I], c[(I + 1) % 8])...};
    ((v[I] = rotated.template operator()<(64 - I) % 64>(d[(8 - I) % 8])), ...);
  }(std::make_integer_sequence<int, 8>{});
}

/// From bytes that repeat `Width` bits to that many slices. Repeats spare the first shifts.
template <std::uint32_t Width>
HWY_INLINE void slice_repeats(vector (&v)[8]) {
  if constexpr (Width == 8) return rotate_across<8>(v);
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i) v[i] = select(splat(0x0f), v[i], v[i + 4]);
  if constexpr (Width == 4) {
    exchange_bits<2>(v, 0x33);
  } else {
    v[0] = select(splat(0x33), v[0], v[2]);
    v[1] = select(splat(0x33), v[1], v[3]);
  }
  if constexpr (Width == 1)
    v[0] = select(splat(0x55), v[0], v[1]);
  else
    exchange_bits<1>(v, 0x55);
}

/// Two vectors of rows, which share each load of the table.
struct vector_pair {
  vector first;
  vector second;
};

/// One permute covers 128 bytes. The slices of the higher address bits choose among those, by the
/// bit that `rows` has set.
template <std::uint32_t Bits>
HWY_INLINE vector_pair permute_table(std::uint8_t const* table, vector_pair const& index,
                                     vector const* slices, vector_pair const& rows) {
  if constexpr (Bits == 6) {
    return {{_mm512_maskz_permutexvar_epi8(~0ULL, index.first.raw, load(table).raw)},
            {_mm512_maskz_permutexvar_epi8(~0ULL, index.second.raw, load(table).raw)}};
  } else if constexpr (Bits == 7) {
    __m512i lower = load(table).raw;
    __m512i upper = load(table + 64).raw;
    asm("" : "+v"(lower), "+v"(upper));  // Or g++ loads them again for the second permute.
    return {{_mm512_permutex2var_epi8(lower, index.first.raw, upper)},
            {_mm512_permutex2var_epi8(lower, index.second.raw, upper)}};
  } else {
    vector_pair const clear = permute_table<Bits - 1>(table, index, slices, rows);
    vector_pair const set = permute_table<Bits - 1>(table + (1 << (Bits - 1)), index, slices, rows);
    return {hn::IfThenElse(hn::TestBit(slices[Bits - 1], rows.first), set.first, clear.first),
            hn::IfThenElse(hn::TestBit(slices[Bits - 1], rows.second), set.second, clear.second)};
  }
}

/// From the slices of an index to those of its byte.
template <std::uint32_t Bits, std::uint32_t Width>
HWY_INLINE void permute_slices(std::uint32_t const* slots, std::uint8_t const* table,
                               std::uint8_t const* scratch, vector (&found)[8]) {
  vector slices[Bits];
#pragma GCC unroll 12
  for (std::uint32_t i = 0; i < Bits; ++i) slices[i] = load(scratch + slots[i] * slot_bytes);
  vector v[8];
#pragma GCC unroll 8
  for (std::uint32_t i = 0; i < 8; ++i) v[i] = slices[std::min(i, Bits - 1)];
  rotate_across<std::min<int>(Bits, 7)>(v);

  auto const look_up = [&](int r) __attribute__((always_inline)) {
    vector_pair const rows{splat(static_cast<std::uint8_t>(1 << r)),
                           splat(static_cast<std::uint8_t>(2 << r))};
    vector_pair const pair = permute_table<Bits>(table, {v[r], v[r + 1]}, slices, rows);
    v[r] = pair.first;
    v[r + 1] = pair.second;
  };
  if constexpr (Bits <= 8) {
#pragma GCC unroll 4
    for (int r = 0; r < 8; r += 2) look_up(r);
  } else {
#pragma GCC unroll 1
    for (int r = 0; r < 8; r += 2) {
      asm("" : "+r"(table));  // Or g++ copies the table to the stack before the loop.
      look_up(r);
    }
  }
#pragma GCC unroll 8
  for (std::uint32_t i = 0; i < 8; ++i) found[i] = v[i];
  slice_repeats<Width>(found);
}

/// Runs the neighbouring permutes of one shape, and returns the step after them.
template <std::uint32_t Bits, std::uint32_t Width>
HWY_NOINLINE block_step const* run_permutes(program const& p, block_step const* step,
                                            std::uint8_t* scratch) {
  std::uint32_t const* const all_slots = p.slots.data();
  auto const* const tables = reinterpret_cast<std::uint8_t const*>(p.vectors.data());
  std::size_t const inside = Bits == min_permuted_bits ? 0 : step->count - Bits;
  for (block_step const* const end = step + step->offset; step != end; ++step) {
    std::uint32_t const* slots = all_slots + step->first + inside;
    asm("" : "+r"(slots));  // Or g++ keeps each operand's offset in a register of its own.
    std::uint32_t const results = step->results;
    vector v[8];
    permute_slices<Bits, Width>(slots, tables + std::size_t{8} * step->word, scratch, v);
#pragma GCC unroll 3
    for (std::size_t level = 1; level <= 3; ++level) {
      if (level > inside) break;
      vector const choice = load(scratch + *(slots - level) * slot_bytes);
#pragma GCC unroll 4
      for (std::size_t i = 0; i < Width >> level; ++i)
        v[i] = select(choice, v[i + (Width >> level)], v[i]);
    }
#pragma GCC unroll 8
    for (std::uint32_t i = 0; i < Width; ++i)
      if (i == 0 || i < results) store(v[i], scratch + slots[Bits + i] * slot_bytes);
  }
  return step;
}

template <std::uint32_t Bits = min_permuted_bits, std::uint32_t Width = 1>
HWY_INLINE block_step const* dispatch_permutes(program const& p, block_step const* step,
                                               std::uint8_t* scratch) {
  if constexpr (Bits < max_permuted_bits && Width == 1)
    if (step->entry_shift > Bits) return dispatch_permutes<Bits + 1, 1>(p, step, scratch);
  if constexpr (Bits > min_permuted_bits + 1) {
    return run_permutes<Bits, 8>(p, step, scratch);
  } else {
    if constexpr (Width < 8)
      if (step->bits > Width) return dispatch_permutes<Bits, 2 * Width>(p, step, scratch);
    return run_permutes<Bits, Width>(p, step, scratch);
  }
}

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu::detail
#endif
