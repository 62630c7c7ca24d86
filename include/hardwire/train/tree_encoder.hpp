#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/circuit/random.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/data/fit_encoder.hpp>
#include <hardwire/model/topology.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

// A tree reads a code as an angle, so its size counts, and not only its order as in a table.
namespace hardwire::train {

namespace detail {

struct placed_value {
  double value;
  double place;  ///< From 0 to 1, if within range.
};

/// Each different value of a sorted column once.
inline std::vector<placed_value> place_values(
    std::span<hardwire::detail::labelled_value const> sorted, spacing how) {
  auto const count = static_cast<double>(sorted.size());
  double mean = 0;
  double variance = 0;
  for (auto const& v : sorted) mean += v.value / count;
  for (auto const& v : sorted) variance += (v.value - mean) * (v.value - mean) / count;
  double const least = sorted.front().value;
  double const range = double{sorted.back().value} - least;
  if (range == 0) return {{least, 0.5}};
  std::vector<placed_value> placed;
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    while (end < sorted.size() && sorted[end].value == sorted[first].value) ++end;
    double const value = sorted[first].value;
    double place = static_cast<double>(first + end) / 2 / count;
    if (how == spacing::linear) place = (value - least) / range;
    if (how == spacing::gaussian) place = std::erfc((mean - value) / std::sqrt(2 * variance)) / 2;
    placed.push_back({value, place});
  }
  return placed;
}

}  // namespace detail

/// For a recipe that names none. A tree's value is a product over its features, whose spread from
/// row to row must not grow with their number. A single output, set against a constant, bears less.
inline double default_arc(topology const& t) {
  double const arc = std::sqrt((t.tree.shape.outputs == 1 ? 2.0 : 8.0) / t.features);
  double const four_codes = 4.0 / (1U << t.feature_bits);
  return std::min(std::max(arc, four_codes), 1.0);
}

/// Gives each value a place from 0 to 1: its rank, its place between the least and the greatest, or
/// its rank in a fitted normal distribution. The places then cover the middle `arc` of the codes.
/// A missing cell reads as the median.
inline owned_encoder fit_angles(dataset const& data, std::span<std::uint32_t const> rows,
                                std::uint32_t bits, spacing how, double arc) {
  std::vector<std::uint32_t> order(rows.begin(), rows.end());
  generator{0}.shuffle(order);
  std::uint32_t const top = (1U << bits) - 1;
  owned_encoder fitted{.columns = static_cast<std::uint32_t>(data.columns)};
  for (std::uint32_t column = 0; column < fitted.columns; ++column) {
    auto values = hardwire::detail::sorted_sample(order.size(), 65'536, [&](std::size_t i) {
      return hardwire::detail::labelled_value{data.row(order[i])[column]};
    });
    if (values.empty()) values.emplace_back();
    auto const placed = detail::place_values(values, how);
    std::vector<float> thresholds;
    for (std::uint32_t code = 1; code <= top; ++code) {
      double const place = 0.5 + ((code - 0.5) / top - 0.5) / arc;
      auto const above = std::ranges::lower_bound(placed, place, {}, &detail::placed_value::place);
      if (above == placed.end()) break;
      // Every value reaches the codes below the least one's.
      float threshold = std::numeric_limits<float>::lowest();
      if (above != placed.begin()) {
        auto const below = above[-1];
        threshold = std::max(
            static_cast<float>(std::lerp(below.value, above->value,
                                         (place - below.place) / (above->place - below.place))),
            std::nextafter(static_cast<float>(below.value), std::numeric_limits<float>::max()));
      }
      thresholds.push_back(threshold);
    }
    fitted.add_input(column, thresholds, values[values.size() / 2].value);
  }
  return fitted;
}

}  // namespace hardwire::train
