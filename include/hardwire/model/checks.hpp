#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/model/neuralut.hpp>
#include <hardwire/model/neuron.hpp>
#include <hardwire/model/polylut.hpp>
#include <hardwire/model/topology.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace hardwire::detail {

inline constexpr std::uint32_t max_neurons = 1U << 20;
inline constexpr std::uint32_t max_value_bits = 12;
inline constexpr std::uint32_t max_members = 1024;
inline constexpr std::uint32_t max_degree = 8;
inline constexpr std::uint32_t max_monomials = 4096;
inline constexpr std::uint32_t max_sub_neurons = max_address_bits / 2;

enum class rule {
  none,
  features,
  feature_bits,
  no_layers,
  classes,
  neurons,
  bits,
  no_fan_in,
  fan_in,
  address_bits,
  members,
  shared_input_bits,
  output_bits,
  member_bits,
  sub_neuron_inputs,
  adder_bits,
  sub_neurons,
  degree,
  monomials,
  width,
  depth,
  skip,
  total_bytes,
  total_tables,
};

struct mistake {
  rule broken = rule::none;
  std::uint32_t layer = 0;
  std::uint64_t has = 0;
  std::uint64_t limit = 0;
};

constexpr mistake neuron_mistake(layer_spec const& l) {
  neuron_spec const& n = l.neuron;
  if (n.kind == neuron_kind::polylut) {
    if (n.degree == 0 || n.degree > max_degree)
      return {rule::degree, l.declared, n.degree, max_degree};
    if (std::uint64_t const terms = monomial_count(l.fan_in, n.degree); terms > max_monomials)
      return {rule::monomials, l.declared, terms, max_monomials};
  } else if (n.kind == neuron_kind::neuralut) {
    if (n.width == 0 || n.width > max_neuralut_width)
      return {rule::width, l.declared, n.width, max_neuralut_width};
    if (n.depth < 2 || n.depth > max_neuralut_depth)
      return {rule::depth, l.declared, n.depth, max_neuralut_depth};
    if (n.skip != 0 && n.depth % n.skip != 0) return {rule::skip, l.declared, n.skip, n.depth};
  }
  return {};
}

constexpr mistake layer_mistake(layer_spec const& l) {
  std::uint32_t const index = l.declared;
  std::uint64_t const address_bits = std::uint64_t{l.fan_in} * l.input_bits;
  if (l.neurons == 0 || l.neurons > max_neurons)
    return {rule::neurons, index, l.neurons, max_neurons};
  std::uint32_t const bits = l.role == layer_role::sub_neurons ? l.bits - 1 : l.bits;
  if (bits == 0 || bits > max_value_bits) return {rule::bits, index, bits, max_value_bits};
  if (l.fan_in == 0) return {rule::no_fan_in, index, 0, 1};
  if (l.fan_in > l.inputs) return {rule::fan_in, index, l.fan_in, l.inputs};
  if (address_bits > max_address_bits)
    return {l.role == layer_role::adders ? rule::adder_bits : rule::address_bits, index,
            address_bits, max_address_bits};
  return neuron_mistake(l);
}

constexpr mistake ensemble_mistake(ensemble_spec const& e, std::uint32_t feature_bits) {
  if (e.members == 0 || e.members > max_members) return {rule::members, 0, e.members, max_members};
  if (std::uint32_t const bits = std::max(e.input_bits, e.output_bits); bits > max_value_bits)
    return {rule::member_bits, 0, bits, max_value_bits};
  if (e.scheme == quantiser_scheme::shared && e.input_bits != 0 && e.input_bits != feature_bits)
    return {rule::shared_input_bits, 0, e.input_bits, feature_bits};
  if (e.scheme != quantiser_scheme::amigolut && e.output_bits != 0) return {rule::output_bits};
  return {};
}

/// Known before training, so that no run ends in a model that cannot be saved.
constexpr mistake size_mistake(topology const& t) {
  constexpr std::uint64_t max_bytes = std::uint64_t{1} << 30;
  constexpr std::uint64_t max_tables = max_fields / 4;  // Inputs, votes and sums are fields too.
  std::uint64_t bytes = 0;
  std::uint64_t tables = 0;
  for (std::size_t i = 0; i < t.layers.size(); ++i) {
    layer_spec const& l = t.layers[i];
    std::uint64_t const live = most_live(t, i) * t.ensemble.members;
    tables += live;
    bytes += 8 * live * table_words(l.address_bits(), l.bits) +
             4 * (parameter_count(l) + l.fan_in) * l.neurons * t.ensemble.members;
    if (bytes > max_bytes) return {rule::total_bytes, l.declared, bytes, max_bytes};
    if (tables > max_tables) return {rule::total_tables, l.declared, tables, max_tables};
  }
  return {};
}

