#pragma once

#include <hardwire/train/kanele_layer.hpp>
#include <hardwire/train/tile.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hardwire::train {

/// Removes the edges that the loss would miss least: those with the least variance over the rows,
/// times the mean square of their node's gradient. Unlike a norm, that compares across layers.
class edge_pruner {
 public:
  explicit edge_pruner(std::span<edge_layer const> layers) : layers_(layers) {
    seen_.reserve(layers.size());
    for (edge_layer const& layer : layers)
      seen_.push_back(
          {std::vector<double>(std::size_t{layer.spec().inputs} << layer.spec().input_bits),
           std::vector<double>(layer.spec().neurons)});
  }

  /// After a tile's way back through layer `l`.
  void observe(std::size_t l, edge_layer::codes const* inputs, edge_pass const& p) {
    layer_spec const& spec = layers_[l].spec();
    for (std::size_t input = 0; input < spec.inputs; ++input)
      for (std::uint16_t const code : inputs[input].rows)
        ++seen_[l].counts[(input << spec.input_bits) + code];
    for (std::size_t row = 0; row < tile_rows; ++row) {
      for (std::size_t node = 0; node < spec.neurons; ++node) {
        double const gradient = p.of_sums[row * layers_[l].pitch() + node];
        seen_[l].squares[node] += gradient * gradient;
      }
    }
  }

  /// Leaves at least `share` of all edges removed. Each one's mean passes to its node's bias.
  void prune(float* parameters, double share) const {
    std::vector<edge> edges;
    for (std::size_t l = 0; l < layers_.size(); ++l)
      for (std::size_t input = 0; input < layers_[l].spec().inputs; ++input)
        for (std::size_t node = 0; node < layers_[l].spec().neurons; ++node)
          edges.push_back(appraise(parameters, l, input, node));
    std::ranges::stable_sort(edges, {}, &edge::worth);
    edges.resize(static_cast<std::size_t>(share * static_cast<double>(edges.size())));
    for (edge const& e : edges) {
      parameters[e.bias] += e.mean;
      parameters[e.kept] = 0;
    }
    for (std::size_t l = layers_.size() - 1; l > 0; --l) cut_off_unread(parameters, l);
  }

 private:
  struct observations {
    std::vector<double> counts;   ///< By input and code.
    std::vector<double> squares;  ///< Of each node's gradients.
  };

  struct edge {
    double worth = 0;
    float mean = 0;
    std::size_t kept = 0;  ///< Among the parameters, as is the next.
    std::size_t bias = 0;
  };

  edge appraise(float const* parameters, std::size_t l, std::size_t input, std::size_t node) const {
    edge_layer const& layer = layers_[l];
    edge own{-1, 0, layer.kept(input, node), layer.bias(node)};
    if (parameters[own.kept] == 0) return own;
    std::size_t const codes = std::size_t{1} << layer.spec().input_bits;
    double rows = 0;
    double sum = 0;
    double squares = 0;
    for (std::size_t code = 0; code < codes; ++code) {
      double const count = seen_[l].counts[input * codes + code];
      double const value = layer.entry(input, code, node);
      rows += count;
      sum += count * value;
      squares += count * value * value;
    }
    own.worth = std::max(0.0, squares - sum * sum / rows) * seen_[l].squares[node];
    own.mean = static_cast<float>(sum / rows) / layer.scale();
    return own;
  }

  /// A node that layer `l` no longer reads loses its own edges.
  void cut_off_unread(float* parameters, std::size_t l) const {
    edge_layer const& before = layers_[l - 1];
    for (std::size_t node = 0; node < before.spec().neurons; ++node) {
      std::span<float const> const readers(parameters + layers_[l].kept(node), layers_[l].pitch());
      if (std::ranges::max(readers) > 0) continue;
      for (std::size_t input = 0; input < before.spec().inputs; ++input)
        parameters[before.kept(input, node)] = 0;
    }
  }

  std::span<edge_layer const> layers_;
  std::vector<observations> seen_;
};

}  // namespace hardwire::train
