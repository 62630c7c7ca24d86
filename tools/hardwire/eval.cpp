#include "commands.hpp"
#include "predict_rows.hpp"

#include <hardwire/data/accuracy.hpp>
#include <hardwire/io/model_file.hpp>

#include <memory>

namespace hardwire::tools {
namespace {

struct eval_options {
  std::string model;
  std::string data;
  bool json = false;
};

void run_eval(eval_options const& options) {
  saved_model const model = io::load(options.model);
  require_decision(model);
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

}  // namespace

void add_eval(CLI::App& app) {
  auto const options = std::make_shared<eval_options>();
  CLI::App& command = *app.add_subcommand("eval", "Score a model on labelled rows");
  add_model_argument(command, options->model);
  command
      .add_option("--data", options->data, "A CSV file, or a folder of idx files (its test split)")
      ->type_name("PATH")
      ->required();
  add_json_flag(command, options->json);
  command.callback([options] { run_eval(*options); });
}

}  // namespace hardwire::tools
