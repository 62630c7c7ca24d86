#pragma once

#include <hardwire/circuit/circuit.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace hardwire {

/// What training hands to `freeze`. Both arrays run member by member, then layer by layer, then
/// neuron by neuron. In a weighted ensemble, the parameters end with a weight for each member. All
/// values between layers are unsigned codes: scales, offsets and batch norm are folded in.
struct weights {
  std::uint64_t fingerprint = 0;             ///< Of the topology that these were trained for.
  std::span<std::uint32_t const> wiring;     ///< `fan_in` indices into the layer before, a neuron.
  std::span<std::int32_t const> parameters;  ///< `parameter_count(layer)` a neuron.
};

/// Stands in for `weights` in the header of a model too large for the compiler to freeze.
struct frozen_weights {
  std::uint64_t fingerprint = 0;
  circuit tables;
};

struct owned_weights {
  std::uint64_t fingerprint = 0;
  std::vector<std::uint32_t> wiring;
  std::vector<std::int32_t> parameters;

  weights view() const& { return {fingerprint, wiring, parameters}; }
  weights view() const&& = delete;
  bool operator==(owned_weights const&) const = default;
};

}  // namespace hardwire
