#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/cpu/encode_plan.hpp>
#include <hardwire/cpu/simd.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>

// What the encoder's kernels share.
namespace hardwire::cpu::detail {
inline namespace HWY_NAMESPACE {

inline constexpr hn::CappedTag<float, max_group_lanes> floats;
inline constexpr hn::RebindToSigned<decltype(floats)> integers;
inline constexpr std::uint32_t float_lanes = hn::MaxLanes(floats);

using float_vector = hn::Vec<decltype(floats)>;
using integer_vector = hn::Vec<decltype(integers)>;

/// Codes, or the bytes of packed rows whose inputs have one bit each.
template <class T>
concept encoded_unit = input_code<T> || std::same_as<T, std::byte>;

template <encoded_unit Unit>
constexpr std::size_t units_for(std::size_t inputs) {
  return input_code<Unit> ? inputs : (inputs + 7) / 8;
}

/// The address may lie past the array, so it is not reached by a pointer.
HWY_INLINE void prefetch(float const* from, std::size_t ahead) {
  auto const address = reinterpret_cast<std::uintptr_t>(from) + ahead * sizeof(float);
  __builtin_prefetch(reinterpret_cast<void const*>(address));  // NOLINT(performance-no-int-to-ptr)
}

/// By its bits, as `is_nan`.
HWY_INLINE auto is_missing(float_vector raw) {
  auto const magnitude = hn::And(hn::BitCast(integers, raw), hn::Set(integers, magnitude_mask));
  return hn::RebindMask(floats, hn::Gt(magnitude, hn::Set(integers, infinity_bits)));
}

HWY_INLINE float_vector filled(float_vector raw, float_vector fills) {
#if HARDWIRE_HAS_AVX512
  // One instruction for three. A digit for each class of float: the two NaNs take the fill.
  return {_mm512_fixupimm_ps(fills.raw, raw.raw, _mm512_set1_epi32(0x11111100), 0)};
#else
  return hn::IfThenElse(is_missing(raw), fills, raw);
#endif
}

HWY_INLINE integer_vector add_where(hn::Mask<decltype(floats)> where, integer_vector count,
                                    std::int32_t step) {
  auto const mask = hn::RebindMask(integers, where);
#if HARDWIRE_HAS_AVX512
  // g++ 12 does not always fuse the addition and the choice.
  return {_mm512_mask_add_epi32(count.raw, mask.raw, count.raw, _mm512_set1_epi32(step))};
#else
  return step == 1
             ? hn::Sub(count, hn::VecFromMask(integers, mask))
             : hn::Add(count, hn::And(hn::VecFromMask(integers, mask), hn::Set(integers, step)));
#endif
}

template <input_code Code>
HWY_INLINE void store_codes(integer_vector counts, Code* codes) {
  hn::Rebind<Code, decltype(floats)> const narrow;
#if HARDWIRE_HAS_AVX512
  // One instruction. Highway 1.0 demotes in four, and its TruncateTo gives wrong lanes here.
  if constexpr (sizeof(Code) == 1)
    return hn::StoreU(hn::Vec128<Code>{_mm512_maskz_cvtepi32_epi8(0xffff, counts.raw)}, narrow,
                      codes);
#endif
  hn::StoreU(hn::DemoteTo(narrow, counts), narrow, codes);
}

/// Scaled, or filled where missing.
HWY_INLINE float_vector scaled_or_filled(float_vector raw, float scale, float_vector fills) {
  return hn::IfThenElse(is_missing(raw), fills, hn::Mul(raw, hn::Set(floats, scale)));
}

/// Rows on their way. The arrays go on to the ends, and what follows the rows' codes may be
/// overwritten.
template <encoded_unit Unit>
struct row_run {
  float const* values;
  float const* values_end;
  std::size_t columns;
  float const* scales;  ///< Null where rows are not scaled.
  Unit* codes;
  Unit const* codes_end;
  std::size_t pitch;
  std::size_t rows;

  /// Of the first `count` rows, those in which a vector can be read at `column`,
  std::size_t readable(std::size_t column, std::size_t count) const {
    auto const room = static_cast<std::size_t>(values_end - values);
    while (count > 0 && (count - 1) * columns + column + float_lanes > room) --count;
    return count;
  }
  /// and those in which one can be written at `input`.
  std::size_t writable(std::size_t input, std::size_t count) const {
    auto const room = static_cast<std::size_t>(codes_end - codes);
    while (count > 0 && (count - 1) * pitch + units_for<Unit>(input + float_lanes) > room) --count;
    return count;
  }

  /// A group's values in row `r`, whatever its columns.
  HWY_INLINE float_vector read(input_group const& g, std::size_t r) const {
    float const* const from = values + r * columns + g.first_column;
    auto const order = hn::Load(integers, g.columns);
    auto const raw =
        HWY_LIKELY(g.is_whole) ||
                (!g.is_scattered && values_end - from >= std::ptrdiff_t{float_lanes})
            ? hn::TableLookupLanes(hn::LoadU(floats, from), hn::IndicesFromVec(floats, order))
            : hn::GatherIndex(floats, from, order);
    auto const fills = hn::Load(floats, g.fills);
    return HWY_LIKELY(scales == nullptr) ? filled(raw, fills)
                                         : scaled_or_filled(raw, scales[r], fills);
  }
};

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu::detail
