#pragma once

#include "commands.hpp"
#include "driver/overwrite.hpp"

#include <hardwire/data/coded_rows.hpp>
#include <hardwire/io/model_file.hpp>
#include <hardwire/io/split_record.hpp>
#include <hardwire/train/prepare_fit.hpp>
#include <hardwire/train/tree_state.hpp>

#include <filesystem>
#include <string>
#include <utility>

// What the `tree` commands share: a trained tree, and the rows that choices may be made on.
namespace hardwire::tools {

void add_tree_rank(CLI::App& app);
void add_tree_truncate(CLI::App& app);

struct tree_options {
  std::string model;
  std::string data;
  bool json = false;

  void add_to(CLI::App& command) {
    add_model_argument(command, model);
    command.add_option("--data", data, "The file that it was trained on; no test row is used")
        ->type_name("PATH")
        ->required();
    add_json_flag(command, json);
  }

  void refuse_to_overwrite(std::filesystem::path const& out) const {
    tools::refuse_to_overwrite(out, {model, data});
  }
};

/// The trainer's own training and validation rows, found again from the model's record.
struct tree_input {
  saved_model model;
  train::tree_state state;
  topology type;
  nlohmann::json record;
  io::preparation_report report;
  hardwire::balance balance = balance::none;
  coded_rows training;
  coded_rows validation;

  explicit tree_input(tree_options const& options)
      : model(io::load(options.model)),
        state(train::tree_state_of(model)),
        type(train::topology_of(model)),
        record(nlohmann::json::parse(model.training)) {
    if (!std::filesystem::exists(io::detail::split_array_names(options.data).first))
      throw error(options.data + ": no such file");
    auto split = io::recorded_split(model, options.data);
    if (!split)
      throw error(fmt::format(
          "{} is not recorded as the training file of {}. Give that file, so that nothing is "
          "chosen on test rows",
          options.data, options.model));
    report = std::move(split->report);
    for (auto const method : {balance::oversample, balance::undersample, balance::adasyn})
      if (record.at("balance") == name_of(method)) balance = method;
    train::detail::fit_rows_apart const rows({split->train, all_rows(split->train)},
                                             record.at("recipe").at("validation"), balance,
                                             generator{record.at("seed").get<std::uint64_t>()});
    training = train::detail::encode_subset(model, rows.training());
    validation = train::detail::encode_subset(model, rows.validation());
    rows.weigh_classes(validation);
  }

  /// For commands that score the tree by its own decision, which a cut replaces.
  void refuse_cut() const {
    if (record.contains("cut"))
      throw error(
          "this model has a cut by false-positive rate; choose its size on one trained without "
          "--false-positive-rate");
  }

  coded_rows const& scored() const { return validation.rows() > 0 ? validation : training; }

  figures heading() const {
    return {{"scored_on", validation.rows() > 0 ? "validation rows" : "training rows"},
            {"samples", scored().rows()}};
  }
};

}  // namespace hardwire::tools
