#pragma once

#include <hardwire/data/dataset.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// Parts of a data set, as data sets of their own.
namespace hardwire {

/// A copy of the given rows, in that order. A row may come more than once.
inline dataset select_rows(dataset const& data, std::span<std::uint32_t const> rows) {
  auto const gather = [&]<class T>(std::vector<T> const& from, std::size_t width) {
    std::vector<T> to;
    if (from.empty()) return to;
    to.reserve(rows.size() * width);
    for (std::uint32_t const row : rows)
      to.insert(to.end(), from.data() + row * width, from.data() + (row + 1) * width);
    return to;
  };
  return {.columns = data.columns,
          .values = gather(data.values, data.columns),
          .labels = gather(data.labels, 1),
          .column_names = data.column_names,
          .label_name = data.label_name,
          .class_names = data.class_names,
          .label_position = data.label_position,
          .targets = gather(data.targets, data.target_names.size()),
          .target_names = data.target_names,
          .target_positions = data.target_positions,
          .weights = gather(data.weights, 1),
          .categories = data.categories,
          .skipped_columns = data.skipped_columns,
          .has_column_order = data.has_column_order};
}

/// Keeps the given features, which must rise. Where columns stood in their file is not updated.
inline void keep_columns(dataset& data, std::span<std::size_t const> features) {
  if (features.size() == data.columns) return;
  std::size_t kept = 0;
  for (std::size_t first = 0; first < data.values.size(); first += data.columns)
    for (std::size_t const feature : features) data.values[kept++] = data.values[first + feature];
  data.values.resize(kept);
  std::vector<std::string> names;
  category_map categories;
  for (std::size_t i = 0; i < features.size(); ++i) {
    if (!data.column_names.empty()) names.push_back(data.column_names[features[i]]);
    if (auto const text = data.categories.find(features[i]); text != data.categories.end())
      categories[i] = std::move(text->second);
  }
  data.columns = features.size();
  data.column_names = std::move(names);
  data.categories = std::move(categories);
}

}  // namespace hardwire
