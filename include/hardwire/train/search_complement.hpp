#pragma once

#include <hardwire/data/accuracy.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hardwire::train {

/// The share of rows that are right or, if `is_balanced`, its mean over the classes that occur.
inline double share_right(std::span<std::uint32_t const> chosen,
                          std::span<std::uint32_t const> labels, bool is_balanced) {
  if (!is_balanced || labels.empty()) return count_matches(chosen, labels).accuracy();
  std::vector<tally> classes(std::ranges::max(labels) + 1);
  for (std::size_t row = 0; row < labels.size(); ++row)
    classes[labels[row]] += {chosen[row] == labels[row] ? 1U : 0U, 1};
  std::erase(classes, tally{});
  double sum = 0;
  for (tally const& one : classes) sum += one.accuracy();
  return sum / static_cast<double>(classes.size());
}

/// A classifier joins those chosen before it, and the sum of their scores then does this well.
struct complement_step {
  std::size_t member = 0;
  double together = 0;

  bool operator==(complement_step const&) const = default;
};

/// Greedy forward selection among classifiers, each given by its row-major scores of the same
/// rows. It adds whichever makes the `share_right` of the summed scores largest, the first on a
/// tie, until none raises it or `most` are chosen.
inline std::vector<complement_step> pick_complements(
    std::span<std::span<std::int32_t const> const> scores, std::span<std::uint32_t const> labels,
    std::size_t most, bool is_balanced = false) {
  std::vector<complement_step> chosen;
  if (scores.empty() || labels.empty()) return chosen;
  std::size_t const classes = scores.front().size() / labels.size();
  std::vector<std::int64_t> sum(scores.front().size());
  std::vector<std::uint32_t> decided(labels.size());
  auto const share_with = [&](std::span<std::int32_t const> more) {
    for (std::size_t row = 0; row < labels.size(); ++row) {
      auto const total = [&](std::size_t c) {
        return sum[row * classes + c] + more[row * classes + c];
      };
      std::size_t best = 0;
      for (std::size_t c = 1; c < classes; ++c)
        if (total(c) > total(best)) best = c;
      decided[row] = static_cast<std::uint32_t>(best);
    }
    return share_right(decided, labels, is_balanced);
  };
  while (chosen.size() < most) {
    complement_step best{scores.size(), chosen.empty() ? 0 : chosen.back().together};
    for (std::size_t i = 0; i < scores.size(); ++i) {
      if (std::ranges::count(chosen, i, &complement_step::member) > 0) continue;
      if (double const share = share_with(scores[i]); share > best.together) best = {i, share};
    }
    if (best.member == scores.size()) break;
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += scores[best.member][i];
    chosen.push_back(best);
  }
  return chosen;
}

}  // namespace hardwire::train
