#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/cpu/encode_lanes.hpp>
#include <hardwire/cpu/encode_plan.hpp>
#include <hardwire/cpu/simd.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

// Encoding with a row in each lane, for inputs of many thresholds. All lanes then search one tree,
// whose levels lie in registers and are read by permutes.
namespace hardwire::cpu::detail {
inline namespace HWY_NAMESPACE {

/// Vectors of rows that are searched at once for each of four inputs, since each step of a search
/// waits a dozen cycles for its last. As many as the registers hold.
inline constexpr std::size_t tile_vectors = float_lanes == 16 ? 4 : 2;
inline constexpr std::size_t tile_rows = tile_vectors * float_lanes;
inline constexpr std::size_t max_run_rows = 128;

#if HWY_TARGET != HWY_SCALAR

/// The levels that share a tree's first vector.
inline constexpr std::uint32_t top_levels = std::countr_zero(float_lanes);

/// Hides a pointer's past, or g++ keeps each address made from it in memory of its own.
HWY_INLINE void hide(float const*& pointer) { asm volatile("" : "+r"(pointer)); }

/// Each lane's entry of a table of `Size`. Higher bits of the index are ignored.
template <std::uint32_t Size>
HWY_INLINE float_vector look_up(float const* table, integer_vector index) {
  if constexpr (Size == float_lanes) {
#if HWY_TARGET > HWY_AVX2 || !HWY_ARCH_X86 || HWY_IS_DEBUG_BUILD
    index = hn::And(index, hn::Set(integers, Size - 1));
#endif
    return hn::TableLookupLanes(hn::LoadU(floats, table), hn::IndicesFromVec(floats, index));
#if HARDWIRE_HAS_AVX512
  } else if constexpr (Size == 2 * float_lanes) {
    // Highway 1.0 has no permute of two vectors.
    return {_mm512_permutex2var_ps(hn::Load(floats, table).raw, index.raw,
                                   hn::Load(floats, table + float_lanes).raw)};
#endif
  } else if constexpr (Size > 8 * float_lanes) {
    return hn::GatherIndex(floats, table, index);
  } else {
    auto const is_upper = hn::RebindMask(floats, hn::TestBit(index, hn::Set(integers, Size / 2)));
    return hn::IfThenElse(is_upper, look_up<Size / 2>(table + Size / 2, index),
                          look_up<Size / 2>(table, index));
  }
}

template <std::uint32_t Level>
HWY_INLINE void descend(float const* trees, std::size_t size,
                        float_vector const (&x)[tile_vectors][4],
                        integer_vector (&counts)[tile_vectors][4]) {
  if constexpr (Level < max_table_levels) {
    if (Level >= min_deep_levels && size == 1U << Level) return;
    float const* tree = trees;
#pragma GCC unroll 4
    for (std::size_t input = 0; input < 4; ++input, tree += size) {
      hide(tree);
#pragma GCC unroll 4
      for (std::size_t v = 0; v < tile_vectors; ++v) {
        integer_vector& count = counts[v][input];
        if constexpr (Level == 0) {
          auto const reached = hn::Ge(x[v][input], hn::Set(floats, tree[float_lanes / 2 - 1]));
          count = hn::IfThenElseZero(hn::RebindMask(integers, reached),
                                     hn::Set(integers, float_lanes / 2));
        } else if constexpr (Level < top_levels) {
          constexpr std::uint32_t step = float_lanes >> (Level + 1);
          auto const pivot = look_up<float_lanes>(tree + step - 1, count);
          count = add_where(hn::Ge(x[v][input], pivot), count, step);
        } else {
          auto const pivot = look_up<1U << Level>(tree + (1U << Level), count);
          count = add_where(hn::Ge(x[v][input], pivot), hn::Add(count, count), 1);
        }
      }
    }
    descend<Level + 1>(trees, size, x, counts);
  }
}

/// In every four lanes of the vectors.
HWY_INLINE void transpose_fours(integer_vector (&v)[4]) {
#pragma GCC unroll 2
  for (int round = 0; round < 2; ++round) {
    integer_vector const a = v[0], b = v[1], c = v[2], d = v[3];
    v[0] = hn::InterleaveLower(integers, a, c);
    v[1] = hn::InterleaveUpper(integers, a, c);
    v[2] = hn::InterleaveLower(integers, b, d);
    v[3] = hn::InterleaveUpper(integers, b, d);
  }
}

/// `tiles` whose rows hold the group's values in order, to 16 bytes for each row.
inline void search_tiles(input_group const& g, float const* trees, float const* values,
                         std::size_t stride, std::size_t ahead, std::size_t tiles,
                         std::uint8_t* codes) {
  constexpr std::size_t fours = float_lanes / 4;
  hn::Repartition<std::uint8_t, decltype(floats)> const narrow;
  alignas(16) std::uint8_t start_bytes[max_group_lanes];
  std::ranges::transform(g.starts, start_bytes,
                         [](auto s) { return static_cast<std::uint8_t>(s); });
  std::size_t const size = std::size_t{1} << g.levels;
  // Each lane takes the counts of four inputs.
  integer_vector merged[tile_vectors][4];
  for (auto& m : merged) std::ranges::fill(m, hn::Zero(integers));
  for (; tiles > 0; --tiles, values += tile_rows * stride) {
    for (std::size_t first = 0; first < g.inputs; first += 4) {
      float const* from = values + first;
      std::size_t const fetched = ahead + first / 4 * stride;
      float_vector x[tile_vectors][4];
#pragma GCC unroll 4
      for (auto& own : x) {
        integer_vector rows[4];
#pragma GCC unroll 4
        for (integer_vector& row : rows) {
          hide(from);
          prefetch(from, fetched);
          row = hn::BitCast(integers, load_pieces<4>(floats, from, stride));
          from += fours * stride;
        }
        transpose_fours(rows);
#pragma GCC unroll 4
        for (std::size_t k = 0; k < 4; ++k)
          own[k] = filled(hn::BitCast(floats, rows[k]), hn::Set(floats, g.fills[first + k]));
      }
      integer_vector counts[tile_vectors][4];
      descend<0>(trees + first * size, size, x, counts);
#pragma GCC unroll 4
      for (std::size_t v = 0; v < tile_vectors; ++v)
        merged[v][first / 4] =
            hn::Or(hn::Or(counts[v][0], hn::ShiftLeft<8>(counts[v][1])),
                   hn::Or(hn::ShiftLeft<16>(counts[v][2]), hn::ShiftLeft<24>(counts[v][3])));
    }
    for (auto const& own : merged) {
      integer_vector rows[] = {own[0], own[1], own[2], own[3]};
      transpose_fours(rows);
#pragma GCC unroll 4
      for (std::size_t k = 0; k < 4; ++k, codes += 16 * fours)
        hn::StoreU(hn::Add(hn::BitCast(narrow, rows[k]), hn::LoadDup128(narrow, start_bytes)),
                   narrow, codes);
    }
  }
}

template <input_code Code>
HWY_INLINE void store_found(std::uint8_t const* found, Code* to) {
  hn::Rebind<std::uint8_t, decltype(floats)> const narrow;
  hn::Rebind<Code, decltype(floats)> const wide;
  if constexpr (sizeof(Code) == 1)
    hn::StoreU(hn::Load(narrow, found), wide, to);
  else
    hn::StoreU(hn::PromoteTo(wide, hn::Load(narrow, found)), wide, to);
}

/// A group with trees, in up to `max_run_rows`. Their values are first copied where they are
/// scaled, out of order or not whole tiles.
template <input_code Code>
void encode_trees(input_group const& g, float const* trees, row_run<Code> const& given) {
  row_run<Code> const run = given;
  Code* const to = run.codes + g.first_input;
  std::size_t const column = g.first_column + static_cast<std::size_t>(g.columns[0]);
  std::size_t const tiles =
      g.is_in_order && run.scales == nullptr ? run.readable(column, run.rows) / tile_rows : 0;
  alignas(64) std::uint8_t found[max_run_rows * 16];
  std::uint8_t* place = found;
  if constexpr (sizeof(Code) == 1 && float_lanes == 16)
    if (run.pitch == 16) place = to;
  search_tiles(g, trees, run.values + column, run.columns, run.rows * run.columns, tiles, place);
  for (std::size_t r = tiles * tile_rows; r < run.rows; r += tile_rows) {
    alignas(64) float staged[tile_rows * float_lanes];
    for (std::size_t i = 0; i < tile_rows; ++i)
      hn::Store(r + i < run.rows ? run.read(g, r + i) : hn::Zero(floats), floats,
                staged + i * float_lanes);
    search_tiles(g, trees, staged, float_lanes, 0, 1, found + r * 16);
  }
  std::size_t const writable = run.writable(g.first_input, run.rows);
  std::size_t r = place == found ? 0 : tiles * tile_rows;
#pragma GCC unroll 4
  for (; r < writable; ++r) store_found(found + r * 16, to + r * run.pitch);
  for (; r < run.rows; ++r) std::copy_n(found + r * 16, g.inputs, to + r * run.pitch);
}

#endif

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu::detail
