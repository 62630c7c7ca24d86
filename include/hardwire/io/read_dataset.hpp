#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/io/classes.hpp>
#include <hardwire/io/csv.hpp>
#include <hardwire/io/csv_targets.hpp>
#include <hardwire/io/idx.hpp>
#include <hardwire/io/model_check.hpp>
#include <hardwire/io/schema.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace hardwire::io {

struct training_data_params {
  /// A column's name, its position from 1, "first" or "last". By default, the column called label,
  /// class, target or the like, else the last.
  std::string label;
  /// Reads no labels: every column is a feature, but for one that `label` names.
  bool unlabelled = false;
  /// Reads numbers into `targets` in place of classes. `label` may then list columns, as "a,b".
  bool regression = false;
};

struct dataset_params {
  bool unlabelled = false;  ///< Passes over the label or targets, though a label known only by
                            ///< position must look like one.
};

struct training_data {
  dataset train;
  std::optional<dataset> test;  ///< Of a folder of idx files that has a test split.
};

namespace detail {

/// Why a column that nobody named is plainly not one of classes; empty where it may be.
inline std::string doubt_about_classes(dataset const& data) {
  for (std::string const& name : data.class_names)
    if (is_fraction(name)) return fmt::format("it holds fractions such as {}", name);
  std::size_t const count = data.class_names.size();
  if (count > 256 || (count > 10 && 4 * count > data.rows()))
    return fmt::format("it has {} values in {} rows", count, data.rows());
  return {};
}

/// Whether the first row alone has its class while all other classes are common, as where a header
/// of numbers is read as data.
inline bool first_row_stands_out(dataset const& data) {
  std::vector<std::size_t> counts(data.class_names.size());
  for (std::uint32_t const label : data.labels) ++counts[label];
  return counts[0] == 1 && !parse_number(data.class_names[0]) &&
         std::all_of(counts.begin() + 1, counts.end(), [](std::size_t n) { return n >= 5; });
}

inline void check_classes(std::string const& file, csv_layout const& layout, std::size_t label,
                          bool is_guess, dataset const& data) {
  std::string const column = column_in_words(layout, label);
  std::string const doubt = data.class_names.size() < 2 ? "it has one value in every row"
                            : is_guess                  ? doubt_about_classes(data)
                                                        : "";
  if (!doubt.empty())
    throw error(
        fmt::format("{}: {} does not look like classes: {}; name the class column with --label",
                    file, column, doubt));
  if (is_guess && layout.names.empty() && first_row_stands_out(data))
    throw error(fmt::format(
        "{}:{}: only this row has the class {}; if it is a header give --label that name, and if "
        "it is data, --label {}",
        file, layout.first_line, in_quotes(data.class_names[0]), label + 1));
  bool const is_named = !layout.names.empty() &&
                        (is_label_name(layout.names[label]) || folded(layout.names[label]) == "y");
  if (is_guess && !is_named && first_feature_is_likelier_label(data))
    throw error(
        fmt::format("{}: {} has one value in nearly every row, while {} looks like classes; give "
                    "--label first or --label last",
                    file, column, column_in_words(layout, layout.margin)));
  std::map<std::string, std::string_view> spellings;
  for (std::string const& name : data.class_names)
    if (auto const [other, is_new] = spellings.emplace(class_key(name), name); !is_new)
      throw error(fmt::format(
          "{}: {} holds both {} and {}; spell them alike if they are one class, or rename one",
          file, column, in_quotes(other->second), in_quotes(name)));
}

inline dataset read_training_columns(input_file& file, csv_layout const& layout,
                                     column_plan const& plan) {
  if (plan.features.empty() || plan.features.size() > max_columns)
    throw error(fmt::format("{}: there are {} feature columns, where 1 to 1,048,576 are needed",
                            file.name(), plan.features.size()));
  dataset data =
      read_csv(file, layout, plan,
               {.text_advice =
                    plan.targets.empty()
                        ? "correct the cell, turn the column into numbers or remove it, or, if it "
                          "holds the classes, name it with --label"
                        : "correct the cell, or turn the column into numbers or remove it",
                .checks_spread = true});
  if (!layout.names.empty())
    for (std::size_t const column : plan.features)
      data.column_names.push_back(layout.names[column]);
  return data;
}

inline dataset read_regression_csv(input_file& file, std::string const& list) {
  csv_layout const layout =
      find_layout(file, {.label_name = list, .target_names = split_at_commas(list)});
  column_plan const plan = choose_targets(file.name(), layout, list);
  dataset data = read_training_columns(file, layout, plan);
  data.target_positions = target_positions(plan);
  data.target_names = numbered_names("target", plan.targets.size());
  if (!layout.names.empty())
    for (std::size_t t = 0; t < plan.targets.size(); ++t)
      data.target_names[t] = layout.names[plan.targets[t]];
  return data;
}

inline dataset read_training_csv(input_file& file, training_data_params const& params) {
  if (params.regression && !params.unlabelled) return read_regression_csv(file, params.label);
  csv_layout const layout = find_layout(file, {.label_name = params.label});
  std::optional<std::size_t> label;
  if (!params.label.empty())
    label = chosen_label(file.name(), layout, params.label);
  else if (!params.unlabelled)
    label = default_label(file.name(), layout);
  column_plan plan = all_columns_but(layout, label);
  if (params.unlabelled) plan.label.reset();
  dataset data = read_training_columns(file, layout, plan);
  if (plan.label) check_classes(file.name(), layout, *label, params.label.empty(), data);
  if (label)
    data.label_position = static_cast<std::size_t>(std::ranges::lower_bound(plan.features, *label) -
                                                   plan.features.begin());
  if (label && !layout.names.empty()) data.label_name = layout.names[*label];
  return data;
}

inline dataset read_training_idx(input_file& file, training_data_params const& params) {
  if (params.regression && !params.unlabelled)
    throw error(file.name() +
                ": idx files hold classes, not targets; give a regression a CSV file");
  if (!params.label.empty())
    throw error(file.name() + ": idx labels have a file of their own; leave out --label");
  dataset data = read_idx(file, !params.unlabelled);
  if (!params.unlabelled && data.labels.empty())
    throw error(file.name() + ": no labels file, such as train-labels-idx1-ubyte, lies beside it");
  return data;
}

}  // namespace detail

