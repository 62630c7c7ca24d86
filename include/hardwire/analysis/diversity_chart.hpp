#pragma once

#include <hardwire/analysis/chart.hpp>
#include <hardwire/analysis/diversity.hpp>
#include <hardwire/circuit/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace hardwire::analysis {

inline constexpr std::size_t diversity_chart_samples = 50;
inline constexpr std::size_t max_charted_classes = 200;

namespace detail {

/// A peak at each class that has votes. A unanimous one is as high as two and a half ridges lie
/// apart.
inline series ridge_of(std::span<std::uint32_t const> votes, std::size_t classes, double base) {
  series ridge{.mark = mark::ridge, .points = {{-0.5, base}}};
  for (std::uint32_t c = 0; c < classes; ++c) {
    auto const count = static_cast<double>(std::ranges::count(votes, c));
    if (count == 0) continue;
    double const x = c;
    double const peak = base + 2.5 * count / static_cast<double>(votes.size());
    ridge.points.insert(ridge.points.end(), {{x - 0.3, base}, {x, peak}, {x + 0.3, base}});
  }
  ridge.points.push_back({static_cast<double>(classes) - 0.5, base});
  return ridge;
}

}  // namespace detail

/// The AmigoLUT paper's diversity plot: a ridge a sample, whose height at a class is that class's
/// share of the votes. It shows each class's first 50 / K rows, or its first, from the top down.
inline chart diversity_chart(member_votes const& votes, std::span<std::uint32_t const> labels,
                             std::span<std::string const> class_names, std::string title) {
  std::size_t const classes = class_names.size();
  if (classes == 0 || classes > max_charted_classes)
    throw error(fmt::format("a diversity plot shows 1 to {} classes, and there are {}",
                            max_charted_classes, classes));
  if (votes.rows() != labels.size()) throw error("a diversity plot needs one label a row of votes");
  chart c{.title = std::move(title),
          .x = {.label = fmt::format("Class voted for, by {} members", votes.members),
                .range = {{-0.5, static_cast<double>(classes) - 0.5}}},
          .y = {.label = "Samples, by true class"}};
  std::size_t const per_class = std::max<std::size_t>(1, diversity_chart_samples / classes);
  std::size_t longest_name = 0;
  double base = 0;
  for (std::uint32_t label = 0; label < classes; ++label) {
    c.x.ticks.push_back({static_cast<double>(label), class_names[label]});
    longest_name = std::max(longest_name, class_names[label].size());
    double const top = base;
    for (std::size_t r = 0, shown = 0; r < labels.size() && shown < per_class; ++r) {
      if (labels[r] != label) continue;
      c.series.push_back(detail::ridge_of(votes.row(r), classes, base));
      c.series.back().colour = label;
      base -= 1;
      ++shown;
    }
    if (base < top) c.y.ticks.push_back({(top + base + 1) / 2, class_names[label]});
  }
  if (c.series.empty()) throw error("no row has a class that the model knows, so none is plotted");
  c.y.range = {base, 3};
  std::size_t const column = 16 + 8 * std::min(longest_name, max_tick_bytes);
  c.width = static_cast<std::uint32_t>(std::max<std::size_t>(560, 80 + (classes + 1) * column));
  c.height = static_cast<std::uint32_t>(std::max<std::size_t>(640, 140 + 14 * c.y.ticks.size()));
  return c;
}

}  // namespace hardwire::analysis
