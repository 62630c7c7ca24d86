#include "classify_rows.hpp"
#include "commands.hpp"
#include "data_codes.hpp"
#include "driver/overwrite.hpp"

#include <hardwire/circuit/luts/estimate.hpp>
#include <hardwire/circuit/passes/specialise.hpp>
#include <hardwire/data/accuracy.hpp>
#include <hardwire/data/regression_metrics.hpp>
#include <hardwire/io/model_file.hpp>
#include <hardwire/io/split_record.hpp>

#include <filesystem>
#include <memory>

namespace hardwire::tools {
namespace {

struct specialise_options {
  std::string model;
  std::string data;
  std::string test;
  std::string out;
  bool json = false;
};

/// The rows whose answers must stay, and others to score on.
struct kept_and_scored {
  dataset kept;
  dataset scored;
};

kept_and_scored read_both(saved_model const& model, specialise_options const& options) {
  kept_and_scored rows;
  if (!std::filesystem::exists(io::detail::split_array_names(options.data).first))
    throw error(options.data + ": no such file");
  if (auto split = io::recorded_split(model, options.data)) {
    rows.scored = io::held_out_rows(model, *split).value_or(dataset{});
    rows.kept = with_categories(std::move(split->train), model.categories);
  } else if (std::filesystem::is_directory(options.data)) {
    throw error(options.data +
                ": the model does not record this folder as its training data; name the file of "
                "training images, and give --test");
  } else {
    rows.kept = read_rows_for(model, options.data, {.unlabelled = true});
  }
  if (!options.test.empty()) {
    dataset const test = read_rows_for(model, options.test);
    rows.scored = select_rows(test, unseen_rows(test, rows.kept));
  }
  if (rows.scored.rows() == 0)
    throw error(fmt::format(
        "no rows are held out from {}, so the loss cannot be measured; give other rows with --test",
        options.data));
  return rows;
}

/// A row's class, or for a model with none its outputs.
std::vector<std::int32_t> answers_of(saved_model const& model, dataset const& data) {
  std::vector<std::int32_t> answers;
  if (model.core.view().decision != no_field) {
    auto const classes = predict_rows(model, data);
    answers.assign(classes.begin(), classes.end());
  } else {
    for_each_outputs(model, data, [&](std::span<std::int32_t const> outputs) {
      answers.insert(answers.end(), outputs.begin(), outputs.end());
    });
  }
  return answers;
}

std::size_t changed_rows(saved_model const& a, saved_model const& b, dataset const& data) {
  auto const before = answers_of(a, data);
  auto const after = answers_of(b, data);
  std::size_t const width = before.size() / data.rows();
  std::size_t changed = 0;
  for (std::size_t at = 0; at < before.size(); at += width)
    if (!std::ranges::equal(std::span(before).subspan(at, width),
                            std::span(after).subspan(at, width)))
      ++changed;
  return changed;
}

/// A classifier's accuracy, or the root mean squared error of a model that gives values.
double score_of(saved_model const& model, dataset const& data, std::string const& path) {
  if (!gives_values(model)) {
    require_decision(model);
    require_labels(model, data, path);
    return count_matches(predict_rows(model, data), data.labels).accuracy();
  }
  std::vector<float> const& truth = model.decoder.rebuilds_input ? data.values : data.targets;
  if (truth.empty()) throw error(path + ": there are no targets to score against; add them");
  std::vector<float> predicted;
  for_each_values(model, data, [&](std::span<float const> values) {
    predicted.insert(predicted.end(), values.begin(), values.end());
  });
  return regression_errors(predicted, truth, decoded_width(model.decoder)).rmse;
}

void run_specialise(specialise_options const& options) {
  refuse_to_overwrite(options.out, {options.model, options.data, options.test});
  saved_model const model = io::load(options.model);
  auto const [kept, scored] = read_both(model, options);
  std::string const& scored_path = options.test.empty() ? options.data : options.test;
  double const score_before = score_of(model, scored, scored_path);

  fmt::print(stderr, "following {} rows through the tables\n", kept.rows());
  saved_model cheaper = model;
  cheaper.core = specialise(model.core.view(), first_codes(model, kept, kept.rows()));
  cheaper.arrays.clear();  // The trained weights no longer give these tables.
  auto record = nlohmann::json::parse(model.training);
  record["specialised_on_rows"] = kept.rows();
  cheaper.training = record.dump();

  std::string const score = gives_values(model) ? "rmse" : "accuracy";
  figures const all{{"training_rows", kept.rows()},
                    {"samples", scored.rows()},
                    {score + "_before", score_before},
                    {score, score_of(cheaper, scored, scored_path)},
                    {"changed", changed_rows(model, cheaper, scored)},
                    {"estimated_luts_before", luts::estimate_of(model.core.view()).luts},
                    {"estimated_luts", luts::estimate_of(cheaper.core.view()).luts}};
  io::save(cheaper, options.out);
  print_figures(all, options.json);
}

}  // namespace

void add_specialise(CLI::App& app) {
  auto const options = std::make_shared<specialise_options>();
  CLI::App& command = *app.add_subcommand(
      "specialise", "Write a cheaper model that is sure to answer alike only on the training rows");
  add_model_argument(command, options->model);
  command.add_option("--data", options->data, "The training rows, whose answers stay")
      ->type_name("PATH")
      ->required();
  command
      .add_option("--test", options->test,
                  "Rows to score on; by default those that the trainer held out of the data")
      ->type_name("PATH");
  command.add_option("--out", options->out, "The model file to write")
      ->type_name("MODEL.npz")
      ->required();
  add_json_flag(command, options->json);
  command.callback([options] { run_specialise(*options); });
}

}  // namespace hardwire::tools
