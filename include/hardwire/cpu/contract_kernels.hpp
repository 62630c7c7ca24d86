#pragma once

#include <hardwire/circuit/fixed_point.hpp>
#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/simd.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

// Kernels on 16-bit lanes.
namespace hardwire::cpu::detail {
inline namespace HWY_NAMESPACE {

using lane_word [[gnu::may_alias]] = std::int16_t;

HWY_INLINE lane_word* words_at(std::uint8_t* scratch, std::uint32_t slot) {
  return reinterpret_cast<lane_word*>(scratch + slot * slot_bytes);
}

inline void join_bytes(std::uint8_t const* HWY_RESTRICT lower,
                       std::uint8_t const* HWY_RESTRICT upper, lane_word* HWY_RESTRICT joined) {
  for (std::size_t r = 0; r < block_rows; ++r)
    joined[r] = static_cast<std::int16_t>(lower[r] | upper[r] << 8);
}

inline void split_words(lane_word const* HWY_RESTRICT joined, std::uint32_t shift,
                        std::uint8_t* HWY_RESTRICT part) {
  for (std::size_t r = 0; r < block_rows; ++r)
    part[r] = static_cast<std::uint8_t>(joined[r] >> shift);
}

/// From a table of up to 256 16-bit entries, of which the low `bits` are a signed value.
inline void gather_words(std::uint8_t const* HWY_RESTRICT index,
                         lane_word const* HWY_RESTRICT table, std::size_t entries,
                         std::uint32_t bits, lane_word* HWY_RESTRICT values) {
  auto const entry = [=](std::size_t i) {
    return static_cast<std::int16_t>(static_cast<std::int16_t>(table[i] << (16 - bits)) >>
                                     (16 - bits));
  };
#if HARDWIRE_HAS_BYTE_SHUFFLES
  // A shuffle looks up 16 entries' lower or upper bytes for a whole vector of rows.
  alignas(slot_bytes) std::uint8_t table_bytes[2][256] = {};
  for (std::size_t i = 0; i < entries; ++i) {
    table_bytes[0][i] = static_cast<std::uint8_t>(entry(i));
    table_bytes[1][i] = static_cast<std::uint8_t>(entry(i) >> 8);
  }
  alignas(slot_bytes) std::uint8_t found[2][block_rows];
  for (std::size_t r = 0; r < block_rows; r += vector_bytes) {
    vector const within = load(index + r) & splat(0x0f);
    vector beyond = load(index + r) & splat(0xf0);
    vector lower = splat(0);
    vector upper = splat(0);
    for (std::size_t first = 0; first < entries; first += 16, beyond = beyond - splat(16)) {
      auto const here = beyond == splat(0);
      lower = hn::IfThenElse(
          here, hn::TableLookupBytes(hn::LoadDup128(bytes, table_bytes[0] + first), within), lower);
      upper = hn::IfThenElse(
          here, hn::TableLookupBytes(hn::LoadDup128(bytes, table_bytes[1] + first), within), upper);
    }
    store(lower, found[0] + r);
    store(upper, found[1] + r);
  }
  join_bytes(found[0], found[1], values);
#else
  std::int16_t extended[256];
  for (std::size_t i = 0; i < entries; ++i) extended[i] = entry(i);
  for (std::size_t r = 0; r < block_rows; ++r) values[r] = extended[index[r]];
#endif
}

/// Outputs of one node, for one row. `words` are the first output's; the others' follow.
inline void contract_row(std::int32_t const* operands, std::size_t count,
                         std::uint64_t const* words, std::uint32_t bits, std::size_t outputs,
                         std::int32_t* results) {
  field const format{.bits = bits, .is_signed = true};
  std::int32_t products[max_bond * max_bond];
  std::size_t terms = 0;
  for (std::size_t j = 0; j < words[0]; ++j)
    for (auto k = static_cast<std::size_t>(words[0]); k < count; ++k)
      products[terms++] = static_cast<std::int32_t>(half_product(operands[j], operands[k], format));
  for (std::size_t i = 0; i < outputs; ++i, words += contraction::header_words + terms) {
    std::int64_t sum = 0;
#pragma GCC unroll 4
    for (std::size_t t = 0; t < terms; ++t)
      sum += static_cast<std::int64_t>(words[contraction::header_words + t]) * products[t];
    results[i] = static_cast<std::int32_t>(saturate(round_shift(sum, words[1]), format));
  }
}

/// For weights so large that a sum can pass 32 bits, which training never gives.
inline void contract_each_row(block_step const& step, std::uint32_t const* slots,
                              std::uint64_t const* words, std::uint8_t* scratch) {
  for (std::size_t r = 0; r < block_rows; ++r) {
    std::int32_t operands[2 * max_bond];
    std::int32_t results[max_contract_outputs];
    for (std::size_t i = 0; i < step.count; ++i) operands[i] = words_at(scratch, slots[i])[r];
    contract_row(operands, step.count, words, step.bits, step.results, results);
    for (std::size_t i = 0; i < step.results; ++i)
      words_at(scratch, slots[step.count + i])[r] = static_cast<std::int16_t>(results[i]);
  }
}

#if HARDWIRE_HAS_BYTE_SHUFFLES

/// Neighbouring lanes hold two terms of one row, so that one instruction multiplies both by their
/// weights and adds them. The sizes are numbers, or constants for the baked engine to unroll.
template <std::size_t Outputs>
HWY_INLINE void contract_block(auto x_size, auto y_size, auto bits, std::uint32_t const* slots,
                               std::uint64_t const* words, std::uint8_t* scratch) {
  hn::ScalableTag<std::int16_t> const narrow;
  hn::ScalableTag<std::int32_t> const wide;
  using halves = hn::Vec<decltype(narrow)>;
  using sums = hn::Vec<decltype(wide)>;
  std::size_t const pairs = (y_size + 1) / 2;
  std::size_t const stride = contraction::header_words + x_size * y_size;

  std::int32_t weights[max_bond * max_bond / 2][Outputs];
  for (std::size_t i = 0; i < Outputs; ++i) {
    std::uint64_t const* own = words + i * stride + contraction::header_words;
    for (std::size_t j = 0; j < x_size; ++j, own += y_size)
      for (std::size_t k = 0; k < y_size; k += 2)
        weights[j * pairs + k / 2][i] =
            static_cast<std::int32_t>((own[k] & 0xffff) | (k + 1 < y_size ? own[k + 1] << 16 : 0));
  }

  halves const overflowed = hn::Set(narrow, static_cast<std::int16_t>(1 << (bits - 1)));
  halves const highest = hn::Set(narrow, static_cast<std::int16_t>((1 << (bits - 1)) - 1));
  for (std::size_t row = 0; row < block_rows; row += vector_bytes / 2) {
    auto const operand = [&](std::size_t i) {
      return hn::Load(narrow, words_at(scratch, slots[i]) + row);
    };
    sums totals[2][Outputs];
    auto const add_up = [&](sums* total, auto zip) __attribute__((always_inline)) {
      halves y[max_bond / 2];
      for (std::size_t k = 0; k < pairs; ++k)
        y[k] = zip(operand(x_size + 2 * k),
                   operand(x_size + std::min<std::size_t>(2 * k + 1, y_size - 1)));
      sums even[Outputs];
      sums odd[Outputs];
#pragma GCC unroll 8
      for (std::size_t i = 0; i < Outputs; ++i) even[i] = odd[i] = hn::Zero(wide);
      for (std::size_t j = 0; j < x_size; ++j) {
        halves const scaled = hn::ShiftLeftSame(operand(j), static_cast<int>(16 - bits));
        halves const x = zip(scaled, scaled);
#pragma GCC unroll 4
        for (std::size_t k = 0; k < pairs; ++k) {
          // On the targets that get here this rounds as `half_product` does, but may not saturate.
          halves product = hn::MulFixedPoint15(x, y[k]);
          product = hn::IfThenElse(product == overflowed, highest, product);
#pragma GCC unroll 8
          for (std::size_t i = 0; i < Outputs; ++i)
            even[i] = hn::ReorderWidenMulAccumulate(
                wide, product, hn::BitCast(narrow, hn::Set(wide, weights[j * pairs + k][i])),
                even[i], odd[i]);
        }
      }
#pragma GCC unroll 8
      for (std::size_t i = 0; i < Outputs; ++i) {
        std::uint64_t const shift = words[i * stride + 1];
        sums const half = hn::Set(wide, static_cast<std::int32_t>(1U << shift >> 1));
        total[i] = hn::ShiftRightSame(hn::RearrangeToOddPlusEven(even[i], odd[i]) + half,
                                      static_cast<int>(shift));
      }
    };
    add_up(totals[0], [narrow](halves a, halves b) { return hn::InterleaveLower(narrow, a, b); });
    add_up(totals[1], [narrow](halves a, halves b) { return hn::InterleaveUpper(narrow, a, b); });
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Outputs; ++i) {
      // Packs within each 16 bytes, which undoes the interleaving.
      halves const result = hn::ReorderDemote2To(narrow, totals[0][i], totals[1][i]);
      hn::Store(hn::Max(hn::Min(result, highest), hn::Not(highest)), narrow,
                words_at(scratch, slots[x_size + y_size + i]) + row);
    }
  }
}

#else

/// The same in loops over the rows, for the compiler to vectorise.
template <std::size_t Outputs>
HWY_INLINE void contract_block(auto x_size, auto y_size, auto bits, std::uint32_t const* slots,
                               std::uint64_t const* words, std::uint8_t* scratch) {
  std::size_t const stride = contraction::header_words + x_size * y_size;
  std::int32_t const highest = (1 << (bits - 1)) - 1;
  std::int32_t totals[Outputs][block_rows] = {};
  for (std::size_t term = 0; term < x_size * y_size; ++term) {
    lane_word const* const x = words_at(scratch, slots[term / y_size]);
    lane_word const* const y = words_at(scratch, slots[x_size + term % y_size]);
    std::int16_t products[block_rows];
    for (std::size_t r = 0; r < block_rows; ++r)
      products[r] = static_cast<std::int16_t>(
          std::min(highest, (x[r] * y[r] + (highest + 1) / 2) >> (bits - 1)));
    for (std::size_t i = 0; i < Outputs; ++i) {
      auto const weight =
          static_cast<std::int16_t>(words[i * stride + contraction::header_words + term]);
      for (std::size_t r = 0; r < block_rows; ++r) totals[i][r] += weight * products[r];
    }
  }
  for (std::size_t i = 0; i < Outputs; ++i) {
    auto const shift = static_cast<std::uint32_t>(words[i * stride + 1]);
    auto const half = static_cast<std::int32_t>(1U << shift >> 1);
    lane_word* const result = words_at(scratch, slots[x_size + y_size + i]);
    for (std::size_t r = 0; r < block_rows; ++r)
      result[r] =
          static_cast<std::int16_t>(std::clamp((totals[i][r] + half) >> shift, ~highest, highest));
  }
}

#endif

template <std::size_t Outputs = 1>
void dispatch_contract(block_step const& step, std::uint32_t const* slots,
                       std::uint64_t const* words, std::uint8_t* scratch) {
  if (step.results == Outputs)
    contract_block<Outputs>(std::size_t{step.offset}, std::size_t{step.count - step.offset},
                            step.bits, slots, words, scratch);
  else if constexpr (Outputs < max_contract_outputs)
    dispatch_contract<Outputs + 1>(step, slots, words, scratch);
}

template <std::size_t Outputs, std::size_t XSize, std::size_t YSize, std::uint32_t Bits>
HWY_NOINLINE void contract_unrolled(std::uint32_t const* slots, std::uint64_t const* words,
                                    std::uint8_t* scratch) {
  contract_block<Outputs>(std::integral_constant<std::size_t, XSize>{},
                          std::integral_constant<std::size_t, YSize>{},
                          std::integral_constant<std::uint32_t, Bits>{}, slots, words, scratch);
}

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu::detail
