#include "commands.hpp"
#include "predict_rows.hpp"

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
  cpu::loaded const engine(c);
  std::vector<std::int32_t> outputs;
  std::vector<std::int32_t> scores;
  for_each_batch(model, data, [&](auto const& codes, std::size_t rows) {
    outputs.resize(rows * c.outputs.size());
    require_ok(engine.evaluate(codes, outputs));
    for (std::size_t row = 0; row < rows; ++row) {
      scores.clear();
      for (std::size_t i = 0; i < c.outputs.size(); ++i)
        if (c.outputs[i] != c.decision) scores.push_back(outputs[row * c.outputs.size() + i]);
      fmt::print("{}\n", fmt::join(scores, ","));
    }
  });
}

void print_words(circuit const& c, std::vector<std::uint16_t> const& codes) {
  std::size_t const rows = codes.size() / c.inputs;
  std::vector<std::int32_t> outputs(rows * c.outputs.size());
  cpu::loaded const engine(c);
  require_ok(engine.evaluate(codes, outputs));
  for (std::size_t row = 0; row < rows; ++row)
    fmt::print("{}\n", pack_outputs(c, &outputs[row * c.outputs.size()]));
}

void run_predict(predict_options const& options) {
  if (options.data.empty() && options.hex.empty()) throw CLI::RequiredError("--data or --hex");
  saved_model const model = io::load(options.model);
  if (!options.hex.empty())
    return print_words(model.core.view(), io::read_input_words(options.hex, model.core.view()));
  if (!options.scores) require_decision(model);
  dataset const data = read_rows_for(model, options.data, {.unlabelled = true});
  (options.scores ? print_scores : print_classes)(model, data);
}

}  // namespace

void add_predict(CLI::App& app) {
  auto const options = std::make_shared<predict_options>();
  CLI::App& command = *app.add_subcommand("predict", "Print the class of each row, one a line");
  add_model_argument(command, options->model);
  auto* const data = command
                         .add_option("--data", options->data,
                                     "A CSV file, or a folder of idx files (its test split)")
                         ->type_name("PATH");
  auto* const scores = command.add_flag("--scores", options->scores,
                                        "Print the outputs other than the class, as CSV");
  command.add_option("--hex", options->hex, "Read input words, one a line, and print output words")
      ->type_name("FILE")
      ->excludes(data, scores);
  command.callback([options] { run_predict(*options); });
}

}  // namespace hardwire::tools
