#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/circuit/table.hpp>
#include <hardwire/cpu/contract_kernels.hpp>
#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/row_lane_kernels.hpp>
#include <hardwire/cpu/row_plan.hpp>
#include <hardwire/cpu/simd.hpp>
#include <hardwire/cpu/transpose.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

// The path for one row alone. row_plan.hpp describes its state and data.
namespace hardwire::cpu::detail {
inline namespace HWY_NAMESPACE {

HWY_INLINE std::uint32_t read_word(std::uint8_t const* state, std::size_t word) {
  std::uint32_t value = 0;
  std::memcpy(&value, state + 4 * word, 4);
  return value;
}

HWY_INLINE void write_word(std::uint8_t* state, std::size_t word, std::uint32_t value) {
  std::memcpy(state + 4 * word, &value, 4);
}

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

using lane_mask = hn::Mask<decltype(bytes)>;

template <std::uint32_t Bits>
HWY_INLINE vector choose_byte(lane_mask const* address, std::uint8_t const* table) {
  if constexpr (Bits == 0)
    return load(table);
  else
    return hn::IfThenElse(address[Bits - 1],
                          choose_byte<Bits - 1>(address, table + (vector_bytes << (Bits - 1))),
                          choose_byte<Bits - 1>(address, table));
}

template <std::uint32_t AddressBits>
HWY_INLINE void run_tables(std::uint64_t const* shuffles, std::size_t sources, std::uint8_t* state,
                           std::size_t result) {
  constexpr shuffle_layout layout{AddressBits};
  auto const* const data = reinterpret_cast<std::uint8_t const*>(shuffles);
  std::uint64_t const* const blocks = shuffles + layout.indices(sources) * vector_bytes / 8;

  vector picked[AddressBits];
  auto const read_source = [&](std::size_t b, auto use) __attribute__((always_inline)) {
    vector const block = hn::LoadDup128(bytes, state + blocks[b]);
    std::uint8_t const* const indices = data + layout.indices(b) * vector_bytes;
#pragma GCC unroll 16
    for (std::size_t i = 0; i < AddressBits; ++i)
      use(picked[i], hn::TableLookupBytesOr0(block, load(indices + i * vector_bytes)));
  };
  read_source(0, [](vector& to, vector v) __attribute__((always_inline)) { to = v; });
  for (std::size_t b = 1; b < sources; ++b)
    read_source(b, [](vector& to, vector v) __attribute__((always_inline)) { to = to | v; });
  lane_mask address[AddressBits];
#pragma GCC unroll 16
  for (std::size_t i = 0; i < AddressBits; ++i)
    address[i] = hn::TestBit(picked[i], load(data + i * vector_bytes));

  // The low three address bits choose a bit, and the others the byte that holds it.
  vector const bit = hn::IfThenElse(address[0], splat(0xaa), splat(0x55)) &
                     hn::IfThenElse(address[1], splat(0xcc), splat(0x33)) &
                     hn::IfThenElse(address[2], splat(0xf0), splat(0x0f));
  vector const byte =
      choose_byte<AddressBits - 3>(address + 3, data + layout.tables() * vector_bytes);
  store_mask(bytes, hn::TestBit(byte, bit), state + 4 * result);
}

template <std::uint32_t AddressBits = 3>
HWY_INLINE void dispatch_tables(row_step const& step, std::uint64_t const* shuffles,
                                std::uint8_t* state) {
  if (step.address_bits == AddressBits)
    run_tables<AddressBits>(shuffles + step.first, step.count, state, step.result);
  else if constexpr (AddressBits < max_blended_address_bits)
    dispatch_tables<AddressBits + 1>(step, shuffles, state);
}

inline void run_wide_tables(row_step const& step, std::uint64_t const* shuffles,
                            std::uint64_t const* tables, std::uint8_t* state) {
  shuffle_layout const layout{step.address_bits};
  auto const* const data = reinterpret_cast<std::uint8_t const*>(shuffles + step.first);
  std::uint64_t const* const blocks =
      shuffles + step.first + layout.indices(step.count) * vector_bytes / 8;
  std::uint8_t const* const indices = data + layout.indices(0) * vector_bytes;
  auto const address_bit = [&](std::size_t i) {
    vector picked = splat(0);
    for (std::size_t b = 0; b < step.count; ++b)
      picked = picked | hn::TableLookupBytesOr0(
                            hn::LoadDup128(bytes, state + blocks[b]),
                            load(indices + (b * layout.address_bits + i) * vector_bytes));
    return hn::TestBit(picked, load(data + i * vector_bytes));
  };
  auto const address_byte = [&](std::size_t first) {
    vector byte = splat(0);
    for (std::size_t i = std::min(first + 8, layout.address_bits); i-- > first;)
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
  for (std::size_t lane = 0; lane < step.constant; ++lane) {
    std::uint64_t const* const table =
        tables + read_word(data + layout.tables() * vector_bytes, lane);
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

#endif

template <input_code Code>
HWY_INLINE void pack_row(program const& p, Code const* codes, std::uint8_t* state) {
#if HARDWIRE_HAS_BYTE_SHUFFLES
  if (p.sizes.input_chunk == 16)
    pack_chunks(hn::Full128<std::uint8_t>{}, p, codes, state);
  else
    pack_chunks(bytes, p, codes, state);
#else
  for (std::size_t i = 0; i < p.sizes.inputs; ++i)
    write_word(state, i, std::min<std::uint16_t>(codes[i], p.limits[i]));
#endif
}

HWY_INLINE std::uint32_t read_bits(term const& t, std::uint8_t const* state) {
  return read_word(state, t.word) >> t.shift & t.mask;
}

HWY_INLINE std::uint32_t add_terms(term const* terms, std::uint32_t count,
                                   std::uint8_t const* state) {
  std::uint32_t total = 0;
  for (std::uint32_t i = 0; i < count; ++i) total += read_bits(terms[i], state) * terms[i].weight;
  return total;
}

HWY_INLINE void unpack_terms(term const* terms, std::uint32_t count, std::size_t result,
                             std::uint8_t* state) {
  for (std::uint32_t i = 0; i < count; ++i)
    write_word(state, result + i, read_bits(terms[i], state));
}

HWY_INLINE std::uint32_t count_terms(term const* terms, std::uint32_t count,
                                     std::uint8_t const* state) {
  std::uint32_t total = 0;
  for (term const& t : std::span(terms, count)) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, state + std::size_t{4} * t.word, sizeof bits);
    bits &= std::uint64_t{t.mask} << 32 | t.shift;
    total += static_cast<std::uint32_t>(std::popcount(bits)) * t.weight;
  }
  return total;
}

HWY_INLINE std::uint32_t argmax_terms(term const* terms, std::uint32_t count,
                                      std::uint8_t const* state) {
  // The index rides below the score, inverted, so one maximum with no branch finds the lowest.
  std::int64_t best = INT64_MIN;
  for (std::uint32_t i = 0; i < count; ++i)
    best = std::max(best,
                    std::int64_t{static_cast<std::int32_t>(read_bits(terms[i], state))} << 32 | ~i);
  return ~static_cast<std::uint32_t>(best);
}

HWY_INLINE std::uint32_t compare_term(term const& t, std::uint64_t const* thresholds,
                                      std::uint32_t bits, std::uint8_t const* state) {
  auto const value = static_cast<std::int32_t>(read_bits(t, state));
  std::uint32_t reached = 0;
  for (std::uint32_t bit = 0; bit < bits; ++bit)
    reached |= (value >= static_cast<std::int64_t>(thresholds[bit]) ? 1U : 0U) << bit;
  return reached;
}

HWY_INLINE std::uint32_t xor_terms(term const* terms, std::uint32_t count,
                                   std::uint8_t const* state) {
  std::uint32_t total = 0;
  for (std::uint32_t i = 0; i < count; ++i) total ^= read_bits(terms[i], state) * terms[i].weight;
  return total;
}

inline void contract_terms(row_step const& step, term const* terms, std::uint64_t const* words,
                           std::uint8_t* state) {
  std::int32_t operands[2 * max_bond];
  std::int32_t results[max_contract_outputs];
  for (std::size_t i = 0; i < step.count; ++i)
    operands[i] = static_cast<std::int32_t>(read_bits(terms[i], state));
  contract_row(operands, step.count, words, step.bits, step.results, results);
  // The bound keeps g++ from warning where it inlines this for a baked step of another kind.
  for (std::size_t i = 0; i < std::min<std::size_t>(step.results, max_contract_outputs); ++i)
    write_word(state, step.result + i, static_cast<std::uint32_t>(results[i]));
}

HWY_INLINE void run_row_step(program const& p, row_step const& step, std::uint64_t const* tables,
                             std::uint8_t* state) {
  switch (step.kind) {
#if HARDWIRE_HAS_BYTE_SHUFFLES
    case row_kernel::narrow_tables:
      return dispatch_tables(step, p.shuffles.data(), state);
    case row_kernel::wide_tables:
      return run_wide_tables(step, p.shuffles.data(), tables, state);
    case row_kernel::lane_tables:
      return run_lane_tables(step, {step, p.shuffles.data()}, tables, state);
    case row_kernel::lane_parities:
      return run_lane_parities(step, {step, p.shuffles.data()}, state);
    case row_kernel::lane_compares:
      return run_lane_compares(step, {step, p.shuffles.data()}, state);
    case row_kernel::lane_contractions:
      return run_lane_contractions(step, {step, p.shuffles.data()}, state);
#else
    default:
      return;
#endif
    case row_kernel::unpack:
      return unpack_terms(p.terms.data() + step.first, step.count, step.result, state);
    case row_kernel::count:
      return write_word(
          state, step.result,
          step.constant + count_terms(p.terms.data() + step.first, step.count, state));
    case row_kernel::sum:
      return write_word(state, step.result,
                        step.constant + add_terms(p.terms.data() + step.first, step.count, state));
    case row_kernel::lookup:
      return write_word(state, step.result,
                        table_entry(tables + step.constant, step.bits,
                                    add_terms(p.terms.data() + step.first, step.count, state)));
    case row_kernel::compare:
      return write_word(
          state, step.result,
          compare_term(p.terms[step.first], tables + step.constant, step.bits, state));
    case row_kernel::parity:
      return write_word(state, step.result,
                        xor_terms(p.terms.data() + step.first, step.count, state));
    case row_kernel::contract:
      return contract_terms(step, p.terms.data() + step.first, tables + step.constant, state);
    case row_kernel::rescale:
    case row_kernel::rescale_signed:
      return write_word(
          state, step.result,
          static_cast<std::uint32_t>(rescale(
              static_cast<std::int32_t>(read_bits(p.terms[step.first], state)),
              tables + step.constant, {step.bits, step.kind == row_kernel::rescale_signed})));
    case row_kernel::argmax:
      return write_word(state, step.result,
                        argmax_terms(p.terms.data() + step.first, step.count, state));
  }
}

inline void interpret_row(program const& p, std::span<row_step const> steps,
                          std::uint64_t const* tables, std::uint8_t* state) {
  // A store to the state could alias `p`, which would be read again at every step.
  program const own{.terms = p.terms, .shuffles = p.shuffles};
  for (row_step const& step : steps) run_row_step(own, step, tables, state);
}

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu::detail
