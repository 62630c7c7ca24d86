#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/fixed_point.hpp>
#include <hardwire/circuit/table.hpp>
#include <hardwire/circuit/truth_table.hpp>
#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/row_builder.hpp>
#include <hardwire/cpu/row_lanes.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

// One row alone has no rows to spread over the lanes, so a vector holds many tables instead.
namespace hardwire::cpu::detail {

/// Past this, choosing among a table's bytes with vector blends loses to a gather.
inline constexpr std::uint32_t max_blended_address_bits = 9;
/// Two bytes a lane.
inline constexpr std::uint32_t max_shuffled_address_bits = 16;

/// Where the parts of a vector step's data start, in vectors. First comes a mask for each address
/// bit, to find it in its byte. Then the tables: a vector for each of their bytes if narrow, or
/// else each one's first word in the circuit. Then, for each source block, that byte's index for
/// each address bit. Last, the offset of each source block.
struct shuffle_layout {
  std::size_t address_bits;

  constexpr bool is_narrow() const { return address_bits <= max_blended_address_bits; }
  constexpr std::size_t tables() const { return address_bits; }
  constexpr std::size_t indices(std::size_t source) const {
    return tables() + (is_narrow() ? (std::size_t{1} << address_bits) / 8 : sizeof(std::uint32_t)) +
           source * address_bits;
  }
};

/// Gathers a stage's tables into vectors. A narrow table takes a lane for each of its output bits.
/// A wide one takes a byte lane here, or goes to the `lane_planner`.
class table_grouper {
 public:
  constexpr table_grouper(owned_program& p, circuit const& c, row_builder& row, lane_planner& wide,
                          std::uint32_t lanes)
      : p_(p), c_(c), row_(row), wide_(wide), lanes_(lanes) {}

