#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/model/topology.hpp>

#include <cstdint>

namespace hardwire::detail {

inline constexpr std::uint32_t max_neurons = 1U << 20;
inline constexpr std::uint32_t max_value_bits = 12;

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
};

struct mistake {
  rule broken = rule::none;
  std::uint32_t layer = 0;
  std::uint64_t has = 0;
  std::uint64_t limit = 0;
};

constexpr mistake layer_mistake(layer_spec const& l, std::uint32_t index) {
  std::uint64_t const address_bits = std::uint64_t{l.fan_in} * l.input_bits;
  if (l.neurons == 0 || l.neurons > max_neurons)
    return {rule::neurons, index, l.neurons, max_neurons};
  if (l.bits == 0 || l.bits > max_value_bits) return {rule::bits, index, l.bits, max_value_bits};
  if (l.fan_in == 0) return {rule::no_fan_in, index, 0, 1};
  if (l.fan_in > l.inputs) return {rule::fan_in, index, l.fan_in, l.inputs};
  if (address_bits > max_address_bits)
    return {rule::address_bits, index, address_bits, max_address_bits};
  return {};
}

/// Only the first, since one mistake often causes others.
constexpr mistake first_mistake(topology const& t) {
  if (t.features == 0 || t.features > max_neurons)
    return {rule::features, 0, t.features, max_neurons};
  if (t.feature_bits == 0 || t.feature_bits > max_value_bits)
    return {rule::feature_bits, 0, t.feature_bits, max_value_bits};
  if (t.layers.empty()) return {rule::no_layers};
  auto const count = static_cast<std::uint32_t>(t.layers.size());
  if (t.outputs() < 2 || t.outputs() > max_classes)
    return {rule::classes, count - 1, t.outputs(), max_classes};
  for (std::uint32_t i = 0; i < count; ++i)
    if (mistake const m = layer_mistake(t.layers[i], i); m.broken != rule::none) return m;
  return {};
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
  return true;
}

template <mistake M>
inline constexpr bool check = check_layer<M.broken, M.layer, M.has, M.limit>();

}  // namespace hardwire::detail
