#pragma once

#include <hardwire/circuit/arithmetic_gates.hpp>
#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/netlist.hpp>
#include <hardwire/circuit/table.hpp>
#include <hardwire/circuit/table_gates.hpp>
#include <hardwire/cpu/program.hpp>

#include <algorithm>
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

  constexpr block_graph(circuit const& c, buffer<std::uint32_t> const& live) {
    std::uint32_t wires = 0;
    first_net_.reserve(c.fields.size());
    for (field const& f : c.fields) {
      first_net_.push(wires);
      wires += f.bits;
    }
    nets_.resize(wires);
    for (std::size_t i = 0, bits = in_bits(c); i < bits; ++i) nets_.items[i] = list.fresh();

    auto const read = [this](std::uint32_t index) { return bits_of(index); };
    for (stage const& s : c.stages) {
      for (std::uint32_t i = s.first_field; i < s.end_field(); ++i) {
        if (live.items[i] == 0) continue;
        switch (s.kind) {
          case stage_kind::lookup:
            add_lookup(c, c.fields[i], live.items[i], bits_of(i));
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
    }
  }

  constexpr net* bits_of(std::uint32_t index) const {
    return nets_.items + first_net_.items[index];
  }

 private:
  constexpr void add_lookup(circuit const& c, field const& f, std::uint32_t wanted, net* results) {
    net address[max_address_bits] = {};
    std::uint32_t const* const wires = c.operands.data() + f.first_operand;
    for (std::uint32_t i = 0; i < f.operand_count; ++i)
      address[i] = nets_.items[first_net_.items[field_of(wires[i])] + bit_of(wires[i])];

    if (!synthesiser_.synthesise(list, c.words.data() + f.first_word, f, wanted, address,
                                 gather_cost(f), results))
      add_gather(f, address, results);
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

  buffer<std::uint32_t> first_net_;
  buffer<net> nets_;
  hardwire::detail::table_synthesiser synthesiser_;
};

}  // namespace hardwire::cpu::detail
