#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/simd.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>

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

/// Folds a block's eight groups of 64 rows into one, a bit each, for each of the lowest `kept` bits
/// of its bytes, which are at most `Planes`. The groups are read as flat arrays, so the row length
/// does not matter.
template <std::uint32_t Planes>
HWY_INLINE void fold_rows(std::size_t inputs, std::uint32_t kept, std::uint8_t* planes, auto read) {
  std::size_t const group = inputs * slot_bytes;
  std::size_t const plane_bytes = program_sizes::plane_bytes(inputs);
  std::size_t const advance = vector_bytes % inputs;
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

/// In every 16 bytes of the vectors, transposes `Count` rows of 16 columns.
template <std::size_t Count>
HWY_INLINE void transpose_bytes(vector (&v)[Count]) {
#pragma GCC unroll 4
  for (std::size_t round = 1; round < Count; round *= 2) {
    vector zipped[Count];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Count / 2; ++i) {
      zipped[2 * i] = zip_lower(v[i], v[i + Count / 2]);
      zipped[2 * i + 1] = zip_upper(v[i], v[i + Count / 2]);
    }
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Count; ++i) v[i] = zipped[i];
  }
}

/// Each column of a plane of 64 rows goes to its slot, sixteen columns at a time.
inline void transpose_plane(std::uint8_t const* plane, std::size_t columns,
                            std::uint32_t const* slots, std::uint8_t* scratch) {
  for (std::size_t first = 0; first < columns; first += 16) {
    for (std::size_t row = 0; row < slot_bytes; row += vector_bytes) {
      vector v[16];
      std::uint8_t const* from = plane + row * columns + first;
#pragma GCC unroll 16
      for (std::size_t i = 0; i < 16; ++i, from += columns) {
        // Hides the pointer's past, or g++ keeps each load's address in memory of its own.
        asm("" : "+r"(from));
        v[i] = load_blocks(from, 16 * columns);
      }
      transpose_bytes(v);
#pragma GCC unroll 16
      for (std::size_t i = 0; i < 16; ++i)
        if (first + i < columns) store(v[i], scratch + slots[first + i] * slot_bytes + row);
    }
  }
}

/// Reads an array by whole vectors, and never past its end. What comes after it is arbitrary.
class padded_bytes {
 public:
  padded_bytes(void const* array, std::size_t count)
      : array_(static_cast<std::uint8_t const*>(array)), whole_(count - count % vector_bytes) {
    std::memcpy(last_, array_ + whole_, count - whole_);
  }

  /// Takes a multiple of `vector_bytes`. The copies stay in registers while bytes are stored.
  auto reader() const {
    return [array = array_, whole = whole_, last = +last_](std::size_t at) {
      return load(at < whole ? array + at : last);
    };
  }

 private:
  std::uint8_t const* array_;
  std::size_t whole_;
  std::uint8_t last_[vector_bytes] = {};
};

/// Puts each input bit of up to a block of rows into its slot. Never reads past the rows.
template <input_code Code>
void slice_inputs(program const& p, Code const* codes, std::size_t rows, std::uint8_t* scratch) {
  program_sizes const sizes = p.sizes;
  std::uint8_t* const planes = scratch + sizes.slots * slot_bytes;
  std::uint8_t const* const limits = p.byte_limits.data();
  std::size_t const count = rows * sizes.inputs;
  padded_bytes const raw(codes, count);
  auto const read_bytes = [limits, read = raw.reader()](std::size_t at, std::size_t column) {
    return min_bytes(read(at), load(limits + column));
  };

  for (std::uint32_t shift = 0; shift < sizes.planes; shift += 8) {
    if (sizeof(Code) > 1 || shift > 0) {
      fold_rows<8>(sizes.inputs, sizes.planes, planes, [&](std::size_t at, std::size_t column) {
        if (at >= count) return splat(0);
        std::uint8_t narrowed[vector_bytes];
        narrow_codes(codes + at, count - at, p.limits.data() + column, shift, narrowed);
        return load(narrowed);
      });
    } else if (sizes.planes == 1) {
      fold_rows<1>(sizes.inputs, 1, planes, read_bytes);
    } else if (sizes.planes == 2) {
      fold_rows<2>(sizes.inputs, 2, planes, read_bytes);
    } else {
      fold_rows<8>(sizes.inputs, sizes.planes, planes, read_bytes);
    }
    for (std::size_t bit = shift; bit < std::min(sizes.planes, shift + 8); ++bit)
      transpose_plane(planes + (bit - shift) * program_sizes::plane_bytes(sizes.inputs),
                      sizes.inputs, p.slots.data() + bit * sizes.inputs, scratch);
  }
}

/// A byte of an input word.
using packed_byte = std::byte;

/// Likewise from input words, each of whose bytes is a column of eight planes.
inline void slice_inputs(program const& p, packed_byte const* packed, std::size_t rows,
                         std::uint8_t* scratch) {
  std::size_t const columns = p.sizes.packed_bytes;
  std::uint8_t* const planes = scratch + p.sizes.slots * slot_bytes;
  std::uint32_t const* const slots = p.slots.data() + std::size_t{p.sizes.planes} * p.sizes.inputs;
  padded_bytes const raw(packed, rows * columns);
  fold_rows<8>(columns, 8, planes,
               [read = raw.reader()](std::size_t at, std::size_t /*column*/) { return read(at); });
  for (std::size_t bit = 0; bit < 8; ++bit)
    transpose_plane(planes + bit * program_sizes::plane_bytes(columns), columns,
                    slots + bit * columns, scratch);
}

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu::detail
