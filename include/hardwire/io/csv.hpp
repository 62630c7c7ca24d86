#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/error.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/io/classes.hpp>
#include <hardwire/io/csv_checks.hpp>
#include <hardwire/io/csv_columns.hpp>
#include <hardwire/io/csv_layout.hpp>
#include <hardwire/io/csv_parser.hpp>
#include <hardwire/io/input_file.hpp>

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hardwire::io::detail {

struct csv_params {
  std::string_view text_advice;  ///< Ends the message about text in a feature column.
  bool checks_spread = false;
  std::vector<std::string> model_classes;  ///< What a presumed label column should hold.
};

/// Turns rows of cells into rows of a data set, one at a time.
class row_converter {
 public:
  row_converter(std::string const& file, csv_layout const& layout, column_plan const& plan,
                csv_params const& params, dataset& data)
      : file_(file),
        layout_(layout),
        plan_(plan),
        advice_(params.text_advice),
        data_(data),
        classes_(data),
        presumed_(params.model_classes),
        spreads_(params.checks_spread ? layout.width : 0) {}

  void add(csv_row const& row) {
    check_width(row);
    if (data_.values.size() + data_.targets.size() + plan_.features.size() + plan_.targets.size() >
        max_cells)
      throw error(fmt::format("{}:{}: the file is past the limit of 1,073,741,824 cells; split it",
                              file_, row.line));
    for (std::size_t const column : plan_.features)
      data_.values.push_back(number(row, column, advice_));
    for (std::size_t const column : plan_.targets) add_target(row, column);
    if (plan_.label) add_label(row, *plan_.label);
    if (plan_.presumed_label) presumed_.add(row[*plan_.presumed_label]);
  }

  /// Refuses what shows only once the whole file has been seen.
  void finish() const {
    if (doubtful_comma_ && !has_plain_comma_) throw error(*doubtful_comma_);
    if (plan_.presumed_label) check_presumed_label(*plan_.presumed_label);
    if (plan_.may_start_with_index) check_for_index();
    for (std::size_t column = 0; column < spreads_.size(); ++column)
      if (spreads_[column].is_lost())
        throw error(
            fmt::format("{}: {} varies too little for its size, as a float keeps about 7 digits; "
                        "subtract an offset such as {} from it, here and in later data",
                        file_, column_in_words(layout_, column), spreads_[column].offset()));
  }

  std::string about(csv_row const& row, std::size_t column, std::string_view what) const {
    return fmt::format("{}:{}: {} holds {}, {}", file_, row.line, column_in_words(layout_, column),
                       in_quotes(row[column]), what);
  }

 private:
  void check_presumed_label(std::size_t column) const {
    auto const refusal = [&](std::string_view doubt) {
      return error(
          fmt::format("{}: {} stands where the label did in training, but {}; keep only the "
                      "model's {} columns, or call the class column \"label\" in a header",
                      file_, column_in_words(layout_, column), doubt, data_.columns));
    };
    if (presumed_.is_mostly_strange())
      throw refusal("most of its cells are not the model's classes");
    if (data_.columns == 0) return;
    std::size_t const other_end = column == layout_.margin ? data_.columns - 1 : 0;
    if (auto const claim = presumed_.rival_claim(data_, other_end); !claim.empty())
      throw refusal(fmt::format("{} {} and is more likely the extra one",
                                column_in_words(layout_, plan_.features[other_end]), claim));
  }

  /// Any number may be a target, so only the index itself can show.
  void check_for_index() const {
    if (data_.rows() >= 4 && (data_.values[0] == 0 || data_.values[0] == 1) &&
        counts_rows(data_, 0))
      throw error(
          fmt::format("{}: {} counts the rows, so it may be an index and not a feature; keep only "
                      "the model's {} columns",
                      file_, column_in_words(layout_, plan_.features[0]), data_.columns));
  }

  void check_width(csv_row const& row) const {
    if (row.size() >= layout_.width && row.ends[layout_.width - 1] == row.text.size()) return;
    throw error(fmt::format(
        "{}:{}: the row has {} cells where the table has {} columns; correct or remove it", file_,
        row.line, row.size(), layout_.width));
  }

  float number(csv_row const& row, std::size_t column, std::string_view advice) {
    std::string_view const cell = row[column];
    std::optional<double> const value = parse_feature(cell);
    if (!value) {
      if (is_missing(cell)) return std::numeric_limits<float>::quiet_NaN();
      throw error(about(row, column, fmt::format("which is not a number; {}", advice)));
    }
    auto const narrow = static_cast<float>(*value);
    if (std::isinf(narrow))
      throw error(about(row, column, "which is too large for a float; clip or correct it"));
    check_decimal_mark(row, column);
    if (!spreads_.empty()) spreads_[column].add(*value);
    return narrow;
  }

  void check_decimal_mark(csv_row const& row, std::size_t column) {
    std::string_view const cell = row[column];
    auto const mark = std::ranges::find_if(cell, [](char c) { return c == '.' || c == ','; });
    if (mark == cell.end() || (*mark == '.' && mark_ == '.')) return;
    // A point before an exponent cannot group thousands, whatever other cells use.
    if (*mark == '.' && cell.find_first_of("eE") != cell.npos) return;
    if (mark_ != 0 && mark_ != *mark)
      throw error(about(row, column,
                        fmt::format("but an earlier number has a '{}'; use one decimal mark and no "
                                    "thousands separators",
                                    mark_)));
    mark_ = *mark;
    if (mark_ == '.' || has_plain_comma_) return;
    has_plain_comma_ = !could_group_thousands(cell);
    if (!doubtful_comma_)
      doubtful_comma_ = about(row, column,
                              "whose comma could mark decimals or thousands; save the file with "
                              "decimal points and no thousands separators");
  }

  void add_target(csv_row const& row, std::size_t column) {
    if (is_missing(row[column]))
      throw error(about(row, column, "so the row has no target; give it one or remove it"));
    data_.targets.push_back(number(
        row, column, "correct the target, or in training choose another column with --label"));
  }

  void add_label(csv_row const& row, std::size_t column) {
    std::string_view const cell = row[column];
    if (is_missing(cell))
      throw error(about(row, column,
                        "so the row has no class; give it one or remove it, or in training choose "
                        "another column with --label"));
    if (cell.size() > 1024 || std::ranges::any_of(cell, is_control))
      throw error(about(row, column, "but a class name is one line of at most 1,024 bytes"));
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
  std::string_view advice_;
  dataset& data_;
  class_collector classes_;
  label_watch presumed_;
  std::vector<spread_watch> spreads_;
  char mark_ = 0;
  bool has_plain_comma_ = false;
  std::optional<std::string> doubtful_comma_;
};

inline dataset read_csv(input_file& file, csv_layout const& layout, column_plan const& plan,
                        csv_params const& params) {
  dataset data{.columns = plan.features.size()};
  row_converter converter(file.name(), layout, plan, params, data);
  row_splitter splitter(file.name(), layout.separator, [&](csv_row const& row) {
    if (row.line >= layout.first_line) converter.add(row);
  });
  splitter.feed_rest(file);
  converter.finish();
  return data;
}

}  // namespace hardwire::io::detail
