#pragma once

#include <hardwire/circuit/fixed_point.hpp>
#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/row_state.hpp>
#include <hardwire/cpu/simd.hpp>

#include <cstddef>
#include <cstdint>

// Runs the steps of row_lanes.hpp and row_sums.hpp.
#if HARDWIRE_HAS_BYTE_SHUFFLES
namespace hardwire::cpu::detail {
inline namespace HWY_NAMESPACE {

/// Each lane must fit `bits`. Highway 1.0's `TruncateTo` gives wrong bytes on its newest target.
HWY_INLINE void store_lanes(quad_vector v, std::uint32_t bits, std::uint8_t* to) {
  hn::Rebind<std::uint8_t, decltype(quads)> const quarter;
  hn::Rebind<std::uint16_t, decltype(quads)> const half;
  hn::Half<hn::ScalableTag<std::uint8_t>> const half_bytes;
  if (bits == 8)
    hn::StoreU(hn::U8FromU32(v), quarter, to);
  else if (bits == 16)
    hn::StoreU(hn::BitCast(half_bytes, hn::DemoteTo(half, hn::BitCast(signed_quads, v))),
               half_bytes, to);
  else
    store(hn::BitCast(bytes, v), to);
}

HWY_INLINE quad_vector rotate_up(quad_vector v, quad_vector bits) {
#if HARDWIRE_HAS_AVX512
  return quad_vector{_mm512_maskz_rolv_epi32(0xffff, v.raw, bits.raw)};
#else
  return v << bits | v >> ((hn::Zero(quads) - bits) & hn::Set(quads, 31));
#endif
}

HWY_INLINE void run_lane_compares(row_step const& step, pick_reader data, std::uint8_t* state) {
  vector value = data.pick(state, 0);
  value = value & data.next();
  vector const least = data.next();
  store_mask(bytes, hn::Eq(hn::Min(value, least), least), state + std::size_t{4} * step.result);
}

/// A gather takes its time for every lane, so it is no wider than the first `used` need.
template <class Tag>
HWY_INLINE hn::Vec<Tag> gather_quads(Tag tag, std::uint64_t const* tables, hn::Vec<Tag> offsets,
                                     std::size_t used) {
  if constexpr (constexpr hn::Half<Tag> half; hn::MaxLanes(half) >= 8)
    if (used <= hn::MaxLanes(half))
      return hn::ZeroExtendVector(tag,
                                  gather_quads(half, tables, hn::LowerHalf(half, offsets), used));
  return hn::GatherOffset(tag, reinterpret_cast<std::uint32_t const*>(tables),
                          hn::BitCast(hn::RebindToSigned<Tag>{}, offsets));
}

/// The numbers of a `run_writer`.
template <bool MayInvert>
HWY_INLINE quad_vector add_runs(row_step const& step, pick_reader& data,
                                std::uint8_t const* state) {
  auto const add_four = [&](std::size_t pick) __attribute__((always_inline)) {
    vector picked = data.pick(state, pick);
    if constexpr (MayInvert) picked = picked ^ data.next();
    quad_vector runs[4];
#pragma GCC unroll 4
    for (quad_vector& run : runs) {
      run = rotate_up(hn::BitCast(quads, picked), data.next_quads());
      run = run & data.next_quads();
    }
    return (runs[0] + runs[1]) + (runs[2] + runs[3]);
  };
  quad_vector total = add_four(0);
  for (std::size_t pick = 1; pick < step.picks; ++pick) total = total + add_four(pick);
  return total;
}

template <bool Rescales>
HWY_INLINE void run_lane_sums(row_step const& step, pick_reader data, std::uint8_t* state) {
  auto const next = [&]() __attribute__((always_inline)) {
    return hn::BitCast(signed_quads, data.next());
  };
  auto sum = hn::BitCast(signed_quads, add_runs<true>(step, data, state));
  sum = sum + next();
  if constexpr (Rescales) {
    auto const negates = next();
    sum = hn::Max(sum, (sum ^ negates) - negates) + next();
    sum = sum >> next();
    sum = hn::Max(sum, next());
    sum = hn::Min(sum, next());
  }
  store_lanes(hn::BitCast(quads, sum & next()), step.results, state + std::size_t{4} * step.result);
}

HWY_INLINE void run_lane_tables(row_step const& step, pick_reader data, std::uint64_t const* tables,
                                std::uint8_t* state) {
  quad_vector const position = add_runs<false>(step, data, state);
  quad_vector const offset = hn::ShiftLeft<2>(hn::ShiftRight<5>(position)) + data.next_quads();
  quad_vector entries = gather_quads(quads, tables, offset, step.bits);
  entries = entries >> (position & hn::Set(quads, 31)) & data.next_quads();
  quad_vector const sign = data.next_quads();
  store_lanes((entries ^ sign) - sign, step.results, state + std::size_t{4} * step.result);
}

/// Each byte of a lane follows every fourth wire.
HWY_INLINE void run_lane_parities(row_step const& step, pick_reader data, std::uint8_t* state) {
  vector lower = splat(0);
  vector upper = splat(0);
  for (std::uint32_t i = 0; i < step.picks; ++i) {
    vector const picked = data.pick(state, i);
    auto const is_set = hn::TestBit(picked, data.next());
    lower = lower ^ hn::IfThenElseZero(is_set, data.next());
    upper = upper ^ hn::IfThenElseZero(is_set, data.next());
  }
  auto const fold = [](vector parts) __attribute__((always_inline)) {
    quad_vector v = hn::BitCast(quads, parts);
    v = v ^ hn::ShiftRight<16>(v);
    return (v ^ hn::ShiftRight<8>(v)) & hn::Set(quads, 0xff);
  };
  store_lanes(fold(lower) | hn::ShiftLeft<8>(fold(upper)), step.results,
              state + std::size_t{4} * step.result);
}

inline void run_lane_contractions(row_step const& step, pick_reader data, std::uint8_t* state) {
  using numbers = hn::Vec<decltype(signed_quads)>;
  numbers operands[2 * max_bond];
  for (std::size_t i = 0; i < step.picks; ++i) {
    numbers const pair = hn::BitCast(signed_quads, data.pick(state, i));
    operands[2 * i] = hn::ShiftRight<16>(hn::ShiftLeft<16>(pair));
    operands[2 * i + 1] = hn::ShiftRight<16>(pair);
  }
  int const fraction = static_cast<int>(step.bits) - 1;
  numbers const half = hn::Set(signed_quads, 1 << fraction >> 1);
  numbers const highest = hn::Set(signed_quads, (1 << fraction) - 1);
  numbers const lowest = hn::Set(signed_quads, -(1 << fraction));
  numbers sum = hn::BitCast(signed_quads, data.next());
  numbers const shift = hn::BitCast(signed_quads, data.next());
  numbers const* const y = operands + step.address_bits;
  for (std::size_t j = 0; j < step.address_bits; ++j)
    for (std::size_t k = 0; k < step.results; ++k)
      sum = sum + hn::Min(hn::ShiftRightSame(operands[j] * y[k] + half, fraction), highest) *
                      hn::BitCast(signed_quads, data.next());
  store(hn::BitCast(bytes, hn::Max(hn::Min(sum >> shift, highest), lowest)),
        state + std::size_t{4} * step.result);
}

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu::detail
#endif
