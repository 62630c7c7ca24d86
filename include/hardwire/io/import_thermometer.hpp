#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/io/import_source.hpp>
#include <hardwire/io/model_check.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

// Another tool's thermometer, as an encoder on raw columns that sets the same bits.
namespace hardwire::io::arrays {

inline constexpr std::size_t max_thresholds = 4095;
inline constexpr std::size_t max_thermometer_bits = std::size_t{1} << 22;

/// What the source does to a raw value to get one bit.
struct source_test {
  double threshold = 0;
  bool is_strict = false;
  bool compares_floats = false;
  bool scales_floats = false;
  double divisor = 1;
  double mean = 0;
  double deviation = 1;

  bool passes(double raw) const {
    auto const narrow = [](double value) { return static_cast<float>(value); };
    double value = scales_floats
                       ? (narrow(raw) / narrow(divisor) - narrow(mean)) / narrow(deviation)
                       : (raw / divisor - mean) / deviation;
    if (compares_floats) value = narrow(value);
    return is_strict ? value > threshold : value >= threshold;
  }

  /// The encoder sees floats, and one float stands for many doubles. It is judged as the number of
  /// up to six digits that rounds to it, since that is what people type. If there is none, and the
  /// threshold rounds to it, it is judged as the threshold, which is often a value of the data.
  bool passes_as_typed(float raw) const {
    if (scales_floats) return passes(raw);
    double const typed = detail::parse_whole<double>(fmt::format("{:.6g}", raw)).value_or(raw);
    if (static_cast<float>(typed) == raw) return passes(typed);
    if (!compares_floats && static_cast<float>((threshold * deviation + mean) * divisor) == raw)
      return !is_strict;
    return passes(raw);
  }

  /// The least float that passes; infinity if none does. Undoing the scale by algebra would be off
  /// by a rounding just where a value equals a threshold, so this bisects the floats.
  float least_passing() const {
    auto const at = [](std::int64_t place) {
      auto const magnitude = std::bit_cast<float>(static_cast<std::int32_t>(std::abs(place)));
      return place < 0 ? -magnitude : magnitude;
    };
    constexpr std::int64_t lowest = 1 - std::int64_t{infinity_bits};
    std::int64_t low = lowest;
    for (std::int64_t high = infinity_bits; low < high;) {
      std::int64_t const middle = low + (high - low) / 2;
      if (passes(at(middle)))
        high = middle;
      else
        low = middle + 1;
    }
    if (low > lowest && passes_as_typed(at(low - 1)))
      --low;
    else if (low < infinity_bits && !passes_as_typed(at(low)))
      ++low;
    // A processor that flushes subnormal numbers would take such a threshold for zero.
    if (std::fpclassify(at(low)) == FP_SUBNORMAL)
      return low < 0 ? 0 : std::numeric_limits<float>::min();
    return at(low);
  }
};

struct thermometer {
  struct place {
    std::uint32_t feature;
    std::uint32_t rank;  ///< Among its feature's thresholds, from the lowest.
  };

  std::uint32_t features = 0;
  std::uint32_t thresholds = 0;  ///< A feature.
  owned_encoder encoder;
  std::vector<place> bits;  ///< In the source's order.
};

struct thermometer_layout {
  std::size_t features = 0;
  std::size_t thresholds = 0;
  std::size_t feature_stride = 0;  ///< In the array, as is the next.
  std::size_t threshold_stride = 0;
  bool is_strict = false;
  bool is_threshold_major = false;
};

inline thermometer read_thermometer(source& from, source_array const& values,
                                    thermometer_layout const& layout) {
  std::size_t const features = layout.features;
  std::size_t const count = layout.thresholds;
  if (features == 0 || features > max_columns || count == 0 || count > max_thresholds ||
      features * count > max_thermometer_bits)
    throw values.fault(fmt::format(
        "it gives {} features of {} thresholds; the limits are {} features, {} thresholds each and "
        "{} in all",
        features, count, max_columns, max_thresholds, max_thermometer_bits));
  auto const divisor = from.find("input_divisor");
  auto const mean = from.find("input_mean");
  auto const deviation = from.find("input_std");
  auto const positive = [&](std::optional<source_array> const& array, std::size_t column) {
    if (!array) return 1.0;
    double const value = array->of_column(column, features);
    if (static_cast<float>(value) <= 0)
      throw array->fault(fmt::format("it holds {}, but must be positive", value));
    return value;
  };
  source_test test{.is_strict = layout.is_strict, .compares_floats = values.holds<float>()};
  test.scales_floats = test.compares_floats && !(mean && mean->holds<double>()) &&
                       !(deviation && deviation->holds<double>());

  thermometer made{static_cast<std::uint32_t>(features),
                   static_cast<std::uint32_t>(count),
                   {},
                   std::vector<thermometer::place>(features * count)};
  made.encoder.columns = made.features;
  std::vector<std::pair<float, std::size_t>> steps(count);
  for (std::uint32_t f = 0; f < features; ++f) {
    test.divisor = positive(divisor, f);
    test.mean = mean ? mean->of_column(f, features) : 0;
    test.deviation = positive(deviation, f);
    for (std::size_t t = 0; t < count; ++t) {
      test.threshold = values[f * layout.feature_stride + t * layout.threshold_stride];
      if (std::isnan(test.threshold)) throw values.fault("it holds nan");
      steps[t] = {test.least_passing(),
                  layout.is_threshold_major ? t * features + f : f * count + t};
    }
    std::ranges::sort(steps);
    std::vector<float> rising;
    for (std::uint32_t rank = 0; auto const& [threshold, bit] : steps) {
      made.bits[bit] = {f, rank++};
      if (std::isfinite(threshold)) rising.push_back(threshold);
    }
    // In the source, a missing value fails every comparison.
    made.encoder.add_input(f, rising, std::numeric_limits<float>::lowest());
  }
  return made;
}

/// The thermometer of the ULEEN and DWN layouts, whose conventions the file states.
inline thermometer read_stated_thermometer(source& from) {
  source_array const values = from.get("thresholds", "its shape is (features, thresholds)");
  values.need_shape(values.size() > 0, "(features, thresholds)");
  std::size_t const count = values.shape().empty() ? 1 : values.shape().back();
  thermometer_layout layout{values.size() / count, count, count, 1};
  if (values.shape().size() < 2 || from.has("features")) {
    std::size_t const features =
        from.get("features", "thresholds that all features share need their count")
            .scalar(1, max_columns);
    if (layout.features == 1) layout = {features, count, 0, 1};
    values.need_shape(layout.features == features, fmt::format("({}, thresholds)", features));
  }
  layout.is_strict = from.choice("comparison", {">=", ">"}) == 1;
  layout.is_threshold_major = from.choice("bit_order", {"feature_major", "threshold_major"}) == 1;
  return read_thermometer(from, values, layout);
}

/// BTHOWeN's, whose conventions are fixed. Thresholds on raw bytes take the others' place.
inline thermometer read_bthowen_thermometer(source& from) {
  constexpr char const* meaning = "(thresholds, features)";
  auto const pixels = from.find("pixel_thresholds");
  source_array const scaled =
      pixels && !from.has("thresholds") ? *pixels : from.get("thresholds", meaning);
  scaled.need_shape(scaled.shape().size() == 2, meaning);
  if (pixels) {
    pixels->need_sizes(scaled.shape(), meaning);
    for (std::size_t i = 0; i < pixels->size(); ++i) pixels->whole(i, 0, 256);
    if (from.has("input_divisor") || from.has("input_mean") || from.has("input_std"))
      throw pixels->fault("it applies to raw bytes; leave out the input's scale");
  }
  std::size_t const features = scaled.shape()[1];
  return read_thermometer(from, pixels.value_or(scaled),
                          {features, scaled.shape()[0], 1, features, false, true});
}

}  // namespace hardwire::io::arrays
