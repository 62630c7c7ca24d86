#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/owned_circuit.hpp>
#include <hardwire/circuit/table.hpp>
#include <hardwire/model/stage_name.hpp>
#include <hardwire/model/thermometer_lower.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/weights.hpp>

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
  std::uint32_t const first_layer = layer_count(built.view());
  std::uint32_t const* source = net.wiring.data();
  std::uint64_t const* words = net.words.data();
  std::size_t table = 0;
  for (std::uint32_t l = 0; l < net.layer_sizes.size(); ++l) {
    built.begin_stage(stage_kind::lookup, stage_name{}.add("layer").add(l).view(), first_layer + l);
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
  built.begin_stage(stage_kind::sum, "scores", layer);
  buffer<std::uint32_t> scores;
  std::uint32_t bits = 1;
  for (std::size_t first = 0; std::uint32_t const group : sizes) {
    scores.push(built.add_sum(terms.span().subspan(first, group),
                              buffer<std::int32_t>(group, 1).span(), 0));
    bits = std::max(bits, built.bits(built.next_field() - 1));
    first += group;
  }
  for (std::uint32_t const score : scores) built.widen(score, bits);
  return scores;
}

/// Adds the inputs and all stages up to the scores, and returns those.
constexpr buffer<std::uint32_t> add_dwn(owned_circuit& built, dwn_network const& net) {
  std::uint32_t const code_bits = index_bits(net.thresholds + 1);
  auto const bits =
      add_dwn_layers(built, net, add_thermometer(built, net.features, code_bits, net.thresholds));
  return add_group_sums(built, net.group_sizes, bits, layer_count(built.view()));
}

/// The same for a model's type, whose inputs are the thermometer's bits.
constexpr buffer<std::uint32_t> add_trained_dwn(owned_circuit& built, topology const& t,
                                                weights const& w) {
  buffer<std::uint32_t> wires(std::size_t{t.features} * t.dwn.thresholds);
  for (std::uint32_t& input : wires) input = wire(built.add_input(1), 0);
  buffer<std::uint32_t> sizes;
  buffer<std::uint32_t> fan_ins;
  for (tables const& layer : t.dwn.layers) {
    sizes.push(layer.count);
    fan_ins.resize(fan_ins.count + layer.count, layer.fan_in);
  }
  buffer<std::uint64_t> words(fan_ins.count);
  for (std::int32_t const* half = w.parameters.data(); std::uint64_t& word : words) {
    word = static_cast<std::uint32_t>(half[0]) | static_cast<std::uint64_t>(half[1]) << 32;
    half += 2;
  }
  buffer<std::uint32_t> groups;
  while (groups.size() < t.dwn.classes) groups.push(t.dwn.group_size(groups.size()));
  auto const votes = add_dwn_layers(built,
                                    {t.features, t.dwn.thresholds, sizes.span(), fan_ins.span(),
                                     w.wiring, words.span(), groups.span()},
                                    wires);
  return add_group_sums(built, groups.span(), votes, layer_count(built.view()));
}

}  // namespace detail

/// The outputs are the scores, then the class. The arrays must agree with one another.
constexpr owned_circuit lower_dwn(dwn_network const& net) {
  owned_circuit built;
  auto const scores = detail::add_dwn(built, net);
  built.add_classes(scores.span(), layer_count(built.view()));
  return built;
}

}  // namespace hardwire
