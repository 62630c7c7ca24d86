#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/netlist.hpp>
#include <hardwire/circuit/range.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

// Sums, argmax, comparisons, parities and rescaling as gates. `bits_of(field)` gives a pointer to
// that field's nets, lowest first.
namespace hardwire::detail {

/// Adds up one column of bits with full adders, and appends their carries to the next.
constexpr net compress_column(netlist& list, buffer<net>& column, buffer<net>& carries) {
  // Adders go in waves, all sums and then all carries, so that gates of a kind form runs.
  constexpr std::size_t wave = 8;
  std::size_t head = 0;
  while (column.count - head > 1) {
    if (column.count - head == 2) column.push(low);
    std::size_t const end = head + 3 * std::min(wave, (column.count - head) / 3);
    for (std::size_t i = head; i < end; i += 3)
      column.push(list.parity(column[i], column[i + 1], column[i + 2]));
    for (; head < end; head += 3)
      carries.push(list.majority(column[head], column[head + 1], column[head + 2]));
  }
  return head < column.count ? column[head] : low;
}

/// Works modulo 2^bits, which is exact because the field holds every sum.
constexpr void sum_gates(netlist& list, circuit const& c, field const& f, auto const& bits_of,
                         net* results) {
  auto const words = c.words_of(f);
  std::uint64_t constant = words[0];
  buffer<net> columns[max_field_bits + 1];
  for (std::uint32_t i = 0; i < f.operand_count; ++i) {
    std::uint32_t const operand = c.operands_of(f)[i];
    field const& term = c.fields[operand];
    bool const negative = words[i + 1] >> 63 != 0;
    std::uint64_t const magnitude = negative ? 0 - words[i + 1] : words[i + 1];
    for (std::uint32_t bit = 0; bit < term.bits; ++bit) {
      net x = bits_of(operand)[bit];
      if (negative != (term.is_signed && bit + 1 == term.bits)) {
        x = list.invert(x);  // -x = (1 - x) - 1
        constant -= magnitude << bit;
      }
      for (std::uint32_t place = bit; place < f.bits && magnitude >> (place - bit) != 0; ++place)
        if (x != low && magnitude >> (place - bit) & 1) columns[place].push(x);
    }
  }
  for (std::uint32_t place = 0; place < f.bits; ++place) {
    if (constant >> place & 1) columns[place].push(high);
    results[place] = compress_column(list, columns[place], columns[place + 1]);
  }
}

constexpr void argmax_gates(netlist& list, circuit const& c, field const& f, auto const& bits_of,
                            net* results) {
  field const common = common_field(c, f);
  net best[max_field_bits + 1] = {};
  for (std::uint32_t bit = 0; bit < f.bits; ++bit) results[bit] = low;
  for (std::uint32_t i = 0; i < f.operand_count; ++i) {
    std::uint32_t const operand = c.operands_of(f)[i];
    field const& own = c.fields[operand];
    net const* const bits = bits_of(operand);
    net score[max_field_bits + 1] = {};
    net differs[max_field_bits + 1] = {};
    for (std::uint32_t bit = 0; bit < common.bits; ++bit) {
      score[bit] = bit < own.bits ? bits[bit] : own.is_signed ? bits[own.bits - 1] : low;
      differs[bit] = list.parity(score[bit], best[bit], low);
    }
    // The highest bit that differs decides. A set sign bit means the smaller value.
    net wins = low;
    for (std::uint32_t bit = 0; bit < common.bits; ++bit) {
      bool const is_sign = common.is_signed && bit + 1 == common.bits;
      wins = list.select(differs[bit], is_sign ? best[bit] : score[bit], wins);
    }
    if (i == 0) wins = high;
    for (std::uint32_t bit = 0; bit < common.bits; ++bit)
      best[bit] = list.select(wins, score[bit], best[bit]);
    for (std::uint32_t bit = 0; bit < f.bits; ++bit)
      results[bit] = list.select(wins, i >> bit & 1 ? high : low, results[bit]);
  }
}

constexpr void compare_gates(netlist& list, circuit const& c, field const& f, auto const& bits_of,
                             net* results) {
  std::uint32_t const operand = c.operands_of(f)[0];
  field const& source = c.fields[operand];
  net const* const x = bits_of(operand);
  for (std::uint32_t out = 0; out < f.bits; ++out) {
    auto const threshold = static_cast<std::int64_t>(c.words_of(f)[out]);
    net reached = threshold > source.highest() ? low : high;
    for (std::uint32_t bit = 0;
         threshold > source.lowest() && threshold <= source.highest() && bit < source.bits; ++bit) {
      // Counted from the lowest value, which inverts a sign bit.
      net const own = source.is_signed && bit + 1 == source.bits ? list.invert(x[bit]) : x[bit];
      reached = (threshold - source.lowest()) >> bit & 1 ? list.select(own, reached, low)
                                                         : list.select(own, high, reached);
    }
    results[out] = reached;
  }
}

constexpr void parity_gates(netlist& list, circuit const& c, field const& f, auto const& bits_of,
                            net* results) {
  std::uint32_t const* const wires = c.operands.data() + f.first_operand;
  std::uint64_t const* const masks = c.words.data() + f.first_word;
  for (std::uint32_t bit = 0; bit < f.bits; ++bit) {
    net total = low;
    net waiting = low;
    for (std::uint32_t i = 0; i < f.operand_count; ++i) {
      if ((masks[i] >> bit & 1) == 0) continue;
      net const x = bits_of(field_of(wires[i]))[bit_of(wires[i])];
      if (waiting == low) {
        waiting = x;
      } else if (total == low) {
        total = x;
      } else {
        total = list.parity(total, waiting, x);
        waiting = low;
      }
    }
    results[bit] = list.parity(total, waiting, low);
  }
}

constexpr void rescale_gates(netlist& list, circuit const& c, field const& f, auto const& bits_of,
                             net* results) {
  std::uint32_t const operand = c.operands_of(f)[0];
  field const& source = c.fields[operand];
  net const* const x = bits_of(operand);
  auto const shift = static_cast<std::uint32_t>(c.words_of(f)[1]);
  net const sign = source.is_signed ? x[source.bits - 1] : low;
  net const negate = c.words_of(f)[0] != 0 ? sign : low;

  // The magnitude, plus a half, in two's complement wide enough for both.
  std::uint32_t const width = std::max(source.bits, shift) + 2;
  net rounded[max_field_bits + 2] = {};
  net carry = negate;
  for (std::uint32_t bit = 0; bit < width; ++bit) {
    net const own = list.parity(bit < source.bits ? x[bit] : sign, negate, low);
    net const half = bit + 1 == shift ? high : low;
    rounded[bit] = list.parity(own, half, carry);
    carry = list.majority(own, half, carry);
  }

  net const negative = rounded[width - 1];
  std::uint32_t const plain_bits = f.is_signed ? f.bits - 1 : f.bits;
  net outside = f.is_signed ? low : negative;
  for (std::uint32_t bit = shift + plain_bits; bit + 1 < width; ++bit)
    outside = list.select(list.parity(rounded[bit], negative, low), high, outside);
  net const limit = list.invert(negative);
  for (std::uint32_t bit = 0; bit < f.bits; ++bit)
    results[bit] = bit == plain_bits
                       ? negative
                       : list.select(outside, limit, rounded[std::min(shift + bit, width - 1)]);
}

}  // namespace hardwire::detail
