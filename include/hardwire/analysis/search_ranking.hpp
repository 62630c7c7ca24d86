#pragma once

#include <hardwire/analysis/chart.hpp>
#include <hardwire/analysis/pareto.hpp>
#include <hardwire/circuit/cost.hpp>
#include <hardwire/circuit/schedule.hpp>
#include <hardwire/train/search.hpp>
#include <hardwire/train/search_complement.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

// What a search chooses from its trained models. Nothing here sees a test row.
namespace hardwire::analysis {

enum class cost_kind { lut_bound, table_bits, latency };

inline constexpr std::array cost_names{"lut_bound", "table_bits", "latency"};

/// A trained model, with its frozen circuit's costs.
struct contender {
  train::search_job const* job = nullptr;
  train::verdict validation;
  std::array<std::uint64_t, cost_names.size()> costs{};
  bool is_on_front = false;

  bool classifies() const { return job->topology.task == task::classify; }
  std::uint64_t cost(cost_kind kind) const { return costs[static_cast<std::size_t>(kind)]; }
  /// The balanced or plain accuracy, else the earth mover's distance if there is one, else the
  /// RMSE.
  double quality() const {
    train::value_errors const& errors = validation.result.errors;
    if (classifies())
      return validation.balanced_accuracy.value_or(validation.result.frozen.accuracy());
    return job->params.mean_distance ? errors.distance : errors.rmse;
  }
  char const* quality_name() const {
    if (classifies()) return validation.balanced_accuracy ? "balanced_accuracy" : "accuracy";
    return job->params.mean_distance ? "emd" : "rmse";
  }
  better goal() const { return classifies() ? better::higher : better::lower; }
};

inline contender contender_of(train::search const& search, train::search_job const& job,
                              saved_model const& model) {
  circuit const core = model.core.view();
  cost const total = cost_of(core);
  return {&job, search.validate(job, model), {total.lut_bound, total.table_bits, latency_of(core)}};
}

/// Sorts the best first, the cheaper of equals before the dearer, and marks the Pareto front.
inline std::vector<contender> ranked(std::vector<contender> all, cost_kind by) {
  if (all.empty()) return all;
  std::ranges::sort(all, {}, [by](contender const& c) {
    double const loss = c.goal() == better::higher ? -c.quality() : c.quality();
    return std::tuple(std::isnan(loss) ? HUGE_VAL : loss, c.cost(by), c.costs, c.job);
  });
  std::vector<point> points;
  points.reserve(all.size());
  for (contender const& c : all)
    points.push_back({static_cast<double>(c.cost(by)), c.quality(), std::to_string(points.size())});
  for (point const& p : pareto_front(std::move(points), all.front().goal()))
    all[std::stoul(p.label)].is_on_front = true;
  return all;
}

/// Classifiers that complement each other, by their places in the ranking.
struct team {
  std::vector<train::complement_step> steps;
  std::string type;  ///< Where one type can hold them all.
};

namespace detail {

inline team pick_team(train::search const& search, std::span<contender const> ranking,
                      std::span<std::size_t const> pool, std::size_t most) {
  std::vector<std::span<std::int32_t const>> scores;
  for (std::size_t const place : pool) scores.emplace_back(ranking[place].validation.class_scores);
  std::vector<std::uint32_t> labels;
  for (std::uint32_t const row : search.validation_rows())
    labels.push_back(search.data().labels[row]);
  bool const is_balanced = search.jobs().front().params.balance != balance::none;
  team picked{train::pick_complements(scores, labels, most, is_balanced)};
  for (train::complement_step& step : picked.steps) step.member = pool[step.member];
  return picked;
}

inline std::string thermometer_text(topology const& t) {
  constexpr std::array spacings{"linear", "gaussian", "quantile"};
  return fmt::format("hw::thermometer<{}, {}, hw::spacing::{}>", t.features,
                     t.weightless.thresholds,
                     spacings[static_cast<std::size_t>(t.weightless.spacing)]);
}

}  // namespace detail

/// Up to `most` classifiers of any families, their scores added as they are.
inline team best_team(train::search const& search, std::span<contender const> ranking,
                      std::size_t most) {
  std::vector<std::size_t> pool;
  for (std::size_t place = 0; place < ranking.size(); ++place)
    if (ranking[place].classifies()) pool.push_back(place);
  return pool.empty() ? team{} : detail::pick_team(search, ranking, pool, most);
}

/// The same among ULEEN models on one thermometer, whichever thermometer does best.
inline team best_uleen_team(train::search const& search, std::span<contender const> ranking,
                            std::size_t most) {
  std::map<std::string, std::vector<std::size_t>> pools;
  for (std::size_t place = 0; place < ranking.size(); ++place)
    if (topology const& t = ranking[place].job->topology;
        t.weightless.method == weightless_method::uleen)
      pools[detail::thermometer_text(t)].push_back(place);
  auto const merit = [](team const& t) {
    return std::pair(t.steps.empty() ? 0 : t.steps.back().together, ~t.steps.size());
  };
  team best;
  for (auto const& [thermometer, pool] : pools) {
    team next = detail::pick_team(search, ranking, pool, most);
    if (merit(next) <= merit(best)) continue;
    std::vector<std::string> filters;
    for (train::complement_step const& step : next.steps)
      for (filter const& f : ranking[step.member].job->topology.weightless.submodels)
        filters.push_back(fmt::format("hw::filter{{.inputs = {}, .entries = {}, .hashes = {}}}",
                                      f.inputs, f.entries, f.hashes));
    next.type =
        fmt::format("hw::classifier<{}, hw::uleen<{}, {}>>", thermometer,
                    ranking[pool.front()].job->topology.outputs(), fmt::join(filters, ", "));
    best = std::move(next);
  }
  return best;
}

/// Quality against cost. The points of the front carry their ranks.
inline chart search_chart(std::string title, std::span<contender const> ranking, cost_kind by) {
  constexpr std::array labels{"LUT bound (not a synthesised count)", "table bits",
                              "latency in cycles"};
  series models{.name = "models", .mark = mark::points};
  for (std::size_t place = 0; place < ranking.size(); ++place)
    if (contender const& c = ranking[place]; std::isfinite(c.quality()))
      models.points.push_back({static_cast<double>(std::max<std::uint64_t>(1, c.cost(by))),
                               c.quality(), c.is_on_front ? std::to_string(place + 1) : ""});
  return with_pareto_front(
      {.title = std::move(title),
       .x = {.label = labels[static_cast<std::size_t>(by)], .is_log = by != cost_kind::latency},
       .y = {.label = fmt::format("validation {}", ranking.front().quality_name())},
       .series = {std::move(models)}},
      ranking.front().goal());
}

}  // namespace hardwire::analysis
