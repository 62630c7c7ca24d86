#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/model/neuralut.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/train/activation.hpp>
#include <hardwire/train/distinct_rows.hpp>
#include <hardwire/train/neuron_scale.hpp>
#include <hardwire/train/subnetwork_pass.hpp>
#include <hardwire/train/tile.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hardwire::train {

/// The NeuraLUT neuron in floats. `backward` works the hidden values out again, since keeping them
/// for every neuron would take tens of megabytes a tile.
class neuralut_neuron {
 public:
  explicit neuralut_neuron(layer_spec const& layer) : layer_(layer), layout_(layer) {}

  std::size_t parameter_count() const { return layout_.size; }

  void initialise(float* parameters, generator& random) const {
    std::fill_n(parameters, layout_.size, 0.0F);
    each_parameter([&](std::size_t at, origin from) {
      parameters[at] = (2 * random.unit() - 1) / std::sqrt(static_cast<float>(from.inputs));
    });
  }

  template <activation_value Value>
  void forward(float const* parameters, tile<Value> const* inputs, std::uint32_t const* sources,
               tile<float>& sums) const {
    detail::distinct_rows const cases(layer_, inputs, sources);
    with_pass(parameters, inputs, sources, cases, [&](auto const& pass) {
      float of_case[tile_rows];
      for (std::size_t r = 0; r < cases.count; ++r) of_case[r] = pass.sum(r);
      for (std::size_t row = 0; row < tile_rows; ++row)
        sums.rows[row] = of_case[cases.case_of[row]];
    });
  }

  template <activation_value Value>
  void backward(float const* parameters, tile<Value> const* inputs, std::uint32_t const* sources,
                tile<float> const& sum_gradient, float* gradient,
                tile<float>* input_gradients) const {
    detail::distinct_rows const cases(layer_, inputs, sources);
    float of_case[tile_rows] = {};
    for (std::size_t row = 0; row < tile_rows; ++row)
      of_case[cases.case_of[row]] += sum_gradient.rows[row];
    with_pass(parameters, inputs, sources, cases, [&](auto const& pass) {
      pass.differentiate(of_case, gradient, input_gradients != nullptr);
      if (input_gradients == nullptr) return;
      float const gain = detail::centring(layer_).gain;
      for (std::size_t pin = 0; pin < layer_.fan_in; ++pin) {
        float const* const slopes = pass.input_slopes() + pin;
        float* const target = input_gradients[sources[pin]].rows;
        for (std::size_t row = 0; row < tile_rows; ++row)
          target[row] += gain * sum_gradient.rows[row] * slopes[cases.case_of[row] * layout_.pitch];
      }
    });
  }

  void fold(float const* parameters, affine to_code, std::span<std::int32_t> folded) const {
    constexpr double one = 1 << hardwire::detail::hidden_fraction_bits;
    std::vector<double> last;
    std::size_t next = 0;
    each_parameter([&](std::size_t at, origin from) {
      double const value = parameters[at] * (from.reads_inputs ? detail::input_stretch(layer_) : 1);
      if (at >= layout_.maps[layout_.last].weights)
        last.push_back(value);
      else
        folded[next++] = static_cast<std::int32_t>(std::lround(std::clamp(value * one, -2e9, 2e9)));
    });
    detail::fold_accumulator(layer_, last, to_code, folded.subspan(next));
  }

 private:
  struct origin {
    std::uint32_t inputs;  ///< Of the map or skip that a parameter is part of.
    bool reads_inputs;     ///< Whether it multiplies one of the neuron's own.
  };

  /// Visits all but the padding, in the order of the integer parameters.
  void each_parameter(auto const& visit) const {
    for (std::size_t index = 0; index <= layout_.last; ++index) {
      auto const& m = layout_.maps[index];
      std::size_t const step = index < layout_.last ? layout_.pitch : 1;
      auto const block = [&](std::size_t first, std::size_t rows, origin from) {
        for (std::size_t i = 0; i < rows; ++i)
          for (std::size_t o = 0; o < m.outputs; ++o) visit(first + i * step + o, from);
      };
      if (index < layout_.last) block(m.biases, 1, {m.inputs, false});
      block(m.weights, m.inputs, {m.inputs, index == 0});
      block(m.skip_weights, m.skip_inputs, {m.skip_inputs, m.skip_level == 0});
    }
  }

  template <activation_value Value>
  void with_pass(float const* parameters, tile<Value> const* inputs, std::uint32_t const* sources,
                 detail::distinct_rows const& cases, auto const& visit) const {
    if (layout_.pitch == 16)
      visit(detail::subnetwork_pass<16>(layer_, layout_, parameters, inputs, sources, cases));
    else
      visit(detail::subnetwork_pass<0>(layer_, layout_, parameters, inputs, sources, cases));
  }

  layer_spec layer_;
  detail::subnetwork_layout layout_;
};

}  // namespace hardwire::train
