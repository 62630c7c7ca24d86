#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/encoder.hpp>

#include <cstddef>
#include <cstdint>

namespace hardwire {

/// Why an encoder is malformed or does not make a circuit's inputs, or else null.
constexpr char const* encoder_fault(encoder const& e, circuit const& c) {
  if (e.scaling > row_scaling::power_of_two_sum) return "the scaling by row is of no known kind";
  if (e.inputs.size() != c.inputs) return "the encoder does not have one rule an input";
  input_rule last;
  for (input_rule const& rule : e.inputs) {
    if (rule.column >= e.columns) return "the encoder reads a column that does not exist";
    if (std::size_t{rule.first_threshold} + rule.threshold_count > e.thresholds.size())
      return "an input's thresholds lie outside their array";
    if (rule.threshold_count >> max_input_bits != 0)
      return "an input has more than 65,535 thresholds";
    if (is_nan(rule.fill)) return "an input's fill value is not a number";
    if (rule.shares_thresholds(last)) continue;
    last = rule;
    float const* const steps = e.thresholds.data() + rule.first_threshold;
    for (std::uint32_t k = 0; k < rule.threshold_count; ++k) {
      if (is_nan(steps[k])) return "a threshold is not a number";
      if (k > 0 && steps[k] < steps[k - 1]) return "an input's thresholds fall";
    }
  }
  return nullptr;
}

}  // namespace hardwire
