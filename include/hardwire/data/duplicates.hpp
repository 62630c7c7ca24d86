#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/data/split.hpp>

#include <cstdint>
#include <span>
#include <unordered_set>
#include <vector>

namespace hardwire {

/// The first of each set of rows that have the same key and the same label or targets. Rows that
/// disagree on the answer all stay: choosing one would hide how noisy the answers are.
inline row_list without_duplicates(dataset const& data, row_list rows,
                                   std::span<std::uint64_t const> keys) {
  std::unordered_set<std::uint64_t> seen(rows.size());
  std::erase_if(rows, [&](std::uint32_t row) {
    std::uint64_t const answer = !data.labels.empty()    ? data.labels[row]
                                 : !data.targets.empty() ? row_hash(data.targets_of(row))
                                                         : 0;
    return !seen.insert(generator{keys[row]}.fork(answer).next()).second;
  });
  return rows;
}

/// Likewise, for rows that have the same features.
inline row_list without_duplicates(dataset const& data) {
  return without_duplicates(data, all_rows(data), row_hashes(data));
}

}  // namespace hardwire
