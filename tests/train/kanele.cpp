#include <hardwire/model/kanele.hpp>
#include <hardwire/train/fit.hpp>

#include "support/blobs.hpp"
#include "train/finite_differences.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace hardwire::testing {
namespace {

/// The B-spline on the knots 0, 1, ..., degree + 1, by its closed form.
double cardinal_spline(std::uint32_t degree, double x) {
  double sum = 0;
  for (std::uint32_t k = 0; k <= degree + 1 && k < x; ++k)
    sum += (k % 2 == 0 ? 1 : -1) * std::pow(x - k, degree) /
           (std::tgamma(k + 1) * std::tgamma(degree + 2 - k));
  return sum * (degree + 1);
}

/// One edge before rounding, in codes.
double smooth_edge(train::edge_layer const& layer, column const& parameters, std::size_t input,
                   std::size_t node, double code) {
  neuron_spec const& n = layer.spec().neuron;
  double const place = (code + 0.5) / (1U << layer.spec().input_bits);
  double const x = 4 * place - 2;
  double sum = parameters[layer.coefficient(input, 0, node)] * x / (1 + std::exp(-x));
  for (std::uint32_t k = 0; k < n.width + n.degree; ++k)
    sum += parameters[layer.coefficient(input, 1 + k, node)] *
           cardinal_spline(n.degree, place * n.width + n.degree - k);
  return sum * layer.scale();
}

}  // namespace

TEST_CASE("a layer of edges rounds its splines, and its gradients are their finite differences") {
  std::uint32_t const degree = GENERATE(2U, 3U);
  layer_spec const spec{2, 3, 9, 2, 6, {neuron_kind::edge_sum, degree, 3}};
  train::edge_layer layer(spec, {train::edge_basis(spec.neuron, train::even_places(3))}, 0);
  generator random{degree};
  std::vector<float> parameters(layer.end());
  std::vector<float> gradient(layer.end());
  layer.initialise(parameters.data(), gradient.data(), random);
  for (std::size_t f = 0; f < train::edge_basis::functions(spec.neuron); ++f) {
    for (std::size_t node = 0; node < 9; ++node)
      parameters[layer.coefficient(1, f, node)] += random.unit() - 0.5F;
    parameters[layer.coefficient(0, f, 2)] = 5;  // An edge that saturates.
  }
  parameters[layer.bias(0)] = 2;  // Nodes that do.
  parameters[layer.bias(1)] = -2;
  parameters[layer.kept(1, 8)] = 0;

  std::vector<train::edge_layer::codes> inputs(2);
  column codes;
  for (auto& input : inputs)
    for (std::uint16_t& code : input.rows)
      codes.push_back(code = static_cast<std::uint16_t>(random.below(8)));
  train::edge_pass p = layer.make_pass();
  p.of_outputs = random_tiles(9, 1, random);
  float_tiles of_inputs(2);
  for (std::size_t input = 0; input < 2; ++input) layer.tabulate(parameters.data(), input);
  layer.forward(parameters.data(), inputs.data(), p);
  layer.backward(inputs.data(), p, of_inputs.data());
  for (std::size_t input = 0; input < 2; ++input) {
    layer.collect(input, inputs[input], p);
    layer.spend(parameters.data(), input, gradient.data());
  }

  // Whatever saturated on the way forward is a constant here, as is whether an edge is kept.
  column smooth(parameters.begin(), parameters.end());
  auto const loss = [&] {
    double total = 0;
    for (std::size_t row = 0; row < train::tile_rows; ++row) {
      for (std::size_t node = 0; node < 9; ++node) {
        if (float const sum = p.sums[row * layer.pitch() + node]; sum < 0 || sum > 63) continue;
        double sum = smooth[layer.bias(node)] * layer.scale();
        for (std::size_t input = 0; input < 2; ++input)
          if (float const entry = layer.entry(input, inputs[input].rows[row], node);
              parameters[layer.kept(input, node)] != 0 && entry > -32 && entry < 31)
            sum += smooth_edge(layer, smooth, input, node, codes[input * train::tile_rows + row]);
        total += sum * p.of_outputs[node].rows[row];
      }
    }
    return total;
  };
  for (std::uint32_t code = 0; code < 8; ++code)
    for (std::size_t node = 0; node < 9; ++node)
      CHECK(
          layer.entry(0, code, node) ==
          Approx(std::clamp(smooth_edge(layer, smooth, 0, node, code), -32.0, 31.0)).margin(0.501));
  check_gradient(smooth, gradient, loss);
  for (std::size_t input = 0; input < 2; ++input)
    check_gradient(std::span(codes).subspan(input * train::tile_rows, 8), of_inputs[input].rows,
                   loss);
}

TEST_CASE("KANELE keeps the edges that matter, and none into a node that is not read") {
  topology const& t =
      classifier<quantised<12, 5>, kanele<splines{4}, nodes{6, 5}, nodes{2, 5}>>::topology;
  // The class depends on a flag and on a bump in another column. The rest is noise.
  dataset data = blobs(3000, 12, 2, 1);
  generator random{2};
  for (std::size_t row = 0; row < data.rows(); ++row) {
    float* const x = &data.values[row * 12];
    std::generate_n(x, 12, [&] { return random.unit(); });
    x[3] = x[3] < 0.7F ? 1 : 0;
    data.labels[row] = x[3] > 0 && std::abs(x[7] - 0.5F) < 0.3F ? 1 : 0;
  }
  auto const fitted = train::fit(t, data, {.recipe = {.epochs = 30, .pruned = 0.9F}});
  CHECK(fitted.curves.validation_accuracy.back() > 0.95);
  circuit const core = fitted.model.core.view();
  CHECK(cost_of(core).tables <= 9);

  std::vector<std::vector<std::uint32_t>> sources;
  for (auto at = fitted.weights.wiring.begin(); at != fitted.weights.wiring.end(); at += 1 + *at)
    sources.emplace_back(at + 1, at + 1 + *at);
  REQUIRE(sources.size() == 8);
  for (std::uint32_t node = 0; node < 6; ++node)
    if (!sources[node].empty())
      CHECK(std::ranges::count(sources[6], node) + std::ranges::count(sources[7], node) > 0);
}

TEST_CASE("KANELE is the same at any thread count, and after resuming in or after its pruning") {
  topology const& t =
      classifier<quantised<64, 3>, kanele<splines{3}, nodes{16, 5}, nodes{3, 5}>>::topology;
  dataset const data = blobs(1000, 64, 3, 1);
  train::fit_params params{.recipe = {.epochs = 6, .batch = 512, .pruned = 0.5F}, .threads = 1};
  std::vector<train::checkpoint> saved;
  auto const whole = train::fit(
      t, data, params, {.on_checkpoint = [&](train::checkpoint const& c) { saved.push_back(c); }});
  params.threads = 2;
  CHECK(train::fit(t, data, params).weights == whole.weights);
  for (std::size_t const epoch : {1U, 4U}) {
    params.resume_from = saved.at(epoch);
    CHECK(train::fit(t, data, params).weights == whole.weights);
  }
  CHECK(train::fit(t, data, {.recipe = params.recipe, .seed = 2}).weights != whole.weights);
}

}  // namespace hardwire::testing
