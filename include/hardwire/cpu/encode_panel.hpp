#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/cpu/simd.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>

// The encoder's thresholds, laid out for many rows.
namespace hardwire::cpu::detail {
inline namespace HWY_NAMESPACE {

inline constexpr hn::CappedTag<float, 16> floats;
inline constexpr hn::RebindToSigned<decltype(floats)> integers;
inline constexpr std::size_t max_float_lanes = hn::MaxLanes(floats);
/// Past this many thresholds, a binary search beats comparing with each.
inline constexpr std::uint32_t max_compared_thresholds = 255;
/// Rows that share each load of a threshold.
inline constexpr std::size_t rows_abreast = 4;

using float_vector = hn::Vec<decltype(floats)>;
using integer_vector = hn::Vec<decltype(integers)>;

HWY_INLINE float_vector scaled_or_filled(float_vector raw, float scale, float_vector fills) {
  auto const magnitude = hn::And(hn::BitCast(integers, raw), hn::Set(integers, magnitude_mask));
  auto const missing = hn::RebindMask(floats, hn::Gt(magnitude, hn::Set(integers, infinity_bits)));
  return hn::IfThenElse(missing, fills, hn::Mul(raw, hn::Set(floats, scale)));
}

HWY_INLINE integer_vector if_reached(float_vector x, float_vector threshold, integer_vector yes,
                                     integer_vector no) {
  return hn::IfThenElse(hn::RebindMask(integers, hn::Ge(x, threshold)), yes, no);
}

template <input_code Code>
HWY_INLINE void store_codes(integer_vector counts, Code* codes) {
  hn::Rebind<Code, decltype(floats)> const narrow;
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX3_DL
  // One instruction. Highway 1.0 demotes in four, and its TruncateTo gives wrong lanes here.
  if constexpr (sizeof(Code) == 1)
    return hn::StoreU(hn::Vec128<Code>{_mm512_maskz_cvtepi32_epi8(0xffff, counts.raw)}, narrow,
                      codes);
#endif
  hn::StoreU(hn::DemoteTo(narrow, counts), narrow, codes);
}

/// Some of an encoder's inputs, laid out one in each lane, in groups of a vector. Where rows are
/// short, `fold` of them count as one, so that they fill a vector.
class threshold_panel {
 public:
  /// Takes the inputs from `first` on that fit, and returns the next.
  std::size_t lay_out(encoder const& e, std::size_t fold, std::size_t first) {
    std::size_t const lanes = hn::Lanes(floats);
    columns_ = fold * e.columns;
    inputs_ = fold * e.inputs.size();
    group_count_ = 0;
    float* thresholds = thresholds_;
    std::size_t from = columns_;
    std::size_t to = 0;
    for (; first < inputs_ && group_count_ < std::size(groups_); first += lanes) {
      group& g = groups_[group_count_];
      // The last group overlaps the one before it, so that its store is whole.
      g.first_input = std::min(first, std::max(inputs_, lanes) - lanes);
      input_rule rules[max_float_lanes];
      std::uint32_t lowest = ~0U;
      std::uint32_t highest = 0;
      g.depth = 0;
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        std::size_t input = std::min(g.first_input + lane, inputs_ - 1);
        std::uint32_t skipped = 0;
        for (; input >= e.inputs.size(); input -= e.inputs.size()) skipped += e.columns;
        input_rule& rule = rules[lane] = e.inputs[input];
        rule.column += skipped;
        lowest = std::min(lowest, rule.column);
        highest = std::max(highest, rule.column);
        g.depth = std::max(g.depth, rule.threshold_count);
      }
      if (g.depth > max_flat_depth) g.depth |= 3;
      if (g.depth * lanes > static_cast<std::size_t>(std::end(thresholds_) - thresholds)) break;
      g.is_scattered = highest - lowest >= lanes;
      g.first_column = std::min<std::size_t>(lowest, std::max(columns_, lanes) - lanes);
      // Inputs with fewer thresholds are padded, and their counts capped.
      std::fill_n(thresholds, g.depth * lanes, std::bit_cast<float>(infinity_bits));
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        input_rule const& rule = rules[lane];
        g.columns[lane] = static_cast<std::int32_t>(rule.column - g.first_column);
        g.caps[lane] = static_cast<std::int32_t>(rule.threshold_count);
        g.fills[lane] = rule.fill;
        for (std::uint32_t t = 0; t < rule.threshold_count; ++t)
          thresholds[t * lanes + lane] = e.thresholds[rule.first_threshold + t];
      }
      thresholds += g.depth * lanes;
      ++group_count_;
      from = std::min<std::size_t>(from, g.first_column);
      to = std::max({to, g.first_column + lanes, std::size_t{highest} + 1});
    }
    first_column_ = from;
    // Where columns are shared, it pays to check them once and not in each input.
    checked_ =
        e.scaling == row_scaling::none && 2 * (to - from) <= group_count_ * lanes ? to - from : 0;
    return first;
  }

  /// `rows_abreast` rows. It reads and writes a whole vector from the start of a shorter row.
  /// The values `ahead` are fetched meanwhile.
  template <input_code Code>
  void compare(float const* values, std::size_t ahead, float const* scales, Code* codes) const {
    if (checked_ > 0 && is_plain(values, ahead))
      compare_groups<true>(values, scales, codes);
    else
      compare_groups<false>(values, scales, codes);
  }

 private:
  static constexpr std::uint32_t max_flat_depth = 8;

