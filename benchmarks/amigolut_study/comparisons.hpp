#pragma once

#include "report.hpp"
#include "runs.hpp"
#include "subjects.hpp"

#include <hardwire/analysis/diversity_chart.hpp>
#include <hardwire/analysis/pareto.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace study {

namespace analysis = hw::analysis;

inline constexpr std::array methods{method::averaging, method::bagging, method::adaboost};

/// Ensembles of 1, 2, 4 and so on members, up to `largest`.
struct sweep {
  std::string label;
  configuration largest;

  std::vector<configuration> sizes() const {
    std::vector<configuration> all;
    for (std::uint32_t n = 1; n <= largest.members; n *= 2) all.emplace_back(largest).members = n;
    return all;
  }
};

/// A row of the paper's Table 1 or 2.
struct published_diversity {
  double disagreement = 0;
  double error = 0;
  double der = 0;
};

/// The paper's comparisons on one data set. Each makes the runs that it needs.
class comparisons {
 public:
  comparisons(experiment const& on, run_params const& params, report& out)
      : on_(on), small_(on.subjects[0]), runs_(on, params), out_(out) {}

  void of_methods() {
    std::vector<sweep> sweeps;
    sweeps.reserve(methods.size());
    for (method const m : methods) sweeps.push_back({std::string(name_of(m)), largest_of(m)});
    by_size("method", fmt::format("{} by method, with unique quantisers", small_.name), sweeps);
  }

  void of_schemes() {
    std::vector<sweep> sweeps;
    for (scheme const s : {scheme::amigolut, scheme::unique, scheme::shared})
      sweeps.push_back(
          {std::string(name_of(s)), {&small_, method::averaging, s, small_.most_members}});
    by_size("scheme", fmt::format("{} by quantiser scheme", small_.name), sweeps);
  }

  void of_members() {
    std::vector<sweep> sweeps;
    for (subject const& s : on_.subjects)
      sweeps.push_back({std::string(s.name), {.member = &s, .members = s.most_members}});
    if (sweeps.size() > 1) by_size("member", "small members against large", sweeps);
    by_cost(sweeps);
  }

  void of_diversity(std::span<published_diversity const, methods.size()> paper) {
    hw::dataset const& rows = on_.data.test ? *on_.data.test : on_.data.train;
    table cells{{"Method", "Disagreement", "Error", "DER", "DER without i = j",
                 "Paper: disagreement", "Paper: error", "Paper: DER"}};
    auto const text = [](std::optional<double> x) {
      return x ? fmt::format("{:.3f}", *x) : "undefined";
    };
    for (std::size_t i = 0; i < methods.size(); ++i) {
      json const run = runs_.record(largest_of(methods[i]));
      if (run.is_null()) continue;
      std::string const name(name_of(methods[i]));
      analysis::member_votes const votes{small_.most_members, run.at("votes")};
      auto const d = analysis::diversity_of(votes, rows.labels);
      cells.push_back({name, text(d.disagreement), text(d.error), text(d.der), text(d.distinct_der),
                       text(paper[i].disagreement), text(paper[i].error), text(paper[i].der)});
      out_.add_chart(
          fmt::format("{}_diversity_{}", on_.name, name),
          analysis::diversity_chart(votes, rows.labels, rows.class_names,
                                    fmt::format("{}: {}, {}", on_.title, small_.name, name)));
    }
    out_.add_table(on_.name + "_diversity",
                   fmt::format("Diversity of {} {} members, on {} held-out rows:",
                               small_.most_members, small_.name, rows.rows()),
                   cells);
  }

 private:
  /// The paper compares methods on members with quantisers of their own.
  configuration largest_of(method m) const {
    return {&small_, m, scheme::unique, small_.most_members};
  }

