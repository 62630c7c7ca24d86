#pragma once

#include <hardwire/analysis/chart.hpp>
#include <hardwire/analysis/tree_entanglement.hpp>
#include <hardwire/train/tree_truncation.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

// Plots of what could be taken out of a tree tensor network.
namespace hardwire::analysis {

/// A feature's name, or a larger branch's features by their places from 1.
inline std::string name_of(branch features, std::span<std::string const> names) {
  if (features.size() == 1) return names[features.first];
  return fmt::format("features {}-{}", features.first + 1, features.end);
}

/// Each bond's squared singular values, coloured by level. Those that were cut are dashed.
inline chart spectrum_chart(train::truncation_stats const& stats, std::string const& model) {
  constexpr double least_drawn = 1e-12;
  chart c{.title = "Weights of the bonds of " + model,
          .x = {.label = "Component"},
          .y = {.label = "Share of the squared singular values", .is_log = true}};
  for (int power = 0; power >= -12; --power)
    c.y.ticks.push_back({std::pow(10, power), fmt::format("{:g}", std::pow(10, power))});
  std::size_t widest = 0;
  for (std::size_t n = 0; n < stats.cuts.size(); ++n) {
    train::bond_cut const& cut = stats.cuts[n];
    bool const starts_level = n == 0 || stats.cuts[n - 1].level != cut.level;
    series kept{.name = starts_level ? fmt::format("level {}", cut.level) : "",
                .colour = cut.level};
    series dropped{.mark = mark::dashed_line, .colour = cut.level};
    for (std::size_t i = 0; i < cut.weights.size(); ++i) {
      // An earlier cut leaves zeros, which would take up most of a logarithmic axis.
      if (i > 0 && cut.weights[i] < least_drawn) break;
      point const p{static_cast<double>(i + 1), std::max(cut.weights[i], least_drawn)};
      if (i < cut.kept) kept.points.push_back(p);
      if (i + 1 >= cut.kept) dropped.points.push_back(p);
    }
    c.series.insert(c.series.end(), {kept, dropped});
    widest = std::max(widest, cut.weights.size());
  }
  for (std::size_t i = 1; i <= widest; i += 1 + widest / 17)
    c.x.ticks.push_back({static_cast<double>(i), std::to_string(i)});
  return c;
}

/// A bar for each class at each branch: the features first, then level by level.
inline chart entropy_chart(std::span<branch const> branches, std::span<entanglement const> classes,
                           std::span<std::string const> feature_names,
                           std::span<std::string const> class_names, std::string const& model) {
  auto const count = static_cast<double>(branches.size());
  chart c{.title = "Entropy of the branches of " + model,
          .x = {.range = {{-0.6, count - 0.4}}, .has_upright_ticks = true},
          .y = {.label = "Entropy (nats)"},
          .width = std::max(720U, 240 + 18 * static_cast<std::uint32_t>(branches.size())),
          .height = 480};
  for (branch const features : branches)
    c.x.ticks.push_back({static_cast<double>(c.x.ticks.size()), name_of(features, feature_names)});
  double highest = 1e-3;
  for (std::size_t k = 0; k < classes.size(); ++k) {
    series& bars = c.series.emplace_back(series{"class " + class_names[k], mark::bars});
    for (double const entropy : classes[k].entropy) {
      bars.points.push_back({static_cast<double>(bars.points.size()), entropy});
      highest = std::max(highest, entropy);
    }
  }
  c.y.range = {0, 1.05 * highest};
  return c;
}

/// One class's correlations, as a heat map with the first feature at the top left.
inline chart correlation_chart(entanglement const& state,
                               std::span<std::string const> feature_names,
                               std::string const& class_name, std::string const& model) {
  double const last = static_cast<double>(feature_names.size()) - 0.5;
  auto const side = std::max(560U, 240 + 16 * static_cast<std::uint32_t>(feature_names.size()));
  chart c{.title = fmt::format("Correlations of {}, class {}", model, class_name),
          .x = {.range = {{-0.5, last}}, .has_upright_ticks = true},
          .y = {.range = {{last, -0.5}}},
          .series = {{.name = "Expectation of Zi Zj", .mark = mark::tiles}},
          .width = side + 100,
          .height = side};
  for (Eigen::Index i = 0; std::string const& name : feature_names) {
    c.x.ticks.push_back({static_cast<double>(i), name});
    for (Eigen::Index j = 0; j < state.correlation.cols(); ++j)
      c.series[0].points.push_back({.x = static_cast<double>(j),
                                    .y = static_cast<double>(i),
                                    .shade = state.correlation(i, j)});
    ++i;
  }
  c.y.ticks = c.x.ticks;
  return c;
}

}  // namespace hardwire::analysis
