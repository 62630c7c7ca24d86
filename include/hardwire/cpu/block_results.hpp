#pragma once

#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/simd.hpp>
#include <hardwire/cpu/transpose.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

// From a block's slices to row-major results.
namespace hardwire::cpu::detail {
inline namespace HWY_NAMESPACE {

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
    to[r * stride] = static_cast<Value>(static_cast<std::int32_t>((values[r] ^ sign) - sign));
}

#if HARDWIRE_HAS_BYTE_SHUFFLES
/// Ports that `write_abreast` takes at once.
inline constexpr std::size_t ports_abreast = 8;

/// The byte from bit `shift` of each port, as `ports_abreast` bytes a row.
inline void interleave_ports(program const& p, std::span<port const> ports, std::uint32_t shift,
                             std::uint8_t const* scratch, std::uint8_t* to) {
  alignas(slot_bytes) std::uint8_t lanes[ports_abreast][block_rows];
  std::uint8_t const* sources[ports_abreast];
  std::ranges::fill(sources, +lanes[0]);
  for (std::size_t i = 0; i < ports.size(); ++i) {
    std::uint32_t const skipped = std::min(shift, ports[i].bits);
    to_lanes(scratch, p.slots.data() + ports[i].first_slot + skipped, ports[i].bits - skipped,
             lanes[i]);
    sources[i] = lanes[i];
  }
  for (std::size_t row = 0; row < block_rows; row += vector_bytes) {
    vector v[ports_abreast];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < ports_abreast; ++i) v[i] = load(sources[i] + row);
    transpose_bytes(v);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < ports_abreast; ++i)
      store(v[i], to + row * ports_abreast + i * vector_bytes);
  }
}

/// Where `interleave_ports` puts a row: the zips keep to their own 16 bytes, which hold two rows.
constexpr std::size_t interleaved_at(std::size_t row) {
  return (row - row % vector_bytes) * ports_abreast + row % 16 / 2 * vector_bytes +
         row % vector_bytes / 16 * 16 + row % 2 * ports_abreast;
}

/// Writes up to `ports_abreast` ports of at most `Bytes` bytes, a whole vector a row. Where there
/// are fewer, each row's excess is overwritten by the next, and the last rows go value by value.
template <std::uint32_t Bytes, std::unsigned_integral Lane>
void write_abreast(program const& p, std::span<port const> ports, std::uint8_t const* scratch,
                   std::size_t rows, Lane* HWY_RESTRICT to, std::size_t stride) {
  constexpr hn::CappedTag<Lane, ports_abreast> wide;
  constexpr hn::Rebind<std::uint8_t, decltype(wide)> narrow;
  alignas(slot_bytes) std::uint8_t parts[Bytes][block_rows * ports_abreast];
  for (std::uint32_t byte = 0; byte < Bytes; ++byte)
    interleave_ports(p, ports, 8 * byte, scratch, parts[byte]);
  Lane signs[ports_abreast] = {};
  for (std::size_t i = 0; i < ports.size(); ++i)
    signs[i] = static_cast<Lane>(ports[i].is_signed ? 1U << (ports[i].bits - 1) : 0);

  auto const widened = [&](std::uint8_t const* from) {
    if constexpr (sizeof(Lane) == 1)
      return hn::LoadU(narrow, from);
    else
      return hn::PromoteTo(wide, hn::LoadU(narrow, from));
  };
  auto const write_row = [&](std::size_t at, Lane* row) {
#pragma GCC unroll 2
    for (std::size_t i = 0; i < ports_abreast; i += hn::MaxLanes(wide)) {
      auto value = widened(parts[0] + at + i);
      if constexpr (Bytes == 2) value = hn::Or(value, hn::ShiftLeft<8>(widened(parts[1] + at + i)));
      auto const sign = hn::LoadU(wide, signs + i);
      hn::StoreU(hn::Sub(hn::Xor(value, sign), sign), wide, row + i);
    }
  };
  std::size_t const whole = rows - std::min(rows, (ports_abreast - 1) / stride);
  std::size_t r = 0;
  for (; r + 8 <= whole; r += 8) {
    std::size_t const at = interleaved_at(r);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) write_row(at + interleaved_at(i), to + (r + i) * stride);
  }
  for (; r < whole; ++r) write_row(interleaved_at(r), to + r * stride);
  for (; r < rows; ++r) {
    Lane row[ports_abreast];
    write_row(interleaved_at(r), row);
    std::memcpy(to + r * stride, row, ports.size() * sizeof(Lane));
  }
}
#endif

/// Writes every port's value for each row of a block.
template <std::integral Value>
void write_ports(program const& p, std::span<port const> ports, std::uint8_t const* scratch,
                 std::size_t rows, Value* to) {
  std::size_t const count = ports.size();
#if HARDWIRE_HAS_BYTE_SHUFFLES
  if constexpr (sizeof(Value) <= 4) {
    using lane = hwy::UnsignedFromSize<sizeof(Value)>;
    constexpr std::uint32_t most_bytes = std::min<std::uint32_t>(sizeof(Value), 2);
    std::uint32_t const bits = std::ranges::max(ports, {}, &port::bits).bits;
    if (count > 1 && bits <= 16) {
      std::size_t const width = std::min(count, ports_abreast);
      for (std::size_t next = 0; next < count; next += width) {
        // The last group overlaps the one before it, so that it has no excess.
        std::size_t const first = std::min(next, count - width);
        (bits <= 8 ? write_abreast<1, lane>
                   : write_abreast<most_bytes, lane>)(p, ports.subspan(first, width), scratch, rows,
                                                      reinterpret_cast<lane*>(to) + first, count);
      }
      return;
    }
  }
#endif
  for (std::size_t i = 0; i < count; ++i) write_port(p, ports[i], scratch, rows, to + i, count);
}

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu::detail
