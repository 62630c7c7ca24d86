#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/cpu/encode_panel.hpp>
#include <hardwire/cpu/simd.hpp>
#include <hardwire/cpu/status.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <limits>
#include <span>

namespace hardwire::cpu {
namespace detail {
inline namespace HWY_NAMESPACE {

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

/// One row, by a binary search in each lane. It reads the encoder in place.
template <input_code Code>
void search_row(encoder const& e, std::uint32_t depth, float const* row, float scale, Code* codes) {
  static_assert(sizeof(input_rule) == 4 * sizeof(std::int32_t));
  std::size_t const lanes = hn::Lanes(floats);
  for (std::size_t i = 0; i < e.inputs.size(); i += lanes) {
    std::size_t const used = std::min(lanes, e.inputs.size() - i);
    auto const* rules = reinterpret_cast<std::int32_t const*>(&e.inputs[i]);
    std::int32_t padded[4 * max_float_lanes];
    if (used < lanes) {
      std::ranges::fill(padded, 0);
      std::memcpy(padded, rules, used * sizeof(input_rule));
      rules = padded;
    }
    integer_vector columns, firsts, sizes, fills;
    hn::LoadInterleaved4(integers, rules, columns, firsts, sizes, fills);
    bool const is_in_order =
        hn::AllTrue(integers, hn::Eq(columns, hn::Iota(integers, static_cast<std::int32_t>(i))));
    auto const x = scaled_or_filled(
        is_in_order ? hn::LoadU(floats, row + i) : hn::GatherIndex(floats, row, columns), scale,
        hn::BitCast(floats, fills));
    auto count = hn::Zero(integers);
    for (auto step = static_cast<std::int32_t>(std::bit_floor(depth)); step > 0; step /= 2) {
      auto const tried = hn::Min(hn::Add(count, hn::Set(integers, step)), sizes);
      auto const at =
          hn::Max(hn::Add(firsts, hn::Sub(tried, hn::Set(integers, 1))), hn::Zero(integers));
      count = if_reached(x, hn::GatherIndex(floats, e.thresholds.data(), at), tried, count);
    }
    Code last[max_float_lanes];
    store_codes(count, used < lanes ? last : codes + i);
    if (used < lanes) std::copy_n(last, used, codes + i);
  }
}

/// Encodes all but a few last rows, and returns how many.
template <input_code Code>
std::size_t compare_rows(encoder const& e, float const* values, std::size_t rows, Code* codes) {
  std::size_t const lanes = hn::Lanes(floats);
  std::size_t const inputs = e.inputs.size();
  bool const is_scaled = e.scaling != row_scaling::none;
  std::size_t const longer = std::max<std::size_t>(inputs, e.columns);
  std::size_t const shorter = std::min<std::size_t>(inputs, e.columns);
  std::size_t const fold = is_scaled ? 1 : std::max<std::size_t>(lanes / longer, 1);
  std::size_t const step = fold * rows_abreast;
  // Enough rows are left for whole vectors to stay inside the arrays.
  std::size_t const spare = std::max((lanes + shorter - 1) / shorter, fold) - fold;
  rows = (rows - std::min(rows, spare)) / step * step;

  constexpr std::size_t tile_steps = 128;
  float scales[tile_steps * rows_abreast];
  std::fill_n(scales, std::min(rows, std::size(scales)), 1.0F);
  threshold_panel panel;
  bool is_whole = false;
  for (std::size_t tile = 0; tile < rows; tile += tile_steps * step) {
    std::size_t const end = std::min(rows, tile + tile_steps * step);
    for (std::size_t r = tile; is_scaled && r < end; ++r)
      scales[r - tile] = quick_row_scale(e.scaling, {values + r * e.columns, e.columns});
    for (std::size_t first = 0; first < fold * inputs;) {
      std::size_t const next = is_whole ? fold * inputs : panel.lay_out(e, fold, first);
      is_whole = first == 0 && next >= fold * inputs;
      float const* scale = scales;
      for (std::size_t r = tile; r < end; r += step, scale += rows_abreast)
        panel.compare(values + r * e.columns, r + step < end ? step * e.columns : 0, scale,
                      codes + r * inputs);
      first = next;
    }
  }
  return rows;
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
  if (inputs == 0) return status::ok;

  std::size_t r = 0;
  if (rows >= detail::rows_abreast && depth <= detail::max_compared_thresholds)
    r = detail::compare_rows(e, values.data(), rows, out.data());
  for (; r < rows; ++r) {
    auto const row = values.subspan(r * e.columns, e.columns);
    float const scale =
        e.scaling == row_scaling::none ? 1 : detail::quick_row_scale(e.scaling, row);
    detail::search_row(e, depth, row.data(), scale, &out[r * inputs]);
  }
  return status::ok;
}

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu
