#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/io/csv_parser.hpp>
#include <hardwire/io/input_file.hpp>
#include <hardwire/io/model_check.hpp>
#include <hardwire/io/table_source.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Weka's format, in which OpenML serves its sets.
namespace hardwire::io::detail {

/// Whether the first line that is no comment declares a relation or an attribute. It moves past a
/// byte-order mark.
inline bool is_arff(input_file& file) {
  file.skip_byte_order_mark();
  for (std::size_t size = 1 << 12; size <= max_row_bytes; size *= 4) {
    std::string_view const text = file.peek(size);
    std::size_t at = text.find_first_not_of(" \t\r\n");
    while (at != text.npos && text[at] == '%')
      at = text.find_first_not_of(" \t\r\n", text.find_first_of("\r\n", at));
    if (text.size() == size && (at == text.npos || at + 11 > size)) continue;
    return at != text.npos &&
           is_one_of(
               text.substr(at, std::min<std::size_t>(text.find_first_of(" \t\r\n", at) - at, 11)),
               {"@relation", "@attribute"});
  }
  return false;
}

class arff_source final : public table_source {
 public:
  explicit arff_source(input_file file) : file_(std::move(file)) {
    for (;;) {
      if (!next_filled_line()) throw error(file_.name() + ": the file ends before its @data line");
      std::string const keyword = folded(word());
      if (keyword == "@data") break;
      if (keyword == "@attribute")
        read_attribute();
      else if (keyword != "@relation")
        throw fault(fmt::format("expected @attribute or @data, not {}", in_quotes(keyword)));
    }
    if (names.empty()) throw fault("no @attribute comes before @data");
    if (!at_end()) throw fault("rows start on the line below @data");
    width = names.size();
  }

  bool next_row(std::span<cell_use const> /*uses*/, csv_row& row,
                std::vector<double>& /*numbers*/) override {
    if (!next_filled_line()) {
      if (!has_rows_) throw error(file_.name() + ": there are no rows below @data");
      return false;
    }
    has_rows_ = true;
    start_row(row, line_number_);
    if (take('{'))
      append_sparse(row);
    else
      append_dense(row);
    return true;
  }

 private:
  struct attribute {
    bool is_numeric = false;
    std::set<std::string, std::less<>> values;  ///< Of a nominal one.
    std::string omitted;                        ///< What a sparse row means by leaving it out.
  };

  /// At the start of the latest token.
  error fault(std::string_view what) const {
    return error(fmt::format("{}:{}:{}: {}", file_.name(), line_number_, token_ + 1, what));
  }

  bool next_line() {
    at_ = token_ = 0;
    ++line_number_;
    for (std::size_t size = 256; size <= max_row_bytes; size *= 2) {
      std::string_view const text = file_.peek(size);
      auto const end = static_cast<std::size_t>(
          std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin());
      if (end + 1 >= size) continue;
      line_ = file_.read(end + (text.substr(end, 2) == "\r\n" ? 2
                                : end < text.size()           ? 1
                                                              : 0))
                  .substr(0, end);
      return !text.empty();
    }
    throw fault("the line is past the limit of 16 MiB");
  }

  bool next_filled_line() {
    for (std::size_t passed = 0; next_line(); ++passed) {
      if (!at_end()) return true;
      if (passed > max_empty_rows) throw fault("the empty lines are past the limit of 2,097,152");
    }
    return false;
  }

  static bool is_blank(char c) { return c == ' ' || c == '\t'; }

  bool at_end() {
    while (at_ < line_.size() && is_blank(line_[at_])) ++at_;
    token_ = at_;
    return at_ == line_.size() || line_[at_] == '%';
  }

  bool take(char mark) {
    if (at_end() || line_[at_] != mark) return false;
    ++at_;
    return true;
  }

