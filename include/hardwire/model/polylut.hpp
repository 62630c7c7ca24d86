#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/circuit.hpp>
#include <hardwire/model/topology.hpp>

#include <cstddef>
#include <cstdint>

namespace hardwire {

/// The PolyLUT neuron: a polynomial of its inputs, then the quantiser. Its parameters are a
/// coefficient for each monomial of at most `Degree`, ordered by the exponent of input 0, then of
/// input 1, and so on. It reads a code c of b bits as (2c + 1) / 2^b - 1.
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

namespace detail {

/// Monomials of at most `degree` in `variables`, with the constant.
constexpr std::uint64_t monomial_count(std::uint32_t variables, std::uint32_t degree) {
  std::uint64_t count = 1;
  for (std::uint64_t d = 1; d <= degree; ++d) count = count * (variables + d) / d;
  return count;
}

/// The degree of each monomial in no variables, then of each in the first one, in the first two,
/// and so on. The last of those lists is in the order of a neuron's parameters.
constexpr buffer<std::uint32_t> monomial_degrees(std::uint32_t variables, std::uint32_t degree) {
  buffer<std::uint32_t> degrees(1);
  std::size_t shorter = 0;
  for (std::uint32_t v = 0; v < variables; ++v)
    for (std::size_t const end = degrees.count; shorter < end; ++shorter)
      for (std::uint32_t d = degrees.items[shorter]; d <= degree; ++d) degrees.push(d);
  return degrees;
}

/// A PolyLUT neuron's accumulator at every address. Fixing the last input by Horner's rule leaves a
/// polynomial of the others, which all the addresses below share. Every input is within -1 and 1,
/// so nothing outgrows the sum of the coefficients.
class polynomial_accumulator {
 public:
  constexpr explicit polynomial_accumulator(layer_spec const& layer)
      : layer_(layer),
        degrees_(monomial_degrees(layer.fan_in, layer.neuron.degree)),
        coefficients_(degrees_.count) {
    for (std::uint32_t v = 0; v <= layer.fan_in; ++v)
      first_[v + 1] = first_[v] + static_cast<std::size_t>(monomial_count(v, layer.neuron.degree));
  }

  constexpr void operator()(std::int32_t const* parameters, std::int64_t* sums) {
    for (std::int64_t *c = coefficients_.items + first_[layer_.fan_in], *end = coefficients_.end();
         c != end;)
      *c++ = *parameters++;
    fix_input(layer_.fan_in - 1, sums);
  }

 private:
  constexpr std::int64_t* fix_input(std::uint32_t input, std::int64_t* sums) {
    std::uint32_t const bits = layer_.input_bits;
    std::uint32_t const most = layer_.neuron.degree;
    std::int64_t const top = (std::int64_t{1} << bits) - 1;
    std::int64_t* const own = coefficients_.items + first_[input + 1];
    if (input == 0) {
      for (std::int64_t x = -top; x <= top; x += 2) {
        std::int64_t value = own[most];
        for (std::int64_t const* c = own + most; c != own;) value = (value * x >> bits) + *--c;
        *sums++ = value;
      }
      return sums;
    }
    for (std::int64_t x = -top; x <= top; x += 2) {
      std::int64_t const* powers = own;
      std::uint32_t const* degree = degrees_.items + first_[input];
      for (std::int64_t* left = coefficients_.items + first_[input]; left != own; ++left) {
        std::int64_t const* const highest = powers + (most - *degree++);
        std::int64_t value = *highest;
        for (std::int64_t const* c = highest; c != powers;) value = (value * x >> bits) + *--c;
        *left = value;
        powers = highest + 1;
      }
      sums = fix_input(input - 1, sums);
    }
    return sums;
  }

  layer_spec layer_;
  buffer<std::uint32_t> degrees_;
  buffer<std::int64_t> coefficients_;  ///< Laid out as `degrees_`.
  std::size_t first_[max_address_bits + 2] = {};
};

}  // namespace detail
}  // namespace hardwire
