#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/model/topology.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <queue>
#include <span>
#include <utility>
#include <vector>

namespace hardwire::train {

/// For each input, the chance that two rows differ in it. Labels play no part.
inline std::vector<double> input_variety(coded_rows const& rows, std::uint32_t bits) {
  std::size_t const stride = rows.rows() / 4096 + 1;
  std::vector<double> variety(rows.inputs, 1);
  std::vector<double> counts(std::size_t{1} << bits);
  for (std::size_t input = 0; input < rows.inputs; ++input) {
    std::fill(counts.begin(), counts.end(), 0);
    double seen = 0;
    for (std::size_t row = 0; row < rows.rows(); row += stride, ++seen)
      ++counts[rows.row(row)[input]];
    for (double const count : counts) variety[input] -= count * count / (seen * seen);
  }
  return variety;
}

namespace detail {

/// Deals inputs to neurons at random, but evenly: in proportion to their shares, and in rounds.
class input_deck {
 public:
  input_deck(std::span<double const> shares, generator random)
      : shares_(shares), dealt_(shares.size()), random_(random) {
    for (std::uint32_t input = 0; input < shares.size(); ++input) put_back(input);
  }

  /// Distinct inputs, in rising order.
  void deal(std::span<std::uint32_t> sources) {
    for (std::uint32_t& source : sources) {
      source = queue_.top().second;
      queue_.pop();
    }
    for (std::uint32_t const source : sources) put_back(source);
    std::sort(sources.begin(), sources.end());
  }

 private:
  using turn = std::pair<double, std::uint32_t>;

  void put_back(std::uint32_t input) {
    double const round = dealt_[input]++;
    queue_.emplace((round + random_.unit()) / std::max(shares_[input], 1e-9), input);
  }

  std::span<double const> shares_;
  std::vector<std::uint32_t> dealt_;
  generator random_;
  std::priority_queue<turn, std::vector<turn>, std::greater<>> queue_;
};

}  // namespace detail

/// One member's fixed random wiring, laid out as in `weights`. The neurons that an output depends
/// on use the layer before evenly, and the first layer reads each input in proportion to its share.
inline std::vector<std::uint32_t> draw_wiring(topology const& t,
                                              std::span<double const> input_shares,
                                              generator random) {
  std::vector<std::uint32_t> wiring;
  std::vector<bool> is_read(t.outputs(), true);
  for (std::size_t l = t.layers.size(); l-- > 0;) {
    layer_spec const& layer = t.layers[l];
    bool const reads_features = l == 0 || t.layers[l - 1].role == layer_role::member_input;
    std::vector<double> const even(layer.inputs, 1);
    detail::input_deck deck(reads_features ? input_shares : even, random.fork(l));
    // The sub-neurons of one adder share no input.
    std::size_t const together = layer.role == layer_role::sub_neurons ? t.layers[l + 1].fan_in : 1;
    std::vector<std::uint32_t> of_layer(std::size_t{layer.neurons} * layer.fan_in);
    std::vector<bool> reads(layer.inputs);
    for (std::size_t n = 0; n < layer.neurons; n += together) {
      auto const sources = std::span(of_layer).subspan(n * layer.fan_in, together * layer.fan_in);
      std::iota(sources.begin(), sources.end(),
                static_cast<std::uint32_t>(layer.reads_in_order() ? n * layer.fan_in : 0));
      if (!is_read[n]) continue;
      if (!layer.reads_in_order()) deck.deal(sources);
      for (std::uint32_t const source : sources) reads[source] = true;
    }
    wiring.insert(wiring.begin(), of_layer.begin(), of_layer.end());
    is_read = std::move(reads);
  }
  return wiring;
}

}  // namespace hardwire::train
