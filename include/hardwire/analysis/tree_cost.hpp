#pragma once

#include <hardwire/analysis/chart.hpp>
#include <hardwire/circuit/schedule.hpp>
#include <hardwire/model/facts.hpp>
#include <hardwire/model/topology.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

// What tree tensor networks would cost in hardware, before any is trained.
namespace hardwire::analysis {

struct projected_tree {
  std::uint32_t features = 0;
  std::uint32_t bond = 0;
  timing full_parallel;
  timing partial_parallel;
};

struct projection_params {
  std::vector<std::uint32_t> features{4, 8, 16, 32, 64};
  std::vector<std::uint32_t> bonds{2, 4, 8, 16};
  std::uint32_t dimension = 2;
  std::uint32_t outputs = 1;
  std::uint32_t multiplier_latency = 1;
};

/// Each bond at each count of features, both rising.
inline std::vector<projected_tree> project_trees(projection_params params) {
  for (auto* const list : {&params.features, &params.bonds}) {
    std::ranges::sort(*list);
    list->erase(std::unique(list->begin(), list->end()), list->end());
  }
  std::vector<projected_tree> trees;
  trees.reserve(params.bonds.size() * params.features.size());
  for (std::uint32_t const bond : params.bonds)
    for (std::uint32_t const features : params.features) {
      topology const t{.features = features,
                       .feature_bits = 1,
                       .tree = {params.dimension, {.bond = bond, .outputs = params.outputs}}};
      trees.push_back({features, bond,
                       timing_of(t, {architecture::full_parallel, params.multiplier_latency}),
                       timing_of(t, {architecture::partial_parallel, params.multiplier_latency})});
    }
  return trees;
}

namespace detail {

template <class Figure>
chart projection_chart(std::span<projected_tree const> trees, std::string title, std::string unit,
                       Figure timing::* figure) {
  chart c{.title = std::move(title),
          .x = {.label = "Features", .is_log = true},
          .y = {.label = std::move(unit), .is_log = true}};
  for (std::size_t i = 0; i < trees.size(); ++i) {
    projected_tree const& t = trees[i];
    if (i == 0 || t.bond != trees[i - 1].bond) {
      std::size_t const colour = c.series.size() / 2;
      c.series.push_back({.name = fmt::format("bond {}, full", t.bond), .colour = colour});
      c.series.push_back({.name = fmt::format("bond {}, partial", t.bond),
                          .mark = mark::dashed_line,
                          .colour = colour});
    }
    auto const x = static_cast<double>(t.features);
    if (t.bond == trees[0].bond) c.x.ticks.push_back({x, std::to_string(t.features)});
    c.series.end()[-2].points.push_back({x, static_cast<double>(t.full_parallel.*figure)});
    c.series.back().points.push_back({x, static_cast<double>(t.partial_parallel.*figure)});
  }
  // One count of features makes no line.
  if (c.x.ticks.size() == 1)
    for (std::size_t i = 1; i < c.series.size(); i += 2) {
      c.series[i].mark = mark::points;
      c.series[i].points[0].label = "partial";
    }
  return c;
}

}  // namespace detail

inline chart multiplier_chart(std::span<projected_tree const> trees) {
  return detail::projection_chart(trees, "Multipliers of the full- and partial-parallel cores",
                                  "Multipliers", &timing::multipliers);
}

inline chart latency_chart(std::span<projected_tree const> trees) {
  return detail::projection_chart(trees, "Latency of the full- and partial-parallel cores",
                                  "Clock cycles", &timing::latency);
}

}  // namespace hardwire::analysis
