#include "finite_differences.hpp"

#include <hardwire/train/neuron.hpp>

#include <array>

using namespace hardwire;

TEST_CASE("a linear neuron's gradients match finite differences") {
  generator random{1};
  train::linear_neuron const neuron{{.inputs = 4, .input_bits = 2, .fan_in = 3, .bits = 2}};
  std::array<std::uint32_t, 3> const sources{3, 0, 2};
  std::array<float, 3> weights{};
  std::array<float, 3> gradient{};
  neuron.initialise(weights.data(), random);
  auto inputs = testing::random_tiles(4, 3, random);
  auto const probe = testing::random_tiles(1, 1, random)[0];
  testing::float_tiles of_inputs(4);
  neuron.backward(weights.data(), inputs.data(), sources.data(), probe, gradient.data(),
                  of_inputs.data());
  auto const loss = [&] {
    train::tile<float> sums;
    neuron.forward(weights.data(), inputs.data(), sources.data(), sums);
    return testing::weighted_sum(sums, probe);
  };
  testing::check_gradient(weights, gradient, 0.01F, loss);
  testing::check_gradient(inputs[3].rows, of_inputs[3].rows, 0.01F, loss);
}

TEST_CASE("a neuron too steep for 32 bits keeps its threshold") {
  train::linear_neuron const neuron{{.inputs = 1, .input_bits = 2, .fan_in = 1, .bits = 1}};
  float const weight = 1;
  std::array<std::int32_t, 2> folded{};
  neuron.fold(&weight, {.gain = 1e6F, .offset = -1.5e6F}, folded);
  auto const code = [&](std::int64_t x) {
    return (folded[0] + x * folded[1]) >> accumulator_fraction_bits;
  };
  CHECK(code(1) < 1);
  CHECK(code(2) >= 1);
}
