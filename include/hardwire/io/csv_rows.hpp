#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/error.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/io/answer_columns.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/io/classes.hpp>
#include <hardwire/io/csv_checks.hpp>
#include <hardwire/io/csv_columns.hpp>
#include <hardwire/io/csv_content.hpp>
#include <hardwire/io/csv_extra_column.hpp>
#include <hardwire/io/csv_layout.hpp>
#include <hardwire/io/csv_numbers.hpp>
#include <hardwire/io/csv_parser.hpp>
#include <hardwire/io/csv_text.hpp>
#include <hardwire/io/input_file.hpp>
#include <hardwire/model/saved_model.hpp>

#include <fmt/format.h>

#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hardwire::io::detail {

/// A fault that leaving out one row cures.
struct malformed_row : error {
  using error::error;
};

/// Turns rows of cells into rows of a data set, one at a time.
class row_converter {
 public:
  row_converter(std::string const& file, csv_layout const& layout, column_plan const& plan,
                csv_params const& params, csv_content& content)
      : file_(file),
        layout_(layout),
        plan_(plan),
        params_(params),
        content_(content),
        data_(content.data),
        classes_(content.data),
        extra_(file, layout, plan, params.model_classes),
        finders_(plan.features.size()),
        words_(plan.features.size()) {
    for (auto const& [feature, names] : params.model_categories) finders_[feature].emplace(names);
    if (params.is_training) content.spreads.resize(layout.width);
  }

  /// `numbers` are those of `table_source::next_row`.
  void add(csv_row const& row, std::span<double const> numbers = {}) {
    numbers_ = numbers;
    std::size_t const rows = data_.rows();
    try {
      convert(row, rows);
    } catch (malformed_row const& fault) {
      if (!params_.cull) throw;
      content_.cull(1, row.line, fault.what());
      data_.values.resize(rows * data_.columns);
      data_.targets.resize(rows * plan_.targets.size());
    }
  }

  /// Refuses what shows only once the whole file has been seen.
  void finish() const {
    content_.require_most_sound();
    mark_.finish();
    extra_.finish();
  }

  std::string about(csv_row const& row, std::size_t column, std::string_view what) const {
    return fmt::format("{}:{}: {} holds {}, {}", file_, row.line, column_in_words(layout_, column),
                       in_quotes(row[column]), what);
  }

 private:
  /// In training a feature is never malformed here, so no word is gathered from a culled row.
  void convert(csv_row const& row, std::size_t index) {
    check_width(row);
    if (!params_.is_training) check_for_totals(row);
    if (data_.values.size() + data_.targets.size() + plan_.features.size() + plan_.targets.size() >
        max_cells)
      throw error(fmt::format("{}:{}: the file is past the limit of 1,073,741,824 cells; split it",
                              file_, row.line));
    std::string_view const hot = plan_.label && !plan_.one_hot.empty() ? hot_class(row) : "";
    if (plan_.label && hot.empty()) check_label(row, *plan_.label);
    for (std::size_t const column : plan_.targets) add_target(row, column);
    if (plan_.weights) add_weight(row, *plan_.weights);
    add_features(row, index);
    if (!hot.empty())
      classes_.add(hot);
    else if (plan_.label)
      add_label(row, *plan_.label);
    extra_.add(row, data_.row(index));
  }

  /// Most of the reading time is spent here, so a plain number passes by every other test.
  void add_features(csv_row const& row, std::size_t index) {
    std::size_t const count = plan_.features.size();
    data_.values.resize(data_.values.size() + count);
    float* const values = data_.values.data() + index * count;
    char const mark = mark_.settled();
    for (std::size_t f = 0; f < count; ++f) {
      std::size_t const column = plan_.features[f];
      if (double value = numbers_.empty() ? std::nan("") : numbers_[column];
          !std::isnan(value) ||
          (!finders_[f] && parse_plain_number(row.untrimmed(column), mark, value))) {
        values[f] = static_cast<float>(value);
        if (params_.is_training) content_.spreads[column].add(value);
      } else {
        values[f] = feature(row, index, f);
      }
    }
  }

  void check_width(csv_row const& row) const {
    if (row.size() >= layout_.width && row.is_empty_from(layout_.width)) return;
    throw malformed_row(
        fmt::format("{}:{}: the row has {} cells where the table has {} columns; correct or remove "
                    "it, or in training give --cull",
                    file_, row.line, row.size(), layout_.width));
  }

