#pragma once

#include <hardwire/model/topology.hpp>

#include <cstdint>

namespace hardwire {

/// A neuron's accumulator counts output codes with this many fractional bits.
inline constexpr int accumulator_fraction_bits = 16;

/// The LogicNets neuron: a weighted sum, then the quantiser. Its parameters are a bias and a weight
/// an input, and its code is `clamp((bias + sum of weight * input code) >> 16, 0, 2^bits - 1)`. The
/// shift rounds down, so the bias carries the half that rounds to nearest.
struct logicnet {
  static constexpr neuron_spec spec{.kind = neuron_kind::logicnet};
};

namespace detail {

/// The accumulator at every address, one addition each. Input 0 is in the low address bits.
constexpr void accumulate_linear(layer_spec const& layer, std::int32_t const* parameters,
                                 std::int64_t* sums) {
  sums[0] = parameters[0];
  std::int64_t* next = sums + 1;
  for (std::uint32_t input = 0; input < layer.fan_in; ++input) {
    std::int64_t const weight = parameters[input + 1];
    std::int64_t const* const end = sums + ((next - sums) << layer.input_bits);
    for (std::int64_t const* lower = sums; next != end;) *next++ = *lower++ + weight;
  }
}

}  // namespace detail
}  // namespace hardwire
