#pragma once

#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/simd.hpp>
#include <hardwire/cpu/transpose.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

// Tables of bytes by AVX-512's byte permutes, which Highway 1.0 does not offer. Other targets run
// the same steps as gathers and select trees.
#if HWY_TARGET == HWY_AVX3_DL
namespace hardwire::cpu::detail {
inline namespace HWY_NAMESPACE {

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
  if constexpr (Bits <= 6) {
    return {{_mm512_maskz_permutexvar_epi8(~0ULL, index.first.raw, load(table).raw)},
            {_mm512_maskz_permutexvar_epi8(~0ULL, index.second.raw, load(table).raw)}};
  } else if constexpr (Bits == 7) {
    __m512i const lower = load(table).raw;
    __m512i upper = load(table + 64).raw;
    asm("" : "+v"(upper));  // Or g++ loads it again for the second permute.
    return {{_mm512_permutex2var_epi8(lower, index.first.raw, upper)},
            {_mm512_permutex2var_epi8(lower, index.second.raw, upper)}};
  } else {
    vector_pair const clear = permute_table<Bits - 1>(table, index, slices, rows);
    vector_pair const set = permute_table<Bits - 1>(table + (1 << (Bits - 1)), index, slices, rows);
    return {hn::IfThenElse(hn::TestBit(slices[Bits - 1], rows.first), set.first, clear.first),
            hn::IfThenElse(hn::TestBit(slices[Bits - 1], rows.second), set.second, clear.second)};
  }
}

/// From the slices of an address to those of its byte in the table at `step.word`, which fills at
/// least a vector.
template <std::uint32_t Bits>
void permute_sized(block_step const& step, std::uint32_t const* slots, std::uint8_t const* table,
                   std::uint8_t* scratch) {
  vector slices[Bits];
#pragma GCC unroll 12
  for (std::uint32_t i = 0; i < Bits; ++i)
    slices[i] = load(scratch + (Bits > 6 || i < step.count ? slots[i] : low) * slot_bytes);
  vector v[8];
#pragma GCC unroll 8
  for (std::uint32_t i = 0; i < 8; ++i)
    v[i] = i < std::min<std::uint32_t>(Bits, 7) ? slices[i] : splat(0);
  transpose_bits(v);

  auto const look_up = [&](int r) __attribute__((always_inline)) {
    vector_pair const rows{splat(static_cast<std::uint8_t>(1 << r)),
                           splat(static_cast<std::uint8_t>(2 << r))};
    vector_pair const found = permute_table<Bits>(table, {v[r], v[r + 1]}, slices, rows);
    v[r] = found.first;
    v[r + 1] = found.second;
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

  std::uint32_t const* const to = slots + step.count;
  std::uint32_t const results = step.results;
  vector found[8] = {v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]};
  transpose_bits(found);
#pragma GCC unroll 8
  for (std::uint32_t i = 0; i < 8; ++i) {
    if (i >= results) return;
    store(found[i], scratch + to[i] * slot_bytes);
  }
}

template <std::uint32_t Bits = 6>
HWY_INLINE void permute_slices(block_step const& step, std::uint32_t const* slots,
                               std::uint64_t const* tables, std::uint8_t* scratch) {
  if constexpr (Bits < max_permuted_bits)
    if (step.count > Bits) return permute_slices<Bits + 1>(step, slots, tables, scratch);
  permute_sized<Bits>(step, slots, reinterpret_cast<std::uint8_t const*>(tables + step.word),
                      scratch);
}

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu::detail
#endif
