#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace hardwire {

struct tally {
  std::size_t correct = 0;
  std::size_t samples = 0;

  /// From 0 to 1; NaN without samples.
  double accuracy() const {
    return samples == 0 ? std::numeric_limits<double>::quiet_NaN()
                        : static_cast<double>(correct) / static_cast<double>(samples);
  }
  tally& operator+=(tally const& other) {
    correct += other.correct;
    samples += other.samples;
    return *this;
  }
  bool operator==(tally const&) const = default;
};

/// For each row of row-major scores, the class with the largest: the lowest on a tie.
inline std::vector<std::uint32_t> decide(std::span<float const> scores, std::size_t classes) {
  std::vector<std::uint32_t> chosen;
  for (std::size_t first = 0; first < scores.size(); first += classes) {
    auto const row = scores.subspan(first, classes);
    chosen.push_back(static_cast<std::uint32_t>(std::ranges::max_element(row) - row.begin()));
  }
  return chosen;
}

inline tally count_matches(std::span<std::uint32_t const> chosen,
                           std::span<std::uint32_t const> labels) {
  tally count{.samples = labels.size()};
  for (std::size_t i = 0; i < labels.size(); ++i)
    if (chosen[i] == labels[i]) ++count.correct;
  return count;
}

}  // namespace hardwire