  constexpr void add_stage(std::span<std::uint32_t const> fields) {
    buffer<std::uint32_t> narrow;
    buffer<std::uint32_t> wide;
    std::size_t bits = 0;
    shuffle_layout widest{3};
    for (std::uint32_t const index : fields) {
      field const& f = c_.fields[index];
      if (f.operand_count == 1 && f.bits == 1 && (c_.words[f.first_word] & 3) == 2) {
        row_.positions(index)[0] = row_.position_of(c_.operands[f.first_operand]);
      } else if (f.operand_count <= max_blended_address_bits && f.bits <= lanes_) {
        narrow.push(index);
        bits += f.bits;
        widest.address_bits = std::max<std::size_t>(widest.address_bits, f.operand_count);
      } else {
        wide.push(index);
      }
    }
    if (narrow.count > 0 &&
        (bits + lanes_ - 1) / lanes_ * (30 + 3 * widest.indices(2) / 2) >
            (4 * narrow.count + lanes_ - 1) / lanes_ * (lane_planner::gather_cost + 30)) {
      wide.append(narrow.span());
      narrow.count = 0;
    }
    spread_ = bits <= std::size_t{max_spread_results} * lanes_;
    group g;
    for (std::uint32_t const index : narrow) join(g, index, c_.fields[index].bits);
    flush(g);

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
  struct group {
    buffer<std::uint32_t> fields;
    std::uint32_t lanes = 0;
  };

  constexpr void join(group& g, std::uint32_t index, std::uint32_t lanes) {
    if (g.lanes + lanes > lanes_) flush(g);
    g.fields.push(index);
    g.lanes += lanes;
  }

  /// One vector step, unless the tables are so few or their sources so scattered that scalar code
  /// is cheaper.
  constexpr void flush(group& g) {
    layout_.address_bits = 3;
    blocks_.count = 0;
    std::size_t scalar_cost = 0;
    for (std::uint32_t const index : g.fields) {
      field const& f = c_.fields[index];
      layout_.address_bits = std::max<std::size_t>(layout_.address_bits, f.operand_count);
      scalar_cost += 2 * f.operand_count + 8;
      std::uint32_t const* const wires = c_.operands.data() + f.first_operand;
      for (std::uint32_t i = 0; i < f.operand_count; ++i)
        if (std::uint32_t const block = row_.position_of(wires[i]) / state_block_bits;
            rank(block) == blocks_.count)
          blocks_.push(block);
    }
    if (blocks_.count > 0 && layout_.indices(blocks_.count) <= scalar_cost)
      layout_.is_narrow() ? add_narrow(g.fields.span()) : add_wide(g.fields.span());
    else
      for (std::uint32_t const index : g.fields) row_.add_scalar_lookup(index);
    g.fields.count = g.lanes = 0;
  }

  /// Adds the step and returns its data, in which every lane reads bit 0 of no byte, which is 0.
  constexpr std::uint64_t* add_step(row_step step) {
    std::size_t const first = step.first = p_.shuffles.size();
    step.count = blocks_.size();
    step.address_bits = static_cast<std::uint32_t>(layout_.address_bits);
    p_.row_steps.push(step);
    std::size_t const words = lanes_ / 8;
    p_.shuffles.resize(first + layout_.tables() * words, 0x0101010101010101);
    p_.shuffles.resize(first + layout_.indices(0) * words, 0);
    p_.shuffles.resize(first + layout_.indices(blocks_.count) * words, 0x8080808080808080);
    for (std::uint64_t const block : blocks_) p_.shuffles.push(block * (state_block_bits / 8));
    p_.shuffles.resize((p_.shuffles.count + words - 1) / words * words);
    return p_.shuffles.items + first;
  }

  constexpr void add_narrow(std::span<std::uint32_t const> fields) {
    std::uint32_t const result = row_.take_mask(lanes_, spread_);
    std::uint64_t* const data = add_step({.kind = row_kernel::narrow_tables, .result = result});
    std::size_t const words = lanes_ / 8;
    std::uint32_t lane = 0;
    for (std::uint32_t const index : fields) {
      field const& f = c_.fields[index];
      for (std::uint32_t bit = 0; bit < f.bits; ++bit, ++lane) {
        row_.positions(index)[bit] = 32 * result + lane;
        set_address(data, lane, f);
        std::uint64_t truth[hardwire::detail::truth_words(max_blended_address_bits)] = {};
        hardwire::detail::extract_truth(c_.words.data() + f.first_word, f.operand_count, f.bits,
                                        bit, truth);
        std::uint64_t* const table = data + layout_.tables() * words + lane / 8;
        for (std::uint32_t byte = 0; 8 * byte < 1U << f.operand_count; ++byte)
          table[byte * words] |= (truth[byte / 8] >> byte % 8 * 8 & 0xff) << lane % 8 * 8;
      }
    }
  }

  /// The results lie plane by plane.
  constexpr void add_wide(std::span<std::uint32_t const> fields) {
    std::uint32_t const bits = c_.fields[fields[0]].bits;
    auto const tables = static_cast<std::uint32_t>(fields.size());
    std::uint32_t const result = row_.take_words((bits * lanes_ + 31) / 32, 1);
    std::uint64_t* const data = add_step(
        {.kind = row_kernel::wide_tables, .result = result, .constant = tables, .bits = bits});
    for (std::uint32_t lane = 0; lane < tables; ++lane) {
      field const& f = c_.fields[fields[lane]];
      for (std::uint32_t bit = 0; bit < bits; ++bit)
        row_.positions(fields[lane])[bit] = 32 * result + bit * lanes_ + lane;
      set_address(data, lane, f);
      data[layout_.tables() * lanes_ / 8 + lane / 2] |= std::uint64_t{f.first_word}
                                                        << lane % 2 * 32;
    }
  }

  constexpr void set_address(std::uint64_t* data, std::uint32_t lane, field const& f) const {
    std::uint64_t* const column = data + lane / 8;
    std::size_t const words = lanes_ / 8;
    std::uint32_t const shift = lane % 8 * 8;
    std::uint32_t const* const wires = c_.operands.data() + f.first_operand;
    for (std::uint32_t i = 0; i < f.operand_count; ++i) {
      std::uint32_t const position = row_.position_of(wires[i]);
      column[i * words] ^= (1ULL ^ 1ULL << position % 8) << shift;
      column[(layout_.indices(rank(position / state_block_bits)) + i) * words] ^=
          (0x80ULL ^ position % state_block_bits / 8) << shift;
    }
  }

  constexpr std::size_t rank(std::uint32_t block) const {
    std::size_t i = 0;
    while (i < blocks_.count && blocks_.items[i] != block) ++i;
    return i;
  }

  owned_program& p_;
  circuit c_;
  row_builder& row_;
  lane_planner& wide_;
  std::uint32_t lanes_;
  bool spread_ = false;
  shuffle_layout layout_{};  ///< Of the group being added, as is the next.
  buffer<std::uint64_t> blocks_;
};

/// Plans one row. `results` are the fields of `p.ports`.
constexpr void plan_row(owned_program& p, circuit const& c, buffer<std::uint32_t> const& live,
                        std::span<std::uint32_t const> results, std::uint32_t lanes) {
  row_builder row(p, c);
  lane_planner vectors(p, c, row, lanes);
  table_grouper tables(p, c, row, vectors, lanes);
  row.place_inputs(lanes);
  for (stage const& s : c.stages) {
    buffer<std::uint32_t> fields;
    for (std::uint32_t i = s.first_field; i < s.end_field(); ++i)
      if (live[i] != 0) fields.push(i);
    switch (s.kind) {
      case stage_kind::lookup:
        tables.add_stage(fields.span());
        break;
      case stage_kind::sum:
        for (std::uint32_t const index : fields) row.add_sum(index);
        break;
      case stage_kind::argmax:
        for (std::uint32_t const index : fields) row.add_argmax(index);
        break;
      case stage_kind::contract:
        for (std::size_t i = 0; i < fields.count;) {
          std::size_t const done = vectors.add_contractions(fields.span().subspan(i));
          i += done;
          if (done > 0) continue;
          std::uint32_t const first = fields[i];
          std::uint32_t const end = std::min(node_end(c, s, first), first + max_contract_outputs);
          row.add_node(first, end);
          while (i < fields.count && fields[i] < end) ++i;
        }
        break;
      case stage_kind::rescale:
        for (std::uint32_t const index : fields) row.add_rescale(index);
        break;
      case stage_kind::compare:
        vectors.add_compares(fields.span(), live);
        break;
      case stage_kind::parity:
        vectors.add_parities(fields.span());
        break;
    }
  }
  if (c.decision != no_field) p.ports[results.size() - 1].word = row.word_of(c.decision);
  p.sizes.decision_steps = p.row_steps.size();
  row.unpack(c.outputs);
  for (std::size_t i = 0; i < c.outputs.size(); ++i) p.ports[i].word = row.word_of(results[i]);
  p.sizes.state_words = row.words() + state_block_bits / 32;
}

}  // namespace hardwire::cpu::detail