  std::string_view quoted() {
    char const quote = line_[at_++];
    unquoted_.clear();
    for (; at_ < line_.size(); ++at_) {
      char c = line_[at_];
      if (c == quote) {
        ++at_;
        return unquoted_;
      }
      if (c == '\\' && at_ + 1 < line_.size()) {
        c = line_[++at_];
        c = c == 'n' ? '\n' : c == 'r' ? '\r' : c == 't' ? '\t' : c;
      }
      unquoted_ += c;
    }
    throw fault("the quote is never closed");
  }

  /// Quoted text, or bare text up to one of `ends`. Valid until the next token.
  std::string_view token(std::string_view ends) {
    if (at_end()) return {};
    if (line_[at_] == '\'' || line_[at_] == '"') return quoted();
    while (at_ < line_.size() && std::ranges::find(ends, line_[at_]) == ends.end() &&
           (line_[at_] != '%' || !is_blank(line_[at_ - 1])))
      ++at_;
    return trimmed(line_.substr(token_, at_ - token_));
  }

  std::string_view word() { return token(" \t{"); }

  void read_attribute() {
    if (names.size() > max_columns) throw fault("the file is past the limit of 1,048,576 columns");
    names.emplace_back(trimmed(word()));
    attribute& added = attributes_.emplace_back();
    if (take('{')) {
      do {
        std::string_view const value = trimmed(token(",}"));
        if (added.values.empty()) added.omitted = value;
        added.values.emplace(value);
      } while (take(','));
      if (!take('}')) throw fault("expected a comma, or the } that ends the values");
      return;
    }
    std::string_view const type = word();
    added.is_numeric = is_one_of(type, {"numeric", "real", "integer"});
    if (added.is_numeric)
      added.omitted = "0";
    else if (!is_one_of(type, {"string", "date"}))
      throw fault(fmt::format(
          "the type of {} is {}; expected numeric, real, integer, string, date or {{values}}",
          in_quotes(names.back()), in_quotes(type)));
  }

  /// Numbers, and rows of another width, are judged with those of CSV files, and so can be culled.
  void append_cell(csv_row& row, std::size_t column, std::string_view cell) const {
    if (column < width && !attributes_[column].values.empty() &&
        !attributes_[column].values.contains(trimmed(cell)) && !is_missing(cell))
      throw fault(fmt::format("column {} ({}) holds {}, which its @attribute line does not list",
                              column + 1, in_quotes(names[column]), in_quotes(cell)));
    add_cell(row, cell);
  }

  void refuse_weight() {
    if (take('{'))
      throw fault("weights in braces are not read; make them an attribute, and give --weights");
  }

  void append_dense(csv_row& row) {
    for (std::size_t column = 0;; ++column) {
      if (column >= width) refuse_weight();
      if (column > max_row_cells) throw fault("the row is past the limit of 2,097,152 cells");
      // Weka also parts values by blanks, but bare text with a space in it is commoner.
      bool const is_numeric = column < width && attributes_[column].is_numeric;
      std::string_view const cell = token(is_numeric ? ",\t " : ",\t");
      if (column < width || !cell.empty()) append_cell(row, column, cell);
      if (!take(',') && at_end()) return;
    }
  }

  void append_sparse(csv_row& row) {
    std::size_t next = 0;
    auto const fill_to = [&](std::size_t column) {
      for (; next < column; ++next) add_cell(row, attributes_[next].omitted);
    };
    while (!take('}')) {
      if (at_end()) throw fault("the sparse row has no closing }");
      std::size_t const column = parse_count(token(" \t,}")).value_or(width);
      if (column < next || column >= width)
        throw fault(fmt::format("expected an attribute's index, rising, from 0 to {}", width - 1));
      fill_to(column);
      append_cell(row, next++, token(",}"));
      take(',');
    }
    fill_to(width);
    take(',');
    refuse_weight();
    if (!at_end()) throw fault("text follows the sparse row's closing }");
  }

  input_file file_;
  std::vector<attribute> attributes_;
  std::string_view line_;
  std::string unquoted_;
  std::size_t line_number_ = 0;
  std::size_t at_ = 0;
  std::size_t token_ = 0;
  bool has_rows_ = false;
};

}  // namespace hardwire::io::detail
