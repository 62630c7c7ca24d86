#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/io/classes.hpp>
#include <hardwire/io/csv_columns.hpp>
#include <hardwire/io/csv_layout.hpp>
#include <hardwire/io/csv_targets.hpp>
#include <hardwire/io/schema.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

// Labels that are more than one column among the rest: one-hot columns, and arrays of their own.
namespace hardwire::io::detail {

/// What --label means where it is not given; empty where `default_label` is to choose.
inline std::string evident_label(csv_layout const& layout, bool has_classes) {
  if (layout.answers > 0) {
    std::vector<std::size_t> positions(layout.answers);
    std::iota(positions.begin(), positions.end(), layout.width - layout.answers + 1);
    return fmt::format("{}", fmt::join(positions, ","));
  }
  // The published jet sets end in j_undef or j_index, which would pass for the label.
  std::string const jets = "j_g,j_q,j_w,j_z,j_t";
  auto const is_here = [&](std::string const& n) {
    return std::ranges::count(layout.names, n) > 0;
  };
  return has_classes && std::ranges::all_of(split_at_commas(jets), is_here) &&
                 std::ranges::none_of(layout.names, is_label_name)
             ? jets
             : "";
}

/// The place in `columns` of the only 1 among 0s.
inline std::optional<std::size_t> hot_column(csv_row const& row,
                                             std::vector<std::size_t> const& columns) {
  std::optional<std::size_t> hot;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    auto const value = parse_feature(row[columns[i]]);
    if (value == 0.0) continue;
    if (value != 1.0 || hot) return std::nullopt;
    hot = i;
  }
  return hot;
}

/// A model's `label_name` for one-hot columns: their names, or with no header their positions.
inline std::string one_hot_name(csv_layout const& layout, std::vector<std::size_t> const& columns) {
  std::string name;
  for (std::size_t const c : columns)
    name += (name.empty() ? "" : ",") +
            (layout.names.empty() ? std::to_string(c + 1) : layout.names[c]);
  return name;
}

/// The features beside the label's columns that are more of the same one-hot group, and so tell
/// the class together though none does alone.
inline std::vector<std::size_t> further_one_hot(dataset const& data, column_plan const& plan) {
  if (!plan.label) return {};
  bool const is_group = !plan.one_hot.empty();
  std::vector<bool> is_hot(data.rows(), true);
  if (!is_group) {
    std::vector<std::optional<double>> values;
    for (std::string const& name : data.class_names) {
      values.push_back(parse_feature(name));
      if (values.back() != 0.0 && values.back() != 1.0) return {};
    }
    for (std::size_t r = 0; r < data.rows(); ++r) is_hot[r] = values[data.labels[r]] == 1.0;
  }
  std::vector<std::size_t> found;
  auto const joins = [&](std::size_t f) {
    for (std::size_t r = 0; r < data.rows(); ++r)
      if (float const v = data.row(r)[f]; v != 0 && (v != 1 || is_hot[r])) return false;
    for (std::size_t r = 0; r < data.rows(); ++r) is_hot[r] = is_hot[r] || data.row(r)[f] == 1;
    found.push_back(f);
    return true;
  };
  auto const is_whole = [&] { return std::ranges::count(is_hot, false) == 0; };
  // Before a group, a column of zeros is as likely a feature: the last pixel of an image.
  auto const after = static_cast<std::size_t>(std::ranges::lower_bound(plan.features, *plan.label) -
                                              plan.features.begin());
  for (std::size_t f = after; f < data.columns && joins(f);) ++f;
  for (std::size_t f = after; f > 0 && !is_whole() && joins(f - 1);) --f;
  // One such column is the label restated, which is judged with other leaks.
  return is_whole() && (is_group || found.size() > 1) ? found : std::vector<std::size_t>();
}

/// Of a later file whose labels are an array of their own.
inline column_plan match_beside_answers(std::string const& file, csv_layout layout, schema wanted,
                                        bool reads_answers) {
  std::size_t const count = layout.answers;
  layout.width -= count;
  std::vector<std::size_t> places;
  places.reserve(wanted.target_names.size() + 1);
  for (std::size_t t = 0; t < wanted.target_names.size(); ++t)
    places.push_back(position_of_target(wanted, t));
  if (wanted.label_position) places.push_back(*wanted.label_position);
  column_plan plan;
  if (!layout.names.empty() && !wanted.column_names.empty()) {
    header_names names(layout);
    for (std::size_t f = 0; f < wanted.columns; ++f)
      plan.features.push_back(names.claim_feature(file, wanted, f));
  } else if (layout.width == wanted.columns) {
    plan = all_columns_but(layout, {});
  } else if (layout.width == wanted.columns + wanted.skipped_columns.size()) {
    for (std::size_t place = 0, among_read = 0, next = 0; next < layout.width; ++place) {
      if (std::ranges::binary_search(wanted.skipped_columns, place))
        ++next;
      else if (std::ranges::count(places, among_read++) == 0)
        plan.features.push_back(next++);
    }
  }
  if (plan.features.size() != wanted.columns)
    throw error(fmt::format("{}: rows have {} columns beside the labels, but the model reads {}",
                            file, layout.width, wanted.columns));
  if (wanted.target_names.empty()) {
    plan.label = layout.width;
  } else if (reads_answers) {
    if (count != wanted.target_names.size())
      throw error(fmt::format("{}: rows have {} targets, but the model gives {}", file, count,
                              wanted.target_names.size()));
    for (std::size_t t = 0; t < count; ++t) plan.targets.push_back(layout.width + t);
  }
  return plan;
}

/// Finds the one-hot columns of a model that was trained on such.
inline void match_one_hot(std::string const& file, csv_layout const& layout, schema const& wanted,
                          column_plan& plan) {
  if (wanted.label_name.find(',') == std::string::npos) return;
  std::vector<std::string> const items = split_at_commas(wanted.label_name);
  bool const by_name = !layout.names.empty() && !wanted.column_names.empty();
  if (by_name ? plan.label.has_value()
              : layout.width - layout.margin != wanted.columns + 1 + wanted.skipped_columns.size())
    return;
  // The name of a single column may hold commas too.
  if (!wanted.column_names.empty() &&
      !std::ranges::all_of(wanted.class_names, [&](std::string const& name) {
        return std::ranges::count(items, name, class_name) > 0;
      }))
    return;
  plan.presumed_label.reset();
  plan.label.reset();
  for (std::string const& item : items) {
    auto column = column_named(file, layout, item);
    if (auto const position = parse_count(item).value_or(0);
        wanted.column_names.empty() && position >= 1 && position <= layout.width - layout.margin)
      column = layout.margin + position - 1;
    if (!column) return plan.one_hot.clear();
    plan.one_hot.push_back(*column);
    plan.one_hot_classes.push_back(
        wanted.column_names.empty() ? std::to_string(plan.one_hot_classes.size()) : item);
  }
  plan.label = plan.one_hot[0];
}

/// What each column of a file to test or predict on is for.
inline column_plan match_later_rows(std::string const& file, csv_layout const& layout,
                                    schema const& wanted, bool reads_answers) {
  if (layout.answers > 0) return match_beside_answers(file, layout, wanted, reads_answers);
  if (!wanted.target_names.empty()) return match_targets(file, layout, wanted, reads_answers);
  column_plan plan = match_columns(file, layout, wanted);
  match_one_hot(file, layout, wanted, plan);
  return plan;
}

}  // namespace hardwire::io::detail
