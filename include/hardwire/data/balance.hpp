#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/data/split.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

// Changes the sizes of classes. Each call sees the rows of one side of a split, and gives rows of
// that side alone.
namespace hardwire {

inline std::vector<row_list> rows_by_class(dataset const& data,
                                           std::span<std::uint32_t const> rows) {
  std::vector<row_list> classes(data.class_names.size());
  for (std::uint32_t const row : rows) classes[data.labels[row]].push_back(row);
  return classes;
}

inline std::size_t largest_size(std::span<row_list const> classes) {
  std::size_t largest = 0;
  for (row_list const& members : classes) largest = std::max(largest, members.size());
  return largest;
}

/// The rows, then copies that bring each class to the size of the largest. A class's rows are
/// copied equally often, to within one.
inline row_list oversample(dataset const& data, row_list rows, generator random) {
  auto classes = rows_by_class(data, rows);
  std::size_t const largest = largest_size(classes);
  for (row_list& members : classes) {
    random.shuffle(members);
    for (std::size_t i = members.size(); !members.empty() && i < largest; ++i)
      rows.push_back(members[i % members.size()]);
  }
  return rows;
}

/// The most rows whose classes stand in the ratio, which has one positive number a class. No row
/// is repeated, and a class that has no rows is passed over.
inline row_list cut_to_ratio(dataset const& data, std::span<std::uint32_t const> rows,
                             std::span<double const> ratio, generator random) {
  auto classes = rows_by_class(data, rows);
  double unit = std::numeric_limits<double>::infinity();
  for (std::size_t k = 0; k < classes.size(); ++k)
    if (!classes[k].empty())
      unit = std::min(unit, static_cast<double>(classes[k].size()) / ratio[k]);
  row_list kept;
  for (std::size_t k = 0; k < classes.size(); ++k) {
    if (classes[k].empty()) continue;
    random.shuffle(classes[k]);
    auto const size = static_cast<std::size_t>(std::llround(unit * ratio[k]));
    classes[k].resize(std::clamp<std::size_t>(size, 1, classes[k].size()));
    kept.insert(kept.end(), classes[k].begin(), classes[k].end());
  }
  std::ranges::sort(kept);
  return kept;
}

/// As many rows of each class as the smallest has.
inline row_list undersample(dataset const& data, std::span<std::uint32_t const> rows,
                            generator random) {
  return cut_to_ratio(data, rows, std::vector<double>(data.class_names.size(), 1), random);
}

}  // namespace hardwire
