#pragma once

#include <hardwire/data/accuracy.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hardwire::train {

/// A classifier joins those chosen before it, and the sum of their scores then does this well.
struct complement_step {
  std::size_t member = 0;
  tally together;

  bool operator==(complement_step const&) const = default;
};

/// Greedy forward selection among classifiers, each given by its row-major scores of the same
/// rows. It adds whichever makes the summed scores right on most rows, the first on a tie, until
/// none adds a row or `most` are chosen.
inline std::vector<complement_step> pick_complements(
    std::span<std::span<std::int32_t const> const> scores, std::span<std::uint32_t const> labels,
    std::size_t most) {
  std::vector<complement_step> chosen;
  if (scores.empty() || labels.empty()) return chosen;
  std::size_t const classes = scores.front().size() / labels.size();
  std::vector<std::int64_t> sum(scores.front().size());
  auto const correct_with = [&](std::span<std::int32_t const> more) {
    std::size_t correct = 0;
    for (std::size_t row = 0; row < labels.size(); ++row) {
      auto const total = [&](std::size_t c) {
        return sum[row * classes + c] + more[row * classes + c];
      };
      std::size_t best = 0;
      for (std::size_t c = 1; c < classes; ++c)
        if (total(c) > total(best)) best = c;
      if (best == labels[row]) ++correct;
    }
    return correct;
  };
  while (chosen.size() < most) {
    complement_step best{scores.size(), chosen.empty() ? tally{} : chosen.back().together};
    for (std::size_t i = 0; i < scores.size(); ++i) {
      if (std::ranges::count(chosen, i, &complement_step::member) > 0) continue;
      if (std::size_t const correct = correct_with(scores[i]); correct > best.together.correct)
        best = {i, {correct, labels.size()}};
    }
    if (best.member == scores.size()) break;
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += scores[best.member][i];
    chosen.push_back(best);
  }
  return chosen;
}

}  // namespace hardwire::train
