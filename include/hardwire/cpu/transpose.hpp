#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/simd.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>

// Between rows, byte lanes and bit slices.
namespace hardwire::cpu::detail {
inline namespace HWY_NAMESPACE {

template <int Distance>
HWY_INLINE void exchange_bits(vector (&v)[8], std::uint8_t lower_bits) {
  vector const mask = splat(lower_bits);
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) {
    if ((i & Distance) != 0) continue;
    vector const a = v[i];
    v[i] = select(mask, a, shift_up<Distance>(v[i + Distance]));
    v[i + Distance] = select(mask, shift_down<Distance>(a), v[i + Distance]);
  }
}

/// In every byte lane, bit r of `v[p]` becomes bit p of `v[r]`. Its own inverse.
HWY_INLINE void transpose_bits(vector (&v)[8]) {
  exchange_bits<4>(v, 0x0f);
  exchange_bits<2>(v, 0x33);
  exchange_bits<1>(v, 0x55);
}

/// From up to eight slices, lowest bit first, to one byte a row.
inline void to_lanes(std::uint8_t const* scratch, std::uint32_t const* slots, std::uint32_t bits,
                     std::uint8_t* lanes) {
  for (std::size_t at = 0; at < slot_bytes; at += vector_bytes) {
    vector v[8];
#pragma GCC unroll 8
    for (std::uint32_t i = 0; i < 8; ++i)
      v[i] = load(scratch + (i < bits ? slots[i] : low) * slot_bytes + at);
    transpose_bits(v);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) store(v[i], lanes + i * slot_bytes + at);
  }
}

inline void to_sliced(std::uint8_t const* lanes, std::uint8_t* scratch,
                      std::uint32_t const* slots) {
  for (std::size_t at = 0; at < slot_bytes; at += vector_bytes) {
    vector v[8];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) v[i] = load(lanes + i * slot_bytes + at);
    transpose_bits(v);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) store(v[i], scratch + slots[i] * slot_bytes + at);
  }
}

/// One byte of up to a vector of codes, saturated, then zeros. `shift` is 0 or 8.
template <input_code Code>
HWY_NOINLINE void narrow_codes(Code const* codes, std::size_t count, std::uint16_t const* limits,
                               std::uint32_t shift, std::uint8_t* HWY_RESTRICT narrowed) {
  auto const narrow = [&](std::size_t i) {
    narrowed[i] = static_cast<std::uint8_t>(std::min<std::uint16_t>(codes[i], limits[i]) >> shift);
  };
  // A fixed count is what lets the compiler vectorise the usual case.
  if (count >= vector_bytes) {
    for (std::size_t i = 0; i < vector_bytes; ++i) narrow(i);
    return;
  }
  store(splat(0), narrowed);
  for (std::size_t i = 0; i < count; ++i) narrow(i);
}

/// Folds a block's eight groups of 64 rows into one, a bit each, for each of `Planes` bits of the
/// codes. The groups are read as flat arrays, so the row length does not matter.
template <std::uint32_t Planes>
HWY_INLINE void fold_rows(program_sizes const& sizes, std::uint8_t* planes, auto read) {
  std::size_t const inputs = sizes.inputs;
  std::size_t const group = inputs * slot_bytes;
  std::size_t const plane_bytes = sizes.plane_bytes();
  std::size_t const advance = vector_bytes % inputs;
  std::uint32_t const kept = sizes.planes;
  for (std::size_t at = 0, column = 0; at < group; at += vector_bytes) {
    vector v[8];
#pragma GCC unroll 8
    for (std::size_t r = 0; r < 8; ++r) v[r] = read(r * group + at, column);
    transpose_bits(v);
#pragma GCC unroll 8
    for (std::uint32_t p = 0; p < Planes; ++p)
      if (Planes <= 2 || p < kept) store(v[p], planes + p * plane_bytes + at);
    column += advance;
    if (column >= inputs) column -= inputs;
  }
}

