#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/reference.hpp>
#include <hardwire/data/coded_rows.hpp>

#include <cstddef>
#include <limits>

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

/// How many rows the circuit classifies rightly, by the reference evaluator.
inline tally count_correct(circuit const& c, coded_rows const& rows) {
  tally count{.samples = rows.rows()};
  for (std::size_t i = 0; i < rows.rows(); ++i)
    if (reference::predict(c, rows.row(i)) == rows.labels[i]) ++count.correct;
  return count;
}

}  // namespace hardwire
