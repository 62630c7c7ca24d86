#pragma once

#include <hardwire/circuit/arithmetic_gates.hpp>
#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/fixed_point.hpp>
#include <hardwire/circuit/netlist.hpp>
#include <hardwire/circuit/table.hpp>
#include <hardwire/circuit/table_gates.hpp>
#include <hardwire/circuit/truth_table.hpp>
#include <hardwire/cpu/block_tables.hpp>
#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/wire_array.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace hardwire::cpu::detail {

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
  buffer<std::uint64_t> byte_tables;

  constexpr block_graph(circuit const& c, buffer<std::uint32_t> const& live, vector_target target,
                        bool may_unroll)
      : has_permutes_(target.has_permutes), may_unroll_(may_unroll), nets_(c) {
    net* const inputs = bits_of(0);
    for (std::size_t i = 0, bits = in_bits(c); i < bits; ++i) inputs[i] = list.fresh();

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
      add_permutes(c);
    }
  }

  constexpr net* bits_of(std::uint32_t index) const { return nets_.of_field(index); }

 private:
  /// Past this the compiler would take too long to copy more tables, so they are gathered in place.
  static constexpr std::size_t max_baked_table_words = std::size_t{1} << 19;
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
    for (std::uint32_t i = 0; i < f.operand_count; ++i) address[i] = nets_.of_wire(wires[i]);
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
    buffer<std::uint32_t>* waiting = nullptr;
    if (byte_table const bytes(f); has_permutes_ && bytes.exists()) {
      if (!may_unroll_ || byte_tables.count < max_baked_table_words) {
        budget = bytes.cost(may_unroll_);
        waiting = &permutes_;
      }
    } else if (!may_unroll_ && f.operand_count >= min_tree_bits &&
               f.operand_count <= max_tree_bits) {
      std::size_t const cost =
          tree_cost(f.operand_count, static_cast<std::uint32_t>(std::popcount(wanted)));
      if (cost < budget) waiting = &trees_;
      budget = std::min(budget, cost);
    }
    if (!is_crowded_hash_table(c, f, budget) &&
        synthesiser_.synthesise(list, c.words.data() + f.first_word, f, wanted, address, budget,
                                results))
      return;
    if (waiting != nullptr)
      waiting->push(index);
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

  /// Shape by shape, so that each kernel gets a long run.
  constexpr void add_permutes(circuit const& c) {
    while (permutes_.count > 0) {
      byte_table const bytes(c.fields[permutes_[0]]);
      std::size_t left = 0;
      for (std::uint32_t const index : permutes_) {
        field const& f = c.fields[index];
        if (byte_table(f).shape() != bytes.shape()) {
          permutes_.items[left++] = index;
          continue;
        }
        net address[max_address_bits] = {};
        read_address(c, f, address);
        net const first = add_call({.kind = kernel::permute,
                                    .count = bytes.inside + bytes.index_bits,
                                    .results = f.bits,
                                    .word = byte_tables.size(),
                                    .entry_shift = bytes.index_bits,
                                    .bits = bytes.width},
                                   address);
        for (std::uint32_t bit = 0; bit < f.bits; ++bit) bits_of(index)[bit] = first + bit;
        bytes.append(c.words.data() + f.first_word, f.word_count, byte_tables);
      }
      permutes_.count = left;
    }
  }

  /// Gathers whole bytes. Where several entries share one, gates choose among them afterwards.
  constexpr void add_gather(field const& f, net const* address, net* results) {
    std::uint32_t const stride = entry_bits(f.bits);
    std::uint32_t const inside = stride < 8 ? index_bits(8 / stride) : 0;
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

  bool has_permutes_;
  bool may_unroll_;
  buffer<std::uint32_t> trees_;     ///< The tables of this stage that wait for `add_tree`.
  buffer<std::uint32_t> permutes_;  ///< Likewise.
  wire_array nets_;
  buffer<net> words_;  ///< Each field in words, or `low`. Empty without contractions.
  hardwire::detail::table_synthesiser synthesiser_;
};

}  // namespace hardwire::cpu::detail
