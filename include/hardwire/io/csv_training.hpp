#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/data/select.hpp>
#include <hardwire/data/split.hpp>
#include <hardwire/io/answer_columns.hpp>
#include <hardwire/io/column_natures.hpp>
#include <hardwire/io/csv.hpp>
#include <hardwire/io/csv_labels.hpp>
#include <hardwire/io/csv_targets.hpp>
#include <hardwire/io/model_check.hpp>
#include <hardwire/io/preparation_report.hpp>
#include <hardwire/model/preparation.hpp>
#include <hardwire/model/topology.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

// Reads every column of a training file, and then decides which of them a model is to see.
namespace hardwire::io::detail {

struct training_rows {
  dataset data;
  /// One a row, where a test share is wanted: the hash of all its honest columns, dropped or not.
  std::vector<std::uint64_t> identities;
  preparation_report report;
};

class training_reader {
 public:
  training_reader(input_file& file, preparation const& how, task goal)
      : file_(file),
        how_(how),
        goal_(goal),
        label_(how.label),
        layout_(find_layout(file, {.label_name = label_,
                                   .target_names = label_.empty() ? std::vector<std::string>()
                                                                  : split_at_commas(label_)})) {}

  training_rows read() {
    plan_columns();
    try {
      return read_planned();
    } catch (error const& refusal) {
      throw error(refusal.what() + label_guess());
    }
  }

 private:
  /// Empty where an option, a customary name or the file's form says which column the label is.
  std::string label_guess() const {
    if (!label_.empty() || layout_.answers > 0 || goal_ == task::autoencode) return {};
    std::size_t const column = label_column_ ? *label_column_ : plan_.targets[0];
    if (is_label_name(name_of_column(layout_, column))) return {};
    return fmt::format(". The label was guessed to be {}; if it is another, give --label",
                       column_in_words(layout_, column));
  }

  training_rows read_planned() {
    if (plan_.features.empty() || plan_.features.size() > max_columns)
      throw error(fmt::format("{}: there are {} feature columns, where 1 to 1,048,576 are needed",
                              file_.name(), plan_.features.size()));
    csv_params const params{
        .text_advice = goal_ == task::regress
                           ? "correct the cell, or leave out such rows with --cull or the column "
                             "with --drop"
                           : "correct the cell, or leave out such rows with --cull or the column "
                             "with --drop, or, if it holds the classes, name it with --label",
        .is_training = true,
        .cull = how_.cull,
        .unchecked = dropped_};
    csv_content content = read_csv(file_, layout_, plan_, params);
    dataset& data = content.data;
    std::vector<column_kind> const kinds = settle_words(content, plan_, dropped_, how_.cull);
    if (plan_.label) check_classes(file_.name(), layout_, *plan_.label, label_.empty(), data);
    if (auto const doubt = doubt_about_classes(data);
        layout_.answers > 0 && how_.label.empty() && !doubt.empty())
      throw error(
          fmt::format("{}: the labels do not look like classes: {}; if they are, give "
                      "--label last",
                      file_.name(), doubt));

    training_rows result{.report = {.training_file = content.report, .label_guess = label_guess()}};
    auto const natures = natures_of(content, layout_, plan_, kinds, goal_);
    std::vector<std::size_t> honest;
    std::vector<std::size_t> used;
    for (std::size_t f = 0; f < data.columns; ++f) {
      std::size_t const column = plan_.features[f];
      column_fate const found = natures[f];
      column_fate const fate = fate_of(column, found, kinds[f]);
      if (is_used(found)) honest.push_back(f);
      if (is_used(fate)) used.push_back(f);
      if (fate == column_fate::empty) data.categories[f] = {};
      result.report.columns.push_back({column + 1, name_of_column(layout_, column), fate});
    }
    if (used.empty()) throw nothing_left(result.report);
    if (how_.test_share > 0) result.identities = row_hashes(data, honest.empty() ? used : honest);
    keep_columns(data, used);
    describe_columns(data, used);
    result.data = std::move(data);
    return result;
  }

  /// The feature columns in an option's list. A name may hold commas.
  std::set<std::size_t> listed(std::string_view option, std::string_view given) const {
    std::string const list(given);
    bool const is_one = column_named(file_.name(), layout_, list).has_value();
    std::set<std::size_t> columns;
    if (!is_one && (list.empty() || list == "none")) return columns;
    for (std::string const& item : is_one ? std::vector{list} : split_at_commas(list)) {
      std::size_t const column = chosen_column(file_.name(), layout_, item, option);
      if (column >= layout_.margin && !std::ranges::binary_search(plan_.features, column))
        throw error(fmt::format("{}: {} is the label, so {} cannot have it; change that or --label",
                                file_.name(), column_in_words(layout_, column), option));
      columns.insert(column);
    }
    return columns;
  }