  /// Whether no value is missing or reaches the padding.
  bool is_plain(float const* values, std::size_t ahead) const {
    std::size_t const lanes = hn::Lanes(floats);
    auto const mask = hn::Set(integers, magnitude_mask);
    auto largest = hn::Zero(integers);
    for (std::size_t c = 0; c < checked_; c += lanes) {
      auto const magnitude = [&](std::size_t r) {
        float const* const from =
            values + r * columns_ + first_column_ + std::min(c, checked_ - lanes);
        __builtin_prefetch(from + ahead);
        return hn::And(hn::BitCast(integers, hn::LoadU(floats, from)), mask);
      };
      largest = hn::Max(largest, hn::Max(hn::Max(magnitude(0), magnitude(1)),
                                         hn::Max(magnitude(2), magnitude(3))));
    }
    return hn::AllTrue(integers, hn::Lt(largest, hn::Set(integers, infinity_bits)));
  }

  /// Every fourth threshold picks the three to compare with. `depth` is one short of whole fours.
  static HWY_INLINE integer_vector count_by_fours(float_vector x, float const* thresholds,
                                                  std::uint32_t depth) {
    auto const at = [=](std::size_t t) {
      return hn::LoadU(floats, thresholds + t * hn::Lanes(floats));
    };
    auto passed = hn::Zero(integers);
    auto count = passed;
    float_vector a = at(0), b = at(1), c = at(2);
    for (std::size_t t = 4; t < depth; t += 4) {
      auto const reached = hn::Ge(x, at(t - 1));
      passed = hn::Add(passed, hn::Set(integers, 4));
      count = hn::IfThenElse(hn::RebindMask(integers, reached), passed, count);
      a = hn::IfThenElse(reached, at(t), a);
      b = hn::IfThenElse(reached, at(t + 1), b);
      c = hn::IfThenElse(reached, at(t + 2), c);
    }
    auto rest = if_reached(x, a, hn::Set(integers, 1), hn::Zero(integers));
    rest = if_reached(x, b, hn::Set(integers, 2), rest);
    return hn::Add(count, if_reached(x, c, hn::Set(integers, 3), rest));
  }

  template <bool IsPlain, input_code Code>
  HWY_INLINE void compare_groups(float const* values, float const* scales,
                                 Code* HWY_RESTRICT codes) const {
    float const* thresholds = thresholds_;
    std::size_t const row_values = columns_;
    std::size_t const row_codes = inputs_;
    for (group const& g : std::span(groups_, group_count_)) {
      auto const columns = hn::LoadU(integers, g.columns);
      float const* const first_value = values + g.first_column;
      Code* const first_code = codes + g.first_input;
      auto const read = [&](std::size_t r) __attribute__((always_inline)) {
        float const* const from = first_value + r * row_values;
        auto const raw = HWY_UNLIKELY(g.is_scattered)
                             ? hn::GatherIndex(floats, from, columns)
                             : hn::TableLookupLanes(hn::LoadU(floats, from),
                                                    hn::IndicesFromVec(floats, columns));
        return IsPlain ? raw : scaled_or_filled(raw, scales[r], hn::LoadU(floats, g.fills));
      };
      auto const write = [&](std::size_t r, integer_vector count) __attribute__((always_inline)) {
        store_codes(IsPlain ? count : hn::Min(count, hn::LoadU(integers, g.caps)),
                    first_code + r * row_codes);
      };
      if (g.depth == 1) {
        auto const threshold = hn::LoadU(floats, thresholds);
#pragma GCC unroll 4
        for (std::size_t r = 0; r < rows_abreast; ++r)
          write(r, if_reached(read(r), threshold, hn::Set(integers, 1), hn::Zero(integers)));
        thresholds += hn::Lanes(floats);
        continue;
      }
      if (g.depth > max_flat_depth) {
        for (std::size_t r = 0; r < rows_abreast; ++r)
          write(r, count_by_fours(read(r), thresholds, g.depth));
        thresholds += g.depth * hn::Lanes(floats);
        continue;
      }
      // No arrays, since scalable vectors cannot be kept in them.
      float_vector const x0 = read(0), x1 = read(1), x2 = read(2), x3 = read(3);
      integer_vector passed = hn::Zero(integers);
      integer_vector n0 = passed, n1 = passed, n2 = passed, n3 = passed;
#pragma GCC unroll 8
      for (std::uint32_t t = 0; t < g.depth; ++t, thresholds += hn::Lanes(floats)) {
        auto const threshold = hn::LoadU(floats, thresholds);
        passed = hn::Add(passed, hn::Set(integers, 1));
        n0 = if_reached(x0, threshold, passed, n0);
        n1 = if_reached(x1, threshold, passed, n1);
        n2 = if_reached(x2, threshold, passed, n2);
        n3 = if_reached(x3, threshold, passed, n3);
      }
      write(0, n0);
      write(1, n1);
      write(2, n2);
      write(3, n3);
    }
  }

  struct alignas(64) group {
    std::int32_t columns[max_float_lanes];  ///< From `first_column`.
    std::int32_t caps[max_float_lanes];
    float fills[max_float_lanes];
    std::size_t first_input;
    std::size_t first_column;
    std::uint32_t depth;
    bool is_scattered;  ///< No one load holds all its columns.
  };

  group groups_[56];
  alignas(64) float thresholds_[(max_compared_thresholds + 1) * 16];
  std::size_t group_count_ = 0;
  std::size_t columns_ = 0;
  std::size_t inputs_ = 0;
  std::size_t first_column_ = 0;
  std::size_t checked_ = 0;  ///< Columns from `first_column_` that `is_plain` reads.
};

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu::detail
