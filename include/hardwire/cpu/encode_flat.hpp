#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/cpu/encode_lanes.hpp>
#include <hardwire/cpu/encode_plan.hpp>
#include <hardwire/cpu/simd.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

// Encoding with an input in each lane, for few rows, few thresholds or evenly spaced ones.
namespace hardwire::cpu::detail {
inline namespace HWY_NAMESPACE {

/// A binary search in each lane: each comparison keeps half of the thresholds.
template <std::size_t Count>
HWY_INLINE integer_vector count_reached(float_vector x, float_vector const (&thresholds)[Count],
                                        integer_vector count) {
  constexpr std::size_t half = Count / 2;
  auto const reached = hn::Ge(x, thresholds[half]);
  count = add_where(reached, count, half + 1);
  if constexpr (half == 0) {
    return count;
  } else {
    float_vector kept[half];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < half; ++i)
      kept[i] = hn::IfThenElse(reached, thresholds[half + 1 + i], thresholds[i]);
    return count_reached(x, kept, count);
  }
}

/// The first `Count` vectors of a flat table, in registers.
template <std::size_t Count>
struct flat_table {
  HWY_INLINE explicit flat_table(float const* flat) {
#pragma GCC unroll 8
    for (std::size_t k = 0; k < Count; ++k) at[k] = hn::Load(floats, flat + k * float_lanes);
  }
  HWY_INLINE integer_vector count(float_vector x, integer_vector starts) const {
    if constexpr (float_lanes > 1) return count_reached(x, at, starts);
    // With one lane, each choice would be a branch.
#pragma GCC unroll 7
    for (float_vector const threshold : at) starts = add_where(hn::Ge(x, threshold), starts, 1);
    return starts;
  }

  float_vector at[Count];
};

struct even_table : flat_table<even_parts> {
  using flat_table::flat_table;

