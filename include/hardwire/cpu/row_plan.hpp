#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/fixed_point.hpp>
#include <hardwire/circuit/table.hpp>
#include <hardwire/circuit/truth_table.hpp>
#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/row_builder.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

// One row alone has no rows to spread over the lanes, so a vector holds many tables instead.
namespace hardwire::cpu::detail {

/// Past this, choosing among a table's bytes with vector blends loses to a scalar load.
inline constexpr std::uint32_t max_blended_address_bits = 9;
/// Two bytes a lane.
inline constexpr std::uint32_t max_shuffled_address_bits = 16;

/// Where the parts of a vector step's data start, in vectors. First comes a mask for each address
/// bit, to find it in its byte. Then the tables: a vector for each of their bytes if narrow, or
/// else each one's first word in the circuit. Then, for each source block, that byte's index for
/// each address bit. Last, the number of each source block.
struct shuffle_layout {
  std::size_t address_bits;

  constexpr bool is_narrow() const { return address_bits <= max_blended_address_bits; }
  constexpr std::size_t tables() const { return address_bits; }
  constexpr std::size_t indices(std::size_t source) const {
    return tables() + (is_narrow() ? (std::size_t{1} << address_bits) / 8 : sizeof(std::uint32_t)) +
           source * address_bits;
  }
};

/// Gathers a stage's tables into vectors. A narrow table takes a lane for each of its output bits,
/// and a wide one takes one lane.
class table_grouper {
 public:
  constexpr table_grouper(owned_program& p, circuit const& c, row_builder& row, std::uint32_t lanes)
      : p_(p), c_(c), row_(row), lanes_(lanes) {}

  constexpr void add_stage(stage const& s, buffer<std::uint32_t> const& live) {
    std::uint32_t stage_bits = 0;
    for (std::uint32_t i = s.first_field; i < s.end_field(); ++i)
      if (live[i] != 0) stage_bits += c_.fields[i].bits;
    spread_ = stage_bits <= max_spread_results * lanes_;

    group narrow;
    group wide;
    for (std::uint32_t i = s.first_field; i < s.end_field(); ++i) {
      field const& f = c_.fields[i];
      if (live[i] == 0) continue;
      if (f.operand_count <= max_blended_address_bits && f.bits <= lanes_) {
        join(narrow, i, f.bits);
      } else if (f.operand_count <= max_shuffled_address_bits && f.bits <= 8 && lanes_ > 0) {
        if (wide.lanes > 0 && c_.fields[wide.fields[0]].bits != f.bits) flush(wide);
        join(wide, i, 1);
      } else {
        row_.add_scalar_lookup(i);
      }
    }
    flush(narrow);
    flush(wide);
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
    if (layout_.indices(blocks_.count) <= scalar_cost)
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
    p_.shuffles.append(blocks_.span());
    p_.shuffles.resize((p_.shuffles.count + words - 1) / words * words);
    return p_.shuffles.items + first;
  }

  constexpr void add_narrow(std::span<std::uint32_t const> fields) {
    constexpr std::uint32_t block_words = state_block_bits / 32;
    std::uint32_t const result = spread_ ? row_.take_words(block_words, block_words)
                                         : row_.take_words((lanes_ + 31) / 32, 1);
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
  std::uint32_t lanes_;
  bool spread_ = false;
  shuffle_layout layout_{};  ///< Of the group being added, as is the next.
  buffer<std::uint64_t> blocks_;
};

/// Plans one row. `results` are the fields of `p.ports`.
constexpr void plan_row(owned_program& p, circuit const& c, buffer<std::uint32_t> const& live,
                        std::span<std::uint32_t const> results, std::uint32_t lanes) {
  row_builder row(p, c);
  table_grouper tables(p, c, row, lanes);
  row.place_inputs(lanes);
  for (stage const& s : c.stages) {
    auto const each_field = [&](void (row_builder::*add)(std::uint32_t)) {
      for (std::uint32_t i = s.first_field; i < s.end_field(); ++i)
        if (live[i] != 0) (row.*add)(i);
    };
    switch (s.kind) {
      case stage_kind::lookup:
        tables.add_stage(s, live);
        break;
      case stage_kind::sum:
        each_field(&row_builder::add_sum);
        break;
      case stage_kind::argmax:
        each_field(&row_builder::add_argmax);
        break;
      case stage_kind::contract:
        for (std::uint32_t i = s.first_field; i < s.end_field(); ++i) {
          if (live[i] == 0) continue;
          std::uint32_t const end = std::min(node_end(c, s, i), i + max_contract_outputs);
          row.add_node(std::exchange(i, end - 1), end);
        }
        break;
      case stage_kind::rescale:
        each_field(&row_builder::add_rescale);
        break;
      case stage_kind::compare:
        each_field(&row_builder::add_compare);
        break;
      case stage_kind::parity:
        each_field(&row_builder::add_parity);
        break;
    }
  }
  if (c.decision != no_field) p.ports[results.size() - 1].word = row.word_of(c.decision);
  p.sizes.decision_steps = p.row_steps.size();
  for (std::size_t i = 0; i < c.outputs.size(); ++i) p.ports[i].word = row.word_of(results[i]);
  p.sizes.state_words = row.words() + state_block_bits / 32;
}

}  // namespace hardwire::cpu::detail
