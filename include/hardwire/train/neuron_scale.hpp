#pragma once

#include <hardwire/model/neuron.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/train/activation.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

// How PolyLUT and NeuraLUT neurons scale what goes in and what comes out.
namespace hardwire::train::detail {

/// Takes the lowest input code to -1 and the highest to 1.
inline affine centring(layer_spec const& layer) {
  return {2 / static_cast<float>((1U << layer.input_bits) - 1), -1};
}

/// A centred input over the same input in the integer function, which divides by a power of two.
inline double input_stretch(layer_spec const& layer) {
  double const levels = 1U << layer.input_bits;
  return levels / (levels - 1);
}

/// The accumulator's bias and then its weights, for a code of `floor(to_code(sum))`. A neuron too
/// steep for the integers is flattened about its middle code, and never wraps.
inline void fold_accumulator(layer_spec const& layer, std::span<double const> weights,
                             affine to_code, std::span<std::int32_t> folded) {
  constexpr double room = 2e9;
  constexpr double middle = 1U << (accumulator_range_bits - 1);
  double const step = 1U << (accumulator_range_bits - layer.bits);
  double const gain = step * to_code.gain;
  double const bias = step * to_code.offset - middle;
  double largest = std::max(room, std::abs(bias));
  for (double const weight : weights) largest = std::max(largest, std::abs(gain * weight));
  double const scale = room / largest;
  folded[0] = static_cast<std::int32_t>(std::lround(scale * bias + middle));
  for (std::size_t i = 0; i < weights.size(); ++i)
    folded[i + 1] = static_cast<std::int32_t>(std::lround(scale * gain * weights[i]));
}

}  // namespace hardwire::train::detail
