#pragma once

#include <hardwire/analysis/chart.hpp>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

namespace hardwire::analysis {

enum class better { higher, lower };

/// With x a cost and y a quality: the points that no other matches in one and beats in the other,
/// by rising cost. Of equal points the first is kept; those with a NaN are left out.
inline std::vector<point> pareto_front(std::vector<point> points, better goal = better::higher) {
  auto const loss = [&](point const& p) { return goal == better::higher ? -p.y : p.y; };
  std::erase_if(points, [](point const& p) { return std::isnan(p.x) || std::isnan(p.y); });
  std::ranges::stable_sort(points, {}, [&](point const& p) { return std::pair(p.x, loss(p)); });
  std::vector<point> front;
  for (point& p : points)
    if (front.empty() || loss(p) < loss(front.back())) front.push_back(std::move(p));
  return front;
}

/// Adds the front of all the chart's points behind them, as steps: the best that each cost buys.
inline chart with_pareto_front(chart c, better goal = better::higher) {
  std::vector<point> all;
  for (std::size_t i = 0; i < c.series.size(); ++i) {
    series& s = c.series[i];
    s.colour = s.colour.value_or(i);
    all.insert(all.end(), s.points.begin(), s.points.end());
  }
  series steps{.name = "Pareto front", .mark = mark::dashed_line, .colour = grey};
  for (point const& p : pareto_front(std::move(all), goal)) {
    if (!steps.points.empty()) steps.points.push_back({p.x, steps.points.back().y});
    steps.points.push_back({p.x, p.y});
  }
  c.series.insert(c.series.begin(), std::move(steps));
  return c;
}

}  // namespace hardwire::analysis
