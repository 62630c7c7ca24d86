#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/circuit/random.hpp>
#include <hardwire/data/dataset.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

namespace hardwire {

/// At most `levels - 1` rising thresholds that cut sorted values into parts as equal as their ties
/// allow. Each lies midway between two values, so that rounding in a file moves none across it.
inline std::vector<float> quantile_thresholds(std::span<float const> sorted, std::size_t levels) {
  std::vector<std::size_t> steps;  // Where the value changes.
  for (std::size_t i = 1; i < sorted.size(); ++i)
    if (sorted[i - 1] < sorted[i]) steps.push_back(i);

  std::vector<float> thresholds;
  std::size_t begin = 0;
  auto next = steps.begin();
  for (std::size_t parts = std::min(levels, steps.size() + 1); parts > 1; --parts) {
    std::size_t const ideal = begin + (sorted.size() - begin) / parts;
    // The steps after this one are needed by the thresholds still to come.
    auto const last = steps.end() - static_cast<std::ptrdiff_t>(parts - 1);
    auto cut = std::lower_bound(next, last, ideal);
    if (cut != next && cut[-1] + *cut > 2 * ideal) --cut;
    float const middle = std::midpoint(sorted[*cut - 1], sorted[*cut]);
    thresholds.push_back(middle > sorted[*cut - 1] ? middle : sorted[*cut]);
    begin = *cut;
    next = cut + 1;
  }
  return thresholds;
}

/// One code of `bits` bits a column, from the given rows alone. Quantiles make it blind to units
/// and to heavy tails. A missing cell reads as the median, and a constant column as code 0.
inline owned_encoder fit_encoder(dataset const& data, std::span<std::uint32_t const> rows,
                                 std::uint32_t bits) {
  std::size_t const levels = std::size_t{1} << bits;
  std::size_t const enough = std::max<std::size_t>(8192, 32 * levels);
  std::vector<std::uint32_t> order(rows.begin(), rows.end());
  generator{0}.shuffle(order);

  owned_encoder fitted{.columns = static_cast<std::uint32_t>(data.columns)};
  constexpr float largest = std::numeric_limits<float>::max();
  std::vector<float> values;
  for (std::uint32_t column = 0; column < fitted.columns; ++column) {
    values.clear();
    bool varies = false;
    // A sample fixes the quantiles, but only a full search shows that a column is constant.
    for (std::size_t i = 0; i < order.size() && (values.size() < enough || !varies); ++i) {
      float const value = data.row(order[i])[column];
      if (std::isnan(value)) continue;
      values.push_back(std::clamp(value, -largest, largest));
      varies = varies || values.back() != values.front();
    }
    std::sort(values.begin(), values.end());
    fitted.add_input(column, quantile_thresholds(values, levels),
                     values.empty() ? 0 : values[values.size() / 2]);
  }
  return fitted;
}

}  // namespace hardwire
