#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/circuit/random.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/data/fit_encoder.hpp>

#include <boost/math/distributions/normal.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <vector>

namespace hardwire {

struct thermometer_params {
  std::uint32_t thresholds = 1;
  hardwire::spacing spacing = spacing::gaussian;
  bool is_shared = false;  ///< One set of thresholds for all columns, as for an image's pixels.
  bool moves_idle = true;  ///< Otherwise such thresholds are left out.
};

namespace detail {

/// Linear or Gaussian thresholds as their formulas give them, from the finite values.
inline std::vector<float> spaced_thresholds(std::span<labelled_value const> sorted,
                                            thermometer_params const& params) {
  constexpr double largest = std::numeric_limits<float>::max();
  while (!sorted.empty() && sorted.front().value == -largest) sorted = sorted.subspan(1);
  while (!sorted.empty() && sorted.back().value == largest)
    sorted = sorted.first(sorted.size() - 1);
  if (sorted.empty()) return {};
  auto const count = static_cast<double>(sorted.size());
  double mean = 0;
  double variance = 0;
  for (labelled_value const& v : sorted) mean += v.value / count;
  for (labelled_value const& v : sorted) variance += (v.value - mean) * (v.value - mean) / count;
  std::vector<float> thresholds;
  for (std::uint32_t i = 1; i <= params.thresholds; ++i) {
    double const share = i / (params.thresholds + 1.0);
    double const at = params.spacing == spacing::linear
                          ? std::lerp(sorted.front().value, sorted.back().value, share)
                          : mean + std::sqrt(variance) * quantile(boost::math::normal{}, share);
    thresholds.push_back(static_cast<float>(std::clamp(at, -largest, largest)));
  }
  return thresholds;
}

/// Where the fullest part that is not constant is best halved; 0 if there is none.
inline std::size_t next_cut(std::span<labelled_value const> sorted,
                            std::map<std::size_t, float> const& cuts) {
  std::span<labelled_value const> fullest;
  std::size_t start = 0;
  auto const offer = [&](std::size_t end) {
    if (end - start > fullest.size() && sorted[start].value < sorted[end - 1].value)
      fullest = sorted.subspan(start, end - start);
    start = end;
  };
  for (auto const& cut : cuts) offer(cut.first);
  offer(sorted.size());
  if (fullest.empty()) return 0;
  return static_cast<std::size_t>(fullest.data() - sorted.data()) + quantile_cuts(fullest, 2)[1];
}

inline std::vector<float> thermometer_thresholds(std::span<labelled_value const> sorted,
                                                 thermometer_params const& params) {
  std::map<std::size_t, float> cuts;  // By the number of values below.
  if (params.spacing == spacing::quantile) {
    for (std::size_t const cut : quantile_cuts(sorted, params.thresholds + 1))
      if (cut > 0 && cut < sorted.size()) cuts[cut] = threshold_at(sorted, cut);
  } else {
    for (float const at : spaced_thresholds(sorted, params)) {
      auto const above = std::ranges::lower_bound(sorted, at, {}, &labelled_value::value);
      if (above != sorted.begin() && above != sorted.end())
        cuts.emplace(static_cast<std::size_t>(above - sorted.begin()), at);
    }
  }
  while (params.moves_idle && cuts.size() < params.thresholds) {
    std::size_t const cut = next_cut(sorted, cuts);
    if (cut == 0) break;
    cuts[cut] = threshold_at(sorted, cut);
  }
  std::vector<float> thresholds;
  thresholds.reserve(params.thresholds);
  for (auto const& cut : cuts) thresholds.push_back(cut.second);
  if (!params.moves_idle || cuts.empty()) return thresholds;
  for (std::size_t i = 0; thresholds.size() < params.thresholds; ++i)
    thresholds.push_back(thresholds[i]);
  std::ranges::sort(thresholds);
  return thresholds;
}

}  // namespace detail

/// One code a column, from a sample of the given rows alone. A threshold that would part no values,
/// or the same as another, halves the fullest part instead. Where a column has too few distinct
/// values for that, its thresholds repeat, so that more filters see them. A missing cell reads as
/// the median, and a constant column as code 0.
inline owned_encoder fit_thermometer(dataset const& data, std::span<std::uint32_t const> rows,
                                     thermometer_params const& params) {
  constexpr std::size_t enough = 8192;
  std::vector<std::uint32_t> order(rows.begin(), rows.end());
  generator{0}.shuffle(order);
  owned_encoder fitted{.columns = static_cast<std::uint32_t>(data.columns)};
  std::size_t const width = params.is_shared ? data.columns : 1;
  for (std::size_t first = 0; first < data.columns; first += width) {
    auto const values = detail::sorted_sample(
        order.size() * width, std::max(enough, 256 * width), [&](std::size_t i) {
          return detail::labelled_value{data.row(order[i / width])[first + i % width]};
        });
    auto const thresholds = detail::thermometer_thresholds(values, params);
    for (std::size_t column = first; column < first + width; ++column)
      fitted.add_input(static_cast<std::uint32_t>(column), thresholds,
                       values.empty() ? 0 : values[values.size() / 2].value);
  }
  return fitted;
}

}  // namespace hardwire