  /// Only the nearest threshold is in doubt.
  HWY_INLINE integer_vector count(float_vector x, integer_vector starts) const {
    auto const guess = hn::MulAdd(x, at[even_slope], at[even_offset]);
    auto const inside = hn::Min(hn::Max(guess, hn::Zero(floats)), at[even_last]);
    // The sum's lowest bits are the nearest whole number.
    auto const rank = hn::And(hn::BitCast(integers, hn::Add(inside, hn::Set(floats, 0x1p23F))),
                              hn::Set(integers, (1 << 23) - 1));
    auto const nearest = hn::MulAdd(hn::ConvertTo(floats, rank), at[even_step], at[even_first]);
    return add_where(hn::Ge(x, nearest), hn::Add(rank, starts), 1);
  }
};

/// In a flat table of any kind. In a deep one, every eighth threshold picks the seven to search.
HWY_INLINE integer_vector count_flat(input_group const& g, float const* flat, float_vector x) {
  auto count = hn::Load(integers, g.starts);
  if (g.levels == 1) return flat_table<1>(flat).count(x, count);
  if (g.levels == 2) return flat_table<3>(flat).count(x, count);
  if (g.is_even) return even_table(flat).count(x, count);
  flat_table<7> kept(flat);
  for (std::uint32_t k = 8; k < 1U << g.levels; k += 8) {
    flat += std::size_t{8} * float_lanes;
    auto const reached = hn::Ge(x, hn::Load(floats, flat - float_lanes));
    count = add_where(reached, count, 8);
#pragma GCC unroll 7
    for (std::size_t i = 0; i < 7; ++i)
      kept.at[i] = hn::IfThenElse(reached, hn::Load(floats, flat + i * float_lanes), kept.at[i]);
  }
  return kept.count(x, count);
}

/// In one row that is not scaled, the whole groups from `g` on that have `Levels`, as an image has
/// by the hundred. Returns the next.
template <std::uint32_t Levels, input_code Code>
HWY_INLINE input_group const* encode_alike(input_group const* g, input_group const* end,
                                           float const* tables, float const* row, Code* codes) {
  for (; g != end && g->is_whole && g->levels == Levels; ++g) {
    auto const raw =
        hn::TableLookupLanes(hn::LoadU(floats, row + g->first_column),
                             hn::IndicesFromVec(floats, hn::Load(integers, g->columns)));
    flat_table<(1U << Levels) - 1> const table(tables + g->flat);
    store_codes(table.count(filled(raw, hn::Load(floats, g->fills)), hn::Load(integers, g->starts)),
                codes + g->first_input);
  }
  return g;
}

/// Of inputs with one threshold at most. The comparison's mask is their codes.
HWY_INLINE void store_bits(float_vector x, float_vector threshold, integer_vector starts,
                           std::byte* to) {
  auto const has_threshold = hn::RebindMask(floats, hn::Eq(starts, hn::Zero(integers)));
  hn::StoreMaskBits(floats, hn::And(has_threshold, hn::Ge(x, threshold)),
                    reinterpret_cast<std::uint8_t*>(to));
}

/// Any group with a flat table, in the rows from `r` on.
template <encoded_unit Unit>
HWY_NOINLINE void encode_flat_rows(input_group const& g, float const* flat,
                                   row_run<Unit> const& run, std::size_t r) {
  std::size_t const writable = run.writable(g.first_input, run.rows);
  for (; r < run.rows; ++r) {
    Unit last[max_group_lanes];
    Unit* const to = run.codes + r * run.pitch + units_for<Unit>(g.first_input);
    if constexpr (input_code<Unit>)
      store_codes(count_flat(g, flat, run.read(g, r)), r < writable ? to : last);
    else
      store_bits(run.read(g, r), hn::Load(floats, flat), hn::Load(integers, g.starts),
                 r < writable ? to : last);
    if (r >= writable) std::copy_n(last, units_for<Unit>(g.inputs), to);
  }
}

/// The usual case, with the table in registers: the group is not scattered, the rows are not scaled
/// and whole vectors fit in the first `rows`. The next run's values are fetched meanwhile.
template <class Table, encoded_unit Unit>
HWY_INLINE void encode_plain_rows(input_group const& g, float const* flat, row_run<Unit> const& run,
                                  std::size_t rows) {
  Table const table(flat);
  auto const starts = hn::Load(integers, g.starts);
  auto const fills = hn::Load(floats, g.fills);
  auto const order = hn::IndicesFromVec(floats, hn::Load(integers, g.columns));
  std::size_t const columns = run.columns;
  std::size_t const pitch = run.pitch;
  float const* const from = run.values + g.first_column;
  Unit* const to = run.codes + units_for<Unit>(g.first_input);
  auto const pass = [&](auto arrange) __attribute__((always_inline)) {
#pragma GCC unroll 4
    for (std::size_t r = 0; r < rows; ++r) {
      prefetch(from + r * columns, rows * columns);
      float_vector const x = filled(arrange(hn::LoadU(floats, from + r * columns)), fills);
      if constexpr (input_code<Unit>)
        store_codes(table.count(x, starts), to + r * pitch);
      else
        store_bits(x, table.at[0], starts, to + r * pitch);
    }
  };
  if (g.is_in_order && g.columns[0] == 0)
    pass([](float_vector raw) { return raw; });
  else
    pass([&](float_vector raw) { return hn::TableLookupLanes(raw, order); });
}

template <encoded_unit Unit>
HWY_INLINE void encode_flat(input_group const& g, float const* flat, row_run<Unit> const& run) {
  std::size_t plain = 0;
  if ((g.levels < min_deep_levels || g.is_even) && !g.is_scattered && run.scales == nullptr) {
    plain =
        g.is_whole ? run.rows : run.readable(g.first_column, run.writable(g.first_input, run.rows));
    if (g.levels == 1) {
      encode_plain_rows<flat_table<1>>(g, flat, run, plain);
    } else if constexpr (input_code<Unit>) {
      if (g.levels == 2) encode_plain_rows<flat_table<3>>(g, flat, run, plain);
      if (g.levels == 3) encode_plain_rows<flat_table<7>>(g, flat, run, plain);
      if (g.is_even) encode_plain_rows<even_table>(g, flat, run, plain);
    }
  }
  if (plain < run.rows) encode_flat_rows(g, flat, run, plain);
}

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu::detail
