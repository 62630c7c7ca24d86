#pragma once

#include <hardwire/model/topology.hpp>

#include <cstdint>

namespace hardwire {

/// The PolyLUT neuron: a polynomial of its inputs, then the quantiser.
template <std::uint32_t Degree>
struct polylut {
  static constexpr neuron_spec spec{.kind = neuron_kind::polylut, .degree = Degree};
};

/// The PolyLUT-Add neuron: PolyLUT sub-neurons on different inputs, each of the layer's fan-in and
/// one bit wider than its output, and a table that adds them. It takes two cycles.
template <std::uint32_t Degree, std::uint32_t SubNeurons = 2>
struct polylut_add : polylut<Degree> {
  static constexpr std::uint32_t sub_neurons = SubNeurons;
};

}  // namespace hardwire
