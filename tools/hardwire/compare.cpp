#include "classify_rows.hpp"
#include "commands.hpp"
#include "comparison_rows.hpp"
#include "comparison_table.hpp"
#include "driver/overwrite.hpp"
#include "eda/yosys.hpp"
#include "plot/svg.hpp"

#include <hardwire/analysis/model_size.hpp>
#include <hardwire/analysis/roc_chart.hpp>
#include <hardwire/circuit/cost.hpp>
#include <hardwire/circuit/write_file.hpp>
#include <hardwire/io/model_file.hpp>

#include <filesystem>
#include <memory>
#include <optional>

namespace hardwire::tools {
namespace {

struct compare_options {
  std::vector<std::string> models;
  std::string data;
  std::filesystem::path out;
  std::string note;
  std::string positive;
  std::uint64_t synth_up_to = 50'000;
  bool no_synth = false;
  bool json = false;

  bool synthesises(saved_model const& model) const {
    return !no_synth && cost_of(model.core.view()).lut_bound <= synth_up_to;
  }
};

/// Finds out before the long work, not after it, that it could not end well.
void check_comparison(compare_options const& options, std::vector<saved_model> const& models) {
  plot::require_gnuplot();
  if (std::ranges::any_of(models, [&](auto const& model) { return options.synthesises(model); }) &&
      !eda::is_installed("yosys"))
    throw error("yosys is not on PATH; install it, or give --no-synth for upper bounds");
  if (std::filesystem::exists(options.out) && !std::filesystem::is_directory(options.out))
    throw error(options.out.string() + " is a file; give --out a folder");
  refuse_to_overwrite(options.out / "comparison.csv", {options.data});
}

figures rival_figures(saved_model const& model, analysis::classification const& measured) {
  circuit const c = model.core.view();
  tally const total = measured.confusion.total();
  auto const size = analysis::size_of(model);
  return {{"name", model.name},
          {"accuracy", total.accuracy()},
          {"standard_error", standard_error(total)},
          {"macro_f1", or_null(measured.confusion.macro().f1)},
          {"roc_area", or_null(measured.roc_area())},
          {"parameters", or_null(size.parameters)},
          {"parameter_bytes", or_null(size.parameter_bytes)},
          {"table_bytes", size.table_bytes},
          {"lut_bound", cost_of(c).lut_bound},
          {"luts", nullptr},
          {"ffs", nullptr},
          {"tool", nullptr},
          {"latency", latency_of(c)}};
}

void add_synthesis(figures& rival, saved_model const& model, compare_options const& options) {
  if (options.no_synth) return;
  std::string const name = printable(model.name);
  if (!options.synthesises(model))
    return fmt::print(stderr, "{} is not synthesised: its bound of {} LUTs is past --synth-up-to\n",
                      name, rival["lut_bound"].dump());
  auto const counted = eda::synthesise(model.core.view(), [&](std::string_view command) {
    fmt::print(stderr, "running Yosys on {}: {}\n", name, command);
  });
  rival.update({{"luts", counted.luts}, {"ffs", counted.ffs}, {"tool", counted.tool}});
}

void run_compare(compare_options const& options) {
  std::vector<saved_model> const models = load_rivals(options.models);
  for (saved_model const& model : models) require_scores(model);
  check_comparison(options, models);
  std::uint32_t const positive = positive_of(models, options.positive);
  comparison_rows const rows = read_comparison_rows(models, options.data);
  figures all{{"data", data_name(options.data)},
              {"samples", rows.by_model[0].rows()},
              {"held_out", rows.are_held_out},
              {"split", rows.description()}};
  if (!options.note.empty()) all["note"] = options.note;
  auto const classes = class_names_of(models[0]);
  if (classes.size() == 2) all["positive_class"] = classes[positive];

  auto chart = analysis::models_roc_chart(classes, all["data"], positive);
  for (std::size_t i = 0; i < models.size(); ++i) {
    auto const measured = classify_rows(models[i], rows.by_model[i], positive);
    analysis::add_roc(chart, measured, models[i].name, i);
    all["models"].push_back(rival_figures(models[i], measured));
  }
  std::string const svg = plot::svg(chart);
  for (std::size_t i = 0; i < models.size(); ++i)
    add_synthesis(all["models"][i], models[i], options);

  std::string const table = comparison_markdown(all);
  write_file(options.out / "roc.svg", svg);
  write_file(options.out / "comparison.csv", comparison_csv(all));
  write_file(options.out / "comparison.md", table + "\n![ROC curves](roc.svg)\n");
  if (options.json) return print_figures(all, true);
  fmt::print("{}", table);
}

}  // namespace

void add_compare(CLI::App& app) {
  auto const options = std::make_shared<compare_options>();
  CLI::App& command = *app.add_subcommand(
      "compare", "Set classifiers side by side on one split: accuracy, ROC, size, LUTs, latency");
  command.add_option("MODEL", options->models, "Two or more model files (.npz)")
      ->required()
      ->expected(2, -1);
  command
      .add_option("--data", options->data,
                  "The file that the models held their test rows out of, or other labelled rows")
      ->type_name("PATH")
      ->required();
  command
      .add_option("--out", options->out, "The folder for comparison.md, comparison.csv and roc.svg")
      ->type_name("DIR")
      ->required();
  command.add_option("--note", options->note, "A remark to stand beside the figures");
  add_positive_option(command, options->positive);
  auto* const no_synth =
      command.add_flag("--no-synth", options->no_synth, "Give upper bounds on LUTs, without Yosys");
  command
      .add_option("--synth-up-to", options->synth_up_to,
                  "Give the bound alone where it is above this, since Yosys would take long")
      ->type_name("LUTS")
      ->check(CLI::Range(0, 1'000'000'000).description(""))
      ->capture_default_str()
      ->excludes(no_synth);
  add_json_flag(command, options->json);
  command.callback([options] { run_compare(*options); });
}

}  // namespace hardwire::tools
