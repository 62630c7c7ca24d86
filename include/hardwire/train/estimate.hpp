#pragma once

#include <hardwire/data/accuracy.hpp>

#include <cmath>
#include <cstdint>
#include <span>

namespace hardwire::train {

/// A mean over rows.
struct estimate {
  double mean = 0;
  double standard_error = 0;
};

/// The share of rows whose chosen class is their label.
inline estimate estimate_accuracy(std::span<std::uint32_t const> chosen,
                                  std::span<std::uint32_t const> labels) {
  double const right = count_matches(chosen, labels).accuracy();
  return {right, std::sqrt(right * (1 - right) / static_cast<double>(labels.size()))};
}

}  // namespace hardwire::train
