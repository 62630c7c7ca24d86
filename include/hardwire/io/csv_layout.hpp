#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/io/csv_header.hpp>
#include <hardwire/io/csv_parser.hpp>
#include <hardwire/io/input_file.hpp>
#include <hardwire/io/schema.hpp>
#include <hardwire/io/table_source.hpp>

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
  std::vector<csv_row> sample;     ///< The first rows of data.
  std::size_t answers = 0;         ///< The last columns, where they are an array of labels.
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

/// The separator that a first line such as "sep=;" declares, as Excel reads it; else 0.
inline char declared_separator(input_file& file) {
  std::string_view line = file.peek(8);
  line = line.substr(0, line.find_first_of("\r\n"));
  if (line.size() == 7 && line.starts_with('"') && line.ends_with('"')) line = line.substr(1, 5);
  return line.size() == 5 && folded(line).starts_with("sep=") ? line[4] : '\0';
}

/// The separator that yields the most numbers. The comma wins no tie, since it may be decimal.
inline std::vector<csv_row> choose_separator(input_file& file, csv_layout& layout) {
  std::vector<csv_row> best;
  if (char const declared = declared_separator(file); declared != 0) {
    layout.separator = declared;
    best = first_rows(file, declared);
    std::erase_if(best, [](csv_row const& row) { return row.line == 1; });
    return best;
  }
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

inline csv_row without_comment_mark(csv_row const& header, csv_layout const& layout) {
  bool const is_a_cell =
      layout.separator == ' ' && header[0] == "#" && header.size() > layout.width;
  csv_row row{.line = header.line};
  for (std::size_t c = is_a_cell ? 1 : 0; c < header.size(); ++c) {
    if (row.size() > 0) row.text += ' ';
    row.text += c == 0 ? without_comment_mark(header[c]) : header[c];
    row.ends.push_back(static_cast<std::uint32_t>(row.text.size()));
  }
  return row;
}

/// Of `expected`, the columns and the names of the label or targets are read, where they are known.
inline csv_layout find_layout(input_file& file, schema const& expected) {
  if (table_source* const table = file.table())
    return {.width = table->width,
            .names = table->names,
            .sample = table->sample(),
            .answers = table->answers};
  file.skip_byte_order_mark();
  csv_layout layout;
  std::vector<csv_row> sample = choose_separator(file, layout);
  std::span<csv_row const> rows = sample;
  if (rows.empty()) {
    row_splitter splitter(file.name(), ',', [](csv_row const&) {});
    splitter.feed_rest(file);  // Reports a quote that swallowed every row.
    throw error(file.name() + ": the file is empty");
  }
  layout.width = usual_width(rows.subspan(rows.size() / 2));
  auto const is_unused = [&](std::size_t c) {
    return std::ranges::all_of(rows, [&](csv_row const& row) { return row[c].empty(); });
  };
  table_top const top = find_top(rows, layout.width);
  rows = rows.subspan(top.row);
  // The mark alone makes no header: a row of numbers may have been commented out.
  if (csv_row bare = without_comment_mark(rows[0], layout);
      top.is_header || count_cells(bare, is_text) > count_cells(bare, is_value))
    if (rows.size() > 1 && !rows[1][0].starts_with('#')) sample[top.row] = std::move(bare);
  bool const has_header =
      top.is_header || has_known_names(rows, expected) || has_default_names(file.name(), rows);
  if (has_header && rows.size() == 1)
    throw error(file.name() + ": there are no rows of numbers below the header");

  if (has_header) layout.width = std::max(layout.width, rows[0].size());
  // With no header, an empty last column may be a feature that the model expects.
  while (layout.width > (has_header ? 1 : std::max<std::size_t>(expected.columns, 1)) &&
         is_unused(layout.width - 1))
    --layout.width;
  layout.first_line = rows[has_header ? 1 : 0].line;
  layout.sample.assign(rows.begin() + (has_header ? 1 : 0), rows.end());
  if (!has_header) return layout;
  if (rows[0].size() + 1 == layout.width && has_row_names(file, rows[0], layout.sample)) {
    layout.margin = 1;
    layout.names.resize(layout.width);
    for (std::size_t c = 1; c < layout.width; ++c) layout.names[c] = rows[0][c - 1];
    return layout;
  }
  if (rows[0].size() < layout.width)
    throw error(fmt::format("{}:{}: the header has {} names for {} columns; name each column",
                            file.name(), rows[0].line, rows[0].size(), layout.width));
  while (layout.margin + 1 < layout.width && rows[0][layout.margin].empty() &&
         (layout.margin == 0 || is_unused(layout.margin)))
    ++layout.margin;
  for (std::size_t c = 0; c < layout.width; ++c) layout.names.emplace_back(rows[0][c]);
  return layout;
}

}  // namespace hardwire::io::detail
