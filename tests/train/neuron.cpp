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
  testing::column w(weights.begin(), weights.end());
  testing::column last_input = testing::column_of(inputs[3]);
  auto const loss = [&] {
    testing::column sums(train::tile_rows);
    for (std::size_t row = 0; row < train::tile_rows; ++row)
      sums[row] = w[0] * last_input[row] + w[1] * inputs[0].rows[row] + w[2] * inputs[2].rows[row];
    return testing::weighted_sum(sums, probe);
  };
  train::tile<float> sums;
  neuron.forward(weights.data(), inputs.data(), sources.data(), sums);
  CHECK(testing::weighted_sum(testing::column_of(sums), probe) == Approx(loss()));
  testing::check_gradient(w, gradient, loss);
  testing::check_gradient(last_input, of_inputs[3].rows, loss);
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
