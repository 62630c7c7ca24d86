#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/netlist.hpp>
#include <hardwire/circuit/truth_table.hpp>

#include <cstddef>
#include <cstdint>

namespace hardwire::detail {

/// Turns tables into gates: one decision diagram a table, shared by its output bits, with the most
/// influential address bit at the root.
class table_synthesiser {
 public:
  /// Sets `results[bit]` for each bit in the mask `wanted`. Gives up, and adds nothing, where that
  /// takes more than `budget` gates.
  constexpr bool synthesise(netlist& list, std::uint64_t const* table, field const& f,
                            std::uint32_t wanted, net const* address, std::size_t budget,
                            net* results) {
    std::uint32_t const variables = f.operand_count;
    std::uint32_t const words = truth_words(variables);
    std::uint32_t functions = 0;
    truths_.resize(std::size_t{words} * f.bits);
    for (std::uint32_t bit = 0; bit < f.bits; ++bit)
      if (wanted >> bit & 1)
        extract_truth(table, variables, f.bits, bit, truths_.items + words * functions++);
    order_variables(address, variables, functions);

    std::size_t const gates_before = list.gates.count;
    list_ = &list;
    gate_limit_ = gates_before + budget;
    ++generation_;
    if (memo_.count < 2 * budget + 64) memo_.resize(2 * budget + 64, {});
    std::uint64_t const* truth = truths_.items;
    for (std::uint32_t bit = 0; bit < f.bits; ++bit) {
      if ((wanted >> bit & 1) == 0) continue;
      results[bit] = node(truth, variables);
      truth += words;
    }
    if (list.gates.count <= gate_limit_) return true;
    list.gates.count = gates_before;
    return false;
  }

 private:
  struct memo_entry {
    std::uint64_t key;
    std::uint32_t generation;
    std::uint32_t level;
    net result;
  };

  constexpr void order_variables(net const* address, std::uint32_t variables,
                                 std::uint32_t functions) {
    std::uint32_t const words = truth_words(variables);
    std::uint64_t weight[max_address_bits] = {};
    for (std::uint32_t v = 0; v < variables; ++v) {
      variable_[v] = address[v];
      // High output bits count for more: nearly any address bit flips a low one.
      for (std::uint32_t n = 0; n < functions; ++n)
        weight[v] += std::uint64_t{influence(truths_.items + n * words, words, v)} << n;
    }
    for (std::uint32_t top = variables; top-- > 1;) {
      std::uint32_t best = top;
      for (std::uint32_t v = 0; v < top; ++v)
        if (weight[v] > weight[best]) best = v;
      if (best == top) continue;
      swap_variables(truths_.items, words * functions, best, top);
      weight[best] = weight[top];
      net const moved = variable_[best];
      variable_[best] = variable_[top];
      variable_[top] = moved;
    }
  }

  /// The entry that holds this node, or the free one where it belongs.
  constexpr memo_entry* find(std::uint64_t key, std::uint32_t level) {
    std::size_t at =
        static_cast<std::size_t>((key + level) * 0x9e3779b97f4a7c15 >> 40) % memo_.count;
    memo_entry* entry = memo_.items + at;
    while (entry->generation == generation_ && (entry->key != key || entry->level != level))
      entry = memo_.items + ++at % memo_.count;
    return entry;
  }

  constexpr net node(std::uint64_t const* truth, std::uint32_t level) {
    if (level <= 6) return word_node(*truth, level);
    if (list_->gates.count > gate_limit_) return low;
    net const if_clear = node(truth, level - 1);
    net const if_set = node(truth + (1U << (level - 7)), level - 1);
    if (if_set == if_clear) return if_set;
    std::uint64_t const key = std::uint64_t{if_set} << 32 | if_clear;
    memo_entry* const entry = find(key, level);
    return entry->generation == generation_ ? entry->result : add(key, level, if_set, if_clear);
  }

  constexpr net word_node(std::uint64_t truth, std::uint32_t level) {
    if (truth == 0 || list_->gates.count > gate_limit_) return low;
    if (truth == ~0ULL) return high;
    std::uint32_t const distance = 1U << (level - 1);
    std::uint64_t const set = truth & variable_mask[level - 1];
    std::uint64_t const clear = truth ^ set;
    if (set >> distance == clear) return word_node(truth, level - 1);
    if (memo_entry* const entry = find(truth, level); entry->generation == generation_)
      return entry->result;
    net const if_clear = word_node(clear | clear << distance, level - 1);
    net const if_set = word_node(set | set >> distance, level - 1);
    return add(truth, level, if_set, if_clear);
  }

  constexpr net add(std::uint64_t key, std::uint32_t level, net if_set, net if_clear) {
    net const next = list_->nets;
    net const result = list_->select(variable_[level - 1], if_set, if_clear);
    // Remembering only new gates keeps the memo under the budget, so it never fills.
    if (result == next) *find(key, level) = {key, generation_, level, result};
    return result;
  }

  netlist* list_ = nullptr;
  std::size_t gate_limit_ = 0;
  std::uint32_t generation_ = 0;
  net variable_[max_address_bits] = {};
  buffer<std::uint64_t> truths_;
  buffer<memo_entry> memo_;
};

}  // namespace hardwire::detail
