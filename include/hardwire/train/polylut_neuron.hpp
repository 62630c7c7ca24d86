#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/random.hpp>
#include <hardwire/model/polylut.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/train/activation.hpp>
#include <hardwire/train/neuron_scale.hpp>
#include <hardwire/train/tile.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hardwire::train {

/// The PolyLUT neuron in floats: a coefficient for each monomial but the constant.
///
/// In the parameters' order, the monomials are a tree walked depth first: a child is its parent
/// times one input, from the last input down to the parent's own. So Horner's rule needs no list of
/// exponents, and memory for one path only.
class polylut_neuron {
 public:
  explicit polylut_neuron(layer_spec const& layer) : layer_(layer) {}

  std::size_t parameter_count() const { return hardwire::parameter_count(layer_) - 1; }

  /// Starts near a linear neuron.
  void initialise(float* parameters, generator& random) const {
    float const bound = 1 / std::sqrt(static_cast<float>(layer_.fan_in));
    for (std::uint32_t const degree : degrees())
      *parameters++ = (2 * random.unit() - 1) * bound / static_cast<float>(degree * degree);
  }

  template <activation_value Value>
  void forward(float const* parameters, tile<Value> const* inputs, std::uint32_t const* sources,
               tile<float>& sums) const {
    column x[max_address_bits];
    centre(inputs, sources, x);
    evaluate(parameters, x, 0, layer_.neuron.degree, 0, sums.rows);
  }

  template <activation_value Value>
  void backward(float const* parameters, tile<Value> const* inputs, std::uint32_t const* sources,
                tile<float> const& sum_gradient, float* gradient,
                tile<float>* input_gradients) const {
    column x[max_address_bits];
    centre(inputs, sources, x);
    walk state{parameters, gradient, x, sources, input_gradients};
    column unused;
    differentiate(state, 0, layer_.neuron.degree, sum_gradient.rows, 0, unused.rows);
  }

  void fold(float const* parameters, affine to_code, std::span<std::int32_t> folded) const {
    std::vector<double> weights;
    for (std::uint32_t const degree : degrees())
      weights.push_back(*parameters++ * std::pow(detail::input_stretch(layer_), degree));
    detail::fold_accumulator(layer_, weights, to_code, folded);
  }

 private:
  /// A tile that is not cleared.
  struct alignas(64) column {
    float rows[tile_rows];
  };

  struct walk {
    float const* parameter;
    float* gradient;
    column const* x;
    std::uint32_t const* sources;
    tile<float>* input_gradients;
  };

  static HWY_INLINE simd::vector read(float const* at) { return hn::Load(simd::floats{}, at); }
  static HWY_INLINE void write(simd::vector v, float* at) { hn::Store(v, simd::floats{}, at); }

  std::vector<std::uint32_t> degrees() const {
    auto const all = hardwire::detail::monomial_degrees(layer_.fan_in, layer_.neuron.degree);
    return {all.end() - parameter_count(), all.end()};
  }

  template <activation_value Value>
  void centre(tile<Value> const* inputs, std::uint32_t const* sources, column* x) const {
    using namespace simd;
    affine const map = detail::centring(layer_);
    for (std::size_t pin = 0; pin < layer_.fan_in; ++pin)
      for (std::size_t row = 0; row < tile_rows; row += lanes())
        write(hn::MulAdd(load(inputs[sources[pin]], row), all(map.gain), all(map.offset)),
              x[pin].rows + row);
  }

  /// Sets `factor` to a subtree's terms over the monomial at its root, whose coefficient is `own`.
  /// Returns where the subtree's parameters end.
  float const* evaluate(float const* parameter, column const* x, std::size_t lowest_pin,
                        std::uint32_t levels, float own, float* factor) const {
    using namespace simd;
    std::size_t const n = lanes();
    if (levels == 1) {
      for (std::size_t row = 0; row < tile_rows; row += 4 * n) {
        vector a = all(own), b = a, c = a, d = a;
        for (std::size_t pin = layer_.fan_in, i = 0; pin-- > lowest_pin; ++i) {
          vector const weight = all(parameter[i]);
          float const* const input = x[pin].rows + row;
          a = hn::MulAdd(weight, read(input), a);
          b = hn::MulAdd(weight, read(input + n), b);
          c = hn::MulAdd(weight, read(input + 2 * n), c);
          d = hn::MulAdd(weight, read(input + 3 * n), d);
        }
        write(a, factor + row);
        write(b, factor + row + n);
        write(c, factor + row + 2 * n);
        write(d, factor + row + 3 * n);
      }
      return parameter + (layer_.fan_in - lowest_pin);
    }
    for (std::size_t row = 0; row < tile_rows; row += n) write(all(own), factor + row);
    for (std::size_t pin = layer_.fan_in; pin-- > lowest_pin;) {
      column child;
      parameter = evaluate(parameter + 1, x, pin, levels - 1, *parameter, child.rows);
      for (std::size_t row = 0; row < tile_rows; row += n)
        write(hn::MulAdd(read(child.rows + row), read(x[pin].rows + row), read(factor + row)),
              factor + row);
    }
    return parameter;
  }

  /// `root` is the sum's gradient times the monomial at the subtree's root. Sets `factor` as
  /// `evaluate` does, where the inputs' gradients are wanted.
  void differentiate(walk& state, std::size_t lowest_pin, std::uint32_t levels, float const* root,
                     float own, float* factor) const {
    using namespace simd;
    std::size_t const n = lanes();
    vector const slope = all(detail::centring(layer_).gain);
    for (std::size_t row = 0; row < tile_rows; row += n) write(all(own), factor + row);
    for (std::size_t pin = layer_.fan_in; pin-- > lowest_pin;) {
      float const* const input = state.x[pin].rows;
      float const weight = *state.parameter++;
      column product;
      vector sum = all(0);
      for (std::size_t row = 0; row < tile_rows; row += n) {
        vector const term = hn::Mul(read(root + row), read(input + row));
        sum = hn::Add(sum, term);
        if (levels > 1) write(term, product.rows + row);
      }
      *state.gradient++ = total(sum);
      column child;
      if (levels > 1) differentiate(state, pin, levels - 1, product.rows, weight, child.rows);
      if (state.input_gradients == nullptr) continue;
      float* const target = state.input_gradients[state.sources[pin]].rows;
      for (std::size_t row = 0; row < tile_rows; row += n) {
        vector const below = levels > 1 ? read(child.rows + row) : all(weight);
        write(hn::MulAdd(below, read(input + row), read(factor + row)), factor + row);
        write(hn::MulAdd(hn::Mul(below, slope), read(root + row), read(target + row)),
              target + row);
      }
    }
  }

  layer_spec layer_;
};

}  // namespace hardwire::train
