#pragma once

#include <hardwire/circuit/cost.hpp>
#include <hardwire/model/types.hpp>

#include <cstddef>
#include <cstdint>

// What a type alone says of its circuit, before any training.
namespace hardwire {

constexpr std::uint32_t latency_of(topology const& t) {
  return static_cast<std::uint32_t>(t.layers.size()) + 1;
}

/// As if every neuron were read. Those that the wiring leaves unread are dropped by `freeze`.
constexpr cost cost_of(topology const& t) {
  cost total = argmax_cost(t.outputs(), t.layers.back().bits);
  for (layer_spec const& l : t.layers) total += l.neurons * lookup_cost(l.address_bits(), l.bits);
  return total;
}

/// Cycles from input to class, at one register a layer. The argmax is a layer.
template <model_type Model>
inline constexpr std::uint32_t latency = latency_of(Model::topology);

template <model_type Model>
inline constexpr std::size_t input_width =
    std::size_t{Model::topology.features} * Model::topology.feature_bits;

/// The scores, then the class.
template <model_type Model>
inline constexpr std::size_t output_width =
    std::size_t{Model::topology.outputs()} * Model::topology.layers.back().bits +
    index_bits(Model::topology.outputs());

template <model_type Model>
inline constexpr std::uint64_t table_bits = cost_of(Model::topology).table_bits;

/// Six-input LUTs that are enough for any weights, with the argmax and without the encoder.
template <model_type Model>
inline constexpr std::uint64_t lut_bound = cost_of(Model::topology).lut_bound;

}  // namespace hardwire
