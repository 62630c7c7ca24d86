#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/io/batches.hpp>
#include <hardwire/io/classes.hpp>
#include <hardwire/io/csv.hpp>
#include <hardwire/io/csv_targets.hpp>
#include <hardwire/io/csv_training.hpp>
#include <hardwire/io/idx.hpp>
#include <hardwire/io/model_check.hpp>
#include <hardwire/io/open_data.hpp>
#include <hardwire/io/schema.hpp>
#include <hardwire/io/test_rows.hpp>
#include <hardwire/model/preparation.hpp>

#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <functional>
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
  bool cull = false;        ///< Leaves out malformed rows.
  reading_report* report = nullptr;  ///< Told what was passed over.
};

namespace detail {

inline training_rows read_training_idx(input_file& file, preparation const& how, task goal) {
  if (goal == task::regress)
    throw error(file.name() +
                ": idx files hold classes, not targets; give a regression a CSV file");
  if (!how.label.empty())
    throw error(file.name() + ": idx labels have a file of their own; leave out --label");
  for (std::string_view const list : {how.features, how.drop, how.keep, how.weights})
    if (!list.empty() && list != "none")
      throw error(file.name() +
                  ": --features, --drop, --keep and --weights are for the columns of a CSV file");
  training_rows read{read_idx(file, goal == task::classify)};
  if (goal == task::classify && read.data.labels.empty())
    throw error(file.name() + ": no labels file, such as train-labels-idx1-ubyte, lies beside it");
  if (how.test_share > 0) read.identities = row_hashes(read.data);
  return read;
}

inline void require_column_order(input_file const& file, schema const& wanted) {
  if (!wanted.has_column_order)
    throw error(file.name() +
                ": its columns have no names, and the model's have no order, since they were HDF5 "
                "datasets; name the columns, in a header or an array feature_names");
}

inline void stream_csv(input_file& file, schema const& wanted, dataset_params const& params,
                       batch_sink const& deliver) {
  csv_layout const layout = find_layout(file, wanted);
  if (layout.names.empty()) require_column_order(file, wanted);
  column_plan plan = match_later_rows(file.name(), layout, wanted, !params.unlabelled);
  if (params.unlabelled || wanted.class_names.empty()) plan.label.reset();
  auto const content = read_csv(file, layout, plan,
                                {.text_advice = "correct the cell, or empty it if it is unknown",
                                 .cull = params.cull,
                                 .model_classes = wanted.class_names,
                                 .model_categories = wanted.categories,
                                 .deliver = deliver});
  if (params.report != nullptr) *params.report = content.report;
}

/// Chooses the reader for the kind of file.
inline void stream_rows(std::filesystem::path const& path, schema const& wanted,
                        dataset_params const& params, batch_sink const& deliver) {
  input_file file = open_data(
      path, {.has_classes = wanted.target_names.empty(), .reads_labels = !params.unlabelled});
  if (file.table() != nullptr && !file.table()->has_order && wanted.column_names.empty())
    throw error(fmt::format(
        "{0}: HDF5 datasets have no order, and the model's columns have no names; list the "
        "datasets in the model's order, as in --data {0}:a,b,c",
        file.name()));
  if (!is_idx(file)) return stream_csv(file, wanted, params, deliver);
  require_column_order(file, wanted);
  stream_idx(file, !params.unlabelled, [&](dataset const& data) {
    if (data.columns != wanted.columns)
      throw wrong_width(file.name(), data.columns, wanted.columns);
    deliver(data);
  });
}

inline dataset no_rows_of(schema const& wanted) {
  return {.columns = wanted.columns,
          .column_names = wanted.column_names,
          .label_name = wanted.label_name,
          .class_names = wanted.class_names,
          .label_position = wanted.label_position,
          .target_names = wanted.target_names,
          .target_positions = wanted.target_positions,
          .categories = wanted.categories,
          .skipped_columns = wanted.skipped_columns,
          .has_column_order = wanted.has_column_order};
}

}  // namespace detail

