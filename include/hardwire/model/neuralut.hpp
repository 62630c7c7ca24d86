#pragma once

#include <hardwire/model/topology.hpp>

#include <cstdint>

namespace hardwire {

/// The NeuraLUT neuron: a small network of `Depth` affine maps, `Width` wide, with an affine skip
/// over every `Skip` of them (none for 0), then the quantiser.
template <std::uint32_t Width, std::uint32_t Depth = 4, std::uint32_t Skip = 2>
struct neuralut {
  static constexpr neuron_spec spec{
      .kind = neuron_kind::neuralut, .width = Width, .depth = Depth, .skip = Skip};
};

}  // namespace hardwire
