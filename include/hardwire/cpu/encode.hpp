#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/cpu/encode_flat.hpp>
#include <hardwire/cpu/encode_lanes.hpp>
#include <hardwire/cpu/encode_plan.hpp>
#include <hardwire/cpu/encode_tree.hpp>
#include <hardwire/cpu/simd.hpp>
#include <hardwire/cpu/status.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>

namespace hardwire::cpu {
namespace detail {
inline namespace HWY_NAMESPACE {

/// `row_scale` from a sum in floats, which serves unless its rounding could have crossed a power of
/// two, or it is tiny or not finite.
inline float quick_row_scale(row_scaling scaling, std::span<float const> row) {
  using hardwire::detail::fraction_bits;
  auto sums = hn::Zero(floats);
  std::size_t c = 0;
  for (; c + float_lanes <= row.size(); c += float_lanes)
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

HWY_INLINE float scale_of(encoder const& e, float const* row) {
  return e.scaling == row_scaling::none ? 1 : quick_row_scale(e.scaling, {row, e.columns});
}

/// The inputs from `first` to `end` of one row, by a binary search in each lane. It reads the
/// encoder in place.
template <input_code Code>
void search_row(encoder const& e, std::size_t first, std::size_t end, std::uint32_t levels,
                float const* row, float scale, Code* codes) {
  if constexpr (float_lanes == 1) {
    // Highway's choices would be branches, which such a search mispredicts half the time.
    for (std::size_t i = first; i < end; ++i) {
      input_rule const rule = e.inputs[i];
      float const x = is_nan(row[rule.column]) ? rule.fill : row[rule.column] * scale;
      float const* const own = e.thresholds.data() + rule.first_threshold;
      std::size_t count = 0;
      for (std::size_t left = rule.threshold_count; left > 0; left /= 2)
        count += std::size_t{x >= own[count + left / 2]} * (left - left / 2);
      codes[i] = static_cast<Code>(count);
    }
    return;
  }
  static_assert(sizeof(input_rule) == 4 * sizeof(std::int32_t));
  for (std::size_t i = first; i < end; i += float_lanes) {
    std::size_t const used = std::min<std::size_t>(float_lanes, end - i);
    auto const* rules = reinterpret_cast<std::int32_t const*>(&e.inputs[i]);
    std::int32_t padded[std::size_t{4} * float_lanes];
    if (used < float_lanes) {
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
    for (std::int32_t step = (1 << levels) / 2; step > 0; step /= 2) {
      auto const tried = hn::Min(hn::Add(count, hn::Set(integers, step)), sizes);
      auto const at =
          hn::Max(hn::Add(firsts, hn::Sub(tried, hn::Set(integers, 1))), hn::Zero(integers));
      auto const reached = hn::Ge(x, hn::GatherIndex(floats, e.thresholds.data(), at));
      count = hn::IfThenElse(hn::RebindMask(integers, reached), tried, count);
    }
    Code last[float_lanes];
    store_codes(count, used < float_lanes ? last : codes + i);
    if (used < float_lanes) std::copy_n(last, used, codes + i);
  }
}

template <encoded_unit Unit>
void encode_run(encoder_plan const& plan, row_run<Unit> const& given) {
  row_run<Unit> const run = given;  // A copy, which no store of a code can alias.
  for (input_group const& g : plan.groups) {
    if constexpr (input_code<Unit>) {
#if HWY_TARGET != HWY_SCALAR
      if (g.trees != no_table && (g.flat == no_table || run.rows > tile_rows / 4)) {
        encode_trees(g, plan.tables + g.trees, run);
        continue;
      }
#endif
      if (g.flat == no_table) {
        for (std::size_t r = 0; r < run.rows; ++r)
          search_row(plan.source, g.first_input, g.first_input + g.inputs, g.levels,
                     run.values + r * run.columns, run.scales == nullptr ? 1 : run.scales[r],
                     run.codes + r * run.pitch);
        continue;
      }
    }
    encode_flat(g, plan.tables + g.flat, run);
  }
}

/// Every group passes over a run of rows, and what they read of it should stay in the nearest
/// cache.
inline std::size_t rows_a_run(encoder_plan const& plan) {
  std::size_t fewest = 4;
  std::size_t columns = 1;
  std::uint32_t last = plan.source.columns;
  for (input_group const& g : plan.groups) {
    if (g.trees != no_table) fewest = tile_rows;
    columns += g.is_scattered ? plan.source.columns : std::min(g.first_column - last, float_lanes);
    last = g.first_column;
  }
  columns = std::min<std::size_t>(columns, plan.source.columns);
  return std::clamp(std::bit_floor(4096 / columns), fewest, max_run_rows);
}

/// The first `rows` of `values`. What follows their codes may be overwritten, and the code of an
/// input that is not live is arbitrary.
template <encoded_unit Unit>
void encode_rows(encoder_plan const& plan, std::span<float const> values, std::size_t rows,
                 std::span<Unit> codes) {
  encoder const& e = plan.source;
  std::size_t const pitch = units_for<Unit>(e.inputs.size());
  std::size_t const step = rows_a_run(plan);
  float scales[max_run_rows];
  bool const is_scaled = e.scaling != row_scaling::none;
  for (std::size_t first = 0; first < rows; first += step) {
    std::size_t const count = std::min(step, rows - first);
    for (std::size_t r = 0; is_scaled && r < count; ++r)
      scales[r] = scale_of(e, &values[(first + r) * e.columns]);
    encode_run<Unit>(plan, {.values = values.data() + first * e.columns,
                            .values_end = values.data() + values.size(),
                            .columns = e.columns,
                            .scales = is_scaled ? scales : nullptr,
                            .codes = codes.data() + first * pitch,
                            .codes_end = codes.data() + codes.size(),
                            .pitch = pitch,
                            .rows = count});
  }
}

/// One row at the lowest latency, by a plan for any rows. `codes` has a vector to spare.
template <input_code Code>
HWY_INLINE void encode_row(encoder_plan const& plan, float const* row, Code* codes) {
  encoder const& e = plan.source;
  bool const is_scaled = e.scaling != row_scaling::none;
  float const scale = scale_of(e, row);
  row_run<Code> const run{
      .values = row, .values_end = row + e.columns, .scales = is_scaled ? &scale : nullptr};
  // Groups that share columns reach a row's lines too slowly to keep the memory busy.
  if (e.inputs.size() > e.columns)
    for (std::size_t c = 0; c < e.columns; c += max_group_lanes) prefetch(row, c);
  float const* const tables = plan.tables;
  input_group const* const end = plan.groups.data() + plan.groups.size();
  for (input_group const* g = plan.groups.data(); g != end;) {
    if (g->is_whole && g->levels <= 2 && !is_scaled) {
      g = g->levels == 1 ? encode_alike<1>(g, end, tables, row, codes)
                         : encode_alike<2>(g, end, tables, row, codes);
      continue;
    }
    if (HWY_UNLIKELY(g->flat == no_table))
      search_row(e, g->first_input, g->first_input + g->inputs, g->levels, row, scale, codes);
    else
      store_codes(count_flat(*g, tables + g->flat, run.read(*g, 0)), codes + g->first_input);
    ++g;
  }
}

template <input_code Code>
status check_encoding(encoder const& e, std::uint32_t depth, std::span<float const> values,
                      std::span<Code> codes) {
  std::size_t const rows = e.columns == 0 ? 0 : values.size() / e.columns;
  if (values.size() != rows * e.columns || codes.size() != rows * e.inputs.size())
    return status::wrong_size;
  return depth > std::numeric_limits<Code>::max() ? status::narrow_type : status::ok;
}

/// Lays the thresholds out on the stack, as many at a time as fit.
template <input_code Code>
void plan_and_encode(encoder const& e, std::span<float const> values, std::size_t rows,
                     std::span<Code> codes) {
  input_group groups[52];  // With the tables, 29 KiB.
  alignas(64) float tables[max_group_lanes << max_table_levels];
  for (group_planner planner(e, float_lanes, {}, rows); !planner.is_done();)
    encode_rows({e, planner.lay_out(groups, tables), tables}, values, rows, codes);
}

}  // namespace HWY_NAMESPACE
}  // namespace detail

inline namespace HWY_NAMESPACE {

/// Row-major raw values to row-major input codes, as `reference::encode` gives them. No heap.
template <result_range Codes>
  requires code_range<Codes>
status encode(encoder const& e, std::span<float const> values, Codes&& codes) {
  std::span<std::ranges::range_value_t<Codes>> const out(codes);
  std::uint32_t const depth = detail::depth_of(e);
  if (status const s = detail::check_encoding(e, depth, values, out);
      s != status::ok || out.empty())
    return s;
  std::size_t const inputs = e.inputs.size();
  std::size_t const rows = values.size() / e.columns;
  // Laying the thresholds out takes about as long as searching this many rows.
  if (rows > 8) {
    detail::plan_and_encode(e, values, rows, out);
    return status::ok;
  }
  for (std::size_t r = 0; r < rows; ++r) {
    float const* const row = &values[r * e.columns];
    detail::search_row(e, 0, inputs, static_cast<std::uint32_t>(std::bit_width(depth)), row,
                       detail::scale_of(e, row), out.data() + r * inputs);
  }
  return status::ok;
}

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu
