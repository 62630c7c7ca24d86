#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/row_state.hpp>
#include <hardwire/cpu/simd.hpp>
#include <hardwire/cpu/transpose.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

// One row's codes to the start of its state, as `row_builder::place_inputs` lays them out.
namespace hardwire::cpu::detail {
inline namespace HWY_NAMESPACE {

#if HARDWIRE_HAS_BYTE_SHUFFLES

template <class Tag, input_code Code>
HWY_INLINE void pack_chunks(Tag tag, program const& p, Code const* codes, std::uint8_t* state) {
  constexpr std::size_t chunk = hn::MaxLanes(Tag{});
  std::size_t const inputs = p.sizes.inputs;
  std::size_t const planes = p.sizes.planes;
  std::size_t const pitch = p.sizes.chunk_pitch;
  if (sizeof(Code) == 1 && pitch == 0 && inputs >= chunk) {
    std::uint8_t const* const limits = p.byte_limits.data();
    for (std::size_t at = 0; at < inputs; at += chunk) {
      std::size_t const from = std::min(at, inputs - chunk);
      hn::StoreU(hn::Min(hn::LoadU(tag, reinterpret_cast<std::uint8_t const*>(codes + from)),
                         hn::LoadU(tag, limits + from)),
                 tag, state + at);
    }
    return;
  }
#if HARDWIRE_HAS_PERMUTES
  // Here a masked load touches nothing past the row.
  if (sizeof(Code) == 1 && pitch == 0)
    return hn::StoreU(hn::Min(vector{_mm512_maskz_loadu_epi8(hn::FirstN(tag, inputs).raw, codes)},
                              hn::LoadU(tag, p.byte_limits.data())),
                      tag, state);
#endif
  for (std::size_t at = 0; at < inputs; at += chunk) {
    std::size_t const from = inputs < chunk ? 0 : std::min(at, inputs - chunk);
    for (std::uint32_t shift = 0; shift < planes; shift += 8) {
      hn::Vec<Tag> v;
      if (sizeof(Code) == 1 && shift == 0 && inputs >= chunk) {
        v = hn::Min(hn::LoadU(tag, reinterpret_cast<std::uint8_t const*>(codes + from)),
                    hn::LoadU(tag, p.byte_limits.data() + from));
      } else {
        std::uint8_t narrowed[vector_bytes];
        narrow_codes(codes + from, std::min(chunk, inputs), p.limits.data() + from, shift,
                     narrowed);
        v = hn::LoadU(tag, narrowed);
      }
      if (pitch == 0) {
        hn::StoreU(v, tag, state + at);
        break;
      }
      auto bit = hn::Set(tag, 1);
      for (std::size_t plane = shift; plane < std::min<std::size_t>(planes, shift + 8); ++plane) {
        store_mask(tag, hn::TestBit(v, bit), state);
        state += pitch;
        bit = bit + bit;
      }
    }
  }
}

#endif

template <input_code Code>
HWY_INLINE void pack_row(program const& p, Code const* codes, std::uint8_t* state) {
#if HARDWIRE_HAS_BYTE_SHUFFLES
  if constexpr (!HARDWIRE_HAS_PERMUTES)
    if (p.sizes.input_chunk == 16) return pack_chunks(hn::Full128<std::uint8_t>{}, p, codes, state);
  pack_chunks(bytes, p, codes, state);
#else
  for (std::size_t i = 0; i < p.sizes.inputs; ++i)
    write_word(state, i, std::min<std::uint16_t>(codes[i], p.limits[i]));
#endif
}

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu::detail
