#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/encoder.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace hardwire {

/// The stage that gives the codes, in a circuit that `with_encoder` made.
inline constexpr std::string_view encoder_stage = "raw_code";

constexpr bool has_encoder(circuit const& c) {
  return std::ranges::find(c.stages, encoder_stage, &stage::label) != c.stages.end();
}

/// How a raw column travels as an unsigned word: word = floor(value * 2^fraction_bits) + offset,
/// saturated. A signed format is offset binary: two's complement with the top bit inverted.
struct fixed_format {
  std::uint32_t bits = 1;
  int fraction_bits = 0;
  bool is_signed = false;

  std::int32_t offset() const { return is_signed ? 1 << (bits - 1) : 0; }
  std::int32_t top() const { return (1 << bits) - 1; }

  /// Exact.
  float value_of(std::int32_t word) const {
    return std::ldexp(static_cast<float>(word - offset()), -fraction_bits);
  }

  std::int32_t word_of(float value) const {
    return static_cast<std::int32_t>(
        std::clamp<double>(std::floor(scaled(value)) + offset(), 0, top()));
  }

  /// The least word whose value reaches a threshold, or `top() + 1` where none does.
  std::int32_t first_reaching(float threshold) const {
    return static_cast<std::int32_t>(
        std::clamp<double>(std::ceil(scaled(threshold)) + offset(), 0, top() + 1));
  }

  /// Those of an `input_rule` whose code is the word.
  std::vector<float> thresholds() const {
    std::vector<float> steps(static_cast<std::size_t>(top()));
    std::int32_t word = 0;
    for (float& step : steps) step = value_of(++word);
    return steps;
  }

  auto operator<=>(fixed_format const&) const = default;

 private:
  double scaled(float value) const { return std::ldexp(double{value}, fraction_bits); }
};

/// The format of an input of a circuit that has its encoder, from the rule that makes its words.
inline std::optional<fixed_format> format_of(circuit const& c, encoder const& e,
                                             std::uint32_t input) {
  if (input >= e.inputs.size() || !has_encoder(c)) return std::nullopt;
  input_rule const& rule = e.inputs[input];
  if (rule.threshold_count < 3 || rule.threshold_count != c.fields[input].highest())
    return std::nullopt;
  float const first = e.thresholds[rule.first_threshold];
  float const step = e.thresholds[rule.first_threshold + 1] - first;
  if (!std::isnormal(step)) return std::nullopt;
  return fixed_format{c.fields[input].bits, -std::ilogb(step), first < 0};
}

}  // namespace hardwire
