#include "finite_differences.hpp"

#include <hardwire/circuit/reference.hpp>
#include <hardwire/train/stack.hpp>
#include <hardwire/train/wiring.hpp>

#include <array>
#include <vector>

using namespace hardwire;

namespace {

/// Three layers, with unread neurons in the first two, and parameters away from their start.
struct small_stack {
  small_stack(std::uint32_t bits, generator random)
      : layers{{{6, bits, 20, 2, bits}, {20, bits, 9, 2, 2}, {9, 2, 3, 2, 4}}},
        shape{6, bits, layers},
        net(layers, train::draw_wiring(shape, std::vector<double>(6, 1), random.fork(0))),
        parameters(net.parameter_count()) {
    std::vector<float> decays(parameters.size());
    net.initialise(parameters.data(), decays.data(), random.fork(1));
    for (float& p : parameters) p += 0.4F * (random.unit() - 0.5F);
  }

  /// The scores, by plain loops over the parameters as `stack` says that they lie.
  std::vector<testing::column> smooth_scores(double const* p,
                                             std::vector<testing::column> values) const {
    auto const live = live_neurons(layers, net.wiring());
    bool const* is_live = live.items;
    std::uint32_t const* sources = net.wiring().data();
    for (layer_spec const& l : layers) {
      double const scale = std::exp(*p++);
      std::vector<testing::column> next(l.neurons);
      for (std::size_t n = 0; n < l.neurons; ++n, sources += l.fan_in) {
        if (!*is_live++) continue;
        testing::column sums(train::tile_rows);
        for (std::size_t pin = 0; pin < l.fan_in; ++pin)
          for (std::size_t row = 0; row < train::tile_rows; ++row)
            sums[row] += p[2 + pin] * values[sources[pin]][row];
        next[n] = testing::smooth_activation(sums, p[0] / scale, p[1] / scale, l.bits);
        p += 2 + l.fan_in;
      }
      values = next;
    }
    return values;
  }

  std::array<layer_spec, 3> layers;
  topology shape;
  train::stack net;
  std::vector<float> parameters;
};

}  // namespace

TEST_CASE("a stack's gradients match finite differences") {
  auto const bits = GENERATE(1U, 2U, 5U);
  generator random{bits};
  small_stack s(bits, random.fork(0));
  REQUIRE(s.net.neurons() == 12 + 6 + 3);
  auto inputs = testing::random_tiles(6, 3, random);
  auto const probes = testing::random_tiles(3, 1, random);
  train::workspace<float> work(s.net.neurons());
  std::vector<float> gradient(s.parameters.size());
  testing::float_tiles of_inputs;
  // Twice, since a pass must leave nothing behind for the next.
  for (int pass = 0; pass < 2; ++pass) {
    s.net.forward(s.parameters.data(), inputs.data(), work);
    std::ranges::copy(probes, &work.gradients[s.net.first_output()]);
    of_inputs.assign(6, {});
    s.net.backward(s.parameters.data(), inputs.data(), work, gradient.data(), of_inputs.data());
  }

  testing::column parameters(s.parameters.begin(), s.parameters.end());
  std::vector<testing::column> columns(6);
  std::ranges::transform(inputs, columns.begin(), testing::column_of);
  auto const loss = [&] {
    auto const scores = s.smooth_scores(parameters.data(), columns);
    double sum = 0;
    for (std::size_t c = 0; c < 3; ++c) sum += testing::weighted_sum(scores[c], probes[c]);
    return sum;
  };
  testing::check_gradient(parameters, gradient, loss);
  testing::check_gradient(columns[2], of_inputs[2].rows, loss);
}

TEST_CASE("folded weights give the floating-point model's scores") {
  auto const bits = GENERATE(1U, 2U, 3U, 6U);
  generator random{bits};
  small_stack const s(bits, random.fork(0));
  std::vector<train::tile<std::uint16_t>> inputs(6);
  for (std::size_t input = 1; input < 6; ++input)  // Input 0 stays constant.
    for (auto& code : inputs[input].rows)
      code = static_cast<std::uint16_t>(random.below(1U << bits));
  train::workspace<std::uint16_t> work(s.net.neurons());
  s.net.forward(s.parameters.data(), inputs.data(), work);

  auto const folded = s.net.fold(s.parameters.data(), work.statistics);
  owned_circuit const core = lower(s.shape, {fingerprint(s.shape), s.net.wiring(), folded});
  std::size_t differences = 0;
  for (std::size_t row = 0; row < train::tile_rows; ++row) {
    std::array<std::uint16_t, 6> codes{};
    for (std::size_t input = 0; input < 6; ++input) codes[input] = inputs[input].rows[row];
    std::array<std::int32_t, 4> outputs{};
    reference::evaluate(core.view(), codes, outputs);
    for (std::size_t c = 0; c < 3; ++c)
      if (outputs[c] != work.outputs[s.net.first_output() + c].rows[row]) ++differences;
  }
  CHECK(differences <= 1);  // A sum may lie within rounding of a step.
}
