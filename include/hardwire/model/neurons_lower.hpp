#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/owned_circuit.hpp>
#include <hardwire/model/combine.hpp>
#include <hardwire/model/neuron.hpp>
#include <hardwire/model/stage_name.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/weights.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace hardwire {

/// One flag a neuron, layer by layer: whether any output depends on it. Random wiring leaves many
/// unread, and those need neither training nor a table.
constexpr detail::buffer<bool> live_neurons(std::span<layer_spec const> layers,
                                            std::span<std::uint32_t const> wiring) {
  std::size_t first = 0;
  for (layer_spec const& layer : layers) first += layer.neurons;
  detail::buffer<bool> live(first - layers.back().neurons);
  live.resize(first, true);
  std::uint32_t const* sources = wiring.data() + wiring.size();
  for (std::size_t l = layers.size(); l-- > 1;) {
    layer_spec const layer = layers[l];
    first -= layer.neurons;
    sources -= std::size_t{layer.neurons} * layer.fan_in;
    for (std::size_t n = 0; n < layer.neurons; ++n)
      for (std::size_t pin = 0; live.items[first + n] && pin < layer.fan_in; ++pin)
        live.items[first - layer.inputs + sources[n * layer.fan_in + pin]] = true;
  }
  return live;
}

/// Sizing a circuit's storage needs its structure alone, which is far cheaper than its tables.
enum class lowering { whole, structure_only };

namespace detail {

/// One member's place in `weights`, as its layers are lowered in turn.
struct member_cursor {
  std::uint32_t const* sources;
  std::int32_t const* parameters;
  bool const* is_live;
};

/// Adds a layer's live neurons to the stage that was begun, and a field or `no_field` for each
/// neuron to `results`. Without `tabulate` the tables stay zero.
constexpr void add_neurons(owned_circuit& built, layer_spec const& layer,
                           std::uint32_t const* inputs, member_cursor& at, tabulator* tabulate,
                           buffer<std::uint32_t>& results) {
  std::size_t const parameters = parameter_count(layer);
  for (std::uint32_t n = 0; n < layer.neurons; ++n) {
    std::uint32_t index = no_field;
    if (*at.is_live++) {
      std::uint32_t address[max_address_bits] = {};
      std::uint32_t* next = address;
      for (std::uint32_t pin = 0; pin < layer.fan_in; ++pin)
        for (std::uint32_t bit = 0; bit < layer.input_bits; ++bit)
          *next++ = wire(inputs[at.sources[pin]], bit);
      index = built.add_lookup({address, next}, layer.bits);
      if (tabulate != nullptr) (*tabulate)(at.parameters, built.table(index));
    }
    results.push(index);
    at.sources += layer.fan_in;
    at.parameters += parameters;
  }
}

/// Adds the inputs and every member's tables, and returns the members' outputs in turn.
constexpr buffer<std::uint32_t> add_members(owned_circuit& built, topology const& t,
                                            weights const& w, lowering extent) {
  std::size_t const members = t.ensemble.members;
  std::size_t const pins = w.wiring.size() / members;
  std::size_t const parameters =
      (w.parameters.size() - (t.ensemble.is_weighted() ? members : 0)) / members;
  buffer<bool> live;
  for (std::size_t m = 0; m < members; ++m)
    live.append(live_neurons(t.layers, w.wiring.subspan(m * pins, pins)).span());
  buffer<member_cursor> cursors;
  for (std::size_t m = 0; m < members; ++m)
    cursors.push(
        {&w.wiring[m * pins], &w.parameters[m * parameters], &live[m * live.count / members]});

  buffer<std::uint32_t> values;
  for (std::uint32_t i = 0; i < t.features; ++i) values.push(built.add_input(t.feature_bits));
  for (std::uint32_t depth = 0; depth < t.layers.size(); ++depth) {
    layer_spec const layer = t.layers[depth];
    tabulator tabulate(layer);
    buffer<std::uint32_t> results;
    for (std::size_t m = 0; m < members; ++m) {
      stage_name name =
          t.ensemble.method == ensemble_method::none ? stage_name{} : member_prefix(m);
      built.begin_stage(stage_kind::lookup, name.add(layer).view(), depth);
      add_neurons(built, layer, &values[depth == 0 ? 0 : m * layer.inputs], cursors[m],
                  extent == lowering::whole ? &tabulate : nullptr, results);
    }
    values = std::move(results);
  }
  return values;
}

/// Adds the inputs and all stages up to the output values, and returns those.
constexpr buffer<std::uint32_t> add_table_network(owned_circuit& built, topology const& t,
                                                  weights const& w, lowering extent) {
  auto values = add_members(built, t, w, extent);
  if (t.has_votes()) add_ballots(built, values, t.outputs(), layer_count(built.view()));
  if (t.ensemble.method != ensemble_method::none)
    add_adder_tree(built, values, t.outputs(),
                   w.parameters.last(t.ensemble.is_weighted() ? t.ensemble.members : 0),
                   sum_bits(t, adder_layers(t.ensemble.members)), layer_count(built.view()));
  return values;
}

}  // namespace detail

}  // namespace hardwire
