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
#include <hardwire/io/csv_text.hpp>
#include <hardwire/io/input_file.hpp>
#include <hardwire/io/preparation_report.hpp>
#include <hardwire/model/saved_model.hpp>

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace hardwire::io::detail {

struct csv_params {
  std::string_view text_advice;  ///< Ends the message about text in a feature column.
  bool is_training = false;      ///< Gathers words and spreads, for the caller to judge.
  bool cull = false;
  std::set<std::size_t> unchecked{};         ///< Columns whose numbers may be written in any way.
  std::vector<std::string> model_classes{};  ///< What a presumed label column should hold.
  category_map model_categories{};
};

struct csv_content {
  dataset data;
  std::map<std::size_t, column_words> words{};  ///< By feature. In `data` they are missing cells.
  std::vector<spread_watch> spreads{};          ///< By column of the file.
  reading_report report{};
  std::size_t first_culled_line = 0;

  void cull(std::size_t rows, std::size_t line, std::string const& cause) {
    if (report.culled == 0 || line < first_culled_line) {
      report.first_culled = cause;
      first_culled_line = line;
    }
    report.culled += rows;
  }

  /// So many bad rows mean that the file is misread, or that a column is not what it seems.
  void require_most_sound() const {
    if (report.culled > data.rows())
      throw error(fmt::format("{} (most rows are malformed, which is too many to cull)",
                              report.first_culled));
  }
};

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
        presumed_(params.model_classes),
        finders_(plan.features.size()) {
    for (auto const& [feature, names] : params.model_categories) finders_[feature].emplace(names);
    if (params.is_training) content.spreads.resize(layout.width);
  }

  void add(csv_row const& row) {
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
    if (doubtful_comma_ && !has_plain_comma_) throw error(*doubtful_comma_);
    if (plan_.presumed_label) check_presumed_label(*plan_.presumed_label);
    if (plan_.may_start_with_index) check_for_index();
  }

  std::string about(csv_row const& row, std::size_t column, std::string_view what) const {
    return fmt::format("{}:{}: {} holds {}, {}", file_, row.line, column_in_words(layout_, column),
                       in_quotes(row[column]), what);
  }

 private:
  /// In training a feature is never malformed here, so no word is gathered from a culled row.
  void convert(csv_row const& row, std::size_t index) {
    check_width(row);
    if (data_.values.size() + data_.targets.size() + plan_.features.size() + plan_.targets.size() >
        max_cells)
      throw error(fmt::format("{}:{}: the file is past the limit of 1,073,741,824 cells; split it",
                              file_, row.line));
    if (plan_.label) check_label(row, *plan_.label);
    for (std::size_t const column : plan_.targets) add_target(row, column);
    if (plan_.weights) add_weight(row, *plan_.weights);
    for (std::size_t f = 0; f < plan_.features.size(); ++f)
      data_.values.push_back(feature(row, index, f));
    if (plan_.label) add_label(row, *plan_.label);
    if (plan_.presumed_label) presumed_.add(row[*plan_.presumed_label]);
  }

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
    throw malformed_row(
        fmt::format("{}:{}: the row has {} cells where the table has {} columns; correct or remove "
                    "it, or in training give --cull",
                    file_, row.line, row.size(), layout_.width));
  }

  /// Empty where the cell is neither missing nor a number that a float holds.
  std::optional<float> number(csv_row const& row, std::size_t column) {
    std::optional<double> const value = parse_feature(row[column]);
    if (!value) return is_missing(row[column]) ? std::optional(missing_cell) : std::nullopt;
    auto const narrow = static_cast<float>(*value);
    if (std::isinf(narrow)) return std::nullopt;
    if (!params_.unchecked.contains(column) || column == plan_.weights)
      check_decimal_mark(row, column);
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
    if (auto const value = number(row, column)) return *value;
    if (!params_.is_training) throw malformed_row(no_number(row, column, params_.text_advice));
    auto words = content_.words.find(f);
    if (words == content_.words.end())
      words = content_.words.try_emplace(f, row.line, no_number(row, column, params_.text_advice))
                  .first;
    words->second.add(index, row[column]);
    return missing_cell;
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
  label_watch presumed_;
  std::vector<std::optional<category_finder>> finders_;
  char mark_ = 0;
  bool has_plain_comma_ = false;
  std::optional<std::string> doubtful_comma_;
};

inline csv_content read_csv(input_file& file, csv_layout const& layout, column_plan const& plan,
                            csv_params const& params) {
  csv_content content{{.columns = plan.features.size(),
                       .target_names = numbered_names("target", plan.targets.size())}};
  row_converter converter(file.name(), layout, plan, params, content);
  row_splitter splitter(file.name(), layout.separator, [&](csv_row const& row) {
    if (row.line >= layout.first_line) converter.add(row);
  });
  splitter.feed_rest(file);
  converter.finish();
  return content;
}

}  // namespace hardwire::io::detail
