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

/// Where a thermometer's thresholds lie: evenly between the least and greatest value, at the
/// quantiles of a normal distribution fitted to the values, or at their own quantiles.
enum class spacing : std::uint32_t { linear, gaussian, quantile };

/// What is done to a whole row before its values meet the thresholds.
enum class row_scaling : std::uint8_t {
  none,
  power_of_two_sum,  ///< Brings the row's sum into [1, 2), as a shift does in a detector's chip.
};

constexpr char const* name_of(row_scaling scaling) {
  return scaling == row_scaling::none ? "none" : "power_of_two_sum";
}

namespace detail {

inline constexpr std::uint32_t fraction_bits = 23;
inline constexpr std::uint32_t exponent_bias = 127;

/// 2^-e for the biased exponent of 2^e, kept normal so that no processor flushes it to zero.
constexpr float inverse_power(std::uint32_t biased) {
  return std::bit_cast<float>((2 * exponent_bias - std::min(biased, 2 * exponent_bias - 1))
                              << fraction_bits);
}

}  // namespace detail

/// The factor that a row is multiplied by: 2^-floor(log2 sum), and at least 2^-126. The sum is of
/// the magnitudes of the cells, without those that are missing, infinite or subnormal; where it is
/// zero the factor is 1. It is exact and made in integers, so no order of additions and no
/// compiler flag can carry it across a power of two.
constexpr float row_scale(row_scaling scaling, std::span<float const> row) {
  if (scaling == row_scaling::none) return 1;
  // The sum in base 2^16. A digit has room for the carries of 2^24 cells.
  constexpr std::uint32_t digit_bits = 16;
  std::uint64_t digits[256 / digit_bits] = {};
  for (float const cell : row) {
    auto const bits = std::bit_cast<std::uint32_t>(cell);
    std::uint32_t const exponent = (bits >> detail::fraction_bits) & 0xff;
    if (exponent == 0 || exponent == 0xff) continue;
    std::uint64_t const one = 1U << detail::fraction_bits;
    digits[exponent / digit_bits] += (one | (bits & (one - 1))) << (exponent % digit_bits);
  }
  std::uint32_t width = 0;
  std::uint64_t carry = 0;
  for (std::uint32_t place = 0; std::uint64_t const digit : digits) {
    carry = (carry >> digit_bits) + digit;
    if (carry != 0) width = place + static_cast<std::uint32_t>(std::bit_width(carry));
    place += digit_bits;
  }
  return width == 0 ? 1 : detail::inverse_power(width - 1 - detail::fraction_bits);
}

/// How one input code comes from one raw column.
struct input_rule {
  std::uint32_t column = 0;
  std::uint32_t first_threshold = 0;
  std::uint32_t threshold_count = 0;
  float fill = 0;  ///< Stands in for a missing value (NaN). It is not scaled.

  constexpr bool shares_thresholds(input_rule const& other) const {
    return first_threshold == other.first_threshold && threshold_count == other.threshold_count;
  }
  constexpr bool operator==(input_rule const&) const = default;
};

/// A view of the fitted map from raw columns to a circuit's input codes. A code is the number of
/// its thresholds that the value reaches (value >= threshold), so values past the trained range
/// saturate. An input's thresholds never fall. Values are first multiplied by their `row_scale`.
struct encoder {
  std::uint32_t columns = 0;
  std::span<input_rule const> inputs;
  std::span<float const> thresholds;
  row_scaling scaling = row_scaling::none;
};

struct owned_encoder {
  std::uint32_t columns = 0;
  std::vector<input_rule> inputs;
  std::vector<float> thresholds;
  row_scaling scaling = row_scaling::none;

  void add_input(std::uint32_t column, std::span<float const> rising, float fill) {
    inputs.push_back({column, static_cast<std::uint32_t>(thresholds.size()),
                      static_cast<std::uint32_t>(rising.size()), fill});
    thresholds.insert(thresholds.end(), rising.begin(), rising.end());
  }

  encoder view() const& { return {columns, inputs, thresholds, scaling}; }
  encoder view() const&& = delete;
  bool operator==(owned_encoder const&) const = default;
};

namespace reference {

/// The specification of encoding, for one row of `e.columns` values.
template <input_code Code>
constexpr void encode(encoder const& e, std::span<float const> row, std::span<Code> codes) {
  float const scale = row_scale(e.scaling, row);
  for (std::size_t i = 0; i < e.inputs.size(); ++i) {
    input_rule const& rule = e.inputs[i];
    float const raw = row[rule.column];
    float const value = is_nan(raw) ? rule.fill : raw * scale;
    auto const steps = e.thresholds.subspan(rule.first_threshold, rule.threshold_count);
    codes[i] =
        static_cast<Code>(std::upper_bound(steps.begin(), steps.end(), value) - steps.begin());
  }
}

}  // namespace reference
}  // namespace hardwire
