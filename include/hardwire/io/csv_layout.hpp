#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/io/csv_parser.hpp>
#include <hardwire/io/input_file.hpp>
#include <hardwire/io/schema.hpp>
#include <hardwire/io/table_source.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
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

/// How many cells of a row pass a test.
std::size_t count_cells(csv_row const& row, std::predicate<std::string_view> auto test) {
  std::size_t count = 0;
  for (std::size_t c = 0; c < row.size(); ++c) count += test(row[c]) ? 1U : 0U;
  return count;
}

inline bool is_value(std::string_view cell) { return parse_feature(cell).has_value(); }
inline bool is_filled(std::string_view cell) { return !cell.empty(); }
inline bool is_text(std::string_view cell) { return !is_value(cell) && !is_missing(cell); }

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
