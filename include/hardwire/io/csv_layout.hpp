#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/io/csv_parser.hpp>
#include <hardwire/io/input_file.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

// Finds the table in a CSV file from its first rows.
namespace hardwire::io::detail {

struct csv_layout {
  char separator = ',';
  std::size_t first_line = 1;      ///< Of the data, below any title and header.
  std::size_t width = 0;           ///< Cells a row, not counting empty ones at its end.
  std::size_t margin = 0;          ///< Leading columns that are empty, or a data frame's row index.
  std::vector<std::string> names;  ///< `width` of them; none where there is no header.
};

inline std::vector<csv_row> first_rows(input_file& file, char separator) {
  constexpr std::size_t wanted = 200;
  constexpr std::size_t piece = 1 << 14;
  std::vector<csv_row> rows;
  row_splitter splitter(file.name(), separator, [&](csv_row const& row) {
    if (rows.size() < wanted) rows.push_back(row);
  });
  for (std::size_t done = 0; rows.size() < wanted && done <= max_row_bytes; done += piece) {
    std::string_view const text = file.peek(done + piece).substr(done);
    splitter.feed(text);
    if (text.size() < piece) {
      splitter.feed("\n");  // An open quote may come of a wrong separator: no error yet.
      break;
    }
  }
  return rows;
}

/// How many cells of a row pass a test.
std::size_t count_cells(csv_row const& row, std::predicate<std::string_view> auto test) {
  std::size_t count = 0;
  for (std::size_t c = 0; c < row.size(); ++c) count += test(row[c]) ? 1U : 0U;
  return count;
}

inline bool is_value(std::string_view cell) { return parse_feature(cell).has_value(); }
inline bool is_filled(std::string_view cell) { return !cell.empty(); }
inline bool is_text(std::string_view cell) { return !is_value(cell) && !is_missing(cell); }

/// The separator that yields the most numbers. The comma wins no tie, since it may be decimal.
inline std::vector<csv_row> choose_separator(input_file& file, csv_layout& layout) {
  std::vector<csv_row> best;
  std::pair<std::size_t, bool> best_score;
  for (char const separator : {'\t', ';', '|', ',', ' '}) {
    // Spaces also stand beside other separators and inside names, so they are the last resort.
    if (separator == ' ' && best_score.second) break;
    std::vector<csv_row> rows = first_rows(file, separator);
    std::size_t numbers = 0;
    std::size_t split = 0;
    for (csv_row const& row : rows) {
      numbers += count_cells(row, is_value);
      split += row.size() > 1 ? 1U : 0U;
    }
    std::pair const score(numbers, 2 * split > rows.size());
    if (best.empty() || score > best_score) {
      best = std::move(rows);
      best_score = score;
      layout.separator = separator;
    }
  }
  return best;
}

/// The count of cells that most rows have; on a tie, the larger.
inline std::size_t usual_width(std::span<csv_row const> rows) {
  std::map<std::size_t, std::size_t, std::greater<>> counts;
  for (csv_row const& row : rows) ++counts[row.size()];
  return std::ranges::max_element(counts, {}, [](auto entry) { return entry.second; })->first;
}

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

/// Whether a row with numbers in it is a header: it names the label, or is a data frame's default
/// 0, 1, 2 and so on.
inline bool is_numeric_header(std::span<csv_row const> rows, std::string_view label) {
  csv_row const& row = rows[0];
  std::size_t const index = row[0].empty() ? 1 : 0;
  bool counts_up = row.size() >= 5;
  for (std::size_t c = 0; c < row.size(); ++c) {
    counts_up = counts_up && (c < index || row[c] == std::to_string(c - index));
    // A class may be called "target" too, but then it comes again.
    if (is_text(row[c]) && (is_label_name(row[c]) || folded(row[c]) == folded(label)) &&
        std::ranges::count(rows, row[c], [&](csv_row const& r) { return r[c]; }) == 1 &&
        rows.size() > 1)
      return true;
  }
  // In a table of small whole numbers, the same row could be data.
  return counts_up && std::ranges::any_of(rows, [](csv_row const& r) {
           return r.text.find_first_of(".,") != r.text.npos || r.size() > 12;
         });
}

/// `label` is the label column's name, where one is expected.
inline csv_layout find_layout(input_file& file, std::string_view label) {
  csv_layout layout;
  std::vector<csv_row> const sample = choose_separator(file, layout);
  std::span<csv_row const> rows = sample;
  if (rows.empty()) {
    row_splitter splitter(file.name(), ',', [](csv_row const&) {});
    splitter.feed(file.peek(1 << 20));
    splitter.finish();
    throw error(file.name() + ": the file is empty");
  }
  layout.width = usual_width(rows.subspan(rows.size() / 2));
  auto const is_unused = [&](std::size_t c) {
    return std::ranges::all_of(rows, [&](csv_row const& row) { return row[c].empty(); });
  };
  auto const contents = contents_of(rows, layout.width);

  // Above the first row of data, the fullest row is the header and those over it are titles.
  std::size_t data = 0;
  while (data < rows.size() && (contents[data].values == 0 || contents[data].texts > 0)) ++data;
  auto const filled = [](csv_row const& row) { return count_cells(row, is_filled); };
  auto const above = rows.first(std::min(data + 1, rows.size()));
  std::size_t header = 0;
  for (std::size_t r = 0; r < data; ++r)
    if (filled(rows[r]) > filled(rows[header])) header = r;
  bool const is_wide = 2 * filled(rows[header]) > filled(above.back());
  bool has_header =
      header < data && is_wide &&
      (contents[header].texts > contents[header].values || contents[header].values == 0) &&
      count_cells(rows[header], is_text) > 0 && (contents[header].texts > 0 || data == rows.size());
  if (!has_header) {
    // A row with numbers in it is never passed over in silence.
    for (header = 0; header + 1 < rows.size() && header < data && contents[header].values == 0 &&
                     contents[header].texts > 0 &&
                     2 * filled(rows[header]) <= filled(above.back());)
      ++header;
    has_header = is_numeric_header(rows.subspan(header), label);
  }
  rows = rows.subspan(header);
  if (has_header && rows.size() == 1)
    throw error(file.name() + ": there are no rows of numbers below the header");

  if (has_header) layout.width = std::max(layout.width, rows[0].size());
  while (layout.width > 1 && is_unused(layout.width - 1) && has_header) --layout.width;
  layout.first_line = rows[has_header ? 1 : 0].line;
  if (!has_header) return layout;
  while (layout.margin + 1 < layout.width && rows[0][layout.margin].empty() &&
         (layout.margin == 0 || is_unused(layout.margin)))
    ++layout.margin;
  for (std::size_t c = 0; c < layout.width; ++c) layout.names.emplace_back(rows[0][c]);
  return layout;
}

}  // namespace hardwire::io::detail
