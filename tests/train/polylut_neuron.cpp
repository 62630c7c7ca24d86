#include "rich_neurons.hpp"

#include <hardwire/train/polylut_neuron.hpp>

namespace hardwire::testing {

TEST_CASE("a PolyLUT neuron is its polynomial, forward, backward and frozen") {
  auto const [fan_in, input_bits, bits, degree] =
      GENERATE(table<std::uint32_t, std::uint32_t, std::uint32_t, std::uint32_t>(
          {{1, 12, 12, 8}, {3, 2, 2, 3}, {4, 3, 3, 1}, {3, 5, 5, 4}, {7, 1, 1, 2}, {2, 1, 4, 8}}));
  CAPTURE(fan_in, input_bits, bits, degree);
  // Counts through all exponents with the last input's fastest, and keeps those of low degree.
  std::vector<std::vector<std::uint32_t>> monomials;
  for (std::uint32_t n = 1; n < std::pow(degree + 1, fan_in); ++n) {
    std::vector<std::uint32_t> exponents(fan_in);
    for (std::uint32_t pin = fan_in, rest = n; pin-- > 0; rest /= degree + 1)
      exponents[pin] = rest % (degree + 1);
    if (std::reduce(exponents.begin(), exponents.end()) <= degree) monomials.push_back(exponents);
  }
  neuron_trial<train::polylut_neuron> trial(
      {.input_bits = input_bits,
       .fan_in = fan_in,
       .bits = bits,
       .neuron = {.kind = neuron_kind::polylut, .degree = degree}});
  REQUIRE(trial.parameters.size() == monomials.size());
  trial.check_gradients([&](column const& w, column const& x) {
    double sum = 0;
    for (std::size_t t = 0; t < monomials.size(); ++t) {
      double term = w[t];
      for (std::size_t pin = 0; pin < x.size(); ++pin) term *= std::pow(x[pin], monomials[t][pin]);
      sum += term;
    }
    return sum;
  });
  trial.check_folding();
}

}  // namespace hardwire::testing
