#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/array_data_cells.hpp>
#include <hardwire/io/array_data_choice.hpp>
#include <hardwire/io/csv_parser.hpp>
#include <hardwire/io/model_check.hpp>
#include <hardwire/io/table_source.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Arrays side by side, as one table.
namespace hardwire::io::detail {

class array_source final : public table_source {
 public:
  /// With `has_classes`, labels of several columns are one-hot; without, they are targets.
  array_source(std::string file, array_choice const& choice, bool has_classes)
      : file_(std::move(file)), rows_(choice.features[0]->rows()) {
    has_test_split = choice.has_test_split;
    has_order = choice.has_order;
    for (stored_array* const array : choice.features) add(*array);
    if (choice.names != nullptr) read_names(*choice.names);
    std::size_t const group = shared_group().size();
    for (stored_array const& array : arrays_) {
      if (array.has_records() && array.items() == 1)
        for (array_field const& field : array.fields) names.push_back(field.name);
      else if (arrays_.size() > 1)
        names.push_back(array.name.substr(group));
    }
    if (names.size() != width) names.clear();
    if (choice.labels != nullptr) add_labels(*choice.labels, has_classes);
  }

  bool next_row(std::span<cell_use const> uses, csv_row& row,
                std::vector<double>& numbers) override {
    if (!has_row()) return false;
    convert(row_++, uses, row, numbers);
    return true;
  }

  std::vector<csv_row> sample() override {
    has_row();
    std::vector<cell_use> const uses(width, cell_use::text);
    std::vector<double> numbers;
    std::vector<csv_row> rows(std::min<std::size_t>({200, batch_end_, 1 + (1 << 16) / width}));
    for (std::size_t r = 0; r < rows.size(); ++r) convert(r, uses, rows[r], numbers);
    return rows;
  }

 private:
  error fault(stored_array const& array, std::string_view what) const {
    if (array.name.empty()) return error(fmt::format("{}: {}", file_, what));
    return error(fmt::format("{}: array {}: {}", file_, in_quotes(array.name), what));
  }

  /// As "events/", if all the arrays lie there. It is no part of a column's name.
  std::string_view shared_group() const {
    std::string_view const first = arrays_[0].name;
    std::string_view const group = first.substr(0, first.rfind('/') + 1);
    auto const lies_there = [&](stored_array const& a) { return a.name.starts_with(group); };
    return std::ranges::all_of(arrays_, lies_there) ? group : std::string_view();
  }

  void require_readable(stored_array const& array) const {
    if (!array.refusal.empty()) throw fault(array, array.refusal);
    if (array.rows() == 0 || array.columns() == 0) throw fault(array, "there are no rows of cells");
  }

  void add(stored_array& array) {
    require_readable(array);
    if (array.rows() != rows_)
      throw fault(array,
                  fmt::format("it has {} rows, where the features have {}", array.rows(), rows_));
    width += array.columns();
    row_bytes_ += array.row_bytes();
    if (width > max_columns + 1 || row_bytes_ > max_row_bytes)
      throw fault(array, "a row is past the limit of 1,048,576 columns or 16 MiB");
    arrays_.push_back(std::move(array));
  }

  void add_labels(stored_array& given, bool has_classes) {
    add(given);
    stored_array const& labels = arrays_.back();
    is_one_hot_ = has_classes && labels.columns() > 1;
    if (is_one_hot_ && (labels.has_records() || labels.fields[0].is_text()))
      throw fault(labels, "labels are one column, or one-hot numbers");
    answers = is_one_hot_ ? 1 : labels.columns();
    width -= labels.columns() - answers;
    if (names.empty()) return;
    // A later CSV file is then known to hold the labels by any customary name.
    std::string const name = has_classes ? "label" : "target";
    for (std::size_t t = 1; t <= answers; ++t)
      names.push_back(answers == 1 ? name : fmt::format("{}_{}", name, t));
  }

  void read_names(stored_array& array) {
    require_readable(array);
    if (!array.fields[0].is_text()) return;
    if (array.bytes() > static_cast<double>(max_row_bytes))
      throw fault(array, "the names are past the limit of 16 MiB");
    std::string_view const bytes = read(array, array.rows());
    for (std::size_t at = 0; at < bytes.size(); at += array.item_bytes)
      names.emplace_back(trimmed(text_in(&bytes[at], array.fields[0])));
  }

  std::string_view read(stored_array& array, std::size_t rows) const {
    try {
      return array.read(rows);
    } catch (error const& e) {
      throw fault(array, e.what());
    }
  }

  bool has_row() {
    if (row_ == rows_) return false;
    if (row_ < batch_end_) return true;
    std::size_t const rows = std::clamp<std::size_t>((1 << 22) / row_bytes_, 1, rows_ - row_);
    batches_.clear();
    for (stored_array& array : arrays_) batches_.push_back(read(array, rows));
    batch_start_ = row_;
    batch_end_ = row_ + rows;
    return true;
  }

  /// A feature that a float holds never becomes text.
  void convert(std::size_t index, std::span<cell_use const> uses, csv_row& row,
               std::vector<double>& numbers) const {
    start_row(row, index + 1);
    numbers.resize(width);
    row.ends.resize(width);
    row.text.assign(width, ' ');
    std::size_t column = 0;
    std::size_t end = 0;
    std::string cell;
    for (std::size_t a = 0; a < arrays_.size(); ++a) {
      stored_array const& array = arrays_[a];
      std::size_t const size = array.row_bytes();
      char const* const first = batches_[a].data() + (index - batch_start_) * size;
      bool const is_one_hot = is_one_hot_ && a + 1 == arrays_.size();
      for (std::size_t at = 0; at < (is_one_hot ? 1 : size); at += array.item_bytes) {
        for (array_field const& field : array.fields) {
          double value = std::numeric_limits<double>::quiet_NaN();
          if (uses[column] == cell_use::number && !field.is_text() && field.enumerators.empty())
            value = number_in(first + at, field);
          if (!(std::abs(value) <= std::numeric_limits<float>::max()) &&
              uses[column] != cell_use::none) {
            value = std::numeric_limits<double>::quiet_NaN();
            cell = is_one_hot ? hot_column(first) : "";
            if (!is_one_hot) append_cell(cell, first + at, field);
            row.text.resize(row.text.size() + cell.size(), ' ');
            end += cell.copy(&row.text[end], cell.size());
          }
          numbers[column] = value;
          row.ends[column++] = static_cast<std::uint32_t>(end++);
        }
      }
    }
  }

  /// A row that is not one-hot has no class, which is judged as a missing label.
  std::string hot_column(char const* row) const {
    stored_array const& labels = arrays_.back();
    std::optional<std::size_t> hot;
    for (std::size_t c = 0; c < labels.items(); ++c) {
      double const value = number_in(row + c * labels.item_bytes, labels.fields[0]);
      if (value == 0) continue;
      if (value != 1 || hot) return "";
      hot = c;
    }
    return hot ? std::to_string(*hot) : "";
  }

  std::string file_;
  std::size_t rows_;
  std::vector<stored_array> arrays_;
  std::vector<std::string_view> batches_;
  std::size_t row_bytes_ = 0;
  std::size_t row_ = 0;
  std::size_t batch_start_ = 0;
  std::size_t batch_end_ = 0;
  bool is_one_hot_ = false;
};

}  // namespace hardwire::io::detail
