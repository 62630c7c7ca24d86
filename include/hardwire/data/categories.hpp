#pragma once

#include <hardwire/data/dataset.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

// Numbers a text column's categories so that thresholds on the number part the answers.
namespace hardwire {

namespace detail {

struct grouped_row {
  std::size_t group = 0;
  std::uint32_t row = 0;
};

/// The mean of `value` over the rows of each `key`.
std::vector<double> means_by(std::span<grouped_row const> rows, std::size_t keys, auto key,
                             auto value) {
  std::vector<double> sums(keys);
  std::vector<double> counts(keys);
  for (grouped_row const& r : rows) {
    sums[key(r)] += value(r);
    ++counts[key(r)];
  }
  for (std::size_t k = 0; k < keys; ++k) sums[k] /= std::max(counts[k], 1.0);
  return sums;
}

/// A group's mean first target, or its share of the second of two classes. With more classes it
/// is the group's place on the first axis of a correspondence analysis, by reciprocal averaging.
inline std::vector<double> group_scores(dataset const& data, std::span<grouped_row const> rows,
                                        std::size_t groups) {
  auto const group = [](grouped_row const& r) { return r.group; };
  if (!data.targets.empty())
    return means_by(rows, groups, group,
                    [&](grouped_row const& r) { return data.targets_of(r.row)[0]; });
  std::vector<double> scores(groups);
  if (data.labels.empty()) return scores;
  auto const label = [&](grouped_row const& r) { return data.labels[r.row]; };
  // Uneven, so that the middle class does not start as the mean of its neighbours.
  std::vector<double> of_class(data.class_names.size());
  for (std::size_t k = 0; k < of_class.size(); ++k) of_class[k] = std::sqrt(static_cast<double>(k));
  for (int round = of_class.size() > 2 ? 20 : 1; round > 0; --round) {
    scores = means_by(rows, groups, group, [&](auto const& r) { return of_class[label(r)]; });
    of_class =
        means_by(rows, of_class.size(), label, [&](auto const& r) { return scores[r.group]; });
    auto const [least, most] = std::ranges::minmax(of_class);
    if (most - least < 1e-12) break;
    for (double& score : of_class) score = (score - least) / (most - least);
  }
  return scores;
}

}  // namespace detail

/// The categories that occur in the given rows, with those of like answers side by side. Rare ones
/// are placed as one, since a place earned by a row or two would only spell out those rows' labels.
inline category_map order_categories(dataset const& data, std::span<std::uint32_t const> rows) {
  std::size_t const common = std::clamp<std::size_t>(rows.size() / 50, 1, 5);
  category_map ordered;
  for (auto const& text_column : data.categories) {
    std::size_t const column = text_column.first;
    std::vector<std::string> const& names = text_column.second;
    std::vector<detail::grouped_row> filled;
    std::vector<std::size_t> counts(names.size());
    for (std::uint32_t const row : rows) {
      float const value = data.row(row)[column];
      if (std::isnan(value)) continue;
      filled.push_back({static_cast<std::size_t>(value), row});
      ++counts[filled.back().group];
    }
    auto const group_of = [&](std::size_t c) { return counts[c] < common ? names.size() : c; };
    for (detail::grouped_row& r : filled) r.group = group_of(r.group);
    auto const scores = detail::group_scores(data, filled, names.size() + 1);

    std::vector<std::size_t> order(names.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::ranges::sort(order, {}, [&](std::size_t c) {
      return std::tuple(scores[group_of(c)], std::string_view(names[c]));
    });
    std::vector<std::string>& kept = ordered[column];
    for (std::size_t const c : order)
      if (counts[c] > 0) kept.push_back(names[c]);
  }
  return ordered;
}

/// The rows with their categories numbered as `wanted` has them; those that it lacks are missing.
/// Each fit numbers them anew, so rows in memory need this, with the model's `categories`, before
/// they meet the model's encoder.
inline dataset with_categories(dataset data, category_map const& wanted) {
  constexpr float missing = std::numeric_limits<float>::quiet_NaN();
  for (auto& [column, names] : data.categories) {
    auto const known = wanted.find(column);
    if (known == wanted.end()) continue;
    std::map<std::string_view, float> number_of;
    for (std::size_t c = 0; c < known->second.size(); ++c)
      number_of.emplace(known->second[c], static_cast<float>(c));
    std::vector<float> renumbered;
    for (std::string const& name : names)
      renumbered.push_back(number_of.try_emplace(name, missing).first->second);
    for (std::size_t i = column; i < data.values.size(); i += data.columns)
      if (!std::isnan(data.values[i]))
        data.values[i] = renumbered[static_cast<std::size_t>(data.values[i])];
    names = known->second;
  }
  return data;
}

}  // namespace hardwire
