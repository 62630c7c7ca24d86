#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/netlist.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

// What both engines run: a circuit planned for blocks of rows, and for one row alone.
namespace hardwire::cpu::detail {

using hardwire::detail::buffer;
using hardwire::detail::gate;
using hardwire::detail::gate_kind;
using hardwire::detail::high;
using hardwire::detail::low;
using hardwire::detail::net;

/// What a plan may ask of a SIMD target.
struct vector_target {
  std::uint32_t lanes = 0;    ///< Of its byte shuffles, or 0 where it has none.
  bool has_permutes = false;  ///< Those reach across two whole vectors, not just 16 bytes.
};

/// Scratch space is cut into slots of one cache line, whatever the vector width.
inline constexpr std::size_t slot_bytes = 64;
inline constexpr std::size_t block_rows = 8 * slot_bytes;

/// Aligned storage for any type.
struct alignas(slot_bytes) cache_line {
  std::byte bytes[slot_bytes];
};

/// How a value of a block lies in scratch space. The number is its size in slots.
enum class layout : std::uint32_t {
  sliced = 1,  ///< One bit a row: bit r of byte j is row 64 r + j.
  lanes = 8,   ///< One byte a row, in order.
  words = 16,  ///< One signed 16-bit word a row, in order.
};

enum class kernel : std::uint32_t {
  gates,
  to_lanes,
  to_sliced,
  gather,
  gather_words,  ///< From a table of `offset` entries.
  join_bytes,
  split_words,  ///< Gives the byte from bit `offset`.
  contract,     ///< The first `offset` operands are x. The first output's words start at `word`.
  contract_each_row,
  /// A small table, on slices. After its results come the leaves: see `table_leaf_words`.
  select_tree,
  /// A `byte_table` at `word` of `vectors`, on slices: it has `entry_shift` index bits and a width
  /// of `bits`. This step and the next make `offset` of one shape.
  permute,
};

/// Outputs that one call contracts: as many sums as fit the registers.
inline constexpr std::uint32_t max_contract_outputs = 8;

/// Index bits of the tables of bytes that permutes can read. Past 4 KiB, loads are quicker.
inline constexpr std::uint32_t min_permuted_bits = 6;
inline constexpr std::uint32_t max_permuted_bits = 12;

inline constexpr std::uint32_t min_tree_bits = 4;
inline constexpr std::uint32_t max_tree_bits = 8;

/// For each result of a `select_tree`. A leaf is a byte: eight times the truth table of the two
/// lowest address bits, for one value of the others.
constexpr std::uint32_t table_leaf_words(std::uint32_t address_bits) {
  return 1U << (address_bits - 4);
}

struct signature {
  layout takes;
  layout gives;
};

constexpr signature signature_of(kernel k) {
  using enum layout;
  switch (k) {
    case kernel::gates:
    case kernel::select_tree:
    case kernel::permute:
      return {sliced, sliced};
    case kernel::to_lanes:
      return {sliced, lanes};
    case kernel::to_sliced:
      return {lanes, sliced};
    case kernel::gather:
      return {lanes, lanes};
    case kernel::gather_words:
    case kernel::join_bytes:
      return {lanes, words};
    case kernel::split_words:
      return {words, lanes};
    default:
      return {words, words};
  }
}

/// One kernel call on a block.
struct block_step {
  kernel kind;
  /// A run of gates of the kind `offset`; for other kernels, the operands in `slots`, before the
  /// results.
  std::uint32_t first;
  std::uint32_t count;
  std::uint32_t results;
  /// A gather reads byte `offset + (index << entry_shift)` of the table that starts at `word`.
  std::uint32_t word;
  std::uint32_t offset;
  std::uint32_t entry_shift;
  std::uint32_t bits;  ///< Of a result in words.
};

/// `weight * (state[word] >> shift & mask)`: some neighbouring bits of one row's state.
struct term {
  std::uint32_t word;
  std::uint32_t shift;
  std::uint32_t mask;
  std::uint32_t weight;
};

/// Steps in vectors come first, and `rescale_signed` last.
enum class row_kernel : std::uint32_t {
  narrow_tables,      ///< One table's output bit in each vector lane.
  wide_tables,        ///< `results` tables of `bits` bits, in a byte lane each.
  lane_tables,        ///< A table in each of `bits` 32-bit lanes, stored in `results` bits.
  lane_parities,      ///< Likewise.
  lane_sums,          ///< Likewise.
  lane_rescales,      ///< Likewise, each of a sum or a field.
  lane_compares,      ///< One threshold in each byte.
  lane_contractions,  ///< Of vectors of `address_bits` and of `results` components.
  popcount,  ///< `constant` plus each term's weight for each set bit: see `row_builder::add_sum`.
  sum,       ///< `constant` plus the terms.
  lookup,    ///< The terms add up to an address in the table at word `constant`, of `bits` bits.
  argmax,    ///< Of the terms, as signed numbers.
  compare,   ///< The one term against the `bits` constants from word `constant`.
  parity,    ///< The XOR of the terms.
  contract,  ///< `results` outputs of a node of the terms, whose words start at `constant`.
  rescale,   ///< The one term, by the words at `constant`, to `bits` bits.
  rescale_signed,
};

/// One kernel call on one row. Its result goes to the state from word `result` on.
struct row_step {
  row_kernel kind;
  std::uint32_t result;
  /// Terms; for steps in vectors, the source blocks: see `pick_writer`.
  std::uint32_t first;
  std::uint32_t count;
  std::uint32_t constant;
  std::uint32_t bits;
  std::uint32_t address_bits;
  std::uint32_t results;
  std::uint32_t picks;
  bool is_permuted;  ///< Its picks are permutes and not shuffles.
  bool takes_bytes;  ///< Each wire that it reads fills a byte, which is then a mask as it stands.
  bool gives_bytes;
};

/// Where an output or the decision is found.
struct port {
  std::uint32_t bits;
  bool is_signed;
  std::uint32_t first_slot;  ///< In `slots`, after a block.
  term value;                ///< In the state, after a row.
};

struct program_sizes {
  std::uint32_t inputs = 0;
  std::uint32_t planes = 0;        ///< Bits of the widest input.
  std::uint32_t packed_bytes = 0;  ///< Of the input word.
  std::uint32_t outputs = 0;
  std::uint32_t output_digits = 0;  ///< The most bits that an output has beside its sign.
  bool has_signed_output = false;
  std::uint32_t slots = 0;
  std::uint32_t input_chunk = 0;  ///< A row's codes become state bits this many at a time.
  std::uint32_t chunk_pitch = 0;  ///< State bytes from one such chunk to the next; 0 for bytes.
  std::uint32_t state_words = 0;
  std::uint32_t decision_steps = 0;   ///< Row steps past these serve only the other outputs.
  std::uint32_t few_rows = 0;         ///< Up to this many are quicker one by one than as a block.
  std::uint32_t few_packed_rows = 0;  ///< Likewise.
  bool is_interpreted = false;        ///< The gates are in order of level.

