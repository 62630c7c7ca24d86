#pragma once

#include <hardwire/circuit/arithmetic_gates.hpp>
#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/fixed_point.hpp>
#include <hardwire/circuit/netlist.hpp>
#include <hardwire/circuit/table.hpp>
#include <hardwire/circuit/table_gates.hpp>
#include <hardwire/circuit/truth_table.hpp>
#include <hardwire/cpu/program.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace hardwire::cpu::detail {

/// How many gates take as long as gathering from this table does, conversions included. A table
/// whose decision diagram is larger is gathered. Fitted to timings of the loaded engine: a fixed
/// part for each byte of the entry, and a part for each cache line that a block can touch.
constexpr std::size_t gather_cost(field const& f) {
  std::size_t const lines = std::min<std::size_t>(f.word_count / 8, block_rows);
  return 176 * ((f.bits + 7) / 8) + lines / 2;
}

/// Likewise for a `select_tree`, against interpreted gates.
constexpr std::size_t tree_cost(std::uint32_t address_bits, std::uint32_t results) {
  return 7 + results * (1 + std::size_t{table_leaf_words(address_bits)});
}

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

/// A circuit as gates and kernel calls on values that have no place in memory yet.
class block_graph {
 public:
  struct call {
    block_step step;
    std::size_t gates_before;
  };

  hardwire::detail::netlist list;
  buffer<call> calls;
  buffer<net> arguments;  ///< The calls' operands and results.

  /// Trees beat interpreted gates, but not unrolled ones.
  constexpr block_graph(circuit const& c, buffer<std::uint32_t> const& live, bool with_trees)
      : with_trees_(with_trees) {
    std::uint32_t wires = 0;
    first_net_.reserve(c.fields.size());
    for (field const& f : c.fields) {
      first_net_.push(wires);
      wires += f.bits;
    }
    nets_.resize(wires);
    for (std::size_t i = 0, bits = in_bits(c); i < bits; ++i) nets_.items[i] = list.fresh();

    find_word_values(c, live);
    auto const read = [this](std::uint32_t index) { return bits_of(index); };
    for (stage const& s : c.stages) {
      for (std::uint32_t i = s.first_field; i < s.end_field(); ++i) {
        if (live.items[i] == 0) continue;
        switch (s.kind) {
          case stage_kind::lookup:
            if (words_.count > 0 && words_[i] == words_only)
              words_[i] = add_word_gather(c, c.fields[i]);
            else
              add_lookup(c, i, live.items[i]);
            break;
          case stage_kind::contract:
            i = add_node(c, i, std::min(node_end(c, s, i), i + max_contract_outputs)) - 1;
            break;
          case stage_kind::rescale:
            rescale_gates(list, c, c.fields[i], read, bits_of(i));
            break;
          case stage_kind::sum:
            sum_gates(list, c, c.fields[i], read, bits_of(i));
            break;
          case stage_kind::argmax:
            argmax_gates(list, c, c.fields[i], read, bits_of(i));
            break;
          case stage_kind::compare:
            compare_gates(list, c, c.fields[i], read, bits_of(i));
            break;
          case stage_kind::parity:
            parity_gates(list, c, c.fields[i], read, bits_of(i));
            break;
        }
      }
      // After the stage's gates, whose runs they would cut short.
      for (std::uint32_t const i : trees_) add_tree(c, c.fields[i], live.items[i], bits_of(i));
      trees_.count = 0;
    }
  }

  constexpr net* bits_of(std::uint32_t index) const {
    return nets_.items + first_net_.items[index];
  }

 private:
  /// In `words_`, for a table that only contractions read, and so never needs slicing.
  static constexpr net words_only = high;

