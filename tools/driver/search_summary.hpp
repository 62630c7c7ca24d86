#pragma once

#include "command_line.hpp"
#include "hardwire/text_cells.hpp"
#include "plot/svg.hpp"
#include "search_folder.hpp"

#include <hardwire/analysis/search_ranking.hpp>
#include <hardwire/circuit/write_file.hpp>
#include <hardwire/io/model_file.hpp>
#include <hardwire/train/search.hpp>

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <span>
#include <string>
#include <vector>

// The end of a search: the files that it writes from its jobs' results, and what it prints.
namespace hardwire::tools::searching {

inline constexpr std::array summary_files{"summary.json", "ranking.csv", "pareto.csv", "pareto.svg",
                                          "winner.npz"};

struct summary_params {
  std::string name;
  analysis::cost_kind cost = analysis::cost_kind::lut_bound;
  std::uint64_t budget = std::numeric_limits<std::uint64_t>::max();
  std::size_t members = 4;
};

inline void add_scores(figures& row, std::string const& prefix, train::verdict const& found) {
  train::scores const& s = found.result;
  if (found.balanced_accuracy) row[prefix + "balanced_accuracy"] = *found.balanced_accuracy;
  if (s.errors.samples == 0) {
    row[prefix + "accuracy"] = s.frozen.accuracy();
    return;
  }
  if (!std::isnan(s.errors.distance)) row[prefix + "emd"] = s.errors.distance;
  row[prefix + "rmse"] = s.errors.rmse;
  row[prefix + "mae"] = s.errors.mae;
  row[prefix + "r2"] = s.errors.r2;
}

inline figures row_of(std::span<analysis::contender const> ranking, std::size_t place) {
  analysis::contender const& c = ranking[place];
  figures row{{"rank", place + 1}, {"type", c.job->type}};
  add_scores(row, "validation_", c.validation);
  for (std::size_t i = 0; i < c.costs.size(); ++i) row[analysis::cost_names[i]] = c.costs[i];
  row["pareto"] = c.is_on_front;
  row["model"] = job_folder::name_of(*c.job);
  return row;
}

inline figures team_figures(analysis::team const& team,
                            std::span<analysis::contender const> ranking) {
  figures members = figures::array();
  for (train::complement_step const& step : team.steps)
    members.push_back({{"rank", step.member + 1},
                       {"type", ranking[step.member].job->type},
                       {"together", step.together}});
  return members;
}

/// Objects of the same keys, under a header of those.
inline std::string csv_table(figures const& rows) {
  std::vector<std::string> cells;
  for (auto const& item : rows.front().items()) cells.push_back(item.key());
  std::string text = fmt::format("{}\n", fmt::join(cells, ","));
  for (figures const& row : rows) {
    cells.clear();
    for (figures const& value : row)
      cells.push_back(value.is_string() ? csv_cell(value.get<std::string>()) : json_text(value));
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

/// Scores every model on the validation rows. Jobs that have none go to `failures`.
inline std::vector<analysis::contender> gather(train::search const& search,
                                               job_folder const& folder, figures& failures) {
  auto const jobs = search.jobs();
  std::vector<analysis::contender> all(jobs.size());
  std::vector<std::string> reasons(jobs.size());
  tbb::parallel_for(std::size_t{0}, jobs.size(), [&](std::size_t i) {
    try {
      all[i] = analysis::contender_of(search, jobs[i], folder.load(jobs[i]));
    } catch (error const& unusable) {
      reasons[i] = folder.failure_of(jobs[i]);
      if (reasons[i].empty()) reasons[i] = unusable.what();
    }
  });
  for (std::size_t i = 0; i < jobs.size(); ++i)
    if (all[i].job == nullptr) failures.push_back({{"type", jobs[i].type}, {"reason", reasons[i]}});
  std::erase_if(all, [](analysis::contender const& c) { return c.job == nullptr; });
  return all;
}

/// The best model within the budget, which alone sees the test rows. Null if there is none.
inline figures crown(train::search const& search, job_folder const& folder,
                     std::span<analysis::contender const> ranking, summary_params const& params) {
  auto const best = std::ranges::find_if(
      ranking, [&](analysis::contender const& c) { return c.cost(params.cost) <= params.budget; });
  if (best == ranking.end()) {
    std::filesystem::remove(folder.root() / "winner.npz");
    return {};
  }
  saved_model const model = folder.load(*best->job);
  figures winner = row_of(ranking, static_cast<std::size_t>(best - ranking.begin()));
  add_scores(winner, "test_", search.test(*best->job, model));
  io::save(model, folder.root() / "winner.npz");
  return winner;
}

inline void draw_front(std::filesystem::path const& file,
                       std::span<analysis::contender const> ranking, summary_params const& params) {
  try {
    write_file(file, plot::svg(analysis::search_chart(params.name, ranking, params.cost)));
  } catch (error const& e) {
    std::filesystem::remove(file);
    fmt::print(stderr, "no pareto.svg: {}\n", e.what());
  }
}

/// The same results give the same bytes, so several processes may do this at once.
inline figures write_summary(train::search const& search, job_folder const& folder,
                             summary_params const& params) {
  figures failures = figures::array();
  auto const ranking = analysis::ranked(gather(search, folder, failures), params.cost);
  if (ranking.empty())
    throw error("every job failed, the first because " + failures[0]["reason"].get<std::string>());
  figures rows;
  figures front = figures::array();
  for (std::size_t place = 0; place < ranking.size(); ++place) {
    rows.push_back(row_of(ranking, place));
    if (ranking[place].is_on_front) front.insert(front.begin(), rows.back());
  }
  figures all{{"search", params.name},
              {"seed", search.jobs().front().params.seed},
              {"training_rows", search.training_rows().size()},
              {"validation_rows", search.validation_rows().size()},
              {"test_rows", search.test_rows().size()},
              {"quality", ranking.front().quality_name()},
              {"cost", analysis::cost_names[static_cast<std::size_t>(params.cost)]},
              {"ranking", rows},
              {"pareto", front},
              {"failed", failures}};
  if (ranking.front().classifies())
    all["complements"] =
        team_figures(analysis::best_team(search, ranking, params.members), ranking);
  if (auto const uleen = analysis::best_uleen_team(search, ranking, params.members);
      !uleen.steps.empty())
    all["uleen"] = {{"type", uleen.type}, {"complements", team_figures(uleen, ranking)}};
  all["winner"] = crown(search, folder, ranking, params);

  write_file(folder.root() / "ranking.csv", csv_table(rows));
  write_file(folder.root() / "pareto.csv", front.empty() ? "" : csv_table(front));
  draw_front(folder.root() / "pareto.svg", ranking, params);
  write_file(folder.root() / "summary.json", json_text(all) + '\n');
  return all;
}

inline void print_summary(figures const& all) {
  std::string const quality = all["quality"];
  auto const print_team = [&](char const* title, figures const& members) {
    fmt::print("\n{}, with the validation {} of their summed scores:\n", title, quality);
    for (figures const& member : members)
      fmt::print("{:>10.4f}  + {}\n", member["together"].get<double>(), plain_text(member["type"]));
  };
  fmt::print("ranked on {} validation rows; * marks the Pareto front of {} and {}\n",
             plain_text(all["validation_rows"]), quality, plain_text(all["cost"]));
  constexpr char const* columns = "{:>4}{:1} {:>17} {:>10} {:>11} {:>8}  {}\n";
  fmt::print(columns, "rank", "", quality, "LUT bound", "table bits", "latency", "type");
  for (figures const& row : all["ranking"])
    fmt::print(columns, plain_text(row["rank"]), row["pareto"].get<bool>() ? "*" : "",
               plain_text(row["validation_" + quality]), plain_text(row["lut_bound"]),
               plain_text(row["table_bits"]), plain_text(row["latency"]), plain_text(row["type"]));
  for (figures const& failure : all["failed"])
    fmt::print("failed: {}: {}\n", plain_text(failure["type"]), plain_text(failure["reason"]));
  if (all.contains("complements")) print_team("complements", all["complements"]);
  if (all.contains("uleen")) {
    print_team("ULEEN submodels on one thermometer", all["uleen"]["complements"]);
    fmt::print("as one type, to train together:\n{}\n", plain_text(all["uleen"]["type"]));
  }
  if (figures const& winner = all["winner"]; !winner.is_null())
    fmt::print("\nwinner.npz is {}: {} {} on {} test rows\n", plain_text(winner["type"]), quality,
               plain_text(winner["test_" + quality]), plain_text(all["test_rows"]));
}

}  // namespace hardwire::tools::searching
