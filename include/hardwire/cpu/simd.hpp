#pragma once

// With -march=native on the newest x86 processors, Highway 1.0 picks this target and then stops
// with "Logic error" unless it was asked for.
#if defined(__AVX512VBMI2__) && !defined(HWY_WANT_AVX3_DL)
#define HWY_WANT_AVX3_DL
#endif

#ifdef __aarch64__
// Where g++ could dispatch at run time, Highway marks its operations as needing the cryptography
// extension, and they cannot be inlined into ordinary code. This is its switch against that.
#ifndef TOOLCHAIN_MISS_SYS_AUXV_H
#define TOOLCHAIN_MISS_SYS_AUXV_H
#endif
// The kernels keep vectors in arrays, which SVE's cannot be. Every such processor has NEON.
#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#endif
#endif

#include <hardwire/cpu/program.hpp>

#include <hwy/highway.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

// Code that depends on the vector width lives in an inline namespace named after Highway's target,
// so that units compiled with different flags can share a program.
namespace hardwire::cpu::detail {
inline namespace HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

static_assert(std::endian::native == std::endian::little,
              "hardwire: the CPU engines read tables in place, which needs a little-endian target");

#define HARDWIRE_HAS_AVX512 (HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX3_DL)
#define HARDWIRE_HAS_PERMUTES (HWY_TARGET == HWY_AVX3_DL)

#if HWY_TARGET != HWY_SCALAR
/// Each `Piece` lanes of the vector from `stride` further on.
template <std::size_t Piece, class Tag>
HWY_INLINE hn::Vec<Tag> load_pieces(Tag tag, hn::TFromD<Tag> const* from, std::size_t stride) {
  constexpr std::size_t pieces = hn::MaxLanes(Tag{}) / Piece;
  if constexpr (pieces == 1)
    return hn::LoadU(tag, from);
  else
    return hn::Combine(tag, load_pieces<Piece>(hn::Half<Tag>{}, from + pieces / 2 * stride, stride),
                       load_pieces<Piece>(hn::Half<Tag>{}, from, stride));
}
#endif

#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128 && !HWY_HAVE_SCALABLE
#define HARDWIRE_HAS_BYTE_SHUFFLES 1

inline constexpr hn::ScalableTag<std::uint8_t> bytes;
inline constexpr hn::ScalableTag<std::uint64_t> words;
using vector = hn::Vec<decltype(bytes)>;

HWY_INLINE vector load(std::uint8_t const* from) { return hn::LoadU(bytes, from); }
HWY_INLINE void store(vector v, std::uint8_t* to) { hn::StoreU(v, bytes, to); }
HWY_INLINE vector splat(std::uint8_t byte) { return hn::Set(bytes, byte); }
HWY_INLINE vector min_bytes(vector a, vector b) { return hn::Min(a, b); }
HWY_INLINE vector zip_lower(vector a, vector b) { return hn::InterleaveLower(bytes, a, b); }
HWY_INLINE vector zip_upper(vector a, vector b) { return hn::InterleaveUpper(bytes, a, b); }

/// Bits cross from byte to byte: callers mask them.
template <int Bits>
HWY_INLINE vector shift_up(vector v) {
  return hn::BitCast(bytes, hn::ShiftLeft<Bits>(hn::BitCast(words, v)));
}
template <int Bits>
HWY_INLINE vector shift_down(vector v) {
  return hn::BitCast(bytes, hn::ShiftRight<Bits>(hn::BitCast(words, v)));
}

/// Each 16 bytes of the vector from `stride` further on.
HWY_INLINE vector load_blocks(std::uint8_t const* from, std::size_t stride) {
  return load_pieces<16>(bytes, from, stride);
}

#else
// Without target flags Highway has one lane, and its scalable vectors cannot be kept in arrays.
// The compiler's own 16-byte vectors still give SSE2 or NEON there.
#define HARDWIRE_HAS_BYTE_SHUFFLES 0

using vector [[gnu::vector_size(16)]] = std::uint8_t;
using word_vector [[gnu::vector_size(16)]] = std::uint64_t;

HWY_INLINE vector load(std::uint8_t const* from) {
  vector v;
  std::memcpy(&v, from, sizeof v);
  return v;
}
HWY_INLINE void store(vector v, std::uint8_t* to) { std::memcpy(to, &v, sizeof v); }
HWY_INLINE vector splat(std::uint8_t byte) { return vector{} + byte; }
HWY_INLINE vector min_bytes(vector a, vector b) { return a < b ? a : b; }
HWY_INLINE vector zip_lower(vector a, vector b) {
  return __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}
HWY_INLINE vector zip_upper(vector a, vector b) {
  return __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15,
                                 31);
}
template <int Bits>
HWY_INLINE vector shift_up(vector v) {
  return reinterpret_cast<vector>(reinterpret_cast<word_vector>(v) << Bits);
}
template <int Bits>
HWY_INLINE vector shift_down(vector v) {
  return reinterpret_cast<vector>(reinterpret_cast<word_vector>(v) >> Bits);
}
HWY_INLINE vector load_blocks(std::uint8_t const* from, std::size_t /*stride*/) {
  return load(from);
}

#endif

inline constexpr std::size_t vector_bytes = sizeof(vector);

/// The same register without Highway's wrapper, for gates. Unrolling tens of thousands of them
/// through the wrapper's layers of inline functions takes the compiler several times as long.
using raw_vector [[gnu::vector_size(vector_bytes), gnu::may_alias]] = std::uint64_t;

inline constexpr vector_target own_target{HARDWIRE_HAS_BYTE_SHUFFLES ? vector_bytes : 0,
                                          HARDWIRE_HAS_PERMUTES};

/// Bitwise, in one instruction where the target has one.
HWY_INLINE vector select(vector choice, vector if_set, vector if_clear) {
#if HARDWIRE_HAS_AVX512
  // Elsewhere this looks only at each byte's sign.
  return hn::IfVecThenElse(choice, if_set, if_clear);
#else
  return (choice & if_set) | ((choice ^ splat(0xff)) & if_clear);
#endif
}

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu::detail
