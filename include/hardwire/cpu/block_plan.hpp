#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/cpu/block_graph.hpp>
#include <hardwire/cpu/program.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

namespace hardwire::cpu::detail {

/// Gives values slots while walking backwards: a value takes one at its last use and returns it
/// where it is made. So one that has none by then is never read.
class slot_allocator {
 public:
  /// Takes results that nothing reads.
  static constexpr std::uint32_t discard = 2;

  constexpr explicit slot_allocator(net nets) : slot_(nets, discard) {
    slot_[low] = low;
    slot_[high] = high;
  }

  constexpr std::uint32_t total() const { return total_; }
  constexpr std::uint32_t slot_of(net value) const { return slot_.items[value]; }

  constexpr std::uint32_t read(net value, layout shape = layout::sliced) {
    std::uint32_t& slot = slot_.items[value];
    if (slot != discard) return slot;
    buffer<std::uint32_t>& free = free_[static_cast<std::uint32_t>(shape) / 8];
    if (free.count > 0) return slot = free.items[--free.count];
    slot = total_;
    total_ += static_cast<std::uint32_t>(shape);
    return slot;
  }

  constexpr void release(std::uint32_t slot, layout shape = layout::sliced) {
    if (slot != discard) free_[static_cast<std::uint32_t>(shape) / 8].push(slot);
  }