  std::string metric() const { return on_.classifies() ? "Accuracy (%)" : "Mean EMD"; }
  double score(json const& run) const {
    return on_.classifies() ? 100 * run.at("accuracy").get<double>() : run.at("emd").get<double>();
  }
  std::string score_text(json const& run) const {
    return fmt::format("{:.{}f}", score(run), on_.classifies() ? 2 : 3);
  }

  void by_size(std::string const& name, std::string const& title, std::span<sweep const> sweeps) {
    analysis::chart chart{.title = fmt::format("{}: {}", on_.title, title),
                          .x = {.label = "Members", .is_log = true},
                          .y = {.label = metric()}};
    table cells{{"Members"}};
    for (configuration const& c : sweeps[0].sizes()) {
      cells[0].push_back(std::to_string(c.members));
      chart.x.ticks.push_back({static_cast<double>(c.members), cells[0].back()});
    }
    for (sweep const& s : sweeps) {
      auto& line = chart.series.emplace_back(analysis::series{.name = s.label});
      auto& row = cells.emplace_back(1, s.label);
      for (configuration const& c : s.sizes()) {
        json const run = runs_.record(c);
        row.push_back(run.is_null() ? "not run" : score_text(run));
        if (!run.is_null()) line.points.push_back({static_cast<double>(c.members), score(run)});
      }
      row.resize(cells[0].size());
    }
    out_.add_table(on_.name + "_" + name,
                   fmt::format("{}, {} ({} epochs):", metric(), title, on_.recipe.epochs), cells);
    out_.add_chart(on_.name + "_" + name, chart);
  }

  /// A plot holds counted LUTs or estimates, never both.
  void by_cost(std::span<sweep const> sweeps) {
    bool const is_counted = on_.counts_luts;
    analysis::chart luts{.title = on_.title + ": against LUTs (labels count members)",
                         .x = {.label = "LUTs, counted by Yosys", .is_log = true},
                         .y = {.label = metric()}};
    analysis::chart estimates = luts;
    estimates.x.label = "Estimated LUTs";
    analysis::chart latency{.title = on_.title + ": against latency (labels count members)",
                            .x = {.label = "Clock cycles"},
                            .y = luts.y};
    table cells{{"Member", "Members", metric(), "Cycles", "Estimated LUTs"}};
    if (is_counted) cells[0].emplace_back("LUTs by Yosys");
    std::string tool;
    for (sweep const& s : sweeps) {
      for (auto* const chart : {&luts, &estimates, &latency})
        chart->series.push_back({.name = s.label});
      for (configuration const& c : s.sizes()) {
        json const run = is_counted ? runs_.synthesised(c) : runs_.record(c);
        if (run.is_null()) continue;
        std::string const size = std::to_string(c.members);
        cells.push_back({s.label, size, score_text(run), run.at("latency").dump(),
                         run.at("estimated_luts").dump()});
        if (is_counted) cells.back().push_back(run.contains("luts") ? run["luts"].dump() : "");
        tool = run.value("tool", tool);
        if (run.contains("luts"))
          luts.series.back().points.push_back({run["luts"], score(run), size});
        estimates.series.back().points.push_back({run.at("estimated_luts"), score(run), size});
        latency.series.back().points.push_back({run.at("latency"), score(run), size});
        latency.x.ticks.push_back({run.at("latency"), run.at("latency").dump()});
      }
    }
    out_.add_table(on_.name + "_cost",
                   fmt::format("Cost, with sums and argmax and without the encoder{}:",
                               tool.empty() ? "" : "; counted by " + tool),
                   cells);
    auto const goal = on_.classifies() ? analysis::better::higher : analysis::better::lower;
    out_.add_chart(on_.name + "_pareto_luts", analysis::with_pareto_front(luts, goal));
    out_.add_chart(on_.name + "_pareto_estimated_luts",
                   analysis::with_pareto_front(estimates, goal));
    out_.add_chart(on_.name + "_pareto_latency", analysis::with_pareto_front(latency, goal));
  }

  experiment const& on_;
  subject const& small_;
  run_store runs_;
  report& out_;
};

}  // namespace study
