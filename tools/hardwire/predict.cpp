#include "commands.hpp"
#include "predict_rows.hpp"
#include "text_cells.hpp"

#include <hardwire/circuit/hex.hpp>
#include <hardwire/io/hex_file.hpp>
#include <hardwire/io/model_file.hpp>

#include <memory>

namespace hardwire::tools {
namespace {

struct predict_options {
  std::string model;
  std::string data;
  std::string hex;
  bool scores = false;
};

void print_classes(saved_model const& model, dataset const& data) {
  std::vector<std::string> const names = class_names_of(model);
  for (std::uint32_t const index : predict_rows(model, data)) fmt::print("{}\n", names[index]);
}

void print_scores(saved_model const& model, dataset const& data) {
  circuit const c = model.core.view();
  if (std::ranges::count(c.outputs, c.decision) == std::ssize(c.outputs))
    throw error("the model has no output but its class; leave out --scores");
  std::vector<std::int32_t> scores;
  for_each_outputs(model, data, [&](std::span<std::int32_t const> outputs) {
    for (std::size_t first = 0; first < outputs.size(); first += c.outputs.size()) {
      scores.clear();
      for (std::size_t i = 0; i < c.outputs.size(); ++i)
        if (c.outputs[i] != c.decision) scores.push_back(outputs[first + i]);
      fmt::print("{}\n", fmt::join(scores, ","));
    }
  });
}

void print_values(saved_model const& model, dataset const& data) {
  std::vector<std::string> names = value_names_of(model);
  std::ranges::transform(names, names.begin(), csv_cell);
  fmt::print("{}\n", fmt::join(names, ","));
  for_each_values(model, data, [&](std::span<float const> values) {
    for (std::size_t first = 0; first < values.size(); first += names.size())
      fmt::print("{}\n", fmt::join(values.subspan(first, names.size()), ","));
  });
}

void print_words(circuit const& c, std::vector<std::uint16_t> const& codes) {
  std::size_t const rows = codes.size() / c.inputs;
  std::vector<std::int32_t> outputs(rows * c.outputs.size());
  simd_engine const engine(c);
  require_ok(engine.evaluate(codes, outputs));
  for (std::size_t row = 0; row < rows; ++row)
    fmt::print("{}\n", pack_outputs(c, &outputs[row * c.outputs.size()]));
}

void run_predict(predict_options const& options) {
  if (options.data.empty() && options.hex.empty()) throw CLI::RequiredError("--data or --hex");
  saved_model const model = io::load(options.model);
  if (!options.hex.empty())
    return print_words(model.core.view(), io::read_input_words(options.hex, model.core.view()));
  if (!options.scores && !gives_values(model)) require_decision(model);
  dataset const data = read_rows_for(model, options.data, {.unlabelled = true});
  if (options.scores) return print_scores(model, data);
  (gives_values(model) ? print_values : print_classes)(model, data);
}

}  // namespace

void add_predict(CLI::App& app) {
  auto const options = std::make_shared<predict_options>();
  CLI::App& command =
      *app.add_subcommand("predict", "Print the class or the values of each row, one row a line");
  add_model_argument(command, options->model);
  auto* const data = command
                         .add_option("--data", options->data,
                                     "A CSV file, or a folder of idx files (its test split)")
                         ->type_name("PATH");
  auto* const scores = command.add_flag("--scores", options->scores,
                                        "Print the circuit's outputs other than the class, as CSV");
  command.add_option("--hex", options->hex, "Read input words, one a line, and print output words")
      ->type_name("FILE")
      ->excludes(data, scores);
  command.callback([options] { run_predict(*options); });
}

}  // namespace hardwire::tools
