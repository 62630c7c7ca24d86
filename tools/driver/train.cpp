// The main of every train_<model>.
#include "command_line.hpp"
#include "data_options.hpp"
#include "model_entry.hpp"
#include "overwrite.hpp"
#include "train_checkpoint.hpp"
#include "train_progress.hpp"

#include <hardwire/io/export_header.hpp>
#include <hardwire/io/model_file.hpp>
#include <hardwire/io/positions.hpp>
#include <hardwire/io/read_dataset.hpp>
#include <hardwire/io/split_record.hpp>
#include <hardwire/train/assess.hpp>
#include <hardwire/train/emd.hpp>

#include <fmt/core.h>
#include <unistd.h>
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <bit>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <string>

namespace hardwire::tools {
namespace {

namespace fs = std::filesystem;

struct options {
  data_options rows;
  std::string positions;
  std::string out;
  std::string header;
  bool json = false;
  train::fit_params params;
};

/// Finds out before training, not after it, that a result could not be written or would destroy
/// an input.
void prepare_output(fs::path const& path, std::initializer_list<fs::path> others) {
  refuse_to_overwrite(path, others);
  fs::path const whole = fs::weakly_canonical(fs::absolute(path));
  if (fs::is_directory(whole) || !whole.has_filename())
    throw error(fmt::format("{} is a folder; name a file to write", path.string()));
  fs::create_directories(whole.parent_path());
  if (access(whole.parent_path().c_str(), W_OK) != 0)
    throw error(fmt::format("cannot write in {}", whole.parent_path().string()));
}

void print_scores(train::scores const& total, std::string const& source, bool has_cut) {
  if (total.errors.samples == 0)
    return fmt::print("accuracy {:.2f}% {} (before freezing{} {:.2f}%)\n",
                      100 * total.frozen.accuracy(), source, has_cut ? " and the cut" : "",
                      100 * total.floating.accuracy());
  train::value_errors const& e = total.errors;
  if (!std::isnan(e.distance)) fmt::print("emd {:.4g}, ", e.distance);
  fmt::print("rmse {:.4g}, mae {:.4g}, r2 {:.4f} {}\n", e.rmse, e.mae, e.r2, source);
}

void print_result(train::assessed const& run, options const& given,
                  io::preparation_report const& report, double seconds) {
  auto const training = nlohmann::json::parse(run.fit.model.training);
  if (given.json) {
    figures all = train::summary(run);
    for (char const* key : {"seed", "training_rows", "validation_rows", "chosen_epoch", "balance"})
      all[key] = training[key];
    all["model"] = given.params.name;
    all["epochs"] = training["recipe"]["epochs"];
    all["seconds"] = seconds;
    if (training.contains("cut")) all["cut"] = training["cut"];
    if (training.contains("positive"))
      all["positive_class"] = run.fit.model.class_names[training["positive"].get<std::size_t>()];
    all.update(figures_of(report));
    print_figures(all, true);
    return;
  }
  fmt::print("{}: epoch {} of a fit on {} rows, with {} more for validation, in {:.1f} s\n",
             given.out, run.fit.curves.chosen_epoch, training["training_rows"].get<std::size_t>(),
             training["validation_rows"].get<std::size_t>(), seconds);
  if (auto const cut = training.find("cut"); cut != training.end())
    fmt::print(
        "cut at {:.2f}% false positives and {:.2f}% recall of {} on the validation rows\n",
        100 * cut->at("validation_false_positive_rate").get<double>(),
        100 * cut->at("validation_recall").get<double>(),
        io::detail::in_quotes(run.fit.model.class_names[training["positive"].get<std::size_t>()]));
  std::size_t const samples = run.total.frozen.samples + run.total.errors.samples;
  if (samples == 0) {
    fmt::print("no score: there are too few distinct rows to hold any out\n");
    return;
  }
  std::string const source = run.method == train::scoring::test_set
                                 ? fmt::format("on {} test rows", samples)
                             : run.method == train::scoring::cross_validation
                                 ? "on held-out rows, by three rounds of five-fold cross-validation"
                                 : "on held-out rows, over five random 80/20 splits";
  print_scores(run.total, source, training.contains("cut"));
  if (run.repeats_left_out > 0)
    fmt::print("{} more test rows repeat a training row and were left out\n", run.repeats_left_out);
}

std::string goal_of(topology const& t, dataset const& data) {
  if (t.task == task::classify)
    return fmt::format(
        "in {} classes{}", data.class_names.size(),
        data.label_name.empty() ? "" : " of " + io::detail::in_quotes(data.label_name));
  if (t.task == task::regress) return fmt::format("for {} targets", t.targets());
  return fmt::format("to rebuild them from {} values", t.outputs());
}

void train_model(topology const& t, options given) {
  auto const start = std::chrono::steady_clock::now();
  auto const data = read_prepared(t, given.rows);
  report_positive(data.train, given.params);
  given.params.balance = given.rows.chosen().balance;
  // A checkpoint holds finished fits' scores, which depend on the positions.
  std::uint64_t identity = train::run_identity(t, data.train, given.params);
  if (!given.positions.empty()) {
    auto const positions = io::read_positions(given.positions, data.train.column_names);
    given.params = train::with_emd(t, given.params, earth_mover(positions));
    for (auto const [x, y] : positions)
      identity = generator{identity}
                     .fork(std::bit_cast<std::uint64_t>(x))
                     .fork(std::bit_cast<std::uint64_t>(y))
                     .next();
  }
  prepare_output(given.out, {given.rows.data, given.rows.test, given.positions});
  if (!given.header.empty())
    prepare_output(given.header, {given.rows.data, given.rows.test, given.positions, given.out});

  checkpoint_file checkpoint(given.out + ".checkpoint", identity);
  given.params.resume_from = checkpoint.read();
  fmt::print(stderr, "training {} on {} rows of {} features {}\n", given.params.name,
             data.train.rows(), data.train.columns, goal_of(t, data.train));
  train::assessed run = [&] {
    progress_line line;
    train::callbacks const tell{[&](train::progress const& now) { line.show(now); },
                                [&](train::checkpoint const& state) { checkpoint.offer(state); }};
    return data.test ? train::assess(t, data.train, *data.test, given.params, tell)
                     : train::assess(t, data.train, given.params, tell);
  }();

  io::record_split(run.fit.model, given.rows.chosen(), data.train, !given.rows.test.empty());
  io::save(run.fit.model, given.out);
  if (!given.header.empty())
    io::export_header(run.fit.model, t, run.fit.weights.view(), given.header);
  checkpoint.remove();
  print_result(run, given, data.report,
               std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

}  // namespace

int train_main(model_entry const& model, int argc, char** argv) {
  CLI::App app(fmt::format("Trains {}, and scores its frozen circuit on held-out rows", model.name),
               fmt::format("train_{}", model.name));
  options given{.rows = {model.preparation},
                .params = {.name = std::string(model.name), .recipe = model.recipe}};
  train::fit_params& params = given.params;
  add_data_options(app, given.rows);
  app.add_option("--out", given.out, "The model file to write")->type_name("MODEL.npz")->required();
  if (model.topology.task == task::classify) {
    app.add_option("--false-positive-rate", params.false_positive_rate,
                   "For two classes: fix the cut at this rate on the validation rows, as 0.01")
        ->type_name("RATE");
    add_positive_option(app, params.positive);
  }
  if (model.topology.task == task::autoencode)
    app.add_option("--positions", given.positions,
                   "A CSV file of cell,x,y, to score by the earth mover's distance")
        ->type_name("FILE");
  app.add_option("--seed", params.seed, "The same seed gives the same model")
      ->check(CLI::Range(std::int64_t{0}, std::numeric_limits<std::int64_t>::max()).description(""))
      ->capture_default_str();
  app.add_option("--threads", params.threads, "At most this many; by default one a core")
      ->check(CLI::Range(1, 4096));
  app.add_option("--epochs", params.recipe.epochs, "Passes over the rows, in place of the recipe's")
      ->check(CLI::Range(1U, train::max_epochs));
  app.add_option("--header", given.header, "Also write the weights as a C++ header")
      ->type_name("FILE");
  add_json_flag(app, given.json);

  return run(app, argc, argv, [&] { train_model(model.topology, given); });
}

}  // namespace hardwire::tools
