#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/random.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace hardwire {

/// A layer of `neurons` tables, each reading `fan_in` values of the layer before and giving `bits`.
struct shape {
  std::uint32_t neurons = 0;
  std::uint32_t fan_in = 0;
  std::uint32_t bits = 0;
};

enum class neuron_kind : std::uint32_t { logicnet };

/// The function that a layer's tables are trained as.
struct neuron_spec {
  neuron_kind kind = neuron_kind::logicnet;
};

/// One layer with all that it takes from its place in the network.
struct layer_spec {
  std::uint32_t inputs = 0;
  std::uint32_t input_bits = 0;
  std::uint32_t neurons = 0;
  std::uint32_t fan_in = 0;
  std::uint32_t bits = 0;
  neuron_spec neuron;

  constexpr std::uint32_t address_bits() const { return fan_in * input_bits; }
};

/// A model's type as a plain value. Training and lowering read this, so that they are compiled
/// once and not once a model.
struct topology {
  std::uint32_t features = 0;
  std::uint32_t feature_bits = 0;
  std::span<layer_spec const> layers;

  constexpr std::uint32_t outputs() const { return layers.back().neurons; }
};

/// Tells weights trained for one topology from those of another.
constexpr std::uint64_t fingerprint(topology const& t) {
  generator hash{t.features};
  hash = hash.fork(t.feature_bits);
  for (layer_spec const& l : t.layers)
    hash = hash.fork(l.neurons).fork(l.fan_in).fork(l.bits).fork(
        static_cast<std::uint32_t>(l.neuron.kind));
  return hash.next();
}

}  // namespace hardwire
