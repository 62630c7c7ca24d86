#pragma once

#include "command_line.hpp"
#include "data_options_report.hpp"

#include <hardwire/io/read_dataset.hpp>
#include <hardwire/model/preparation.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/train/checks.hpp>
#include <hardwire/train/fit.hpp>

#include <CLI/CLI.hpp>

#include <cstdint>
#include <limits>
#include <optional>
#include <string>

// The options that say which rows a program trains and tests on, and the step that reads them.
namespace hardwire::tools {

/// What the command line gave. A member that it left unset comes from `defaults`.
struct data_options {
  preparation defaults;  ///< A model type's own: `preparation_of<Model>`.
  std::string data;
  std::string test;
  std::optional<std::string> label;
  std::optional<std::string> features;
  std::optional<std::string> drop;
  std::optional<std::string> keep;
  std::optional<std::string> weights;
  std::optional<std::string> text;
  std::optional<bool> cull;
  std::optional<bool> deduplicate;
  std::optional<std::string> balance;
  std::optional<float> test_share;
  std::optional<std::string> test_ratio;
  std::optional<std::uint64_t> split_seed;

  /// Views this object's strings. Its `balance` is for `fit_params`, as each fit applies it.
  preparation chosen() const& {
    preparation how = defaults;
    if (label) how.label = *label;
    if (features) how.features = *features;
    if (drop) how.drop = *drop;
    if (keep) how.keep = *keep;
    if (weights) how.weights = *weights;
    if (text) how.text = *text == "drop" ? text_columns::drop : text_columns::encode;
    for (auto const method :
         {balance::none, balance::oversample, balance::undersample, balance::adasyn})
      if (balance == name_of(method)) how.balance = method;
    how.cull = cull.value_or(how.cull);
    how.deduplicate = deduplicate.value_or(how.deduplicate);
    how.test_share = test_share.value_or(how.test_share);
    if (test_share == 0.0F && test.empty()) how.test_ratio = {};
    if (test_ratio) how.test_ratio = *test_ratio;
    how.split_seed = split_seed.value_or(how.split_seed);
    return how;
  }
  preparation chosen() const&& = delete;
};

/// Adds --data, --test, --label and an option for every other member of `preparation`.
inline void add_data_options(CLI::App& app, data_options& given) {
  preparation const& usual = given.defaults;
  auto const add = [&](char const* name, auto& value, char const* type, std::string_view preset,
                       char const* help) {
    return app.add_option(name, value, help)
        ->type_name(type)
        ->default_str(std::string(preset))
        ->group("Data");
  };
  auto const add_switch = [&](char const* names, std::optional<bool>& value, bool preset,
                              std::string const& help) {
    app.add_flag_function(
           names, [&value](std::int64_t count) { value = count > 0; },
           help + (preset ? " (the default)" : ""))
        ->group("Data");
  };
  add("--data", given.data, "PATH", "",
      "A CSV, ARFF, .npy, .npz or HDF5 file, or a folder of idx files. FILE:X,y names arrays")
      ->required();
  auto* const test = add("--test", given.test, "PATH", "",
                         "Rows to score on; without them, parts of --data are held out");
  add("--label", given.label, "COLUMN", usual.label,
      "The column that holds the class, one-hot columns or a regressor's targets as a,b,c, or a "
      "column that an "
      "autoencoder is to leave out");
  add("--features", given.features, "COLUMNS", usual.features,
      "The only columns to use, as a,b,c, or none for no such list");
  add("--drop", given.drop, "COLUMNS", usual.drop, "Columns to leave out, as a,b,c, or none");
  add("--keep", given.keep, "COLUMNS", usual.keep,
      "Columns to use although they look like a row number, free text or the label restated");
  add("--weights", given.weights, "COLUMN", usual.weights,
      "A column that says how much each row counts in training, or none");
  add("--text", given.text, "HOW", name_of(usual.text),
      "Make each text column one feature, or leave it out")
      ->check(CLI::IsMember({"encode", "drop"}));
  add_switch("--cull,!--no-cull", given.cull, usual.cull,
             "Leave out malformed rows, and count them");
  add_switch("--deduplicate,!--no-deduplicate", given.deduplicate, usual.deduplicate,
             "Keep one of the rows that are alike");
  add("--balance", given.balance, "HOW", name_of(usual.balance),
      "Bring the classes of the training rows to one size")
      ->check(CLI::IsMember({"none", "oversample", "undersample", "adasyn"}));
  add("--test-share", given.test_share, "SHARE", fmt::format("{}", usual.test_share),
      "Hold out this share of each class, once, and score on it")
      ->check(CLI::Range(0.0, 0.5).description(""))
      ->excludes(test);
  add("--test-ratio", given.test_ratio, "A:B", usual.test_ratio,
      "Cut the test set's classes, in sorted order, to this ratio, or none");
  add("--split-seed", given.split_seed, "N", std::to_string(usual.split_seed),
      "The same seed holds out the same rows for every model")
      ->check(
          CLI::Range(std::int64_t{0}, std::numeric_limits<std::int64_t>::max()).description(""));
}

/// Reads and prepares the rows for a model, and says on standard error what was left out.
inline io::training_data read_prepared(topology const& t, data_options const& given) {
  auto data = io::read_prepared(given.data, given.chosen(), t.task, given.test);
  print_report(data.report);
  if (data.train.columns != t.features && !data.report.columns.empty())
    throw error(fmt::format(
        "the training data has {} feature columns, but the model takes {}. It would use {}. Change "
        "which with --features, --drop, --keep or --text, or change the count in the model's "
        "type{}",
        data.train.columns, t.features, list_of(columns_where(data.report, io::is_used)),
        data.report.label_guess));
  try {
    train::check_training_data(t, data.train);
  } catch (error const& refusal) {
    throw error(refusal.what() + data.report.label_guess);
  }
  return data;
}

/// Says on standard error which class is the positive one, or refuses a cut that has none.
inline void report_positive(dataset const& data, train::fit_params const& params) {
  if (auto const positive = train::checked_positive(data.class_names, params.positive,
                                                    params.false_positive_rate.has_value()))
    fmt::print(stderr, "the positive class is {}\n",
               io::detail::in_quotes(data.class_names[*positive]));
}

}  // namespace hardwire::tools
