#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/table.hpp>
#include <hardwire/circuit/truth_table.hpp>
#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/row_builder.hpp>
#include <hardwire/cpu/row_lanes.hpp>
#include <hardwire/cpu/row_picks.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

namespace hardwire::cpu::detail {

/// Past this, choosing among a table's bytes with vector blends loses to a gather.
inline constexpr std::uint32_t max_blended_address_bits = 9;
/// Two bytes a lane.
inline constexpr std::uint32_t max_shuffled_address_bits = 16;

/// Gathers a stage's tables into vectors. A narrow table takes a lane for each of its output bits.
/// A wide one takes a byte lane here, or goes to the `lane_planner`. Each address bit is a pick,
/// with a mask to find it in its byte. The step's own constants are a vector for each byte of the
/// tables if they are narrow, or else each one's first word in the circuit.
class table_grouper {
 public:
  constexpr table_grouper(circuit const& c, row_builder& row, pick_writer& data, lane_planner& wide)
      : c_(c), row_(row), data_(data), wide_(wide), lanes_(data.lanes()) {}

  /// `next` is the stage after this, if there is one.
  constexpr void add_stage(std::span<std::uint32_t const> fields, stage const* next) {
    buffer<std::uint32_t> narrow;
    buffer<std::uint32_t> wide;
    std::size_t bits = 0;
    std::uint32_t widest = min_address_bits;
    for (std::uint32_t const index : fields) {
      field const& f = c_.fields[index];
      if (f.operand_count == 1 && f.bits == 1 && (c_.words[f.first_word] & 3) == 2) {
        row_.positions(index)[0] = row_.position_of(c_.operands[f.first_operand]);
      } else if (f.operand_count <= max_blended_address_bits && f.bits <= lanes_) {
        narrow.push(index);
        bits += f.bits;
        widest = std::max(widest, f.operand_count);
      } else {
        wide.push(index);
      }
    }
    if (narrow.count > 0 &&
        (bits + lanes_ - 1) / lanes_ *
                (30 + 3 * (std::size_t{3} * widest + table_vectors(widest)) / 2) >
            (4 * narrow.count + lanes_ - 1) / lanes_ * (lane_planner::gather_cost + 30)) {
      wide.append(narrow.span());
      narrow.count = 0;
    }
    spread_ = bits <= std::size_t{max_spread_results} * lanes_;
    // Between small layers of narrow tables, a byte a wire saves the slow way through masks.
    gives_bytes_ = data_.has_permutes() && spread_ && wide.count == 0 && has_narrow_tables(next);
    std::uint32_t const first = gives_bytes_ ? row_.take_words(0, permuted_block_bits / 32) : 0;
    group g;
    for (std::uint32_t const index : narrow) join(g, index, c_.fields[index].bits);
    flush(g);
    if (bytes_to_ != 32 * first) bytes_from_ = 32 * first;
    bytes_to_ = gives_bytes_ ? 32 * row_.take_words(0, permuted_block_bits / 32) : 0;

    // Byte lanes build an address bit by bit, but fill four times as many addresses at once and
    // pack their results. That wins on short vectors, and on large layers of few bits a table.
    buffer<std::uint32_t> rest;
    for (std::uint32_t const index : wide) {
      field const& f = c_.fields[index];
      if (f.operand_count <= max_blended_address_bits ||
          f.operand_count > max_shuffled_address_bits ||
          !(lanes_ == 16 ? f.bits <= 8 : lanes_ > 0 && f.bits <= 2 && wide.count >= 64)) {
        rest.push(index);
        continue;
      }
      if (g.lanes > 0 && c_.fields[g.fields[0]].bits != f.bits) flush(g);
      join(g, index, 1);
    }
    flush(g);
    wide_.add_lookups(rest.span());
  }

 private:
  /// As many as choose a bit of a byte.
  static constexpr std::uint32_t min_address_bits = 3;

  static constexpr std::size_t table_vectors(std::uint32_t address_bits) {
    return address_bits <= max_blended_address_bits ? (std::size_t{1} << address_bits) / 8
                                                    : sizeof(std::uint32_t);
  }

  struct group {
    buffer<std::uint32_t> fields;
    std::uint32_t lanes = 0;
  };

  constexpr bool has_narrow_tables(stage const* s) const {
    if (s == nullptr || s->kind != stage_kind::lookup) return false;
    // Tables of one address bit are mostly copies, whose readers want the bits close together.
    std::uint32_t const address_bits = c_.fields[s->first_field].operand_count;
    return address_bits > 1 && address_bits <= max_blended_address_bits;
  }

  constexpr void join(group& g, std::uint32_t index, std::uint32_t lanes) {
    if (g.lanes + lanes > lanes_) flush(g);
    g.fields.push(index);
    g.lanes += lanes;
  }

