#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/table.hpp>
#include <hardwire/cpu/program.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

// The ways to read a table for a block of rows, and how many gates take as long as each. A table
// whose decision diagram is smaller than that becomes gates. The costs are fitted to timings.
namespace hardwire::cpu::detail {

/// Conversions included: a fixed part for each byte of the entry, and a part for each cache line
/// that a block can touch.
constexpr std::size_t gather_cost(field const& f) {
  std::size_t const lines = std::min<std::size_t>(f.word_count / 8, block_rows);
  return 176 * ((f.bits + 7) / 8) + lines / 2;
}

/// Against interpreted gates. A `select_tree` never beats unrolled ones.
constexpr std::size_t tree_cost(std::uint32_t address_bits, std::uint32_t results) {
  return 7 + results * (1 + std::size_t{table_leaf_words(address_bits)});
}

constexpr std::size_t permute_cycles(std::uint32_t index_bits, std::uint32_t width) {
  return 10 + 2 * width + (std::size_t{5} << (index_bits - min_permuted_bits));
}

/// An unrolled gate takes under one.
inline constexpr std::size_t interpreted_gate_cycles = 3;

/// A table as bytes, for a `permute`.
struct byte_table {
  std::uint32_t width;       ///< The bits that a byte holds, repeated to fill it.
  std::uint32_t inside = 0;  ///< The low address bits, which choose among one byte's entries.
  std::uint32_t index_bits;  ///< The others, padded to fill a vector.

  constexpr explicit byte_table(field const& f)
      : width(entry_bits(f.bits)), index_bits(std::max(f.operand_count, min_permuted_bits)) {
    for (; index_bits > min_permuted_bits + 1 && width < 8; --index_bits, ++inside) width *= 2;
  }

  constexpr bool exists() const { return width <= 8 && index_bits <= max_permuted_bits; }

  /// The same for all tables that one kernel reads.
  constexpr std::uint32_t shape() const { return index_bits + inside * 16 + width * 256; }

  constexpr std::size_t cost(bool are_gates_unrolled) const {
    std::size_t const cycles = permute_cycles(index_bits, width);
    return are_gates_unrolled ? 3 * cycles / 2 : cycles / interpreted_gate_cycles;
  }

  constexpr void append(std::uint64_t const* table, std::uint32_t words,
                        buffer<std::uint64_t>& to) const {
    std::uint32_t const count = 1U << (index_bits - 3);
    to.reserve(to.count + count);
    for (std::uint32_t i = 0; i < count; ++i) {
      std::uint32_t const position = 8 * width * i;
      std::uint64_t eight = position / 64 < words ? table[position / 64] >> position % 64 : 0;
      if (width < 8) {
        // Halves, quarters and eighths of the entries move apart, until each has a byte.
        std::uint64_t const entry = (1U << width) - 1;
        eight &= (1ULL << 8 * width) - 1;
        eight = (eight | eight << (32 - 4 * width)) & ((1ULL << 4 * width) - 1) * 0x100000001;
        eight = (eight | eight << (16 - 2 * width)) & ((1ULL << 2 * width) - 1) * 0x1000100010001;
        eight = ((eight | eight << (8 - width)) & entry * 0x101010101010101) * (0xff / entry);
      }
      to.items[to.count++] = eight;
    }
  }
};

/// Whether a large table is addressed by a hash, and a sample of it is too full for `budget` gates.
/// A hash scatters the entries, so no order of the address bits helps, and any part is like the
/// rest. Finding that out from the whole table would take the compiler minutes for a model.
constexpr bool is_crowded_hash_table(circuit const& c, field const& f, std::size_t budget) {
  constexpr std::uint32_t samples = 16;
  // On the safe side: random bits take a gate for about four changes, and sparse ones for fewer.
  constexpr std::size_t changes_a_gate = 8;
  if (f.word_count < 4 * samples) return false;
  std::uint32_t const source = field_of(c.operands[f.first_operand]);
  if (source < c.inputs || stage_of(c, source).kind != stage_kind::parity) return false;
  std::uint64_t const* const table = c.words.data() + f.first_word;
  std::uint32_t const step = f.word_count / samples;
  std::size_t changes = 0;
  for (std::uint32_t w = 0; w < f.word_count; w += step)
    changes += static_cast<std::size_t>(std::popcount(table[w] ^ table[w + 1]));
  return changes * step > changes_a_gate * budget;
}

}  // namespace hardwire::cpu::detail