/// Calls `visit` with the rows that `read_dataset` would give, a few thousand at a time, in memory
/// that does not grow with the file. A batch's `class_names` are those of `wanted` and the others
/// met so far. A fault may show only at the file's end, so trust no batch until this returns.
inline void for_each_batch(std::filesystem::path const& path, schema const& wanted,
                           dataset_params const& params,
                           std::function<void(dataset const&)> const& visit) {
  dataset batch = detail::no_rows_of(wanted);
  detail::class_aligner classes(batch.class_names);
  detail::stream_rows(path, wanted, params, [&](dataset const& read) {
    batch.values = read.values;
    batch.targets = read.targets;
    batch.labels = classes.renumbered(read);
    if (batch.rows() > 0) visit(batch);
  });
}

/// Reads rows to test or predict on, in the columns and classes of `wanted`; of a folder of idx
/// files, the test split. `labels` and `targets` are empty where the file has none. Classes that
/// `wanted` lacks are numbered after its own, so that no prediction matches them. A category that
/// it lacks is a missing cell.
inline dataset read_dataset(std::filesystem::path const& path, schema const& wanted,
                            dataset_params const& params = {}) {
  dataset data = detail::no_rows_of(wanted);
  auto const append = [](auto& all, auto const& more, std::size_t from = 0) {
    all.insert(all.end(), more.begin() + static_cast<std::ptrdiff_t>(from), more.end());
  };
  for_each_batch(path, wanted, params, [&](dataset const& batch) {
    if (data.values.size() + data.targets.size() + batch.values.size() + batch.targets.size() >
        max_cells)
      throw error(path.string() + ": the file is past the limit of 1,073,741,824 cells; split it");
    append(data.values, batch.values);
    append(data.labels, batch.labels);
    append(data.targets, batch.targets);
    append(data.class_names, batch.class_names, data.class_names.size());
  });
  return data;
}

/// Reads a CSV, ARFF, .npy, .npz, HDF5 or idx images file, or a folder of idx files, and does all
/// of `how` but its `balance`, which belongs inside each fit. The test rows are those of
/// `test_path`, else the share that is held out, else the data's own test split.
inline training_data read_prepared(std::filesystem::path const& path, preparation how,
                                   task goal = task::classify,
                                   std::filesystem::path test_path = {}) {
  if (std::isnan(how.test_share) || how.test_share < 0 || how.test_share > 0.5F)
    throw error("the test share must be from 0 to 0.5");
  if (!test_path.empty()) how.test_share = 0;
  detail::input_file file =
      detail::open_data(path, {detail::idx_split::train, goal != task::regress,
                               how.label.empty() && goal != task::autoencode});
  bool const has_test_split = file.table() != nullptr
                                  ? file.table()->has_test_split
                                  : std::filesystem::is_directory(path) &&
                                        detail::find_images(path, detail::idx_split::test);
  auto read = detail::is_idx(file) ? detail::read_training_idx(file, how, goal)
                                   : detail::training_reader(file, how, goal).read();
  training_data data{std::move(read.data), std::nullopt, std::move(read.report)};
  detail::sort_classes(data.train);
  if (how.test_share > 0)
    detail::hold_out_test(data, read.identities, how);
  else if (test_path.empty() && has_test_split)
    test_path = path;
  if (how.deduplicate) detail::deduplicate(data.train, data.report);
  if (!test_path.empty()) {
    data.test = read_dataset(test_path, schema_of(data.train),
                             {goal == task::autoencode, how.cull, &data.report.test_file});
    if (goal == task::classify && data.test->labels.empty())
      throw error(test_path.string() +
                  ": the test rows have no labels, in a column or a file beside them");
    if (how.deduplicate) detail::deduplicate(*data.test, data.report);
  }
  if (!how.test_ratio.empty() && how.test_ratio != "none") detail::balance_test(data, how);
  return data;
}

/// `read_prepared` with the default preparation, which encodes text and leaves out leaks.
inline training_data read_training_data(std::filesystem::path const& path,
                                        training_data_params const& params = {}) {
  return read_prepared(path, {.label = params.label},
                       params.unlabelled   ? task::autoencode
                       : params.regression ? task::regress
                                           : task::classify);
}

}  // namespace hardwire::io
