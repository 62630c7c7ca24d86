#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/model/topology.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

// The arithmetic of bagging and AdaBoost, apart from any network.
namespace hardwire::train {

/// As many rows as there are weights, drawn with replacement in proportion to them.
inline std::vector<std::uint32_t> draw_rows(std::span<double const> weights, generator random) {
  std::vector<double> reach(weights.size());
  std::partial_sum(weights.begin(), weights.end(), reach.begin());
  std::vector<std::uint32_t> rows(weights.size());
  for (std::uint32_t& row : rows) {
    double const at = static_cast<double>(random.next() >> 11) * 0x1p-53 * reach.back();
    row = static_cast<std::uint32_t>(std::upper_bound(reach.begin(), reach.end() - 1, at) -
                                     reach.begin());
  }
  return rows;
}

/// One round of SAMME (Zhu, Zou, Rosset and Hastie, 2009): returns the member's weight and raises
/// those of the rows that it got wrong. After a member no better than chance, they start afresh.
inline double boost_samme(std::span<double> row_weights, std::vector<bool> const& wrong,
                          std::uint32_t classes) {
  double total = 0;
  double missed = 0;
  for (std::size_t r = 0; r < row_weights.size(); ++r) {
    total += row_weights[r];
    if (wrong[r]) missed += row_weights[r];
  }
  // Half a row stands in for no error at all, whose weight would be infinite.
  double const error = std::max(missed / total, 0.5 / static_cast<double>(row_weights.size()));
  double const odds = (1 - error) / error * (classes - 1);
  if (odds <= 1) {
    std::ranges::fill(row_weights, 1);
    return 0;
  }
  for (std::size_t r = 0; r < row_weights.size(); ++r)
    row_weights[r] *= (wrong[r] ? odds : 1) / total;
  return std::log(odds);
}

/// One round of AdaBoost.R2 (Drucker, 1997), likewise. A row's error counts as a share of the
/// largest, and a member whose weighted mean of those reaches a half is no better than chance.
inline double boost_r2(std::span<double> row_weights, std::span<float const> errors) {
  double const largest = std::max(double{*std::ranges::max_element(errors)}, 1e-30);
  double const total = std::accumulate(row_weights.begin(), row_weights.end(), 0.0);
  double const missed =
      std::inner_product(row_weights.begin(), row_weights.end(), errors.begin(), 0.0) / largest;
  double const error = std::max(missed / total, 0.5 / static_cast<double>(row_weights.size()));
  if (error >= 0.5) {
    std::ranges::fill(row_weights, 1);
    return 0;
  }
  double const beta = error / (1 - error);
  for (std::size_t r = 0; r < row_weights.size(); ++r)
    row_weights[r] *= std::pow(beta, 1 - errors[r] / largest) / total;
  return -std::log(beta);
}

/// The integers that stand for members' weights in the sum. If none has any, all count alike.
inline std::vector<std::int32_t> round_member_weights(std::span<double const> worths) {
  double const largest = *std::ranges::max_element(worths);
  std::vector<std::int32_t> weights;
  for (double const worth : worths)
    weights.push_back(
        largest > 0 ? static_cast<std::int32_t>(std::lround(max_member_weight * worth / largest))
                    : 1);
  return weights;
}

}  // namespace hardwire::train
