#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/owned_circuit.hpp>
#include <hardwire/circuit/table.hpp>
#include <hardwire/model/stage_name.hpp>
#include <hardwire/model/weightless_lower.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

// Differentiable weightless networks as circuits: a thermometer, layers of one-bit tables, and a
// count of the last layer's bits for each class.
namespace hardwire {

/// Tables run layer by layer in each of the arrays.
struct dwn_network {
  std::uint32_t features = 0;
  std::uint32_t thresholds = 0;                ///< A feature.
  std::span<std::uint32_t const> layer_sizes;  ///< In tables.
  std::span<std::uint32_t const> fan_ins;      ///< One a table.
  /// For each table, the bits of the layer before that it reads, address bit 0 first. In the first
  /// layer, threshold t of feature f is bit `f * thresholds + t`.
  std::span<std::uint32_t const> wiring;
  /// For each table, `table_words(fan_in, 1)` words, with entry 0 in the lowest bit.
  std::span<std::uint64_t const> words;
  /// One a class: how many consecutive tables of the last layer it counts.
  std::span<std::uint32_t const> group_sizes;
};

namespace detail {

/// Adds the inputs, each a count of thresholds reached, and returns a wire for each threshold.
constexpr buffer<std::uint32_t> add_thermometer(owned_circuit& built, std::uint32_t features,
                                                std::uint32_t thresholds) {
  constexpr std::uint32_t per_field = 16;
  for (std::uint32_t i = 0; i < features; ++i) built.add_input(index_bits(thresholds + 1));
  buffer<std::int32_t> steps;
  while (steps.size() < thresholds) steps.push(static_cast<std::int32_t>(steps.size()) + 1);
  buffer<std::uint32_t> wires;
  built.begin_stage(stage_kind::compare, "thermometer", 0);
  for (std::uint32_t i = 0; i < features; ++i)
    for (std::uint32_t first = 0; first < thresholds; first += per_field) {
      std::uint32_t const count = std::min(per_field, thresholds - first);
      std::uint32_t const index = built.add_compare(i, {&steps[first], count});
      for (std::uint32_t bit = 0; bit < count; ++bit) wires.push(wire(index, bit));
    }
  return wires;
}

/// For each table, whether a score depends on it through the wiring.
constexpr buffer<bool> live_tables(dwn_network const& net) {
  buffer<bool> live(net.fan_ins.size());
  std::size_t table = live.count;
  std::uint32_t const* source = net.wiring.data() + net.wiring.size();
  for (std::size_t l = net.layer_sizes.size(); l-- > 0;) {
    std::size_t const first = table - net.layer_sizes[l];
    while (table > first) {
      std::uint32_t const fan_in = net.fan_ins[--table];
      source -= fan_in;
      if (l + 1 == net.layer_sizes.size()) live[table] = true;
      for (std::uint32_t pin = 0; l > 0 && live[table] && pin < fan_in; ++pin)
        live[first - net.layer_sizes[l - 1] + source[pin]] = true;
    }
  }
  return live;
}

/// From the thermometer's wires to those of the last layer.
constexpr buffer<std::uint32_t> add_dwn_layers(owned_circuit& built, dwn_network const& net,
                                               buffer<std::uint32_t> wires) {
  buffer<bool> const live = live_tables(net);
  std::uint32_t const* source = net.wiring.data();
  std::uint64_t const* words = net.words.data();
  std::size_t table = 0;
  for (std::uint32_t l = 0; l < net.layer_sizes.size(); ++l) {
    built.begin_stage(stage_kind::lookup, stage_name{}.add("layer").add(l).view(), l + 1);
    buffer<std::uint32_t> results(net.layer_sizes[l]);
    for (std::uint32_t& result : results) {
      std::uint32_t const fan_in = net.fan_ins[table];
      if (live[table++]) {
        std::uint32_t address[max_address_bits] = {};
        for (std::uint32_t pin = 0; pin < fan_in; ++pin) address[pin] = wires[source[pin]];
        std::uint32_t const index = built.add_lookup({address, fan_in}, 1);
        std::copy_n(words, table_words(fan_in, 1), built.table(index));
        result = wire(index, 0);
      }
      source += fan_in;
      words += table_words(fan_in, 1);
    }
    wires.swap(results);
  }
  return wires;
}

/// The scores share a width, which depends on the group sizes alone.
constexpr buffer<std::uint32_t> add_group_sums(owned_circuit& built,
                                               std::span<std::uint32_t const> sizes,
                                               buffer<std::uint32_t> terms, std::uint32_t layer) {
  for (std::uint32_t& term : terms) term = field_of(term);
  auto const add_count = [&](std::size_t first, std::size_t count) {
    return built.add_sum(terms.span().subspan(first, count), buffer<std::int32_t>(count, 1).span(),
                         0);
  };
  buffer<std::uint32_t> groups(sizes);
  if (*std::ranges::max_element(sizes) > hits_per_count) {
    built.begin_stage(stage_kind::sum, "counts", layer++);
    buffer<std::uint32_t> counts;
    for (std::size_t first = 0; std::uint32_t& group : groups) {
      std::size_t const end = first + group;
      for (group = 0; first < end; ++group) {
        std::size_t const count = std::min<std::size_t>(hits_per_count, end - first);
        counts.push(add_count(first, count));
        first += count;
      }
    }
    terms.swap(counts);
  }
  built.begin_stage(stage_kind::sum, "scores", layer);
  buffer<std::uint32_t> scores;
  std::uint32_t bits = 1;
  for (std::size_t first = 0; std::uint32_t const group : groups) {
    scores.push(add_count(first, group));
    bits = std::max(bits, built.bits(built.next_field() - 1));
    first += group;
  }
  for (std::uint32_t const score : scores) built.widen(score, bits);
  return scores;
}

/// Adds the inputs and all stages up to the scores, and returns those.
constexpr buffer<std::uint32_t> add_dwn(owned_circuit& built, dwn_network const& net) {
  auto const bits =
      add_dwn_layers(built, net, add_thermometer(built, net.features, net.thresholds));
  return add_group_sums(built, net.group_sizes, bits, layer_count(built.view()));
}

/// Makes the scores and their argmax the outputs.
constexpr void add_decision(owned_circuit& built, std::span<std::uint32_t const> scores,
                            std::uint32_t layer) {
  for (std::uint32_t const score : scores) built.add_output(score);
  built.begin_stage(stage_kind::argmax, "decision", layer);
  std::uint32_t const decision = built.add_argmax(scores);
  built.add_output(decision);
  built.set_decision(decision);
}

}  // namespace detail

/// The outputs are the scores, then the class. The arrays must agree with one another.
constexpr owned_circuit lower_dwn(dwn_network const& net) {
  owned_circuit built;
  auto const scores = detail::add_dwn(built, net);
  detail::add_decision(built, scores.span(), layer_count(built.view()));
  return built;
}

}  // namespace hardwire
