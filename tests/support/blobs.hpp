#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/dataset.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

namespace hardwire::testing {

/// Noisy rows in which every `classes`-th column is raised, starting at the row's label.
inline dataset blobs(std::size_t rows, std::size_t columns, std::uint32_t classes,
                     std::uint64_t seed) {
  generator random{seed};
  dataset data{.columns = columns};
  for (std::uint32_t c = 0; c < classes; ++c) data.class_names.push_back(std::to_string(c));
  for (std::size_t row = 0; row < rows; ++row) {
    data.labels.push_back(random.below(classes));
    for (std::size_t column = 0; column < columns; ++column)
      data.values.push_back(random.unit() + (column % classes == data.labels.back() ? 0.7F : 0));
  }
  return data;
}

inline dataset joined(dataset first, dataset const& second) {
  first.values.insert(first.values.end(), second.values.begin(), second.values.end());
  first.labels.insert(first.labels.end(), second.labels.begin(), second.labels.end());
  return first;
}

}  // namespace hardwire::testing
