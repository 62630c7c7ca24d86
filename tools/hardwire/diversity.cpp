#include "classify_rows.hpp"
#include "commands.hpp"
#include "plot/svg.hpp"
#include "predict_rows.hpp"

#include <hardwire/analysis/diversity.hpp>
#include <hardwire/analysis/diversity_chart.hpp>
#include <hardwire/circuit/write_file.hpp>
#include <hardwire/data/accuracy.hpp>
#include <hardwire/io/model_file.hpp>

#include <memory>
#include <optional>

namespace hardwire::tools {
namespace {

struct diversity_options {
  std::string model;
  std::string data;
  std::string plot;
  bool json = false;
};

void run_diversity(diversity_options const& options) {
  if (!options.plot.empty()) plot::require_gnuplot();
  saved_model const model = io::load(options.model);
  analysis::check_votes(model.core.view());
  dataset const data = read_rows_for(model, options.data);
  if (data.labels.empty())
    throw error(fmt::format(
        "{}: there are no labels{} to measure the members' error against; add them", options.data,
        model.label_name.empty() ? "" : " in a column \"" + printable(model.label_name) + '"'));

  std::vector<std::string> const classes = class_names_of(model);
  report_unseen(model, data);
  auto const votes = analysis::votes_of(model, data);
  auto const measured = analysis::diversity_of(votes, data.labels);
  if (!options.plot.empty())
    write_file(options.plot,
               plot::svg(analysis::diversity_chart(votes, data.labels, classes, model.name)));
  auto const if_defined = [&](std::optional<double> value) {
    if (value) return figures(*value);
    return options.json ? figures() : figures("undefined");
  };
  print_figures({{"samples", data.rows()},
                 {"members", votes.members},
                 {"accuracy", count_matches(predict_rows(model, data), data.labels).accuracy()},
                 {"error", measured.error},
                 {"disagreement", measured.disagreement},
                 {"der", if_defined(measured.der)},
                 {"distinct_disagreement", if_defined(measured.distinct_disagreement)},
                 {"distinct_der", if_defined(measured.distinct_der)}},
                options.json);
}

}  // namespace

void add_diversity(CLI::App& app) {
  auto const options = std::make_shared<diversity_options>();
  CLI::App& command =
      *app.add_subcommand("diversity", "Measure how an ensemble's members differ on labelled rows");
  add_model_argument(command, options->model);
  command
      .add_option("--data", options->data, "A data file, or a folder of idx files (its test split)")
      ->type_name("PATH")
      ->required();
  add_plot_option(command, "--plot", options->plot,
                  "Draw the members' votes on 50 rows, with gnuplot");
  add_json_flag(command, options->json);
  command.callback([options] { run_diversity(*options); });
}

}  // namespace hardwire::tools
