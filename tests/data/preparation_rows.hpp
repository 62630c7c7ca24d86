#pragma once

#include "support/blobs.hpp"

#include <hardwire/data/select.hpp>
#include <hardwire/data/split.hpp>

#include <cstddef>
#include <vector>

namespace hardwire::testing {

/// Two classes, of which the second has about a tenth of the rows.
inline dataset lopsided(std::size_t rows, std::size_t columns, std::uint64_t seed) {
  dataset const even = blobs(2 * rows, columns, 2, seed);
  row_list kept = all_rows(even);
  std::erase_if(kept, [&](std::uint32_t r) { return even.labels[r] == 1 && r % 9 != 0; });
  return select_rows(even, kept);
}

inline std::vector<std::size_t> class_sizes(dataset const& data, row_list const& rows) {
  std::vector<std::size_t> sizes(data.class_names.size());
  for (std::uint32_t const row : rows) ++sizes[data.labels[row]];
  return sizes;
}

}  // namespace hardwire::testing
