#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/cpu/simd.hpp>
#include <hardwire/cpu/status.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

namespace hardwire::cpu {
namespace detail {
inline namespace HWY_NAMESPACE {

inline constexpr hn::CappedTag<float, 16> floats;
/// Past this many thresholds, a binary search beats comparing with each.
inline constexpr std::uint32_t max_compared_thresholds = 127;

/// `row_scale` from a sum in floats, which serves unless its rounding could have crossed a power of
/// two, or it is tiny or not finite.
inline float quick_row_scale(row_scaling scaling, std::span<float const> row) {
  using hardwire::detail::fraction_bits;
  std::size_t const lanes = hn::Lanes(floats);
  auto sums = hn::Zero(floats);
  std::size_t c = 0;
  for (; c + lanes <= row.size(); c += lanes)
    sums = hn::Add(sums, hn::Abs(hn::LoadU(floats, &row[c])));
  float sum = hn::GetLane(hn::SumOfLanes(floats, sums));
  for (; c < row.size(); ++c) sum += std::abs(row[c]);

  // In any order, each addition errs by less than one unit in the last place of the sum.
  auto const bits = std::size_t{std::bit_cast<std::uint32_t>(sum)};
  std::size_t const doubt = 4 * row.size();
  std::size_t const exponent = (bits - doubt) >> fraction_bits;
  if (exponent != (bits + doubt) >> fraction_bits || exponent < 64 || exponent > 254)
    return row_scale(scaling, row);
  return hardwire::detail::inverse_power(static_cast<std::uint32_t>(exponent));
}

/// Up to a vector of neighbouring inputs, one in each lane, for some rows: one for each scale.
template <input_code Code>
void encode_lanes(encoder const& e, std::span<input_rule const> rules, float const* values,
                  std::span<float const> scales, Code* codes) {
  hn::RebindToSigned<decltype(floats)> const integers;
  hn::Rebind<Code, decltype(floats)> const narrow;
  constexpr std::size_t width = hn::MaxLanes(floats);
  std::uint32_t depth = 0;
  for (input_rule const& rule : rules) depth = std::max(depth, rule.threshold_count);

  // Inputs with fewer thresholds are padded, and their counts capped.
  float thresholds[max_compared_thresholds][width];
  float fills[width] = {};
  std::int32_t columns[width] = {};
  std::int32_t caps[width] = {};
  bool contiguous = rules.size() == hn::Lanes(floats);
  for (std::uint32_t t = 0; t < depth; ++t)
    std::fill_n(thresholds[t], width, std::numeric_limits<float>::max());
  for (std::size_t lane = 0; lane < rules.size(); ++lane) {
    input_rule const& rule = rules[lane];
    for (std::uint32_t t = 0; t < rule.threshold_count; ++t)
      thresholds[t][lane] = e.thresholds[rule.first_threshold + t];
    fills[lane] = rule.fill;
    caps[lane] = static_cast<std::int32_t>(rule.threshold_count);
    columns[lane] = static_cast<std::int32_t>(rule.column);
    contiguous = contiguous && rule.column == rules[0].column + lane;
  }

  for (std::size_t r = 0; r < scales.size(); ++r, values += e.columns, codes += e.inputs.size()) {
    auto const raw = contiguous ? hn::LoadU(floats, values + columns[0])
                                : hn::GatherIndex(floats, values, hn::LoadU(integers, columns));
    auto const magnitude = hn::And(hn::BitCast(integers, raw), hn::Set(integers, magnitude_mask));
    auto const missing =
        hn::RebindMask(floats, hn::Gt(magnitude, hn::Set(integers, infinity_bits)));
    auto const x =
        hn::IfThenElse(missing, hn::LoadU(floats, fills), hn::Mul(raw, hn::Set(floats, scales[r])));
    auto count = hn::Zero(integers);
    for (std::uint32_t t = 0; t < depth; ++t) {
      auto const reached = hn::RebindMask(integers, hn::Ge(x, hn::LoadU(floats, thresholds[t])));
      count = hn::Sub(count, hn::VecFromMask(integers, reached));
    }
    count = hn::Min(count, hn::LoadU(integers, caps));
    if (rules.size() >= hn::Lanes(floats)) {
      hn::StoreU(hn::DemoteTo(narrow, count), narrow, codes);
    } else {
      Code last[width];
      hn::StoreU(hn::DemoteTo(narrow, count), narrow, last);
      std::copy_n(last, rules.size(), codes);
    }
  }
}

}  // namespace HWY_NAMESPACE
}  // namespace detail

inline namespace HWY_NAMESPACE {

/// Row-major raw values to row-major input codes, as `reference::encode` gives them. No heap.
template <result_range Codes>
  requires code_range<Codes>
status encode(encoder const& e, std::span<float const> values, Codes&& codes) {
  using Code = std::ranges::range_value_t<Codes>;
  std::span<Code> const out(codes);
  std::size_t const inputs = e.inputs.size();
  std::size_t const rows = e.columns == 0 ? 0 : values.size() / e.columns;
  if (values.size() != rows * e.columns || out.size() != rows * inputs) return status::wrong_size;
  std::uint32_t depth = 0;
  for (input_rule const& rule : e.inputs) depth = std::max(depth, rule.threshold_count);
  if (depth > std::numeric_limits<Code>::max()) return status::narrow_type;

  // Laying the thresholds out by lane costs about as much as encoding a few rows.
  if (rows < 4 || depth > detail::max_compared_thresholds) {
    for (std::size_t r = 0; r < rows; ++r)
      reference::encode(e, values.subspan(r * e.columns, e.columns),
                        out.subspan(r * inputs, inputs));
    return status::ok;
  }
  constexpr std::size_t tile_rows = 128;
  std::size_t const lanes = detail::hn::Lanes(detail::floats);
  float tile_scales[tile_rows];
  std::ranges::fill(tile_scales, 1.0F);
  for (std::size_t r = 0; r < rows; r += tile_rows) {
    std::span<float> const scales(tile_scales, std::min(tile_rows, rows - r));
    if (e.scaling == row_scaling::power_of_two_sum)
      for (std::size_t t = 0; t < scales.size(); ++t)
        scales[t] =
            detail::quick_row_scale(e.scaling, values.subspan((r + t) * e.columns, e.columns));
    for (std::size_t i = 0; i < inputs; i += lanes)
      detail::encode_lanes(e, e.inputs.subspan(i, std::min(lanes, inputs - i)),
                           &values[r * e.columns], scales, &out[r * inputs + i]);
  }
  return status::ok;
}

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu
