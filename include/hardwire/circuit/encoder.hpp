#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hardwire {

/// The types that hold input codes. Bytes serve while no input is wider than 8 bits.
template <class T>
concept input_code = std::same_as<T, std::uint8_t> || std::same_as<T, std::uint16_t>;

inline constexpr std::int32_t magnitude_mask = 0x7fffffff;
inline constexpr std::int32_t infinity_bits = 0x7f800000;

/// By its bits, since -ffast-math makes the usual tests always false.
constexpr bool is_nan(float value) {
  return (std::bit_cast<std::int32_t>(value) & magnitude_mask) > infinity_bits;
}

/// How one input code comes from one raw column.
struct input_rule {
  std::uint32_t column = 0;
  std::uint32_t first_threshold = 0;
  std::uint32_t threshold_count = 0;
  float fill = 0;  ///< Stands in for a missing value (NaN).

  constexpr bool operator==(input_rule const&) const = default;
};

/// A view of the fitted map from raw columns to a circuit's input codes. A code is the number of
/// its thresholds that the value reaches (value >= threshold), so values past the trained range
/// saturate. An input's thresholds never fall.
struct encoder {
  std::uint32_t columns = 0;
  std::span<input_rule const> inputs;
  std::span<float const> thresholds;
};

struct owned_encoder {
  std::uint32_t columns = 0;
  std::vector<input_rule> inputs;
  std::vector<float> thresholds;

  void add_input(std::uint32_t column, std::span<float const> rising, float fill) {
    inputs.push_back({column, static_cast<std::uint32_t>(thresholds.size()),
                      static_cast<std::uint32_t>(rising.size()), fill});
    thresholds.insert(thresholds.end(), rising.begin(), rising.end());
  }

  encoder view() const& { return {columns, inputs, thresholds}; }
  encoder view() const&& = delete;
  bool operator==(owned_encoder const&) const = default;
};

namespace reference {

/// The specification of encoding, for one row of `e.columns` values.
template <input_code Code>
constexpr void encode(encoder const& e, std::span<float const> row, std::span<Code> codes) {
  for (std::size_t i = 0; i < e.inputs.size(); ++i) {
    input_rule const& rule = e.inputs[i];
    float const raw = row[rule.column];
    float const value = is_nan(raw) ? rule.fill : raw;
    auto const steps = e.thresholds.subspan(rule.first_threshold, rule.threshold_count);
    codes[i] =
        static_cast<Code>(std::upper_bound(steps.begin(), steps.end(), value) - steps.begin());
  }
}

}  // namespace reference
}  // namespace hardwire
