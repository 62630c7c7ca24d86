// The main of every search_<name>.
#include "command_line.hpp"
#include "data_options.hpp"
#include "overwrite.hpp"
#include "search_entry.hpp"
#include "search_folder.hpp"
#include "search_launcher.hpp"
#include "search_summary.hpp"

#include <hardwire/io/positions.hpp>
#include <hardwire/io/split_record.hpp>
#include <hardwire/train/emd.hpp>
#include <hardwire/train/search.hpp>

#include <fmt/core.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <CLI/CLI.hpp>
#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <vector>

namespace hardwire::tools {
namespace searching {
namespace {

struct request {
  data_options rows;
  std::string positions;
  std::string out;
  std::optional<process_place> place;
  train::search_params search;
  summary_params summary;
  bool json = false;
};

void train_share(train::search const& search, job_folder const& folder, process_place place) {
  std::vector<std::size_t> todo = search.share_of(place.rank, place.ranks);
  std::size_t const kept =
      std::erase_if(todo, [&](std::size_t i) { return folder.keep_if_trained(search.jobs()[i]); });
  std::string const who = place.ranks > 1 ? fmt::format("rank {}: ", place.rank) : "";
  fmt::print(stderr, "{}{} of {} types to train on {} rows, {} trained before\n", who, todo.size(),
             search.jobs().size(), search.training_rows().size(), kept);
  // Each thread takes the next job, so the largest start first. One left idle helps with another's.
  std::atomic<std::size_t> started = 0;
  std::atomic<std::size_t> ended = 0;
  auto const threads = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
  tbb::parallel_for(std::size_t{0}, threads, [&](std::size_t) {
    for (std::size_t next = started++; next < todo.size(); next = started++) {
      train::search_job const& job = search.jobs()[todo[next]];
      auto const failure = folder.run(search, job);
      fmt::print(stderr, "{}[{}/{}] {} {}\n", who, ++ended, todo.size(), job.type,
                 failure ? "failed: " + printable(*failure) : "trained");
    }
  });
}

void conclude(train::search const& search, job_folder const& folder, request const& given) {
  figures all;
  // Another process may be retrying a failed job, and then this summary must not outlive its own.
  for (std::vector<job_state> seen, now; (now = folder.states(search)) != seen; seen = now) {
    if (auto const pending = std::ranges::count(now, job_state::pending); pending > 0) {
      fmt::print(stderr, "{} jobs are left to other ranks; the last to end writes the summary\n",
                 pending);
      if (given.json) print_figures({{"pending", pending}}, true);
      return;
    }
    all = write_summary(search, folder, given.summary);
  }
  if (given.json)
    print_figures(all, true);
  else
    print_summary(all);
  if (all["winner"].is_null())
    throw error(fmt::format("no model's {} is within --budget {}; the least is {}",
                            plain_text(all["cost"]), given.summary.budget,
                            plain_text(all["pareto"][0][plain_text(all["cost"])])));
}

void run_search(std::span<candidate const> grid, request given) {
  process_place const place = given.place ? *given.place : place_from_environment();
  for (char const* output : summary_files)
    refuse_to_overwrite(std::filesystem::path(given.out) / output,
                        {given.rows.data, given.rows.test, given.positions});
  topology const& t = grid.front().topology;
  auto const data = read_prepared(t, given.rows);
  report_positive(data.train, given.search.fit);
  given.search.split_record =
      io::split_record(given.rows.chosen(), data.train, !given.rows.test.empty());
  given.search.fit.balance = given.rows.chosen().balance;
  given.search.split_seed = given.rows.chosen().split_seed;
  if (!given.positions.empty())
    given.search.fit =
        train::with_emd(t, given.search.fit,
                        earth_mover(io::read_positions(given.positions, data.train.column_names)));
  train::search const search(grid, data.train, data.test ? &*data.test : nullptr, given.search);
  job_folder const folder(given.out);
  train::detail::arena_for(given.search.fit).execute([&] {
    train_share(search, folder, place);
    conclude(search, folder, given);
  });
}

}  // namespace
}  // namespace searching

int search_main(std::string_view name, std::vector<candidate> grid, int argc, char** argv) {
  for (candidate& c : grid) boost::replace_all(c.type, "hardwire::", "hw::");
  CLI::App app(fmt::format("Trains the {} types of a grid, and ranks them", grid.size()),
               fmt::format("search_{}", name));
  searching::request given{.rows = {.defaults = grid.front().preparation},
                           .search = {.fit = {.name = std::string(name)}},
                           .summary = {.name = std::string(name)}};
  auto const not_negative =
      CLI::Range(std::int64_t{0}, std::numeric_limits<std::int64_t>::max()).description("");
  add_data_options(app, given.rows);
  if (grid.front().topology.task == task::autoencode)
    app.add_option("--positions", given.positions,
                   "A CSV file of cell,x,y, to rank by the earth mover's distance")
        ->type_name("FILE");
  if (grid.front().topology.task == task::classify) {
    app.add_option("--false-positive-rate", given.search.fit.false_positive_rate,
                   "For two classes: fix each model's cut at this rate, as 0.01")
        ->type_name("RATE");
    add_positive_option(app, given.search.fit.positive);
  }
  app.add_option("--out", given.out, "The folder for the results; a search resumes from it")
      ->type_name("DIR")
      ->required();
  app.add_option("--validation", given.search.validation, "The share of rows that rank the types")
      ->check(CLI::Range(0.001, 0.5))
      ->capture_default_str();
  std::string cost = analysis::cost_names.front();
  app.add_option("--cost", cost, "What the Pareto front and --budget count")
      ->check(CLI::IsMember(analysis::cost_names))
      ->capture_default_str();
  app.add_option("--budget", given.summary.budget, "The most that the winner may cost")
      ->check(not_negative);
  app.add_option("--members", given.summary.members, "At most this many complements are picked")
      ->check(CLI::Range(1, 64))
      ->capture_default_str();
  app.add_option("--seed", given.search.fit.seed, "The same seed gives the same results")
      ->check(not_negative)
      ->capture_default_str();
  app.add_option("--threads", given.search.fit.threads, "At most this many; by default one a core")
      ->check(CLI::Range(1, 4096));
  app.add_option("--epochs", given.search.epochs, "Passes over the rows, in place of each recipe's")
      ->check(CLI::Range(1U, train::max_epochs));
  searching::process_place place;
  auto* const rank =
      app.add_option("--rank", place.rank, "This process, from 0; mpirun and Slurm need not say")
          ->check(not_negative);
  app.add_option("--ranks", place.ranks, "How many processes share the jobs")
      ->check(CLI::Range(1, 1'000'000))
      ->needs(rank);
  rank->needs("--ranks");
  add_json_flag(app, given.json);

  return run(app, argc, argv, [&] {
    if (place.rank >= place.ranks) throw CLI::ValidationError("--rank must be below --ranks");
    if (rank->count() > 0) given.place = place;
    given.summary.cost = static_cast<analysis::cost_kind>(
        std::ranges::find(analysis::cost_names, cost) - analysis::cost_names.begin());
    searching::run_search(grid, given);
  });
}

}  // namespace hardwire::tools
