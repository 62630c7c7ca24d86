#include "rich_neurons.hpp"

#include <hardwire/train/neuralut_neuron.hpp>

namespace hardwire::testing {
namespace {

/// Takes the parameters in turn, as rows padded to a multiple of 16.
double subnetwork_sum(neuron_spec const& n, column const& w, column const& x) {
  std::size_t const pitch = (std::max<std::size_t>(n.width, x.size()) + 15) / 16 * 16;
  std::vector<column> levels{x};
  double const* next = w.data();
  for (std::size_t level = 1;; ++level) {
    std::vector<column const*> read{&levels.back()};
    if (n.skip != 0 && level % n.skip == 0) read.push_back(&levels[level - n.skip]);
    if (level == n.depth) {
      double sum = 0;
      for (column const* in : read)
        sum = std::inner_product(in->begin(), in->end(), std::exchange(next, next + pitch), sum);
      return sum;
    }
    column out(next, next + n.width);
    next += pitch;
    for (column const* in : read) {
      for (double const value : *in) {
        for (std::size_t o = 0; o < n.width; ++o) out[o] += value * next[o];
        next += pitch;
      }
    }
    for (double& value : out) value = std::clamp(value, 0.0, 256.0);
    levels.push_back(std::move(out));
  }
}

layer_spec subnetwork_layer(std::uint32_t fan_in, std::uint32_t bits, std::uint32_t width,
                            std::uint32_t depth, std::uint32_t skip) {
  return {.input_bits = bits,
          .fan_in = fan_in,
          .bits = bits,
          .neuron = {.kind = neuron_kind::neuralut, .width = width, .depth = depth, .skip = skip}};
}

}  // namespace

TEST_CASE("a NeuraLUT neuron is its small network, forward, backward and frozen") {
  layer_spec const layer =
      GENERATE(subnetwork_layer(3, 2, 16, 4, 2), subnetwork_layer(2, 7, 5, 3, 0),
               subnetwork_layer(4, 1, 19, 2, 2), subnetwork_layer(1, 12, 6, 8, 4),
               subnetwork_layer(17, 1, 3, 3, 1));
  CAPTURE(layer.fan_in, layer.neuron.width, layer.neuron.depth, layer.neuron.skip);
  neuron_trial<train::neuralut_neuron> trial(layer);
  trial.check_gradients(
      [&](column const& w, column const& x) { return subnetwork_sum(layer.neuron, w, x); });
  trial.check_folding();
}

TEST_CASE("a NeuraLUT neuron saturates alike in floats and in integers") {
  neuron_trial<train::neuralut_neuron> trial(subnetwork_layer(3, 4, 8, 4, 2));
  for (float& parameter : trial.parameters) parameter *= 50;
  trial.check_folding();
}

}  // namespace hardwire::testing
