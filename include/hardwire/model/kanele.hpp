#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/model/checks.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/types.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

// KANELÉ: a Kolmogorov-Arnold network whose edges are tables and whose nodes add them.
namespace hardwire {

/// What an edge is trained as, beside a SiLU: B-splines of `degree` on `grid` equal intervals.
struct splines {
  std::uint32_t grid = 0;
  std::uint32_t degree = 3;
};

/// A layer of `count` nodes, each with an edge from every value of the layer before. Edges and
/// nodes have `bits` bits.
struct nodes {
  std::uint32_t count = 0;
  std::uint32_t bits = 0;
};

template <splines Splines, nodes... Layers>
struct kanele {
  /// The layers as plain values, behind `inputs` values of `bits` bits.
  static constexpr auto edge_layers(std::uint32_t inputs, std::uint32_t bits) {
    std::array<layer_spec, sizeof...(Layers)> placed;
    neuron_spec const edges{neuron_kind::edge_sum, Splines.degree, Splines.grid};
    std::uint32_t l = 0;
    for (nodes const own : std::array<nodes, sizeof...(Layers)>{Layers...}) {
      placed[l] = {inputs, bits, own.count, inputs, own.bits, edges, layer_role::neurons, l};
      inputs = own.count;
      bits = own.bits;
      ++l;
    }
    return placed;
  }
};

namespace detail {

/// With this many edges of the widest kind, a node's sum is still exact in the trainer's floats.
inline constexpr std::uint32_t max_edge_nodes = 4096;
inline constexpr std::uint32_t max_edge_layers = 64;
inline constexpr std::uint32_t max_spline_grid = 64;
inline constexpr std::uint32_t max_spline_degree = 10;
inline constexpr std::uint64_t max_edge_entries = std::uint64_t{1} << 24;

enum class edge_rule { none, layers, features, splines, nodes, bits, classes, entries };

struct edge_mistake {
  edge_rule broken = edge_rule::none;
  std::uint32_t layer = 0;
  std::uint64_t has = 0;
};

constexpr edge_mistake first_edge_mistake(std::span<layer_spec const> layers) {
  if (layers.empty() || layers.size() > max_edge_layers)
    return {edge_rule::layers, 0, layers.size()};
  layer_spec const& first = layers[0];
  auto const outside = [](std::uint32_t value, std::uint32_t least, std::uint32_t most) {
    return value < least || value > most;
  };
  if (outside(first.inputs, 1, max_edge_nodes)) return {edge_rule::features, 0, first.inputs};
  if (outside(first.input_bits, 1, max_value_bits))
    return {edge_rule::features, 0, first.input_bits};
  if (outside(first.neuron.width, 1, max_spline_grid))
    return {edge_rule::splines, 0, first.neuron.width};
  if (outside(first.neuron.degree, 1, max_spline_degree))
    return {edge_rule::splines, 0, first.neuron.degree};
  std::uint64_t entries = 0;
  for (layer_spec const& l : layers) {
    if (outside(l.neurons, 1, max_edge_nodes)) return {edge_rule::nodes, l.declared, l.neurons};
    if (outside(l.bits, 2, max_value_bits)) return {edge_rule::bits, l.declared, l.bits};
    entries += std::uint64_t{l.inputs} * l.neurons << l.input_bits;
    if (entries > max_edge_entries) return {edge_rule::entries, l.declared, entries};
  }
  if (layers.back().neurons < 2) return {edge_rule::classes, layers.back().declared, 1};
  return {};
}

// The compiler prints the numbers as this function's arguments.
template <edge_rule Broken, std::uint32_t Layer, std::uint64_t Has>
constexpr bool check_edges() {
  static_assert(Broken != edge_rule::layers,
                "hardwire: kanele<> needs 1 to 64 layers; give nodes{} for each");
  static_assert(Broken != edge_rule::features,
                "hardwire: for kanele<>, quantised<> needs 1 to 4,096 features of 1 to 12 bits");
  static_assert(Broken != edge_rule::splines,
                "hardwire: splines{} needs a .grid of 1 to 64 and a .degree of 1 to 10");
  static_assert(Broken != edge_rule::nodes,
                "hardwire: this layer needs 1 to 4,096 nodes; set .count");
  static_assert(Broken != edge_rule::bits,
                "hardwire: this layer's nodes need 2 to 12 bits; set .bits");
  static_assert(Broken != edge_rule::classes,
                "hardwire: a classifier needs 2 or more classes; give the last layer one node a "
                "class");
  static_assert(Broken != edge_rule::entries,
                "hardwire: by this layer the edges' tables pass 2^24 entries; lower .count or the "
                "bits of the layer before");
  return true;
}

}  // namespace detail

/// The last layer has one node a class. The largest wins, the lowest class on a tie.
template <input_type Input, splines Splines, nodes... Layers>
struct classifier<Input, kanele<Splines, Layers...>> {
  static constexpr auto layers =
      kanele<Splines, Layers...>::edge_layers(Input::features, Input::bits);
  static constexpr hardwire::topology topology{.features = Input::features,
                                               .feature_bits = Input::bits,
                                               .layers = layers,
                                               .scaling = Input::scaling};

 private:
  static constexpr detail::edge_mistake mistake = detail::first_edge_mistake(layers);
  static_assert(detail::check_edges<mistake.broken, mistake.layer, mistake.has>());
};

}  // namespace hardwire
