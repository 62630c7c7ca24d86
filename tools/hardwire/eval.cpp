#include "commands.hpp"
#include "predict_rows.hpp"

#include <hardwire/data/accuracy.hpp>
#include <hardwire/data/emd.hpp>
#include <hardwire/data/regression_metrics.hpp>
#include <hardwire/io/model_file.hpp>
#include <hardwire/io/positions.hpp>

#include <memory>
#include <optional>

namespace hardwire::tools {
namespace {

struct eval_options {
  std::string model;
  std::string data;
  std::optional<std::string> positions;
  bool json = false;
};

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
  std::optional<earth_mover> distance;
  if (options.positions) distance = earth_mover_for(model, *options.positions);
  dataset const data = read_rows_for(model, options.data);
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
  print_figures(all, options.json);
}

void score_classes(saved_model const& model, eval_options const& options) {
  require_decision(model);
  if (options.positions)
    throw error("the model gives a class, not values on cells; leave out --positions");
  dataset const data = read_rows_for(model, options.data);
  if (data.labels.empty())
    throw error(fmt::format(
        "{}: there are no labels{} to score against; add them, or use predict", options.data,
        model.label_name.empty() ? "" : " in a column \"" + printable(model.label_name) + '"'));

  std::vector<std::uint32_t> const predicted = predict_rows(model, data);
  std::vector<tally> by_class(data.class_names.size());
  for (std::size_t row = 0; row < data.rows(); ++row)
    by_class[data.labels[row]] += {predicted[row] == data.labels[row] ? 1U : 0U, 1};

  std::size_t const known = class_names_of(model).size();
  tally total;
  std::size_t unseen = 0;
  figures classes = figures::array();
  for (std::size_t i = 0; i < by_class.size(); ++i) {
    tally const& count = by_class[i];
    total += count;
    if (i >= known) unseen += count.samples;
    if (count.samples > 0)
      classes.push_back({{"name", data.class_names[i]},
                         {"samples", count.samples},
                         {"recall", count.accuracy()}});
  }
  if (unseen > 0)
    fmt::print(stderr, "{} rows count as wrong: the model never saw their class, such as \"{}\"\n",
               unseen, printable(data.class_names[known]));
  print_figures({{"samples", total.samples},
                 {"accuracy", total.accuracy()},
                 {"correct", total.correct},
                 {"unseen", unseen},
                 {"classes", classes}},
                options.json);
}

void run_eval(eval_options const& options) {
  saved_model const model = io::load(options.model);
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
  add_json_flag(command, options->json);
  command.callback([options] { run_eval(*options); });
}

}  // namespace hardwire::tools
