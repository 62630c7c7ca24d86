#include "commands.hpp"
#include "held_output.hpp"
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

void for_each_unlabelled(saved_model const& model, std::string const& path,
                         row_visitor const& visit) {
  stream_rows_for(model, path, {.unlabelled = true}, visit);
}

void hold_classes(held_output& out, saved_model const& model, std::string const& path) {
  require_decision(model);
  std::vector<std::string> const names = class_names_of(model);
  simd_engine const engine(model.core.view());
  for_each_unlabelled(model, path, [&](dataset const& rows) {
    for (std::uint32_t const index : predict_rows(model, engine, rows)) out.add_line(names[index]);
  });
}

void hold_scores(held_output& out, saved_model const& model, std::string const& path) {
  circuit const c = model.core.view();
  if (std::ranges::count(c.outputs, c.decision) == std::ssize(c.outputs))
    throw error("the model has no output but its class; leave out --scores");
  simd_engine const engine(c);
  std::vector<std::int32_t> scores;
  for_each_unlabelled(model, path, [&](dataset const& rows) {
    for_each_outputs(model, engine, rows, [&](std::span<std::int32_t const> outputs) {
      for (std::size_t first = 0; first < outputs.size(); first += c.outputs.size()) {
        scores.clear();
        for (std::size_t i = 0; i < c.outputs.size(); ++i)
          if (c.outputs[i] != c.decision) scores.push_back(outputs[first + i]);
        out.add_line(fmt::format("{}", fmt::join(scores, ",")));
      }
    });
  });
}

void hold_values(held_output& out, saved_model const& model, std::string const& path) {
  std::vector<std::string> names = value_names_of(model);
  std::ranges::transform(names, names.begin(), csv_cell);
  out.add_line(fmt::format("{}", fmt::join(names, ",")));
  simd_engine const engine(model.core.view());
  for_each_unlabelled(model, path, [&](dataset const& rows) {
    for_each_values(model, engine, rows, [&](std::span<float const> values) {
      for (std::size_t first = 0; first < values.size(); first += names.size())
        out.add_line(fmt::format("{}", fmt::join(values.subspan(first, names.size()), ",")));
    });
  });
}

void hold_words(held_output& out, circuit const& c, std::string const& path) {
  simd_engine const engine(c);
  std::vector<std::int32_t> outputs;
  io::for_each_input_words(path, c, [&](std::span<std::uint16_t const> codes) {
    std::size_t const rows = codes.size() / c.inputs;
    outputs.resize(rows * c.outputs.size());
    require_ok(engine.evaluate(codes, outputs));
    for (std::size_t row = 0; row < rows; ++row)
      out.add_line(pack_outputs(c, &outputs[row * c.outputs.size()]));
  });
}

void run_predict(predict_options const& options) {
  if (options.data.empty() && options.hex.empty()) throw CLI::RequiredError("--data or --hex");
  saved_model const model = io::load(options.model);
  held_output out;
  if (!options.hex.empty())
    hold_words(out, model.core.view(), options.hex);
  else if (options.scores)
    hold_scores(out, model, options.data);
  else
    (gives_values(model) ? hold_values : hold_classes)(out, model, options.data);
  out.print();
}

}  // namespace

void add_predict(CLI::App& app) {
  auto const options = std::make_shared<predict_options>();
  CLI::App& command =
      *app.add_subcommand("predict", "Print the class or the values of each row, one row a line");
  add_model_argument(command, options->model);
  auto* const data = command
                         .add_option("--data", options->data,
                                     "A data file, or a folder of idx files (its test split)")
                         ->type_name("PATH");
  auto* const scores = command.add_flag("--scores", options->scores,
                                        "Print the circuit's outputs other than the class, as CSV");
  command.add_option("--hex", options->hex, "Read input words, one a line, and print output words")
      ->type_name("FILE")
      ->excludes(data, scores);
  command.callback([options] { run_predict(*options); });
}

}  // namespace hardwire::tools