/// Each column of a plane of 64 rows goes to its slot, sixteen columns at a time.
inline void transpose_plane(std::uint8_t const* plane, std::size_t columns,
                            std::uint32_t const* slots, std::uint8_t* scratch) {
  for (std::size_t first = 0; first < columns; first += 16) {
    for (std::size_t row = 0; row < slot_bytes; row += vector_bytes) {
      vector v[16];
#pragma GCC unroll 16
      for (std::size_t i = 0; i < 16; ++i)
        v[i] = load_blocks(plane + (row + i) * columns + first, 16 * columns);
#pragma GCC unroll 4
      for (int round = 0; round < 4; ++round) {
        vector zipped[16];
#pragma GCC unroll 8
        for (std::size_t i = 0; i < 8; ++i) {
          zipped[2 * i] = zip_lower(v[i], v[i + 8]);
          zipped[2 * i + 1] = zip_upper(v[i], v[i + 8]);
        }
#pragma GCC unroll 16
        for (std::size_t i = 0; i < 16; ++i) v[i] = zipped[i];
      }
#pragma GCC unroll 16
      for (std::size_t i = 0; i < 16; ++i)
        if (first + i < columns) store(v[i], scratch + slots[first + i] * slot_bytes + row);
    }
  }
}

/// Puts each input bit of up to a block of rows into its slot. Never reads past the rows.
template <input_code Code>
void slice_inputs(program const& p, Code const* codes, std::size_t rows, std::uint8_t* scratch) {
  program_sizes const sizes = p.sizes;
  std::uint8_t* const planes = scratch + sizes.slots * slot_bytes;
  std::uint8_t const* const limits = p.byte_limits.data();
  std::size_t const count = rows * sizes.inputs;
  auto const* const raw = reinterpret_cast<std::uint8_t const*>(codes);
  auto const read_bytes = [=](std::size_t at, std::size_t column) {
    return min_bytes(load(raw + at), load(limits + column));
  };

  for (std::uint32_t shift = 0; shift < sizes.planes; shift += 8) {
    bool const direct = sizeof(Code) == 1 && shift == 0;
    if (!direct || rows < block_rows) {
      fold_rows<8>(sizes, planes, [&](std::size_t at, std::size_t column) {
        if (at >= count) return splat(0);
        if (direct && at + vector_bytes <= count) return read_bytes(at, column);
        std::uint8_t narrowed[vector_bytes];
        narrow_codes(codes + at, count - at, p.limits.data() + column, shift, narrowed);
        return load(narrowed);
      });
    } else if (sizes.planes == 1) {
      fold_rows<1>(sizes, planes, read_bytes);
    } else if (sizes.planes == 2) {
      fold_rows<2>(sizes, planes, read_bytes);
    } else {
      fold_rows<8>(sizes, planes, read_bytes);
    }
    for (std::size_t bit = shift; bit < std::min(sizes.planes, shift + 8); ++bit)
      transpose_plane(planes + (bit - shift) * sizes.plane_bytes(), sizes.inputs,
                      p.slots.data() + bit * sizes.inputs, scratch);
  }
}

/// Writes one port's value for each row of a block, `stride` apart.
template <std::integral Value>
void write_port(program const& p, port const& from, std::uint8_t const* scratch, std::size_t rows,
                Value* HWY_RESTRICT to, std::size_t stride) {
  std::uint32_t const* const slots = p.slots.data() + from.first_slot;
  bool const dense = stride == 1 && rows == block_rows && from.bits <= 8 && !from.is_signed;
  if (dense && sizeof(Value) == 1)
    return to_lanes(scratch, slots, from.bits, reinterpret_cast<std::uint8_t*>(to));

  alignas(slot_bytes) std::uint8_t lanes[block_rows];
  to_lanes(scratch, slots, from.bits, lanes);
  if (dense) {
    for (std::size_t r = 0; r < block_rows; ++r) to[r] = static_cast<Value>(lanes[r]);
    return;
  }
  alignas(slot_bytes) std::uint32_t values[block_rows];
  for (std::size_t r = 0; r < block_rows; ++r) values[r] = lanes[r];
  for (std::uint32_t bit = 8; bit < from.bits; bit += 8) {
    to_lanes(scratch, slots + bit, from.bits - bit, lanes);
    for (std::size_t r = 0; r < block_rows; ++r) values[r] |= std::uint32_t{lanes[r]} << bit;
  }
  std::uint32_t const sign = from.is_signed ? 1U << (from.bits - 1) : 0;
  for (std::size_t r = 0; r < rows; ++r)
    to[r * stride] = static_cast<Value>((values[r] ^ sign) - sign);
}

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu::detail
