#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/circuit/random.hpp>
#include <hardwire/data/dataset.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

namespace hardwire {

namespace detail {

struct labelled_value {
  float value = 0;
  std::uint32_t label = 0;
};

/// The positions at which at most `levels` parts of a sorted column start, then its size. The parts
/// are as equal as ties allow.
inline std::vector<std::size_t> quantile_cuts(std::span<labelled_value const> sorted,
                                              std::size_t levels) {
  std::vector<std::size_t> steps;  // Where the value changes.
  for (std::size_t i = 1; i < sorted.size(); ++i)
    if (sorted[i - 1].value < sorted[i].value) steps.push_back(i);

  std::vector<std::size_t> cuts{0};
  auto next = steps.begin();
  for (std::size_t parts = std::min(levels, steps.size() + 1); parts > 1; --parts) {
    std::size_t const ideal = cuts.back() + (sorted.size() - cuts.back()) / parts;
    // The steps after this one are needed by the cuts still to come.
    auto const last = steps.end() - static_cast<std::ptrdiff_t>(parts - 1);
    auto cut = std::lower_bound(next, last, ideal);
    if (cut != next && cut[-1] + *cut > 2 * ideal) --cut;
    cuts.push_back(*cut);
    next = cut + 1;
  }
  cuts.push_back(sorted.size());
  return cuts;
}

/// Finds where one cut through sorted values tells most about their classes. A reward for equal
/// parts keeps it near the middle in a column that matters only together with others.
class cut_finder {
 public:
  explicit cut_finder(std::size_t classes) : below_(classes), above_(classes) {}

  /// The values must not all be equal.
  std::size_t operator()(std::span<labelled_value const> sorted) {
    constexpr double evenness = 0.1;
    for (auto n = static_cast<double>(n_log_n_.size()); n_log_n_.size() <= sorted.size(); ++n)
      n_log_n_.push_back(n * std::log(n));
    for (labelled_value const& v : sorted) below_[v.label] = above_[v.label] = 0;
    for (labelled_value const& v : sorted) ++above_[v.label];
    double purity = 0;  // The sum of n log n over both parts' classes, less a constant.
    double best_worth = -std::numeric_limits<double>::infinity();
    std::size_t best = 0;
    for (std::size_t cut = 1; cut < sorted.size(); ++cut) {
      std::size_t const below = ++below_[sorted[cut - 1].label];
      std::size_t const above = --above_[sorted[cut - 1].label];
      purity += n_log_n_[below] - n_log_n_[below - 1] + n_log_n_[above] - n_log_n_[above + 1];
      double const worth =
          purity - (1 + evenness) * (n_log_n_[cut] + n_log_n_[sorted.size() - cut]);
      if (sorted[cut - 1].value == sorted[cut].value || worth <= best_worth) continue;
      best_worth = worth;
      best = cut;
    }
    return best;
  }

 private:
  std::vector<std::size_t> below_;
  std::vector<std::size_t> above_;
  std::vector<double> n_log_n_{0};
};

/// Midway between two values, so that rounding in a file moves none across it.
inline float threshold_at(std::span<labelled_value const> sorted, std::size_t cut) {
  float const lower = sorted[cut - 1].value;
  float const upper = sorted[cut].value;
  float const middle = std::midpoint(lower, upper);
  return middle > lower ? middle : upper;
}

/// `enough` of the first values of `value_at`, sorted, without NaN and with infinities clamped. A
/// sample fixes thresholds, but only a full search shows that a column is constant.
inline std::vector<labelled_value> sorted_sample(std::size_t count, std::size_t enough,
                                                 std::invocable<std::size_t> auto const& value_at) {
  constexpr float largest = std::numeric_limits<float>::max();
  std::vector<labelled_value> values;
  bool varies = false;
  for (std::size_t i = 0; i < count && (values.size() < enough || !varies); ++i) {
    labelled_value const next = value_at(i);
    if (std::isnan(next.value)) continue;
    values.push_back({std::clamp(next.value, -largest, largest), next.label});
    varies = varies || values.back().value != values.front().value;
  }
  std::ranges::sort(values, {}, &labelled_value::value);
  return values;
}

inline std::vector<float> fit_thresholds(std::span<labelled_value const> sorted, std::size_t levels,
                                         cut_finder& best_cut) {
  auto cuts = quantile_cuts(sorted, levels);
  for (int sweep = 0; sweep < 4; ++sweep)
    for (std::size_t i = 1; i + 1 < cuts.size(); ++i)
      cuts[i] = cuts[i - 1] + best_cut(sorted.subspan(cuts[i - 1], cuts[i + 1] - cuts[i - 1]));
  std::vector<float> thresholds;
  for (std::size_t i = 1; i + 1 < cuts.size(); ++i)
    thresholds.push_back(threshold_at(sorted, cuts[i]));
  return thresholds;
}

}  // namespace detail

/// One code of `bits` bits a column, from the given rows alone. Thresholds start at the quantiles
/// and move to where they best part the classes, if there are any. Only the order of values counts,
/// not units or heavy tails. A missing cell reads as the median, and a constant column as code 0.
inline owned_encoder fit_encoder(dataset const& data, std::span<std::uint32_t const> rows,
                                 std::uint32_t bits, row_scaling scaling = row_scaling::none) {
  std::size_t const levels = std::size_t{1} << bits;
  std::size_t const enough = std::max<std::size_t>(8192, 32 * levels);
  std::vector<std::uint32_t> order(rows.begin(), rows.end());
  generator{0}.shuffle(order);

  owned_encoder fitted{.columns = static_cast<std::uint32_t>(data.columns), .scaling = scaling};
  std::vector<float> factors;
  factors.reserve(order.size());
  for (std::uint32_t const row : order) factors.push_back(row_scale(scaling, data.row(row)));
  detail::cut_finder best_cut(std::max<std::size_t>(1, data.class_names.size()));
  for (std::uint32_t column = 0; column < fitted.columns; ++column) {
    auto const values = detail::sorted_sample(order.size(), enough, [&](std::size_t i) {
      return detail::labelled_value{data.row(order[i])[column] * factors[i],
                                    data.labels.empty() ? 0 : data.labels[order[i]]};
    });
    fitted.add_input(column, detail::fit_thresholds(values, levels, best_cut),
                     values.empty() ? 0 : values[values.size() / 2].value);
  }
  return fitted;
}

/// For rows that are to be rebuilt as shares of their sum, where a value matters by its size and
/// not by its rank. Every column's code is the rounded square root of its value, from 0 to 2.
inline owned_encoder share_encoder(std::uint32_t columns, std::uint32_t bits, row_scaling scaling) {
  std::vector<float> thresholds((std::size_t{1} << bits) - 1);
  for (std::size_t i = 0; i < thresholds.size(); ++i) {
    float const root = (static_cast<float>(i) + 0.5F) / static_cast<float>(thresholds.size());
    thresholds[i] = 2 * root * root;
  }
  owned_encoder made{.columns = columns, .scaling = scaling};
  for (std::uint32_t column = 0; column < columns; ++column) made.add_input(column, thresholds, 0);
  return made;
}

}  // namespace hardwire
