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

/// Which rows were held out depends on the whole file, so this alone reads it into memory.
dataset held_out_rows(saved_model const& model, eval_options const& options) {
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

/// Visits the rows to score, and returns whether they include training rows.
std::optional<bool> for_each_scored(saved_model const& model, eval_options const& options,
                                    row_visitor const& visit) {
  io::training_row_watch watch(model);
  row_visitor const watched = [&](dataset const& rows) {
    visit(rows);
    watch.add(rows);
  };
  if (options.held_out)
    watched(held_out_rows(model, options));
  else
    stream_rows_for(model, options.data, {}, watched);
  return watch.verdict();
}

void remark_on_training_rows(figures& all, std::optional<bool> includes,
                             eval_options const& options) {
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
  simd_engine const engine(model.core.view());
  std::size_t const width = decoded_width(model.decoder);
  regression_sums sums(width);
  std::size_t samples = 0;
  double distances = 0;
  auto const includes = for_each_scored(model, options, [&](dataset const& rows) {
    std::span<float const> truth = model.decoder.rebuilds_input ? rows.values : rows.targets;
    if (truth.empty())
      throw error(
          fmt::format("{}: there are no targets, such as a column \"{}\", to score against; add "
                      "them, or use predict",
                      options.data, printable(value_names_of(model)[0])));
    samples += rows.rows();
    for_each_values(model, engine, rows, [&](std::span<float const> values) {
      sums.add(values, truth.first(values.size()));
      for (std::size_t first = 0; distance && first < values.size(); first += width)
        distances += (*distance)(truth.subspan(first, width), values.subspan(first, width));
      truth = truth.subspan(values.size());
    });
  });
  regression_stats const errors = sums.errors();
  figures all{{"samples", samples}, {"rmse", errors.rmse}, {"mae", errors.mae}, {"r2", errors.r2}};
  if (distance) all["emd"] = distances / static_cast<double>(samples);
  remark_on_training_rows(all, includes, options);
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
  std::vector<std::string> const known = class_names_of(model);
  std::vector<std::string> names;
  class_tally answers(model);
  auto const includes = for_each_scored(model, options, [&](dataset const& rows) {
    require_labels(model, rows, options.data);
    if (rows.class_names.size() != names.size()) names = rows.class_names;
    answers.add(rows);
  });
  auto const measured = answers.measured(positive);
  std::size_t unseen = 0;
  for (std::size_t k = known.size(); k < names.size(); ++k)
    unseen += measured.confusion.of_class(k).samples;
  if (!options.roc.empty())
    write_file(options.roc, plot::svg(analysis::roc_chart(measured, known, model.name)));

  tally const total = measured.confusion.total();
  figures all{
      {"samples", total.samples},
      {"accuracy", total.accuracy()},
      {"correct", total.correct},
      {"unseen",
       report_unseen(unseen, std::span(names).subspan(std::min(known.size(), names.size())))}};
  remark_on_training_rows(all, includes, options);
  add_scores(all["macro"], measured.confusion.macro());
  all["roc_area"] = or_null(measured.roc_area());
  if (known.size() == 2) {
    all["positive_class"] = known[positive];
    all["false_positive_rate"] = or_null(measured.false_positive_rate());
  }
  for (std::size_t k = 0; k < names.size(); ++k) {
    class_counts const counts = measured.confusion.of_class(k);
    figures one{{"name", names[k]}, {"samples", counts.samples}};
    add_scores(one, counts.scores());
    one["roc_area"] = k < measured.curves.size() ? or_null(measured.curves[k].area()) : figures();
    all["classes"].push_back(one);
  }
  figures const matrix = confusion_figures(measured.confusion, names.size(), known.size());
  if (options.json) all["confusion"] = matrix;
  print_figures(all, options.json);
  if (!options.json) print_confusion(matrix, names);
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
      .add_option("--data", options->data, "A data file, or a folder of idx files (its test split)")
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
