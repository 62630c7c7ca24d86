#pragma once

#include <hardwire/analysis/chart.hpp>
#include <hardwire/analysis/classification.hpp>
#include <hardwire/circuit/error.hpp>
#include <hardwire/data/roc.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace hardwire::analysis {

namespace detail {

/// Finer than a pixel.
inline constexpr int roc_steps = 1000;

inline std::vector<point> roc_points(roc_curve const& curve) {
  std::vector<point> points{{0, 0}};
  for (roc_point const& p : curve.points) {
    point const next{curve.false_positive_rate(p), curve.recall(p)};
    if ((next.x - points.back().x + next.y - points.back().y) * roc_steps >= 1)
      points.push_back(next);
  }
  points.back() = {1, 1};
  return points;
}

/// Along the straight line between the curve's points, and at the top of an upright part.
inline double recall_at(roc_curve const& curve, double false_positive_rate) {
  auto const rate = [&](roc_point const& p) { return curve.false_positive_rate(p); };
  auto const after = std::ranges::upper_bound(curve.points, false_positive_rate, {}, rate);
  if (after == curve.points.end()) return 1;
  roc_point const& before = *std::prev(after);
  return std::lerp(curve.recall(before), curve.recall(*after),
                   (false_positive_rate - rate(before)) / (rate(*after) - rate(before)));
}

inline std::vector<std::size_t> charted_classes(classification const& measured) {
  if (measured.curves.empty()) throw error("the model gives no scores to draw a ROC curve from");
  auto classes = measured.roc_classes();
  if (classes.empty())
    throw error("a ROC curve needs rows both of a class that the model knows and of another");
  return classes;
}

/// The area comes first, so that a long name is cut and the figure is not.
inline series roc_series(std::string const& name, double area, std::vector<point> points,
                         std::size_t colour) {
  return {fmt::format("{:.3f} {}", area, name), mark::line, std::move(points), colour};
}

inline chart empty_roc_chart(std::string title, std::span<std::string const> class_names,
                             std::uint32_t positive, char const* of_many) {
  return {
      .title = std::move(title),
      .x = {.label = "False-positive rate (the legend gives each area)", .range = {{0, 1}}},
      .y = {.label = class_names.size() == 2 ? "Recall of class " + class_names[positive] : of_many,
            .range = {{0, 1.005}}},
      .series = {{"", mark::dashed_line, {{0, 0}, {1, 1}}, grey}},
      .width = 760,
      .height = 520};
}

/// For two classes, a mark where the circuit's own decision lies.
inline void mark_decision(chart& c, classification const& measured, std::size_t colour) {
  if (measured.curves.size() != 2) return;
  point const at{measured.false_positive_rate().value_or(0),
                 measured.confusion.of_class(measured.positive).scores().recall.value_or(0)};
  c.series.push_back({"", mark::points, {at}, colour});
}

}  // namespace detail

/// One model: the curve of the positive class of two, or of each of more classes against the rest.
inline chart roc_chart(classification const& measured, std::span<std::string const> class_names,
                       std::string title) {
  chart c = detail::empty_roc_chart(std::move(title), class_names, measured.positive,
                                    "Recall, against the rest");
  for (std::size_t const k : detail::charted_classes(measured)) {
    roc_curve const& curve = measured.curves[k];
    c.series.push_back(
        detail::roc_series(class_names[k], curve.area().value_or(0), detail::roc_points(curve), k));
  }
  detail::mark_decision(c, measured, measured.positive);
  c.height = std::max(c.height, static_cast<std::uint32_t>(100 + 18 * c.series.size()));
  return c;
}

/// Adds a model to a chart from `models_roc_chart`. With more than two classes its curve is their
/// mean recall at each false-positive rate.
inline void add_roc(chart& c, classification const& measured, std::string const& name,
                    std::size_t colour) {
  auto const classes = detail::charted_classes(measured);
  std::vector<point> points{{0, 0}};
  if (classes.size() == 1) points = detail::roc_points(measured.curves[classes[0]]);
  for (int step = 0; classes.size() > 1 && step <= detail::roc_steps; ++step) {
    point& p = points.emplace_back(point{static_cast<double>(step) / detail::roc_steps, 0});
    for (std::size_t const k : classes) p.y += detail::recall_at(measured.curves[k], p.x);
    p.y /= static_cast<double>(classes.size());
  }
  c.series.push_back(
      detail::roc_series(name, measured.roc_area().value_or(0), std::move(points), colour));
  detail::mark_decision(c, measured, colour);
}

inline chart models_roc_chart(std::span<std::string const> class_names, std::string title,
                              std::uint32_t positive = 1) {
  return detail::empty_roc_chart(std::move(title), class_names, positive,
                                 "Mean recall of each class against the rest");
}

}  // namespace hardwire::analysis