  /// One bit of every column for a block, before the transposition, with room to read past it.
  static constexpr std::size_t plane_bytes(std::size_t columns) {
    return (columns + 1) * slot_bytes;
  }
  constexpr std::size_t row_scratch_bytes() const { return std::size_t{state_words} * 4; }
  /// With room to align it.
  constexpr std::size_t scratch_bytes() const {
    std::size_t const all_planes =
        std::max(std::min(planes, 8U) * plane_bytes(inputs), 8 * plane_bytes(packed_bytes));
    // A packed row's codes follow its state.
    std::size_t const row = row_scratch_bytes() + 2 * std::size_t{inputs};
    return std::max(slots * slot_bytes + all_planes, row) + slot_bytes;
  }
};

template <template <class> class Array>
struct basic_program {
  program_sizes sizes;
  Array<gate> gates;  ///< Nets are slots here. Slots 0 and 1 hold the constants.
  Array<block_step> block_steps;
  /// Starts with the slot of each input bit, plane by plane: of the codes, then of packed bytes.
  Array<std::uint32_t> slots;
  Array<row_step> row_steps;
  Array<term> terms;
  Array<std::uint64_t> vectors;  ///< Constants that are loaded whole, from aligned storage.
  Array<port> ports;             ///< The outputs, then the decision if there is one.
  /// Each input's largest code, repeated for one more slot's length.
  Array<std::uint16_t> limits;
  Array<std::uint8_t> byte_limits;
};

template <class T>
using array_view = std::span<T const>;
template <class T>
using array_buffer = buffer<T>;

using owned_program = basic_program<array_buffer>;
using program = basic_program<array_view>;

/// The same program with each array passed through `convert`.
template <template <class> class To, template <class> class From>
constexpr basic_program<To> convert_arrays(basic_program<From> const& p, auto convert) {
  return {p.sizes,
          convert(p.gates),
          convert(p.block_steps),
          convert(p.slots),
          convert(p.row_steps),
          convert(p.terms),
          convert(p.vectors),
          convert(p.ports),
          convert(p.limits),
          convert(p.byte_limits)};
}

constexpr program view_of(owned_program const& p) {
  return convert_arrays<array_view>(p, [](auto const& array) { return array.span(); });
}

/// A gate as the interpreter reads it: byte offsets into the scratch space, in pairs, because its
/// speed is bound by loads.
struct packed_gate {
  std::uint64_t a_b;
  std::uint64_t c_out;
};

constexpr packed_gate pack(gate const& g) {
  return {(std::uint64_t{g.b} << 32 | g.a) * slot_bytes,
          (std::uint64_t{g.out} << 32 | g.c) * slot_bytes};
}

}  // namespace hardwire::cpu::detail