  /// The first column is often an identifier, which no other check would look at.
  void check_for_totals(csv_row const& row) const {
    std::size_t const column = layout_.margin;
    if (is_total_name(row[column]) && !layout_.sample.empty() &&
        is_value(layout_.sample[0][column]) && column != plan_.label &&
        column != plan_.presumed_label && std::ranges::count(plan_.features, column) == 0)
      throw malformed_row(about(row, column, "so the row seems to sum up the others; remove it"));
  }

  /// Empty where the cell is neither missing nor a number that a float holds.
  std::optional<float> number(csv_row const& row, std::size_t column) {
    std::optional<double> const value = parse_feature(row[column]);
    if (!value) return is_missing(row[column]) ? std::optional(missing_cell) : std::nullopt;
    auto const narrow = static_cast<float>(*value);
    if (std::isinf(narrow)) return std::nullopt;
    if (!params_.unchecked.contains(column) || column == plan_.weights)
      mark_.check(row[column], [&](std::string const& what) { return about(row, column, what); });
    if (params_.is_training) content_.spreads[column].add(*value);
    return narrow;
  }

  std::string no_number(csv_row const& row, std::size_t column, std::string_view advice) const {
    return about(
        row, column,
        parse_feature(row[column])
            ? "which is too large for a float; clip or correct it, or in training give --cull"
            : fmt::format("which is not a number; {}", advice));
  }

  float feature(csv_row const& row, std::size_t index, std::size_t f) {
    std::size_t const column = plan_.features[f];
    if (auto const& finder = finders_[f]) {
      auto const known = (*finder)(row[column]);
      if (!known && !is_missing(row[column])) ++content_.report.unseen_categories;
      return known.value_or(missing_cell);
    }
    if (words_[f] != nullptr && words_[f]->add_again(index, row[column])) return missing_cell;
    if (auto const value = number(row, column)) return *value;
    if (!params_.is_training) throw malformed_row(no_number(row, column, params_.text_advice));
    if (words_[f] == nullptr)
      words_[f] =
          &content_.words.try_emplace(f, row.line, no_number(row, column, params_.text_advice))
               .first->second;
    words_[f]->add(index, row[column]);
    return missing_cell;
  }

  void add_target(csv_row const& row, std::size_t column) {
    if (is_missing(row[column]))
      throw malformed_row(
          about(row, column,
                "so the row has no target; give it one or remove it, or in training give --cull"));
    auto const value = number(row, column);
    if (!value)
      throw malformed_row(no_number(
          row, column, "correct the target, or in training choose another column with --label"));
    data_.targets.push_back(*value);
  }

  void add_weight(csv_row const& row, std::size_t column) {
    auto const weight = number(row, column);
    if (!(weight >= 0.0F))
      throw malformed_row(
          about(row, column, "but a weight is a number from 0 up; correct it, or give --cull"));
    data_.weights.push_back(weight.value_or(0));
  }

  std::string_view hot_class(csv_row const& row) const {
    if (auto const hot = hot_column(row, plan_.one_hot)) return plan_.one_hot_classes[*hot];
    throw malformed_row(fmt::format(
        "{}:{}: the label's columns {} are not one 1 among 0s, so the row has no class; in "
        "training, list every class in --label or give --cull",
        file_, row.line, in_quotes(one_hot_name(layout_, plan_.one_hot))));
  }

  void check_label(csv_row const& row, std::size_t column) const {
    std::string_view const cell = row[column];
    if (is_missing(cell))
      throw malformed_row(
          about(row, column,
                "so the row has no class; give it one or remove it, or in training choose "
                "another column with --label or give --cull"));
    if (cell.size() > 1024 || std::ranges::any_of(cell, is_control))
      throw malformed_row(
          about(row, column, "but a class name is one line of at most 1,024 bytes"));
  }

  void add_label(csv_row const& row, std::size_t column) {
    std::string_view const cell = row[column];
    classes_.add(cell);
    // As versions or sections, 1.1 and 1.10 differ.
    if (std::string const& first = classes_.first_spelling(); first != cell && is_fraction(cell))
      throw error(
          about(row, column,
                fmt::format("and an earlier row {}; spell them alike if they are one class, or "
                            "rename one, or in training choose another column with --label",
                            in_quotes(first))));
    if (data_.class_names.size() > max_classes)
      throw error(about(row, column,
                        "a class past the limit of 65,536; choose another column with --label"));
  }

  std::string const& file_;
  csv_layout const& layout_;
  column_plan const& plan_;
  csv_params const& params_;
  csv_content& content_;
  dataset& data_;
  class_collector classes_;
  extra_column_watch extra_;
  std::vector<std::optional<category_finder>> finders_;
  std::vector<column_words*> words_;
  std::span<double const> numbers_;
  decimal_mark mark_;
};

}  // namespace hardwire::io::detail
