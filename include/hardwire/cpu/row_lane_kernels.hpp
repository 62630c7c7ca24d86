#pragma once

#include <hardwire/circuit/fixed_point.hpp>
#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/simd.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

// Runs the steps of row_lanes.hpp, whose data row_picks.hpp describes.
#if HARDWIRE_HAS_BYTE_SHUFFLES
namespace hardwire::cpu::detail {
inline namespace HWY_NAMESPACE {

/// Writes a whole block of the state, zeros after the mask, so that a load of it need not wait.
template <class Tag>
HWY_INLINE void store_mask(Tag tag, hn::Mask<Tag> mask, std::uint8_t* to) {
  using block [[gnu::vector_size(16)]] = std::uint64_t;
  std::uint64_t bits = 0;
  hn::StoreMaskBits(tag, mask, reinterpret_cast<std::uint8_t*>(&bits));
  block const padded = {bits, 0};
  std::memcpy(to, &padded, sizeof padded);
}

inline constexpr hn::ScalableTag<std::uint32_t> quads;
inline constexpr hn::ScalableTag<std::int32_t> signed_quads;
using quad_vector = hn::Vec<decltype(quads)>;

/// Walks through a step's vectors.
class pick_reader {
 public:
  HWY_INLINE pick_reader(row_step const& step, std::uint64_t const* shuffles)
      : blocks_(shuffles + step.first),
        sources_(step.count),
        next_(reinterpret_cast<std::uint8_t const*>(shuffles + step.constant)) {}

  HWY_INLINE vector next() {
    next_ += vector_bytes;
    return load(next_ - vector_bytes);
  }
  HWY_INLINE quad_vector next_quads() { return hn::BitCast(quads, next()); }

  HWY_INLINE vector pick(std::uint8_t const* state) {
    auto const from = [&](std::size_t source) __attribute__((always_inline)) {
      return hn::TableLookupBytesOr0(hn::LoadDup128(bytes, state + blocks_[source]), next());
    };
    vector picked = from(0);
    for (std::size_t source = 1; source < sources_; ++source) picked = picked | from(source);
    return picked;
  }

 private:
  std::uint64_t const* blocks_;
  std::size_t sources_;
  std::uint8_t const* next_;
};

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
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX3_DL
  return quad_vector{_mm512_maskz_rolv_epi32(0xffff, v.raw, bits.raw)};
#else
  return v << bits | v >> ((hn::Zero(quads) - bits) & hn::Set(quads, 31));
#endif
}

HWY_INLINE void run_lane_compares(row_step const& step, pick_reader data, std::uint8_t* state) {
  vector value = data.pick(state);
  value = value & data.next();
  vector const least = data.next();
  store_mask(bytes, hn::Eq(hn::Min(value, least), least), state + std::size_t{4} * step.result);
}

HWY_INLINE void run_lane_tables(row_step const& step, pick_reader data, std::uint64_t const* tables,
                                std::uint8_t* state) {
  quad_vector position = hn::Zero(quads);
  for (std::uint32_t i = 0; i < step.picks; ++i) {
    quad_vector const runs = hn::BitCast(quads, data.pick(state));
#pragma GCC unroll 4
    for (std::uint32_t byte = 0; byte < 4; ++byte) {
      quad_vector const run = rotate_up(runs, data.next_quads());
      position = position | (run & data.next_quads());
    }
  }
  quad_vector const offset = hn::ShiftLeft<2>(hn::ShiftRight<5>(position)) + data.next_quads();
  quad_vector entries = hn::GatherOffset(quads, reinterpret_cast<std::uint32_t const*>(tables),
                                         hn::BitCast(signed_quads, offset));
  entries = entries >> (position & hn::Set(quads, 31)) & data.next_quads();
  quad_vector const sign = data.next_quads();
  store_lanes((entries ^ sign) - sign, step.results, state + std::size_t{4} * step.result);
}

/// Each byte of a lane follows every fourth wire.
HWY_INLINE void run_lane_parities(row_step const& step, pick_reader data, std::uint8_t* state) {
  vector lower = splat(0);
  vector upper = splat(0);
  for (std::uint32_t i = 0; i < step.picks; ++i) {
    vector const picked = data.pick(state);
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
    numbers const pair = hn::BitCast(signed_quads, data.pick(state));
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
