#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/random.hpp>
#include <hardwire/model/logicnet.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/train/activation.hpp>
#include <hardwire/train/neuralut_neuron.hpp>
#include <hardwire/train/polylut_neuron.hpp>
#include <hardwire/train/tile.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

namespace hardwire::train {

/// The LogicNets neuron in floats: a weight an input. Batch norm supplies the bias.
///
/// A neuron function maps the tiles `inputs[sources[pin]]` to one tile of sums, and knows nothing
/// of what follows it. Every kind has these five members.
struct linear_neuron {
  layer_spec layer;

  std::size_t parameter_count() const { return layer.fan_in; }

  void initialise(float* parameters, generator& random) const {
    float const bound = 1 / std::sqrt(static_cast<float>(layer.fan_in));
    for (std::size_t pin = 0; pin < layer.fan_in; ++pin)
      parameters[pin] = (2 * random.unit() - 1) * bound;
  }

  template <activation_value Value>
  void forward(float const* parameters, tile<Value> const* inputs, std::uint32_t const* sources,
               tile<float>& sums) const {
    using namespace simd;
    std::size_t const n = lanes();
    for (std::size_t row = 0; row < tile_rows; row += 4 * n) {
      vector a = all(0), b = a, c = a, d = a;
      for (std::size_t pin = 0; pin < layer.fan_in; ++pin) {
        tile<Value> const& input = inputs[sources[pin]];
        vector const weight = all(parameters[pin]);
        a = hn::MulAdd(weight, load(input, row), a);
        b = hn::MulAdd(weight, load(input, row + n), b);
        c = hn::MulAdd(weight, load(input, row + 2 * n), c);
        d = hn::MulAdd(weight, load(input, row + 3 * n), d);
      }
      store(a, sums, row);
      store(b, sums, row + n);
      store(c, sums, row + 2 * n);
      store(d, sums, row + 3 * n);
    }
  }

  /// Sets the parameters' `gradient`, and adds to `input_gradients` unless that is null.
  template <activation_value Value>
  void backward(float const* parameters, tile<Value> const* inputs, std::uint32_t const* sources,
                tile<float> const& sum_gradient, float* gradient,
                tile<float>* input_gradients) const {
    using namespace simd;
    for (std::size_t pin = 0; pin < layer.fan_in; ++pin) {
      gradient[pin] = dot(sum_gradient, inputs[sources[pin]]);
      if (input_gradients == nullptr) continue;
      tile<float>& target = input_gradients[sources[pin]];
      vector const weight = all(parameters[pin]);
      for (std::size_t row = 0; row < tile_rows; row += lanes())
        store(hn::MulAdd(weight, load(sum_gradient, row), load(target, row)), target, row);
    }
  }

  /// The integer parameters that `lower` reads, for a code of `floor(to_code(sum))`.
  void fold(float const* parameters, affine to_code, std::span<std::int32_t> folded) const {
    constexpr double one = 1 << accumulator_fraction_bits;
    constexpr double room = 16000;  // With the middle code added, this still fits 32 bits.
    double const middle = 1U << (layer.bits - 1);
    double const bias = to_code.offset - middle;
    double largest = std::max(room, std::abs(bias));
    for (std::size_t pin = 0; pin < layer.fan_in; ++pin)
      largest = std::max(largest, std::abs(double{to_code.gain} * parameters[pin]));
    // A neuron too steep for the integers is flattened about its middle code, and never wraps.
    double const scale = room / largest;
    auto const fixed = [](double x) { return static_cast<std::int32_t>(std::lround(x * one)); };
    folded[0] = fixed(bias * scale + middle);
    for (std::size_t pin = 0; pin < layer.fan_in; ++pin)
      folded[pin + 1] = fixed(scale * to_code.gain * parameters[pin]);
  }
};

/// The sum of the inputs, with nothing to learn: for requantising tables and adders. A learned
/// weight would only drift under the batch norm that follows.
struct plain_sum_neuron {
  linear_neuron linear;
  static constexpr auto ones = [] {
    std::array<float, max_address_bits> all{};
    all.fill(1);
    return all;
  }();

  static std::size_t parameter_count() { return 0; }
  static void initialise(float* /*parameters*/, generator& /*random*/) {}

  template <activation_value Value>
  void forward(float const* /*parameters*/, tile<Value> const* inputs, std::uint32_t const* sources,
               tile<float>& sums) const {
    linear.forward(ones.data(), inputs, sources, sums);
  }

  template <activation_value Value>
  void backward(float const* /*parameters*/, tile<Value> const* inputs,
                std::uint32_t const* sources, tile<float> const& sum_gradient, float* /*gradient*/,
                tile<float>* input_gradients) const {
    float unused[max_address_bits];
    if (input_gradients != nullptr)
      linear.backward(ones.data(), inputs, sources, sum_gradient, unused, input_gradients);
  }

  void fold(float const* /*parameters*/, affine to_code, std::span<std::int32_t> folded) const {
    linear.fold(ones.data(), to_code, folded);
  }
};

/// Calls `visit` with the layer's neuron function. The choice is made once a layer, not a neuron.
void with_neuron(layer_spec const& layer, auto&& visit) {
  switch (layer.neuron.kind) {
    case neuron_kind::logicnet:
      visit(linear_neuron{layer});
      break;
    case neuron_kind::plain_sum:
      visit(plain_sum_neuron{{layer}});
      break;
    case neuron_kind::polylut:
      visit(polylut_neuron{layer});
      break;
    case neuron_kind::neuralut:
      visit(neuralut_neuron{layer});
      break;
    case neuron_kind::edge_sum:  // Has a learner of its own.
      break;
  }
}

}  // namespace hardwire::train