  constexpr void find_word_values(circuit const& c, buffer<std::uint32_t> const& live) {
    if (std::ranges::none_of(c.stages,
                             [](stage const& s) { return s.kind == stage_kind::contract; }))
      return;
    words_.resize(c.fields.size(), low);
    for (stage const& s : c.stages) {
      for (std::uint32_t i = s.first_field; i < s.end_field(); ++i) {
        field const& f = c.fields[i];
        if (s.kind == stage_kind::lookup && entry_bits(f.bits) == 16 && f.operand_count <= 8)
          words_[i] = words_only;
        if (s.kind == stage_kind::contract || live[i] == 0) continue;
        for (std::uint32_t const operand : c.operands_of(f))
          words_[source_field(s.kind, operand)] = low;
      }
    }
    for (std::uint32_t const output : c.outputs) words_[output] = low;
    if (c.decision != no_field) words_[c.decision] = low;
  }

  constexpr void read_address(circuit const& c, field const& f, net* address) const {
    std::uint32_t const* const wires = c.operands.data() + f.first_operand;
    for (std::uint32_t i = 0; i < f.operand_count; ++i)
      address[i] = nets_.items[first_net_.items[field_of(wires[i])] + bit_of(wires[i])];
  }

  constexpr net add_word_gather(circuit const& c, field const& f) {
    net address[8] = {};
    read_address(c, f, address);
    net const index =
        add_call({.kind = kernel::to_lanes, .count = f.operand_count, .results = 1}, address);
    return add_call({.kind = kernel::gather_words,
                     .count = 1,
                     .results = 1,
                     .word = f.first_word,
                     .offset = 1U << f.operand_count,
                     .bits = f.bits},
                    &index);
  }

  constexpr net words_of(std::uint32_t index, std::uint32_t bits) {
    if (words_[index] != low) return words_[index];
    net extended[16] = {};
    for (std::uint32_t bit = 0; bit < 16; ++bit)
      extended[bit] = bits_of(index)[std::min(bit, bits - 1)];
    net const parts[] = {
        add_call({.kind = kernel::to_lanes, .count = 8, .results = 1}, extended),
        add_call({.kind = kernel::to_lanes, .count = 8, .results = 1}, extended + 8)};
    return words_[index] = add_call({.kind = kernel::join_bytes, .count = 2, .results = 1}, parts);
  }

  /// Some outputs of one node, in words and in slices. The slices go again where nothing reads
  /// them.
  constexpr std::uint32_t add_node(circuit const& c, std::uint32_t first, std::uint32_t end) {
    field const& f = c.fields[first];
    net operands[2 * max_bond] = {};
    for (std::uint32_t i = 0; i < f.operand_count; ++i)
      operands[i] = words_of(c.operands_of(f)[i], f.bits);
    bool const fits =
        std::ranges::all_of(c.fields.subspan(first, end - first),
                            [&](field const& own) { return sum_fits_32_bits(c, own); });
    net result = add_call({.kind = fits ? kernel::contract : kernel::contract_each_row,
                           .count = f.operand_count,
                           .results = end - first,
                           .word = f.first_word,
                           .offset = static_cast<std::uint32_t>(c.words[f.first_word]),
                           .bits = f.bits},
                          operands);
    for (std::uint32_t i = first; i < end; ++i, ++result) {
      words_[i] = result;
      for (std::uint32_t from = 0; from < f.bits; from += 8) {
        net const part = add_call(
            {.kind = kernel::split_words, .count = 1, .results = 1, .offset = from}, &result);
        net const slices = add_call({.kind = kernel::to_sliced, .count = 1, .results = 8}, &part);
        for (std::uint32_t bit = from; bit < std::min(from + 8, f.bits); ++bit)
          bits_of(i)[bit] = slices + bit - from;
      }
    }
    return end;
  }

  constexpr void add_lookup(circuit const& c, std::uint32_t index, std::uint32_t wanted) {
    field const& f = c.fields[index];
    net* const results = bits_of(index);
    net address[max_address_bits] = {};
    read_address(c, f, address);
    std::size_t budget = gather_cost(f);
    bool suits_tree = false;
    if (with_trees_ && f.operand_count >= min_tree_bits && f.operand_count <= max_tree_bits) {
      std::size_t const cost =
          tree_cost(f.operand_count, static_cast<std::uint32_t>(std::popcount(wanted)));
      suits_tree = cost < budget;
      budget = std::min(budget, cost);
    }
    if (!is_crowded_hash_table(c, f, budget) &&
        synthesiser_.synthesise(list, c.words.data() + f.first_word, f, wanted, address, budget,
                                results))
      return;
    if (suits_tree)
      trees_.push(index);
    else
      add_gather(f, address, results);
  }