/// Reads rows to test or predict on, in the columns and classes of `wanted`; of a folder of idx
/// files, the test split. `labels` and `targets` are empty where the file has none. Classes that
/// `wanted` lacks are numbered after its own, so that no prediction matches them.
inline dataset read_dataset(std::filesystem::path const& path, schema const& wanted,
                            dataset_params const& params = {}) {
  detail::input_file file(detail::data_file(path, detail::idx_split::test));
  dataset data;
  if (detail::is_idx(file)) {
    data = detail::read_idx(file, !params.unlabelled);
    if (data.columns != wanted.columns)
      throw detail::wrong_width(file.name(), data.columns, wanted.columns);
  } else {
    detail::csv_layout const layout = detail::find_layout(file, wanted);
    detail::column_plan plan =
        wanted.target_names.empty()
            ? detail::match_columns(file.name(), layout, wanted)
            : detail::match_targets(file.name(), layout, wanted, !params.unlabelled);
    if (params.unlabelled || wanted.class_names.empty()) plan.label.reset();
    data = detail::read_csv(file, layout, plan,
                            {.text_advice = "correct the cell, or empty it if it is unknown",
                             .model_classes = wanted.class_names});
  }
  detail::align_classes(data, wanted.class_names);
  data.column_names = wanted.column_names;
  data.label_name = wanted.label_name;
  data.label_position = wanted.label_position;
  data.target_names = wanted.target_names;
  data.target_positions = wanted.target_positions;
  return data;
}

/// Reads a CSV file, an idx images file or a folder of idx files, plain or gzipped.
inline training_data read_training_data(std::filesystem::path const& path,
                                        training_data_params const& params = {}) {
  detail::input_file file(detail::data_file(path, detail::idx_split::train));
  training_data data{detail::is_idx(file) ? detail::read_training_idx(file, params)
                                          : detail::read_training_csv(file, params),
                     std::nullopt};
  detail::sort_classes(data.train);
  if (std::filesystem::is_directory(path) && detail::find_images(path, detail::idx_split::test)) {
    data.test = read_dataset(path, schema_of(data.train), {.unlabelled = params.unlabelled});
    if (!params.unlabelled && data.test->labels.empty())
      throw error(path.string() + ": the test images have no labels file beside them");
  }
  return data;
}

}  // namespace hardwire::io
