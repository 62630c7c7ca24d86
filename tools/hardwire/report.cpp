#include "commands.hpp"
#include "comparison_rows.hpp"
#include "driver/overwrite.hpp"
#include "report_circuit.hpp"
#include "report_scores.hpp"
#include "report_subject.hpp"

#include <hardwire/analysis/model_size.hpp>
#include <hardwire/analysis/pareto.hpp>
#include <hardwire/circuit/write_file.hpp>
#include <hardwire/io/model_file.hpp>

#include <filesystem>
#include <memory>

namespace hardwire::tools {
namespace reporting {
namespace {

struct report_options {
  std::vector<std::string> models;
  std::string data;
  std::string out;
  std::string positive;
};

/// Whether the models are ranked by their trainers' own held-out scores, for want of rows that all
/// held out. Throws if neither would be fair.
bool ranks_by_record(std::span<subject const> all, std::string const& data) {
  subject const& first = all[0];
  if (std::ranges::any_of(all, &subject::is_flattered) &&
      std::ranges::all_of(all, [](subject const& s) {
        return s.is_training_file && s.recorded_scores().value("samples", 0) > 0;
      }))
    return true;
  for (subject const& s : all) {
    if (s.is_flattered())
      throw error(fmt::format(
          "{}: this includes rows that {} was trained on, so a comparison would flatter it. Give "
          "new rows, or the file that all were trained on, unchanged",
          data, printable(s.model.name)));
    if (s.are_held_out != first.are_held_out || s.rows.rows() != first.rows.rows() ||
        s.rows.labels != first.rows.labels ||
        (s.are_held_out && !io::split_alike(first.model, s.model)))
      throw error(fmt::format(
          "{}: {} and {} do not have the same test rows. Give other rows, or train every model on "
          "this file with the same --test-share, --test-ratio, --split-seed, --deduplicate and "
          "--keep",
          data, printable(first.model.name), printable(s.model.name)));
  }
  return false;
}

std::string models_roc(std::span<subject const> all, plotter& draw) {
  analysis::chart chart;
  for (std::size_t i = 0; i < all.size(); ++i) {
    auto const& measured = all[i].classes;
    if (!measured || measured->roc_classes().empty()) continue;
    if (chart.series.empty())
      chart = analysis::models_roc_chart(class_names_of(all[i].model), "ROC", measured->positive);
    analysis::add_roc(chart, *measured, all[i].model.name, i);
  }
  return chart.series.empty() ? "" : draw(chart);
}

std::string comparison_section(std::span<subject const> all, std::string const& data,
                               plotter& draw) {
  bool const by_record = ranks_by_record(all, data);
  bool const has_values = gives_values(all[0].model);
  analysis::chart front{.title = "Pareto front",
                        .x = {.label = "LUTs, estimated", .is_log = true},
                        .y = {.label = has_values ? "RMSE" : "Accuracy, %"},
                        .width = 760};
  std::vector<html::cells> lines;
  for (subject const& s : all) {
    figures scores = by_record ? s.recorded_scores() : s.scores;
    if (s.classes && !by_record)
      scores["standard_error"] = standard_error(s.classes->confusion.total());
    html::cells heading{"Model"};
    html::cells line{s.model.name};
    for (auto const& [caption, text] : captioned(scores)) {
      heading.push_back(caption);
      line.push_back(text);
    }
    heading.insert(heading.end(), {"LUTs", "Flip-flops", "Multipliers", "Table bytes", "Latency"});
    for (std::uint64_t const count : std::initializer_list<std::uint64_t>{
             s.estimate.luts, s.estimate.flip_flops, s.estimate.time.multipliers,
             analysis::size_of(s.model).table_bytes, s.estimate.time.latency})
      line.push_back(std::to_string(count));
    if (lines.empty()) lines.push_back(heading);
    lines.push_back(line);
    if (figures const quality = scores[has_values ? "rmse" : "accuracy"]; quality.is_number())
      front.series.push_back({s.model.name,
                              analysis::mark::points,
                              {{std::max(1.0, static_cast<double>(s.estimate.luts)),
                                quality.get<double>() * (has_values ? 1 : 100)}}});
  }
  std::string markup = html::element("h2", "Comparison") + html::table(lines);
  if (by_record)
    markup += html::warning(
        "No rows of this file were held out by every model, so each score is the one that its "
        "trainer measured on held-out rows of its own. For one split, train all with the same "
        "--test-share.");
  else if (all[0].rows.rows() > 0)
    markup +=
        html::element("p", fmt::format("All are scored on the same {} rows.", all[0].rows.rows()));
  markup += html::element("p",
                          "LUTs and flip-flops are hardwire's estimates, without the encoder. "
                          "Latency is in clock cycles.");
  if (front.series.empty()) return markup;
  double dearest = 0;
  for (analysis::series const& model : front.series) dearest = std::max(dearest, model.points[0].x);
  front = with_pareto_front(front, has_values ? analysis::better::lower : analysis::better::higher);
  // A front of one model would be no line.
  front.series[0].points.push_back({dearest, front.series[0].points.back().y});
  markup += draw(front);
  return by_record ? markup : markup + models_roc(all, draw);
}

std::string model_sections(subject const& s, std::string const& data, plotter& draw) {
  timing const time = s.estimate.time;
  std::string cards = score_cards(s) + html::card("LUTs, estimated", shown(s.estimate.luts)) +
                      html::card("Flip-flops", shown(s.estimate.flip_flops)) +
                      html::card("Latency, cycles", shown(time.latency));
  if (time.multipliers > 0) cards += html::card("Multipliers", shown(time.multipliers));
  std::string markup = html::side_by_side(cards) + rows_remark(s, data_name(data));
  markup += shape_and_cost_sections(s);
  markup += training_section(s, draw);
  if (s.classes)
    markup += confusion_section(s, s.classes->confusion) + roc_section(s, *s.classes, draw);
  if (!s.values.empty()) markup += errors_section(s, draw);
  return markup + family_sections(s, data, draw);
}

std::vector<subject> read_subjects(report_options const& options) {
  if (!std::filesystem::exists(io::detail::split_array_names(options.data).first))
    throw error(options.data + ": no such file");
  if (std::filesystem::is_other(options.data))
    throw error(options.data + ": the rows are read more than once, so give a file and not a pipe");
  std::vector<saved_model> models = load_rivals(options.models);
  std::uint32_t const positive = positive_of(models, options.positive);
  std::vector<subject> all;
  all.reserve(models.size());
  for (std::size_t i = 0; i < models.size(); ++i) {
    subject const& s =
        all.emplace_back(options.models[i], std::move(models[i]), options.data, positive);
    if (s.is_flattered())
      fmt::print(stderr,
                 "{} includes rows that {} was trained on; the page marks what they flatter\n",
                 options.data, printable(s.model.name));
  }
  return all;
}

void run_report(report_options const& options) {
  plot::require_gnuplot();
  for (std::string const& model : options.models)
    refuse_to_overwrite(options.out, {model, options.data});
  std::vector<subject> const all = read_subjects(options);
  bool const has_several = all.size() > 1;
  plotter draw;
  std::string markup = has_several ? comparison_section(all, options.data, draw) : "";
  for (subject const& s : all) {
    if (has_several) markup += html::element("h2", s.model.name);
    markup += model_sections(s, options.data, draw);
  }
  write_file(options.out, html::page(has_several ? fmt::format("{} models on {}", all.size(),
                                                               data_name(options.data))
                                                 : all[0].model.name,
                                     markup));
  fmt::print("wrote {}\n", options.out);
}

}  // namespace
}  // namespace reporting

void add_report(CLI::App& app) {
  auto const options = std::make_shared<reporting::report_options>();
  CLI::App& command = *app.add_subcommand(
      "report", "Write one HTML page of models' shapes, costs, scores and plots, with gnuplot");
  command.add_option("MODEL", options->models, "One or more model files (.npz)")->required();
  command
      .add_option("--data", options->data,
                  "Labelled rows; of a model's training file, the test rows that it held out")
      ->type_name("PATH")
      ->required();
  command.add_option("--out", options->out, "The page to write")->type_name("FILE")->required();
  add_positive_option(command, options->positive);
  command.callback([options] { reporting::run_report(*options); });
}

}  // namespace hardwire::tools