  /// Several columns are a column for each class.
  void plan_label() {
    plan_ = choose_targets(file_.name(), layout_, label_);
    std::vector<std::size_t> const columns = std::exchange(plan_.targets, {});
    label_column_ = std::ranges::min(columns);
    if (goal_ == task::classify) plan_.label = label_column_;
    if (columns.size() == 1) return;
    plan_.one_hot = columns;
    for (std::size_t i = 0; i < columns.size(); ++i)
      plan_.one_hot_classes.push_back(name_of_column(layout_, columns[i]).empty()
                                          ? std::to_string(i)
                                          : name_of_column(layout_, columns[i]));
  }

  void plan_columns() {
    if (label_.empty()) label_ = evident_label(layout_, goal_ != task::regress);
    if (goal_ == task::regress) {
      plan_ = choose_targets(file_.name(), layout_, label_);
    } else if (goal_ == task::classify || !label_.empty()) {
      plan_label();
    } else {
      plan_ = all_columns_but(layout_, {});
    }
    if (!plan_.features.empty() && plan_.features.back() >= layout_.width - layout_.answers)
      throw error(file_.name() +
                  ": its labels are an array of their own; leave out --label, or "
                  "give --data the features alone");
    dropped_ = listed("--drop", how_.drop);
    if (auto const only = listed("--features", how_.features); !only.empty())
      for (std::size_t const column : plan_.features)
        if (!only.contains(column) && dropped_.insert(column).second) unlisted_.insert(column);
    kept_ = listed("--keep", how_.keep);
    for (std::size_t const column : kept_) dropped_.erase(column);
    auto const weights = listed("--weights", how_.weights);
    if (weights.size() > 1) throw error(file_.name() + ": --weights takes one column");
    if (weights.empty()) return;
    plan_.weights = *weights.begin();
    dropped_.insert(*plan_.weights);
  }

  column_fate fate_of(std::size_t column, column_fate nature, column_kind kind) const {
    if (column == plan_.weights) return column_fate::weights;
    if (dropped_.contains(column))
      return unlisted_.contains(column) ? column_fate::unlisted : column_fate::listed;
    bool const is_text = kind != column_kind::numbers;
    // An autoencoder gives its columns back as numbers, which a category is not.
    if (is_text && goal_ == task::autoencode) return column_fate::text;
    if (!kept_.contains(column))
      return is_text && how_.text == text_columns::drop ? column_fate::text : nature;
    if (kind == column_kind::too_much_text)
      throw error(fmt::format(
          "{}: {} is past the limit of 65,536 categories of 256 bytes; leave it out of --keep",
          file_.name(), column_in_words(layout_, column)));
    return is_text ? column_fate::categories : column_fate::numbers;
  }

  error nothing_left(preparation_report const& report) const {
    column_report const& first = report.columns.front();
    return error(fmt::format(
        "{}: no feature column is left, the first being {}: {}; name one to use with --keep",
        file_.name(), column_in_words(layout_, first.position - 1), explanation_of(first.fate)));
  }

  /// Notes the names and places by which later files are matched.
  void describe_columns(dataset& data, std::vector<std::size_t> const& used) const {
    column_plan read{.targets = plan_.targets};
    for (std::size_t const feature : used) read.features.push_back(plan_.features[feature]);
    for (std::size_t const column : plan_.features)
      if (!std::ranges::binary_search(read.features, column))
        data.skipped_columns.push_back(column - layout_.margin);
    for (std::size_t const column : plan_.one_hot)
      if (column != label_column_) data.skipped_columns.push_back(column - layout_.margin);
    std::ranges::sort(data.skipped_columns);
    if (!plan_.one_hot.empty()) data.label_name = one_hot_name(layout_, plan_.one_hot);
    data.has_column_order = file_.table() == nullptr || file_.table()->has_order;
    data.target_positions = target_positions(read);
    if (label_column_)
      data.label_position = static_cast<std::size_t>(
          std::ranges::lower_bound(read.features, *label_column_) - read.features.begin());
    if (layout_.names.empty()) return;
    for (std::size_t const column : read.features)
      data.column_names.push_back(layout_.names[column]);
    for (std::size_t t = 0; t < read.targets.size(); ++t)
      data.target_names[t] = layout_.names[read.targets[t]];
    if (label_column_ && plan_.one_hot.empty()) data.label_name = layout_.names[*label_column_];
  }

  input_file& file_;
  preparation const& how_;
  task goal_;
  std::string label_;
  csv_layout layout_;
  column_plan plan_;
  std::optional<std::size_t> label_column_;
  std::set<std::size_t> dropped_;
  std::set<std::size_t> unlisted_;  ///< Those of `dropped_` that --features leaves out.
  std::set<std::size_t> kept_;
};

}  // namespace hardwire::io::detail
