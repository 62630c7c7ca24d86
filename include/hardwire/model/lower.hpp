#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/owned_circuit.hpp>
#include <hardwire/circuit/table.hpp>
#include <hardwire/model/logicnet.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/weights.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace hardwire {

/// Integer parameters of one neuron of a layer.
constexpr std::size_t parameter_count(layer_spec const& layer) { return layer.fan_in + 1; }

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

namespace detail {

/// A stage's name, such as "layer2". std::to_string is not constexpr.
struct stage_name {
  char text[32] = {};
  std::size_t size = 0;

  constexpr stage_name& add(std::string_view word) {
    size += word.copy(text + size, sizeof text - size);
    return *this;
  }
  constexpr stage_name& add(std::size_t number) {
    if (number >= 10) add(number / 10);
    text[size++] = static_cast<char>('0' + number % 10);
    return *this;
  }
  constexpr std::string_view view() const { return {text, size}; }
};

constexpr void tabulate(layer_spec const& layer, std::int32_t const* parameters,
                        std::int64_t* scratch, std::uint64_t* table) {
  accumulate_linear(layer, parameters, scratch);
  std::int64_t const top = (std::int64_t{1} << layer.bits) - 1;
  for (std::int64_t *sum = scratch, *end = scratch + (1U << layer.address_bits()); sum != end;
       ++sum) {
    std::int64_t const code = *sum >> accumulator_fraction_bits;
    *sum = code < 0 ? 0 : code > top ? top : code;
  }
  pack_table(scratch, layer.address_bits(), layer.bits, table);
}

}  // namespace detail

/// Sizing a circuit's storage needs its structure alone, which is far cheaper than its tables.
enum class lowering { whole, structure_only };

/// The circuit of a trained classifier, in integer arithmetic: the same at compile time and at run
/// time. Its outputs are the scores, then the class. The weights must be for this topology.
constexpr owned_circuit lower(topology const& t, weights const& w,
                              lowering extent = lowering::whole) {
  owned_circuit built;
  detail::buffer<std::uint32_t> values;
  for (std::uint32_t i = 0; i < t.features; ++i) values.push(built.add_input(t.feature_bits));

  auto const live = live_neurons(t.layers, w.wiring);
  bool const* is_live = live.items;
  std::uint32_t const* sources = w.wiring.data();
  std::int32_t const* parameters = w.parameters.data();
  std::uint32_t depth = 0;
  for (layer_spec const& layer : t.layers) {
    built.begin_stage(stage_kind::lookup, detail::stage_name{}.add("layer").add(depth).view(),
                      depth);
    ++depth;
    detail::buffer<std::uint32_t> results(layer.neurons, no_field);
    detail::buffer<std::int64_t> scratch(extent == lowering::whole ? 1U << layer.address_bits()
                                                                   : 0);
    for (std::uint32_t n = 0; n < layer.neurons; ++n) {
      if (*is_live++) {
        std::uint32_t address[max_address_bits] = {};
        std::uint32_t* next = address;
        for (std::uint32_t pin = 0; pin < layer.fan_in; ++pin)
          for (std::uint32_t bit = 0; bit < layer.input_bits; ++bit)
            *next++ = wire(values.items[sources[pin]], bit);
        results[n] = built.add_lookup({address, next}, layer.bits);
        if (extent == lowering::whole)
          detail::tabulate(layer, parameters, scratch.items, built.table(results[n]));
      }
      sources += layer.fan_in;
      parameters += parameter_count(layer);
    }
    values = std::move(results);
  }

  for (std::uint32_t const score : values) built.add_output(score);
  built.begin_stage(stage_kind::argmax, "decision", depth);
  std::uint32_t const decision = built.add_argmax(values.span());
  built.add_output(decision);
  built.set_decision(decision);
  return built;
}

/// Whether a header for this topology holds weights, for the compiler to freeze, or finished
/// tables. The limit is about half a minute of the compiler's evaluator.
constexpr bool compiler_can_freeze(topology const& t) {
  std::uint64_t rows = 0;
  for (layer_spec const& layer : t.layers)
    rows += std::uint64_t{layer.neurons} << layer.address_bits();
  return rows <= 1'000'000;
}

}  // namespace hardwire