  constexpr void add_tree(circuit const& c, field const& f, std::uint32_t wanted, net* results) {
    net address[max_tree_bits] = {};
    read_address(c, f, address);
    net result = add_call({.kind = kernel::select_tree,
                           .count = f.operand_count,
                           .results = static_cast<std::uint32_t>(std::popcount(wanted))},
                          address);
    for (std::uint32_t bit = 0; bit < f.bits; ++bit) {
      if ((wanted >> bit & 1) == 0) continue;
      results[bit] = result++;
      std::uint64_t truth[hardwire::detail::truth_words(max_tree_bits)] = {};
      hardwire::detail::extract_truth(c.words.data() + f.first_word, f.operand_count, f.bits, bit,
                                      truth);
      for (std::uint32_t w = 0; w < table_leaf_words(f.operand_count); ++w) {
        auto const four = static_cast<std::uint32_t>(truth[w / 4] >> w % 4 * 16);
        arguments.push(
            8 * ((four & 0xf) | (four & 0xf0) << 4 | (four & 0xf00) << 8 | (four & 0xf000) << 12));
      }
    }
  }

  /// Gathers whole bytes. Where several entries share one, gates choose among them afterwards.
  constexpr void add_gather(field const& f, net const* address, net* results) {
    std::uint32_t const stride = entry_bits(f.bits);
    std::uint32_t const inside = stride < 8 ? index_bits(8 / stride) : 0;
    std::uint32_t const outside = f.operand_count - std::min(inside, f.operand_count);
    if (stride <= 8 && outside >= min_permuted_bits && outside <= max_permuted_bits) {
      net const first = add_call(
          {.kind = kernel::gather_slices, .count = outside, .results = 8, .word = f.first_word},
          address + inside);
      for (std::uint32_t bit = 0; bit < f.bits; ++bit)
        results[bit] = choose(first + bit, stride, address, inside);
      return;
    }
    net index[3] = {};
    std::uint32_t index_bytes = 0;
    for (std::uint32_t bit = inside; bit < f.operand_count; bit += 8)
      index[index_bytes++] = add_call(
          {.kind = kernel::to_lanes, .count = std::min(8U, f.operand_count - bit), .results = 1},
          address + bit);

    for (std::uint32_t byte = 0; 8 * byte < f.bits; ++byte) {
      net const gathered = add_call({.kind = kernel::gather,
                                     .count = index_bytes,
                                     .results = 1,
                                     .word = f.first_word,
                                     .offset = byte,
                                     .entry_shift = stride / 16},
                                    index);
      net const first = add_call({.kind = kernel::to_sliced, .count = 1, .results = 8}, &gathered);
      for (std::uint32_t bit = 0; bit < 8 && 8 * byte + bit < f.bits; ++bit)
        results[8 * byte + bit] = choose(first + bit, stride, address, inside);
    }
  }

  constexpr net choose(net first, std::uint32_t stride, net const* address, std::uint32_t bits) {
    if (bits == 0) return first;
    net const if_clear = choose(first, stride, address, bits - 1);
    net const if_set = choose(first + (stride << (bits - 1)), stride, address, bits - 1);
    return list.select(address[bits - 1], if_set, if_clear);
  }

  /// Returns the first of the results, which are numbered in order.
  constexpr net add_call(block_step step, net const* operands) {
    step.first = arguments.size();
    arguments.append({operands, step.count});
    for (std::uint32_t i = 0; i < step.results; ++i) arguments.push(list.fresh());
    calls.push({step, list.gates.count});
    return list.nets - step.results;
  }

  buffer<std::uint32_t> first_net_;
  bool with_trees_;
  buffer<std::uint32_t> trees_;  ///< The tables of this stage that wait for `add_tree`.
  buffer<net> nets_;
  buffer<net> words_;  ///< Each field in words, or `low`. Empty without contractions.
  hardwire::detail::table_synthesiser synthesiser_;
};

}  // namespace hardwire::cpu::detail
