#pragma once

#include "classify_rows.hpp"

#include <hardwire/io/model_file.hpp>
#include <hardwire/io/split_record.hpp>

#include <cmath>
#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace hardwire::tools {

/// Models that answer one question. Those of one name are told apart by their files.
inline std::vector<saved_model> load_rivals(std::vector<std::string> const& paths) {
  std::vector<saved_model> models;
  std::vector<std::string> names;
  for (std::string const& path : paths) {
    saved_model const& model = models.emplace_back(io::load(path));
    names.push_back(model.name);
    if (class_names_of(model) != class_names_of(models[0]))
      throw error(
          fmt::format("{} and {} do not have the same classes in the same order", paths[0], path));
    if (gives_values(model) != gives_values(models[0]) ||
        (gives_values(model) && value_names_of(model) != value_names_of(models[0])))
      throw error(fmt::format("{} and {} do not give the same values", paths[0], path));
  }
  for (std::size_t i = 0; i < models.size(); ++i)
    if (std::ranges::count(names, names[i]) > 1) models[i].name = paths[i];
  return models;
}

/// A file's or a folder's own name.
inline std::string data_name(std::string const& path) {
  std::filesystem::path const whole = std::filesystem::absolute(path).lexically_normal();
  return (whole.has_filename() ? whole : whole.parent_path()).filename().string();
}

inline double standard_error(tally const& total) {
  return std::sqrt(total.accuracy() * (1 - total.accuracy()) / static_cast<double>(total.samples));
}

/// The rows that models are compared on: those that all held out of their training file, or every
/// row of another file.
struct comparison_rows {
  std::vector<dataset> by_model;  ///< The same rows, in each model's own columns.
  bool are_held_out = false;

  char const* description() const {
    return are_held_out ? "They are the test rows that every model held out."
                        : "They are all its rows. No model records this as its training file, but "
                          "whether one trained on some of them was not checked.";
  }
};

inline comparison_rows read_comparison_rows(std::span<saved_model const> models,
                                            std::string const& path) {
  if (std::filesystem::is_other(path))
    throw error(path + ": the rows are read once for each model, so give a file and not a pipe");
  auto const refusal = [&](std::string const& cause) {
    return error(fmt::format(
        "{}: {}. Give other rows, or train every model on this file with the same --test-share, "
        "--test-ratio, --split-seed, --deduplicate, --keep and --cull",
        path, printable(cause)));
  };
  comparison_rows rows;
  for (saved_model const& model : models) {
    auto const split = io::recorded_split(model, path);
    auto held_out = split ? io::held_out_rows(model, *split) : std::nullopt;
    if (split && !held_out)
      throw refusal(model.name +
                    " set no test share aside, so all of these rows may have shaped it");
    if (rows.by_model.empty()) rows.are_held_out = split.has_value();
    rows.by_model.push_back(held_out ? std::move(*held_out) : read_rows_for(model, path));
    if (!split && io::includes_training_rows(model, rows.by_model.back()).value_or(false))
      throw error(fmt::format(
          "{}: this includes rows that {} was trained on, but is not the file that it records, so "
          "its test rows cannot be found. Give that file unchanged, or rows that are new",
          path, printable(model.name)));
    require_labels(model, rows.by_model.back(), path);
    if (split.has_value() != rows.are_held_out || (split && !io::split_alike(models[0], model)) ||
        rows.by_model.back().labels != rows.by_model[0].labels)
      throw refusal(
          fmt::format("{} and {} do not have the same test rows", models[0].name, model.name));
  }
  report_unseen(models[0], rows.by_model[0]);
  return rows;
}

}  // namespace hardwire::tools
