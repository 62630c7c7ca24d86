#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/data/split.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

// Finds columns that would earn a model a score which new rows cannot repeat.
namespace hardwire {

namespace detail {

inline bool numbers_rows(dataset const& data, std::size_t column,
                         std::span<std::uint32_t const> among, bool is_named_so) {
  std::size_t const rows = among.size();
  if (rows < (is_named_so ? 4 : 20) || data.categories.contains(column)) return false;
  // Most columns repeat themselves at once, and need not be read to the end.
  for (std::size_t const count : {std::min<std::size_t>(rows, 256), rows}) {
    std::vector<float> values;
    std::size_t steps_of_one = 0;
    for (std::size_t r = 0; r < count; ++r) {
      float const value = data.row(among[r])[column];
      if (std::isnan(value)) continue;
      if (value != std::floor(value)) return false;
      if (!values.empty() && std::abs(value - values.back()) == 1) ++steps_of_one;
      values.push_back(value);
    }
    bool const rises = std::ranges::is_sorted(values);
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    // Files that were joined start their counts again.
    bool const counts =
        10 * steps_of_one >= 9 * count && 5 * values.size() >= count && values.size() >= 20;
    if (!counts && 10 * values.size() < 9 * count) return false;
    if (count < rows) continue;
    bool const is_dense = values.back() - values.front() < 1.05F * static_cast<float>(rows);
    return counts || is_named_so || (column == 0 && rises) || (is_dense && rows >= 50);
  }
  return false;
}

}  // namespace detail

/// The first of the rows that are alike in the given features and the answer. Columns are judged
/// on these, since a copy of a row is no further evidence.
inline row_list distinct_rows(dataset const& data, std::span<std::size_t const> features) {
  std::vector<std::uint64_t> keys(data.rows());
  std::vector<float> cells(features.size());
  for (std::uint32_t r = 0; r < data.rows(); ++r) {
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = data.row(r)[features[i]];
    std::uint64_t const answer = !data.labels.empty()   ? data.labels[r]
                                 : data.targets.empty() ? 0
                                                        : row_hash(data.targets_of(r));
    keys[r] = std::max<std::uint64_t>(1, generator{row_hash(cells)}.fork(answer).next());
  }
  // Open addressing, with 0 for a free slot: sorting the keys took as long as parsing the file.
  std::vector<std::uint64_t> seen(std::bit_ceil(2 * keys.size()));
  row_list rows;
  for (std::uint32_t r = 0; r < keys.size(); ++r) {
    std::size_t slot = keys[r] & (seen.size() - 1);
    while (seen[slot] != 0 && seen[slot] != keys[r]) slot = (slot + 1) & (seen.size() - 1);
    if (std::exchange(seen[slot], keys[r]) == 0) rows.push_back(r);
  }
  return rows;
}

/// Whether a column only numbers the rows: whole numbers that count up or down, or that are such a
/// count shuffled. A sample of a file leaves gaps, which are allowed where the first column rises,
/// or where the column's name says that it is an identifier.
inline bool is_row_number(dataset const& data, std::size_t column,
                          std::span<std::uint32_t const> distinct, bool is_named_so = false) {
  // Where a few rows recur very often, a whole-numbered measurement looks like a count of them.
  if ((is_named_so || 10 * distinct.size() >= data.rows()) &&
      detail::numbers_rows(data, column, distinct, is_named_so))
    return true;
  // Rows that are alike by chance would leave gaps in a count that starts again.
  return distinct.size() < data.rows() &&
         detail::numbers_rows(data, column, all_rows(data), is_named_so);
}

enum class telling : std::uint8_t {
  no,
  perhaps,  ///< It alone parts the classes, but in so few rows an honest feature can.
  surely,
};

namespace detail {

inline constexpr std::size_t rows_to_be_sure = 200;

/// How well a rule from one column's values to the classes can do.
struct value_rule {
  std::size_t values = 0;
  std::size_t lone = 0;     ///< Values that one row alone has.
  std::size_t errors = 0;   ///< Rows outside their value's commonest class.
  std::size_t changes = 0;  ///< Of class, between a lone value and the next.
};

inline value_rule best_rule(dataset const& data, std::size_t column,
                            std::span<std::uint32_t const> rows) {
  std::vector<std::pair<float, std::uint32_t>> cells;
  for (std::uint32_t const row : rows) {
    float const value = data.row(row)[column];
    cells.emplace_back(std::isnan(value) ? std::numeric_limits<float>::infinity() : value,
                       data.labels[row]);
  }
  std::ranges::sort(cells);
  value_rule rule;
  std::uint32_t last_class = 0;
  bool was_lone = false;
  for (std::size_t first = 0, end = 0; first < cells.size(); first = end) {
    std::size_t most = 0;
    std::uint32_t commonest = 0;
    for (std::size_t run = 0; end < cells.size() && cells[end].first == cells[first].first; ++end) {
      run = end > first && cells[end] == cells[end - 1] ? run + 1 : 1;
      if (run > most) commonest = cells[end].second;
      most = std::max(most, run);
    }
    bool const is_lone = end - first == 1;
    if (rule.values++ > 0 && commonest != last_class && (is_lone || was_lone)) ++rule.changes;
    rule.lone += is_lone ? 1 : 0;
    rule.errors += end - first - most;
    last_class = commonest;
    was_lone = is_lone;
  }
  return rule;
}

/// The rows that have about the least sixteenth of a column's values, going by a sample.
inline row_list lowest_rows(dataset const& data, std::size_t column,
                            std::span<std::uint32_t const> among, row_list const& sample) {
  std::vector<float> values;
  for (std::uint32_t const row : sample)
    if (!std::isnan(data.row(row)[column])) values.push_back(data.row(row)[column]);
  if (values.empty()) return {};
  auto const bound = values.begin() + std::ssize(values) / 16;
  std::ranges::nth_element(values, bound);
  row_list rows;
  for (std::uint32_t const row : among)
    if (data.row(row)[column] <= *bound) rows.push_back(row);
  return rows;
}

inline bool copies_a_target(dataset const& data, std::size_t column) {
  for (std::size_t t = 0; t < data.target_names.size() && data.rows() >= 20; ++t) {
    std::size_t r = 0;
    while (r < data.rows() && data.row(r)[column] == data.targets_of(r)[t]) ++r;
    if (r == data.rows()) return true;
  }
  return false;
}

inline telling tells_classes(dataset const& data, std::size_t column,
                             std::span<std::uint32_t const> among) {
  std::vector<std::size_t> sizes(data.class_names.size());
  for (std::uint32_t const row : among) ++sizes[data.labels[row]];
  std::size_t const rows = among.size();
  std::size_t const to_gain = rows - std::ranges::max(sizes);
  if (rows < 20 || to_gain < 5) return telling::no;
  std::size_t const allowed = to_gain / 100;

  // The errors in a part of the rows are no more than in all, and clear most columns.
  row_list part;
  for (std::size_t r = 0; r < rows; r += 16) part.push_back(among[r]);
  if (best_rule(data, column, part).errors > allowed) return telling::no;

  // So are the changes within a range of values, which clear measurements that seldom repeat.
  if (!data.categories.contains(column)) {
    auto const low = best_rule(data, column, lowest_rows(data, column, among, part));
    if (low.errors + low.changes >= allowed + sizes.size()) return telling::no;
  }

  auto const rule = best_rule(data, column, among);
  if (rule.errors > allowed) return telling::no;
  if (data.categories.contains(column))
    return 10 * rule.lone <= rows && 2 * rule.lone <= to_gain ? telling::surely : telling::no;
  if (rule.errors + rule.changes >= allowed + sizes.size()) return telling::no;
  return rule.values <= sizes.size() || rows >= rows_to_be_sure ? telling::surely
                                                                : telling::perhaps;
}

}  // namespace detail

/// Whether a column alone gives the answer: it copies a target, or puts right 99% of the distinct
/// rows that the commonest class gets wrong. That is sure from 20 rows where the column is text or
/// has one value a class, and from 200 where it is a measurement.
inline telling gives_answer_away(dataset const& data, std::size_t column,
                                 std::span<std::uint32_t const> distinct) {
  if (data.labels.empty())
    return !data.targets.empty() && detail::copies_a_target(data, column) ? telling::surely
                                                                          : telling::no;
  if (distinct.size() < detail::rows_to_be_sure) {
    // Columns of few values allow only few distinct rows, and then repeats are evidence.
    auto const rule = detail::best_rule(data, column, distinct);
    if (rule.values <= data.class_names.size() || 4 * rule.values <= distinct.size())
      return detail::tells_classes(data, column, all_rows(data));
  }
  return detail::tells_classes(data, column, distinct);
}

/// Whether a column only groups the classes, as "is an attack" does the kinds of traffic: each
/// class has one value. An honest trait can do so in few rows, as feathers do in a small table of
/// animals, so 100 distinct rows must differ from the commonest value, and a class have 10 on
/// average.
inline bool follows_from_class(dataset const& data, std::size_t column,
                               std::span<std::uint32_t const> distinct) {
  if (data.labels.empty() || distinct.size() < 10 * data.class_names.size()) return false;
  std::vector<std::optional<float>> of_class(data.class_names.size());
  std::map<float, std::size_t> counts;
  std::size_t commonest = 0;
  for (std::uint32_t const row : distinct) {
    float const cell = data.row(row)[column];
    float const value = std::isnan(cell) ? std::numeric_limits<float>::infinity() : cell;
    if (std::exchange(of_class[data.labels[row]], value).value_or(value) != value) return false;
    commonest = std::max(commonest, ++counts[value]);
  }
  return distinct.size() - commonest >= 100;
}

}  // namespace hardwire