/// Only the first, since one mistake often causes others.
constexpr mistake first_mistake(topology const& t) {
  if (t.features == 0 || t.features > max_neurons)
    return {rule::features, 0, t.features, max_neurons};
  if (t.feature_bits == 0 || t.feature_bits > max_value_bits)
    return {rule::feature_bits, 0, t.feature_bits, max_value_bits};
  if (mistake const m = ensemble_mistake(t.ensemble, t.feature_bits); m.broken != rule::none)
    return m;
  if (t.layers.empty()) return {rule::no_layers};
  if (t.task == task::classify && (t.outputs() < 2 || t.outputs() > max_classes))
    return {rule::classes, t.layers.back().declared, t.outputs(), max_classes};
  for (std::size_t i = 0; i < t.layers.size(); ++i) {
    layer_spec const& l = t.layers[i];
    std::uint32_t const parts = l.role == layer_role::sub_neurons ? t.layers[i + 1].fan_in : 0;
    if (l.role == layer_role::sub_neurons && (parts < 2 || parts > max_sub_neurons))
      return {rule::sub_neurons, l.declared, parts, max_sub_neurons};
    if (mistake const m = layer_mistake(l); m.broken != rule::none) return m;
    if (std::uint64_t const reads = std::uint64_t{l.fan_in} * parts; reads > l.inputs)
      return {rule::sub_neuron_inputs, l.declared, reads, l.inputs};
  }
  return size_mistake(t);
}

// C++20 cannot put a number into a static_assert's message, so the compiler prints the numbers as
// this function's arguments: "[with Layer = 1; Has = 9; Limit = 8]". Layers count from 0.
template <rule Broken, std::uint32_t Layer, std::uint64_t Has, std::uint64_t Limit>
constexpr bool check_layer() {
  static_assert(Broken != rule::features, "hardwire: quantised<> needs 1 to 1,048,576 features");
  static_assert(Broken != rule::feature_bits, "hardwire: quantised<> needs 1 to 12 bits a feature");
  static_assert(Broken != rule::no_layers, "hardwire: the network has no layers; add one");
  static_assert(Broken != rule::classes,
                "hardwire: a classifier needs 2 to 65,536 classes; give the last layer one neuron "
                "a class");
  static_assert(Broken != rule::neurons,
                "hardwire: this layer needs 1 to 1,048,576 neurons; set .neurons");
  static_assert(Broken != rule::bits, "hardwire: this layer needs 1 to 12 bits a value; set .bits");
  static_assert(Broken != rule::no_fan_in,
                "hardwire: this layer's neurons read nothing; set .fan_in");
  static_assert(Broken != rule::fan_in,
                "hardwire: a neuron reads more inputs than this layer has; lower .fan_in");
  static_assert(Broken != rule::address_bits,
                "hardwire: this layer's tables have more than 20 address bits; lower its .fan_in "
                "or the bits of the layer before");
  static_assert(Broken != rule::members, "hardwire: an ensemble needs 1 to 1,024 members");
  static_assert(Broken != rule::member_bits,
                "hardwire: input_bits<> and output_bits<> may be at most 12");
  static_assert(Broken != rule::shared_input_bits,
                "hardwire: with shared_quantisers the members read the bits of quantised<>; set "
                "them there and remove input_bits<>");
  static_assert(Broken != rule::output_bits,
                "hardwire: only AmigoLUT's quantisers have an output layer; remove output_bits<>");
  static_assert(Broken != rule::sub_neuron_inputs,
                "hardwire: a neuron's sub-neurons together read more inputs than this layer has; "
                "lower .fan_in or their number");
  static_assert(Broken != rule::adder_bits,
                "hardwire: this layer's adder tables have more than 20 address bits; lower its "
                ".bits or its number of sub-neurons");
  static_assert(Broken != rule::sub_neurons, "hardwire: polylut_add<> needs 2 to 10 sub-neurons");
  static_assert(Broken != rule::degree, "hardwire: a polynomial needs a degree of 1 to 8");
  static_assert(Broken != rule::monomials,
                "hardwire: this layer's polynomials have more than 4,096 terms; lower the degree "
                "or .fan_in");
  static_assert(Broken != rule::width, "hardwire: neuralut<> needs a width of 1 to 64");
  static_assert(Broken != rule::depth,
                "hardwire: neuralut<> needs a depth of 2 to 8; for a single map use logicnet");
  static_assert(Broken != rule::skip,
                "hardwire: the skip of neuralut<> must divide its depth, or be 0 for none");
  static_assert(Broken != rule::total_bytes,
                "hardwire: by this layer the tables and weights pass 1 GiB; lower .fan_in, .bits "
                "or the number of members");
  static_assert(Broken != rule::total_tables,
                "hardwire: by this layer there are more than 4,194,304 tables; lower .neurons or "
                "the number of members");
  return true;
}

template <mistake M>
inline constexpr bool check = check_layer<M.broken, M.layer, M.has, M.limit>();

}  // namespace hardwire::detail