  /// One vector step, unless the tables are so few or their sources so scattered that scalar code
  /// is cheaper.
  constexpr void flush(group& g) {
    if (g.lanes == 0) return;
    bool const is_narrow = c_.fields[g.fields[0]].operand_count <= max_blended_address_bits;
    data_.clear(min_address_bits);
    takes_bytes_ = true;
    takes_any_byte_ = false;
    std::size_t scalar_cost = 0;
    each_pin(g, is_narrow, [&](std::uint32_t pick, std::uint32_t lane, std::uint32_t position) {
      data_.want(pick, lane, position);
      bool const is_byte = position >= bytes_from_ && position < bytes_to_;
      takes_bytes_ &= is_byte;
      takes_any_byte_ |= is_byte;
    });
    for (std::uint32_t const index : g.fields)
      scalar_cost += 2 * c_.fields[index].operand_count + 8;
    if (data_.shuffles() > 0 &&
        data_.picks() + table_vectors(data_.picks()) + data_.shuffles() <= scalar_cost) {
      is_narrow ? add_narrow(g) : add_wide(g);
    } else {
      for (std::uint32_t const index : g.fields) row_.add_scalar_lookup(index);
      gives_bytes_ = false;  // Or these words would pass for such bytes.
    }
    g.fields.count = g.lanes = 0;
  }

  constexpr void each_pin(group const& g, bool is_narrow, auto use) const {
    std::uint32_t lane = 0;
    for (std::uint32_t const index : g.fields) {
      field const& f = c_.fields.data()[index];
      std::uint32_t const* const wires = c_.operands.data() + f.first_operand;
      std::uint32_t const end = lane + (is_narrow ? f.bits : 1);
      for (std::uint32_t i = 0; i < f.operand_count; ++i)
        for (std::uint32_t own = lane, position = row_.position_of(wires[i]); own < end; ++own)
          use(i, own, position);
      lane = end;
    }
  }

  /// An address bit that a table lacks must read as 0. A test against no bit gives that on targets
  /// with permutes, and elsewhere its byte is 0.
  constexpr void add_step(row_step step, group const& g) {
    data_.add(step, 1, table_vectors(data_.picks()));
    std::uint64_t* const masks = data_.constant(0, 0);
    std::size_t const words = lanes_ / 8;
    std::uint32_t const unused = data_.has_permutes() ? 0 : 1;
    for (std::size_t i = 0; i < data_.picks() * words; ++i)
      masks[i] = unused * 0x0101010101010101ULL;
    each_pin(g, step.kind == row_kernel::narrow_tables,
             [&](std::uint32_t pick, std::uint32_t lane, std::uint32_t position) {
               data_.put(masks + pick * words, lane, unused ^ 1U << position % 8);
             });
  }

  constexpr void add_narrow(group const& g) {
    std::uint32_t const result =
        gives_bytes_ ? row_.take_words(lanes_ / 4, lanes_ / 4) : row_.take_mask(lanes_, spread_);
    add_step({.kind = row_kernel::narrow_tables,
              .result = result,
              .is_permuted = takes_any_byte_,
              .takes_bytes = takes_bytes_,
              .gives_bytes = gives_bytes_},
             g);
    std::uint64_t* const tables = data_.own_constant(0);
    std::size_t const table_bytes = table_vectors(data_.picks());
    std::size_t const words = lanes_ / 8;
    std::uint32_t lane = 0;
    for (std::uint32_t const index : g.fields) {
      field const& f = c_.fields.data()[index];
      std::uint32_t const truth_words = hardwire::detail::truth_words(f.operand_count);
      for (std::uint32_t bit = 0; bit < f.bits; ++bit, ++lane) {
        row_.positions(index)[bit] = 32 * result + (gives_bytes_ ? 8 * lane : lane);
        std::uint64_t truth[hardwire::detail::truth_words(max_blended_address_bits)] = {};
        hardwire::detail::extract_truth(c_.words.data() + f.first_word, f.operand_count, f.bits,
                                        bit, truth);
        // The table repeats, since bytes are taken with no test. An address bit that it lacks is
        // then the first byte of a source block, which is a whole mask like the others.
        for (std::uint32_t byte = 0; byte < table_bytes; ++byte)
          tables[byte * words + lane / 8] |= (truth[byte / 8 % truth_words] >> byte % 8 * 8 & 0xff)
                                             << lane % 8 * 8;
      }
    }
  }

  /// The results lie plane by plane.
  constexpr void add_wide(group const& g) {
    std::uint32_t const bits = c_.fields[g.fields[0]].bits;
    std::uint32_t const result = row_.take_words((bits * lanes_ + 31) / 32, 1);
    add_step({.kind = row_kernel::wide_tables, .result = result, .bits = bits, .results = g.lanes},
             g);
    for (std::uint32_t lane = 0; lane < g.lanes; ++lane) {
      for (std::uint32_t bit = 0; bit < bits; ++bit)
        row_.positions(g.fields[lane])[bit] = 32 * result + bit * lanes_ + lane;
      data_.put(data_.own_constant(0), 4 * lane, c_.fields[g.fields[lane]].first_word);
    }
  }

  circuit c_;
  row_builder& row_;
  pick_writer& data_;
  lane_planner& wide_;
  std::uint32_t lanes_;
  bool spread_ = false;
  bool gives_bytes_ = false;  ///< Of the stage being added.
  bool takes_bytes_ = false;  ///< Of the group being added, as is the next.
  bool takes_any_byte_ = false;
  /// The positions at which the last stages gave each wire a byte.
  std::uint32_t bytes_from_ = 0;
  std::uint32_t bytes_to_ = 0;
};

}  // namespace hardwire::cpu::detail
