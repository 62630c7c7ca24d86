#include "classify_rows.hpp"
#include "commands.hpp"
#include "plot/svg.hpp"
#include "predict_rows.hpp"

#include <hardwire/analysis/roc_chart.hpp>
#include <hardwire/circuit/write_file.hpp>
#include <hardwire/data/accuracy.hpp>
#include <hardwire/data/emd.hpp>
#include <hardwire/data/regression_metrics.hpp>
#include <hardwire/io/model_file.hpp>
#include <hardwire/io/positions.hpp>
#include <hardwire/io/split_record.hpp>

#include <memory>
#include <optional>

namespace hardwire::tools {
namespace {

struct eval_options {
  std::string model;
  std::string data;
  std::optional<std::string> positions;
  std::string roc;
  std::string positive;
  bool held_out = false;
  bool json = false;
};

dataset rows_to_score(saved_model const& model, eval_options const& options) {
  if (!options.held_out) return read_rows_for(model, options.data);
  auto const split = io::recorded_split(model, options.data);
  if (!split)
    throw error(options.data +
                ": the model does not record these rows as its training file; give "
                "that file unchanged, or leave out --held-out");
  auto rows = io::held_out_rows(model, *split);
  if (!rows)
    throw error(options.data +
                ": the model set no test share of this file aside; train it with "
                "--test-share, or give other rows without --held-out");
  return std::move(*rows);
}

void remark_on_training_rows(figures& all, saved_model const& model, dataset const& data,
                             eval_options const& options) {
  auto const includes = io::includes_training_rows(model, data);
  if (includes.value_or(false))
    fmt::print(stderr,
               "{} includes rows that the model was trained on, so these figures flatter it; "
               "--held-out scores only the test share of its training file\n",
               options.data);
  if (options.json) all["includes_training_rows"] = or_null(includes);
}

earth_mover earth_mover_for(saved_model const& model, std::string const& path) {
  // Made-up names end in numbers too, but say nothing about cells.
  earth_mover distance(io::read_positions(
      path, model.column_names.empty() ? std::vector<std::string>() : value_names_of(model)));
  if (distance.cells() != decoded_width(model.decoder))
    throw error(fmt::format("{}: there are {} cells, but the model gives {} values", path,
                            distance.cells(), decoded_width(model.decoder)));
  return distance;
}

void score_values(saved_model const& model, eval_options const& options) {
  if (!options.positive.empty())
    throw error("the model gives values, not a class; leave out --positive");
  std::optional<earth_mover> distance;
  if (options.positions) distance = earth_mover_for(model, *options.positions);
  dataset const data = rows_to_score(model, options);
  std::vector<float> const& truth = model.decoder.rebuilds_input ? data.values : data.targets;
  if (truth.empty())
    throw error(
        fmt::format("{}: there are no targets, such as a column \"{}\", to score against; add "
                    "them, or use predict",
                    options.data, printable(value_names_of(model)[0])));

  std::vector<float> predicted;
  predicted.reserve(truth.size());
  for_each_values(model, data, [&](std::span<float const> values) {
    predicted.insert(predicted.end(), values.begin(), values.end());
  });
  auto const errors = regression_errors(predicted, truth, decoded_width(model.decoder));
  figures all{
      {"samples", data.rows()}, {"rmse", errors.rmse}, {"mae", errors.mae}, {"r2", errors.r2}};
  if (distance) all["emd"] = mean_emd(*distance, truth, predicted);
  remark_on_training_rows(all, model, data, options);
  print_figures(all, options.json);
}

void add_scores(figures& all, class_scores const& scores) {
  all["precision"] = or_null(scores.precision);
  all["recall"] = or_null(scores.recall);
  all["f1"] = or_null(scores.f1);
}

/// A row for each true class, and a column for each of the model's.
figures confusion_figures(confusion_matrix const& confusion, std::size_t rows,
                          std::size_t columns) {
  figures matrix;
  for (std::uint32_t truth = 0; truth < rows && rows <= max_detailed_classes; ++truth)
    for (std::uint32_t given = 0; given < columns; ++given)
      matrix[truth].push_back(confusion.count(truth, given));
  return matrix;
}

void print_confusion(figures const& matrix, std::vector<std::string> const& names) {
  if (matrix.is_null()) return;
  std::size_t width = 0;
  for (std::string const& name : names) width = std::max(width, name.size());
  for (figures const& row : matrix)
    for (figures const& count : row) width = std::max(width, count.dump().size());
  fmt::print("confusion (a row a true class, a column a predicted one):\n  {:{}}", "", width);
  for (std::size_t k = 0; k < matrix[0].size(); ++k)
    fmt::print("  {:>{}}", printable(names[k]), width);
  for (std::size_t k = 0; k < matrix.size(); ++k) {
    fmt::print("\n  {:{}}", printable(names[k]), width);
    for (figures const& count : matrix[k]) fmt::print("  {:>{}}", count.dump(), width);
  }
  fmt::print("\n");
}

void score_classes(saved_model const& model, eval_options const& options) {
  require_decision(model);
  if (options.positions)
    throw error("the model gives a class, not values on cells; leave out --positions");
  std::uint32_t const positive = positive_of({&model, 1}, options.positive);
  dataset const data = rows_to_score(model, options);
  require_labels(model, data, options.data);
  std::vector<std::string> const known = class_names_of(model);
  auto const measured = classify_rows(model, data, positive);
  if (!options.roc.empty())
    write_file(options.roc, plot::svg(analysis::roc_chart(measured, known, model.name)));

  tally const total = measured.confusion.total();
  figures all{{"samples", total.samples},
              {"accuracy", total.accuracy()},
              {"correct", total.correct},
              {"unseen", report_unseen(model, data)}};
  remark_on_training_rows(all, model, data, options);
  add_scores(all["macro"], measured.confusion.macro());
  all["roc_area"] = or_null(measured.roc_area());
  if (known.size() == 2) {
    all["positive_class"] = known[positive];
    all["false_positive_rate"] = or_null(measured.false_positive_rate());
  }
  for (std::size_t k = 0; k < data.class_names.size(); ++k) {
    class_counts const counts = measured.confusion.of_class(k);
    figures one{{"name", data.class_names[k]}, {"samples", counts.samples}};
    add_scores(one, counts.scores());
    one["roc_area"] = k < measured.curves.size() ? or_null(measured.curves[k].area()) : figures();
    all["classes"].push_back(one);
  }
  figures const matrix =
      confusion_figures(measured.confusion, data.class_names.size(), known.size());
  if (options.json) all["confusion"] = matrix;
  print_figures(all, options.json);
  if (!options.json) print_confusion(matrix, data.class_names);
}

void run_eval(eval_options const& options) {
  saved_model const model = io::load(options.model);
  if (!options.roc.empty()) {
    require_scores(model);
    plot::require_gnuplot();
  }
  (gives_values(model) ? score_values : score_classes)(model, options);
}

}  // namespace

void add_eval(CLI::App& app) {
  auto const options = std::make_shared<eval_options>();
  CLI::App& command = *app.add_subcommand("eval", "Score a model on rows whose answers are known");
  add_model_argument(command, options->model);
  command
      .add_option("--data", options->data, "A CSV file, or a folder of idx files (its test split)")
      ->type_name("PATH")
      ->required();
  command
      .add_option("--positions", options->positions,
                  "A CSV file of cell,x,y: adds the mean earth mover's distance")
      ->type_name("FILE");
  command.add_flag("--held-out", options->held_out,
                   "Score only the test rows that the model held out of this, its training file");
  add_positive_option(command, options->positive);
  add_plot_option(command, "--roc", options->roc, "Draw the ROC curves, with gnuplot");
  add_json_flag(command, options->json);
  command.callback([options] { run_eval(*options); });
}

}  // namespace hardwire::tools
