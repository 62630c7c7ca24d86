#pragma once

#include <hardwire/data/coded_rows.hpp>

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

// Turns rows that have weights into rows that count alike.
namespace hardwire {

/// As many rows as there are weights, each as often as its share of them to within one. `phase`,
/// from 0 to below 1, decides which way the shares are rounded.
inline std::vector<std::uint32_t> spread_rows(std::span<double const> weights, double phase) {
  double const step =
      std::accumulate(weights.begin(), weights.end(), 0.0) / static_cast<double>(weights.size());
  std::vector<std::uint32_t> rows;
  rows.reserve(weights.size());
  double reach = 0;
  for (std::uint32_t row = 0; row < weights.size(); ++row) {
    reach += weights[row];
    while (rows.size() < weights.size() &&
           (static_cast<double>(rows.size()) + phase) * step < reach)
      rows.push_back(row);
  }
  rows.resize(weights.size(), rows.empty() ? 0 : rows.back());  // Rounding may lose the last.
  return rows;
}

inline coded_rows without_weights(coded_rows const& rows) {
  if (rows.weights.empty()) return rows;
  std::size_t const width = rows.targets.size() / rows.rows();
  coded_rows even{.inputs = rows.inputs};
  for (std::uint32_t const row : spread_rows(rows.weights, 0.5)) {
    even.codes.insert(even.codes.end(), rows.row(row).begin(), rows.row(row).end());
    even.labels.push_back(rows.labels[row]);
    auto const targets = std::span(rows.targets).subspan(row * width, width);
    even.targets.insert(even.targets.end(), targets.begin(), targets.end());
  }
  return even;
}

/// Kish's factor, by which uneven weights raise the variance of a mean.
inline double design_effect(std::span<double const> weights) {
  double const sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  double const squares = std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
  return sum > 0 ? static_cast<double>(weights.size()) * squares / (sum * sum) : 1;
}

}  // namespace hardwire
