#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/io/csv_columns.hpp>
#include <hardwire/io/csv_layout.hpp>
#include <hardwire/io/schema.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Decides which columns of a CSV file are a regression's targets.
namespace hardwire::io::detail {

inline std::vector<std::string> split_at(std::string_view list, char mark) {
  std::vector<std::string> items;
  for (std::size_t first = 0; first <= list.size();) {
    std::size_t const end = std::min(list.find(mark, first), list.size());
    items.emplace_back(trimmed(list.substr(first, end - first)));
    first = end + 1;
  }
  return items;
}

inline std::vector<std::string> split_at_commas(std::string_view list) {
  return split_at(list, ',');
}

inline column_plan plan_with_targets(csv_layout const& layout, std::vector<std::size_t> targets) {
  std::vector<bool> is_target(layout.width);
  for (std::size_t const column : targets) is_target[column] = true;
  column_plan plan{.targets = std::move(targets)};
  for (std::size_t c = layout.margin; c < layout.width; ++c)
    if (!is_target[c]) plan.features.push_back(c);
  return plan;
}

/// `list` is what --label gave: one column, whose name may hold commas, or several.
inline column_plan choose_targets(std::string const& file, csv_layout const& layout,
                                  std::string const& list) {
  if (list.empty()) return plan_with_targets(layout, {default_label(file, layout)});
  if (auto const whole = column_named(file, layout, list))
    return plan_with_targets(layout, {*whole});
  std::vector<std::size_t> targets;
  for (std::string const& item : split_at_commas(list)) {
    std::size_t const column = chosen_column(file, layout, item);
    if (std::ranges::count(targets, column) != 0)
      throw error(fmt::format("{}: --label lists {} twice", file, column_in_words(layout, column)));
    targets.push_back(column);
  }
  return plan_with_targets(layout, std::move(targets));
}

/// Each target's place among the columns that are read.
inline std::vector<std::size_t> target_positions(column_plan const& plan) {
  std::vector<std::size_t> read = plan.features;
  read.insert(read.end(), plan.targets.begin(), plan.targets.end());
  std::ranges::sort(read);
  std::vector<std::size_t> positions;
  positions.reserve(plan.targets.size());
  for (std::size_t const column : plan.targets)
    positions.push_back(
        static_cast<std::size_t>(std::ranges::lower_bound(read, column) - read.begin()));
  return positions;
}

inline std::size_t position_of_target(schema const& wanted, std::size_t target) {
  return wanted.target_positions.empty() ? wanted.columns + target
                                         : wanted.target_positions[target];
}

inline column_plan match_targets_by_name(std::string const& file, csv_layout const& layout,
                                         schema const& wanted, bool reads_targets) {
  std::size_t const count = wanted.target_names.size();
  std::vector<std::optional<std::size_t>> target_at(wanted.columns + count);
  for (std::size_t t = 0; t < count; ++t) target_at[position_of_target(wanted, t)] = t;
  header_names names(layout);
  column_plan plan;
  std::vector<std::optional<std::size_t>> found(count);
  for (auto const target : target_at) {
    if (target)
      found[*target] = names.claim(wanted.target_names[*target]);
    else
      plan.features.push_back(names.claim_feature(file, wanted, plan.features.size()));
  }
  if (count == 1 && !found[0]) found[0] = names.leftover_label();
  if (!reads_targets ||
      std::ranges::count(found, std::optional<std::size_t>()) == std::ssize(found))
    return plan;
  for (std::size_t t = 0; auto const column : found) {
    if (!column)
      throw error(fmt::format("{}: the header has no column {}, one of the model's {} targets",
                              file, in_quotes(wanted.target_names[t]), count));
    plan.targets.push_back(*column);
    ++t;
  }
  return plan;
}

/// A file has all of a model's targets or none.
inline column_plan match_targets(std::string const& file, csv_layout const& layout,
                                 schema const& wanted, bool reads_targets) {
  if (!layout.names.empty() && !wanted.column_names.empty())
    return match_targets_by_name(file, layout, wanted, reads_targets);
  std::size_t const count = wanted.target_names.size();
  std::vector<std::size_t> answers(count);
  for (std::size_t t = 0; t < count; ++t) answers[t] = position_of_target(wanted, t);
  std::ranges::sort(answers);
  std::vector<std::size_t> const columns = unskipped_columns(file, layout, wanted, answers);
  std::size_t const width = columns.size();
  std::vector<std::size_t> targets;
  if (auto const named = count == 1 ? only_column(file, layout, is_label_name) : std::nullopt)
    targets.push_back(*named);
  bool const is_presumed = targets.empty() && width == wanted.columns + count;
  for (std::size_t t = 0; is_presumed && t < count; ++t)
    targets.push_back(columns[position_of_target(wanted, t)]);
  column_plan plan = plan_with_targets(layout, std::move(targets));
  std::erase_if(plan.features,
                [&](std::size_t c) { return !std::ranges::binary_search(columns, c); });
  if (plan.features.size() != wanted.columns)
    throw error(
        fmt::format("{}: rows have {} columns{}, but the model reads {} ({} with its targets)",
                    file, plan.features.size(), plan.targets.empty() ? "" : " beside the target",
                    wanted.columns, wanted.columns + count));
  if (!reads_targets) plan.targets.clear();
  plan.may_start_with_index = is_presumed && !reads_targets && wanted.skipped_columns.empty() &&
                              plan.features[0] == layout.margin;
  return plan;
}

}  // namespace hardwire::io::detail
