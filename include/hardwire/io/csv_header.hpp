#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/io/csv_parser.hpp>
#include <hardwire/io/input_file.hpp>
#include <hardwire/io/schema.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Tells a CSV file's header from the titles above it and the data below.
namespace hardwire::io::detail {

/// How many cells of a row pass a test.
std::size_t count_cells(csv_row const& row, std::predicate<std::string_view> auto test) {
  std::size_t count = 0;
  for (std::size_t c = 0; c < row.size(); ++c) count += test(row[c]) ? 1U : 0U;
  return count;
}

inline bool is_value(std::string_view cell) { return parse_feature(cell).has_value(); }
inline bool is_filled(std::string_view cell) { return !cell.empty(); }
inline bool is_text(std::string_view cell) { return !is_value(cell) && !is_missing(cell); }

/// The cells of a row that hold a number, and those that hold text, where rows hold numbers.
struct row_content {
  std::size_t values = 0;
  std::size_t texts = 0;
};

inline std::vector<row_content> contents_of(std::span<csv_row const> rows, std::size_t width) {
  std::vector<row_content> contents(rows.size());
  for (std::size_t c = 0; c < width; ++c) {
    // Titles lie at the top, so the lower half tells what a column holds.
    auto const lower = rows.subspan(rows.size() / 2);
    auto const count = [&](auto test) {
      return std::ranges::count_if(lower, [&](csv_row const& row) { return test(row[c]); });
    };
    if (count(is_text) > count(is_value)) continue;
    for (std::size_t r = 0; r < rows.size(); ++r) {
      contents[r].values += is_value(rows[r][c]) ? 1U : 0U;
      contents[r].texts += is_text(rows[r][c]) ? 1U : 0U;
    }
  }
  return contents;
}

/// Whether the first row names the label, or every column that is expected.
inline bool has_known_names(std::span<csv_row const> rows, schema const& expected) {
  csv_row const& row = rows[0];
  std::set<std::string> labels{folded(expected.label_name)};
  for (std::string const& name : expected.target_names) labels.insert(folded(name));
  auto const names_label = [&](std::string_view cell) {
    return is_label_name(cell) || labels.contains(folded(cell));
  };
  std::set<std::string_view> cells;
  for (std::size_t c = 0; c < row.size(); ++c) {
    cells.insert(row[c]);
    // A class may be called "target" too, but then it comes again.
    if (rows.size() > 1 && is_text(row[c]) && names_label(row[c]) &&
        std::ranges::count(rows, row[c], [&](csv_row const& r) { return r[c]; }) == 1)
      return true;
  }
  return expected.column_names.size() >= 3 &&
         std::ranges::all_of(expected.column_names,
                             [&](std::string const& name) { return cells.contains(name); });
}

/// Whether the first row is a data frame's default header: 0, 1, 2 and so on.
inline bool has_default_names(std::string const& file, std::span<csv_row const> rows) {
  csv_row const& row = rows[0];
  std::size_t const index = row[0].empty() ? 1 : 0;
  if (rows.size() == 1 || row.size() < index + 3) return false;
  for (std::size_t c = index; c < row.size(); ++c)
    if (row[c] != std::to_string(c - index)) return false;
  bool const has_fractions = std::ranges::any_of(rows, [](csv_row const& r) {
    return count_cells(r, [](std::string_view c) { return c.find_first_of(".,") != c.npos; }) > 0;
  });
  if (row.size() > (has_fractions ? 4U : 12U)) return true;
  throw error(fmt::format(
      "{}:{}: a first row of 0, 1, 2 and so on could be a header or data; use a header of names",
      file, row.line));
}

/// Whether most of a row's cells come again in their columns, as categories do and names do not.
inline bool recurs(std::span<csv_row const> rows, std::size_t r) {
  std::size_t again = 0;
  for (std::size_t c = 0; c < rows[r].size(); ++c)
    if (std::ranges::count(rows, rows[r][c], [&](csv_row const& row) { return row[c]; }) > 2)
      ++again;
  return 2 * again > rows[r].size();
}

/// The header's row, or with no header the first row of data.
struct table_top {
  std::size_t row = 0;
  bool is_header = false;
};

/// Above the first row of numbers, the fullest row is the header and those over it are titles.
inline table_top find_top(std::span<csv_row const> rows, std::size_t width) {
  auto const contents = contents_of(rows, width);
  auto const filled = [&](std::size_t r) { return count_cells(rows[r], is_filled); };
  std::size_t data = 0;
  while (data < rows.size() && (contents[data].values == 0 || contents[data].texts > 0)) ++data;
  std::size_t const full = filled(std::min(data, rows.size() - 1));
  auto const is_short = [&](std::size_t r) { return 2 * filled(r) <= full; };

  std::size_t top = 0;
  for (std::size_t r = 0; r < data; ++r)
    if (filled(r) > filled(top)) top = r;
  // Where no column holds numbers, a row of text alone is still a header.
  bool const has_names =
      contents[top].texts > contents[top].values ||
      (count_cells(rows[top], is_text) == rows[top].size() && !recurs(rows, top));
  if (top < data && !is_short(top) && has_names) return {top, true};

  // With no header to mark the table's start, a row with numbers in it is never passed over.
  top = 0;
  while (top + 1 < rows.size() && contents[top].values == 0 && contents[top].texts > 0 &&
         is_short(top))
    ++top;
  return {top, false};
}

/// As id, row, "Unnamed: 0", flow_id or PassengerId.
inline bool is_identifier_name(std::string_view name) {
  std::string const lower = folded(name);
  return is_one_of(name, {"id", "idx", "index", "row", "no", "no.", "nr", "#", "rownum",
                          "rownumber", "row_number", "unnamed: 0"}) ||
         name.ends_with("Id") || name.ends_with("ID") || lower.ends_with("_id") ||
         lower.ends_with(" id");
}

/// numpy.savetxt puts "# " before its header.
inline std::string_view without_comment_mark(std::string_view name) {
  return name.starts_with("# ") ? trimmed(name.substr(2)) : name;
}

/// Whether a header that is one name short lacks the first, as R's write.table gives row names
/// none. They differ, and are in quotes, or else words or a count under no name such as id.
inline bool has_row_names(input_file& file, csv_row const& header, std::span<csv_row const> rows) {
  std::set<std::string_view> seen;
  bool are_words = true;
  bool count = rows.size() >= 5;
  for (csv_row const& row : rows) {
    if (!seen.insert(row[0]).second) return false;
    are_words = are_words && is_text(row[0]);
    count = count && parse_count(row[0]) == seen.size();
  }
  bool const is_quoted =
      file.peek(1 << 20).find(fmt::format("\n\"{}\"", rows[0][0])) != std::string_view::npos;
  bool const is_fraction = !are_words && !parse_count(rows[0][0]);
  return (is_quoted && !is_fraction) || ((are_words || count) && !is_identifier_name(header[0]));
}

}  // namespace hardwire::io::detail