 private:
  buffer<std::uint32_t> slot_;
  buffer<std::uint32_t> free_[3];  ///< By layout.
  std::uint32_t total_ = discard + static_cast<std::uint32_t>(layout::words);
};

/// Sorts gates by their depth among themselves, then by kind. A counting sort, since it also runs
/// in the compiler. `level` is zero for every net, before and after.
constexpr void sort_window(gate* gates, std::size_t count, std::uint32_t* level) {
  constexpr std::uint32_t kinds = 3;
  buffer<gate> const unsorted({gates, count});
  buffer<std::uint32_t> starts;
  for (gate const& g : unsorted) {
    std::uint32_t depth = level[g.a] > level[g.b] ? level[g.a] : level[g.b];
    if (level[g.c] > depth) depth = level[g.c];
    level[g.out] = ++depth;
    if (starts.count <= kinds * depth + kinds) starts.resize(kinds * depth + kinds + 1);
    ++starts.items[kinds * depth + static_cast<std::uint32_t>(g.kind) + 1];
  }
  for (std::size_t i = 1; i < starts.count; ++i) starts.items[i] += starts.items[i - 1];
  for (gate const& g : unsorted) {
    gates[starts.items[kinds * level[g.out] + static_cast<std::uint32_t>(g.kind)]++] = g;
    level[g.out] = 0;
  }
}

/// Straight-line code wants a gate next to those it reads, in registers. An interpreter passes
/// every value through memory, and stalls unless they are far apart. Window by window, so that the
/// values in flight fit L1.
constexpr void sort_by_level(block_graph& graph) {
  constexpr std::size_t window = 1024;
  buffer<std::uint32_t> level(graph.list.nets);
  std::size_t first = 0;
  for (std::size_t call = 0; call <= graph.calls.count; ++call) {
    std::size_t const end =
        call < graph.calls.count ? graph.calls[call].gates_before : graph.list.gates.count;
    for (; first < end; first += window)
      sort_window(graph.list.gates.items + first, std::min(window, end - first), level.items);
    first = end;
  }
}

/// Turns a call's arguments into slots, or gives it no results where none is read.
constexpr void place_call(block_step& step, net* arguments, slot_allocator& slots) {
  auto const [takes, gives] = signature_of(step.kind);
  net* const results = arguments + step.count;
  bool is_read = false;
  for (std::uint32_t i = 0; i < step.results; ++i) {
    results[i] = slots.slot_of(results[i]);
    is_read |= results[i] != slot_allocator::discard;
  }
  if (!is_read) {
    step.results = 0;
    return;
  }
  // Operands first, so that no kernel writes over what it reads.
  for (std::uint32_t i = 0; i < step.count; ++i) arguments[i] = slots.read(arguments[i], takes);
  for (std::uint32_t i = 0; i < step.results; ++i) slots.release(results[i], gives);
}

/// Rewrites the graph in place, from values to slots. A gate that is never read gets `discard`.
constexpr void place_values(block_graph& graph, slot_allocator& slots) {
  gate* const gates = graph.list.gates.items;
  gate* g = gates + graph.list.gates.count;
  for (std::size_t c = graph.calls.count;; --c) {
    for (gate* const stop = c == 0 ? gates : gates + graph.calls[c - 1].gates_before; g != stop;) {
      gate const was = *--g;
      std::uint32_t const out = slots.slot_of(was.out);
      slots.release(out);
      if (out == slot_allocator::discard)
        g->out = out;
      else
        *g = {was.kind, out, slots.read(was.a), slots.read(was.b), slots.read(was.c)};
    }
    if (c == 0) return;
    block_step& step = graph.calls[c - 1].step;
    place_call(step, graph.arguments.items + step.first, slots);
  }
}

constexpr void append_gates(owned_program& p, gate const* g, gate const* end) {
  block_step* run = nullptr;

  for (; g != end; ++g) {
    if (g->out == slot_allocator::discard) continue;
    if (run == nullptr || static_cast<std::uint32_t>(g->kind) != run->offset) {
      p.block_steps.push({.kind = kernel::gates,
                          .first = p.gates.size(),
                          .offset = static_cast<std::uint32_t>(g->kind)});
      run = p.block_steps.end() - 1;
    }
    ++run->count;
    p.gates.items[p.gates.count++] = *g;
  }
}

constexpr void count_permute_runs(buffer<block_step>& steps) {
  block_step next{};
  for (block_step* step = steps.end(); step != steps.items; next = *step) {
    if ((--step)->kind != kernel::permute) continue;
    bool const continues = next.kind == kernel::permute && next.count == step->count &&
                           next.entry_shift == step->entry_shift && next.bits == step->bits;
    step->offset = continues ? next.offset + 1 : 1;
  }
}

/// Plans a block of rows. `results` are the fields of `p.ports`.
constexpr void plan_block(owned_program& p, circuit const& c, buffer<std::uint32_t> const& live,
                          std::span<std::uint32_t const> results, vector_target target,
                          std::size_t max_unrolled_gates) {
  bool const never_unrolled = max_unrolled_gates == 0;
  block_graph graph(c, live, target, !never_unrolled);
  p.vectors.swap(graph.byte_tables);
  p.sizes.is_interpreted = never_unrolled || graph.list.gates.count > max_unrolled_gates;
  if (p.sizes.is_interpreted) sort_by_level(graph);
  slot_allocator slots(graph.list.nets);
  p.sizes.packed_bytes = static_cast<std::uint32_t>((in_bits(c) + 7) / 8);
  std::size_t const code_slots = std::size_t{p.sizes.planes} * c.inputs;
  p.slots.resize(code_slots + std::size_t{8} * p.sizes.packed_bytes, slot_allocator::discard);
  for (std::size_t i = 0; i < results.size(); ++i) {
    p.ports[i].first_slot = p.slots.size();
    for (std::uint32_t bit = 0; bit < p.ports[i].bits; ++bit)
      p.slots.push(slots.read(graph.bits_of(results[i])[bit]));
  }
  place_values(graph, slots);
  p.sizes.slots = slots.total();
  for (std::size_t i = 0, place = 0; i < c.inputs; ++i) {
    net const* const bits = graph.bits_of(static_cast<std::uint32_t>(i));
    for (std::size_t bit = 0; bit < c.fields[i].bits; ++bit, ++place)
      p.slots.items[bit * c.inputs + i] =
          p.slots.items[code_slots + place % 8 * p.sizes.packed_bytes + place / 8] =
              slots.slot_of(bits[bit]);
  }

  gate const* const gates = graph.list.gates.items;
  p.gates.reserve(graph.list.gates.count);
  std::size_t done = 0;
  for (auto [step, gates_before] : graph.calls) {
    if (step.results == 0) continue;
    append_gates(p, gates + done, gates + gates_before);
    done = gates_before;
    net const* const arguments = graph.arguments.items + step.first;
    step.first = p.slots.size();
    std::uint32_t const leaves =
        step.kind == kernel::select_tree ? step.results * table_leaf_words(step.count) : 0;
    p.slots.append({arguments, step.count + step.results + leaves});
    p.block_steps.push(step);
  }
  append_gates(p, gates + done, gates + graph.list.gates.count);
  count_permute_runs(p.block_steps);
}

}  // namespace hardwire::cpu::detail
