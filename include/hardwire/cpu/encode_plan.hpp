#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/cpu/program.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// An encoder's thresholds, laid out for vectors of `lanes` floats. There is no vector code here.
namespace hardwire::cpu::detail {

inline constexpr std::uint32_t max_group_lanes = 16;
/// Each level of a search gives one bit of the code. Deeper inputs get no table of thresholds.
inline constexpr std::uint32_t max_table_levels = 8;
/// From here on, it pays to transpose rows or to calculate.
inline constexpr std::uint32_t min_deep_levels = 4;
inline constexpr std::size_t no_table = ~std::size_t{0};

/// The vectors that stand for evenly spaced thresholds.
enum even_part : std::uint8_t {
  even_first,
  even_step,
  even_slope,
  even_offset,
  even_last,
  even_parts
};

/// Neighbouring inputs, a vector's worth. Each one's thresholds are padded to 2^levels - 1 with
/// minus infinity, which every value reaches, so that its count starts below zero.
struct alignas(64) input_group {
  std::int32_t columns[max_group_lanes];  ///< From `first_column`.
  std::int32_t starts[max_group_lanes];
  float fills[max_group_lanes];
  std::size_t flat;   ///< Where vector k holds each input's threshold k, or its `even_part` k.
  std::size_t trees;  ///< Where each input has 2^levels floats of its own.
  std::uint32_t first_input;
  std::uint32_t first_column;
  std::uint32_t inputs;
  std::uint32_t levels;
  bool is_even;
  bool is_in_order;   ///< Its columns follow one another.
  bool is_scattered;  ///< No one load holds them all.
  bool is_whole;      ///< It has a flat table, and its load and its store stay inside a row.
};

/// The most thresholds that an input has.
constexpr std::uint32_t depth_of(encoder const& e) {
  std::uint32_t depth = 0;
  for (input_rule const& rule : e.inputs) depth = std::max(depth, rule.threshold_count);
  return depth;
}

/// Whether float arithmetic, fused or not, gives each threshold exactly from its rank, and each
/// value's rank to well within a half.
constexpr bool are_even(float const* thresholds, std::uint32_t count) {
  if (count == 0) return true;
  // By their bits, since -ffast-math takes every float to be finite.
  auto const is_moderate = [](float t) {
    auto const exponent = (std::bit_cast<std::int32_t>(t) & magnitude_mask) >> 23;
    return std::bit_cast<std::uint32_t>(t) << 1 == 0 || (exponent > 64 && exponent < 192);
  };
  if (!is_moderate(thresholds[0]) || !is_moderate(thresholds[count - 1])) return false;
  double const first = thresholds[0];
  double const step = count == 1 ? 1 : thresholds[1] - first;
  if (step < 0x1p-64 || std::max(first, -first) > 0x1p18 * step) return false;
  // A float has 29 bits fewer than a double.
  auto const fits_float = [](double v) { return std::bit_cast<std::uint64_t>(v) << 35 == 0; };
  for (std::uint32_t k = 1; k < count; ++k)
    if (!fits_float(k * step) || first + k * step != thresholds[k]) return false;
  return true;
}

/// Lays out an encoder's groups in turn.
class group_planner {
 public:
  static constexpr std::size_t any_rows = 0;

  /// `live` is empty, or 0 for each input that nothing reads. A plan for one batch of `rows` is
  /// quicker to make.
  constexpr group_planner(encoder const& e, std::uint32_t lanes,
                          std::span<std::uint32_t const> live, std::size_t rows = any_rows)
      : encoder_(e), lanes_(lanes), live_(live), rows_(rows) {}

  struct sizes {
    std::size_t groups = 0;
    std::size_t floats = 0;
  };

  constexpr sizes needed() const {
    sizes all;
    for (std::size_t n = 0; n < group_count(); ++n) {
      shape const s = shape_of(n);
      all.groups += s.levels == 0 ? 0 : 1;
      all.floats += s.flat + s.trees;
    }
    return all;
  }

  constexpr bool is_done() const { return next_ == group_count(); }

  /// As many of the remaining groups as fit. Returns those.
  constexpr std::span<input_group const> lay_out(std::span<input_group> groups,
                                                 std::span<float> tables) {
    sizes used;
    for (; !is_done(); ++next_) {
      shape const s = shape_of(next_);
      if (s.levels == 0) continue;
      if (used.groups == groups.size() || used.floats + s.flat + s.trees > tables.size()) break;
      input_group& g = groups[used.groups++];
      describe(g, s, used.floats);
      std::fill_n(tables.data() + used.floats, s.flat + s.trees, std::bit_cast<float>(padding_));
      used.floats += s.flat + s.trees;
      for (std::uint32_t lane = 0; lane < lanes_; ++lane) fill_tables(g, lane, tables.data());
    }
    return groups.first(used.groups);
  }

 private:
  struct shape {
    std::uint32_t first_input = 0;
    std::uint32_t levels = 0;  ///< 0 for a group that nothing reads.
    bool is_even = false;
    std::size_t flat = 0;  ///< Floats in each table.
    std::size_t trees = 0;
  };

  constexpr std::size_t group_count() const {
    return (encoder_.inputs.size() + lanes_ - 1) / lanes_;
  }

  constexpr bool is_live(std::uint32_t input) const {
    return input < encoder_.inputs.size() && (live_.empty() || live_[input] != 0);
  }

  constexpr input_rule rule_of(std::uint32_t input) const {
    return is_live(input) ? encoder_.inputs[input] : input_rule{};
  }

  constexpr shape shape_of(std::size_t n) const {
    // A last group that is not full goes first, since its whole stores run into the next row.
    if (encoder_.inputs.size() % lanes_ != 0) n = (n == 0 ? group_count() : n) - 1;
    shape s{.first_input = static_cast<std::uint32_t>(n * lanes_)};
    std::uint32_t counts = 0;
    for (std::uint32_t i = s.first_input; i < s.first_input + lanes_; ++i)
      if (is_live(i)) counts |= encoder_.inputs[i].threshold_count | 1;
    s.levels = static_cast<std::uint32_t>(std::bit_width(counts));
    s.is_even = s.levels >= min_deep_levels && (rows_ == any_rows || counts < 8 * rows_);
    input_rule last;
    for (std::uint32_t i = s.first_input; s.is_even && i < s.first_input + lanes_; ++i) {
      input_rule const rule = rule_of(i);
      s.is_even = rule.shares_thresholds(last) ||
                  are_even(encoder_.thresholds.data() + rule.first_threshold, rule.threshold_count);
      last = rule;
    }
    if (s.is_even) {
      s.flat = std::size_t{even_parts} * lanes_;
    } else if (s.levels < min_deep_levels) {
      s.flat = (lanes_ << s.levels) - lanes_;
    } else if (s.levels <= max_table_levels && lanes_ > 1) {
      // A tree of one vector is read a little past its end.
      s.trees = (lanes_ << s.levels) + (lanes_ == 1U << s.levels ? lanes_ : 0);
      if (rows_ == any_rows) s.flat = (lanes_ << s.levels) - lanes_;  // for rows that come alone
    }
    return s;
  }

  constexpr void describe(input_group& g, shape const& s, std::size_t table) const {
    input_rule const* const rules = &encoder_.inputs[s.first_input];
    g.flat = s.flat > 0 ? table : no_table;
    g.trees = s.trees > 0 ? table + s.flat : no_table;
    g.first_input = s.first_input;
    g.inputs = std::min(lanes_, static_cast<std::uint32_t>(encoder_.inputs.size()) - s.first_input);
    g.levels = s.levels;
    g.is_even = s.is_even;
    g.is_in_order = true;
    std::uint32_t lowest = std::max(encoder_.columns, lanes_) - lanes_;
    std::uint32_t highest = 0;
    for (std::uint32_t lane = 0; lane < g.inputs; ++lane) {
      lowest = std::min(lowest, rules[lane].column);
      highest = std::max(highest, rules[lane].column);
      g.is_in_order &= rules[lane].column == rules[0].column + lane;
    }
    g.first_column = lowest;
    g.is_scattered = highest - lowest >= lanes_;
    g.is_whole = s.flat > 0 && !g.is_scattered && g.inputs == lanes_ && encoder_.columns >= lanes_;
    for (std::uint32_t lane = 0; lane < max_group_lanes; ++lane) {
      input_rule const rule = lane < g.inputs ? rule_of(s.first_input + lane) : input_rule{};
      std::uint32_t const padded = s.is_even ? std::max(rule.threshold_count, 1U)
                                             : (1U << std::min(s.levels, max_table_levels)) - 1;
      g.columns[lane] =
          static_cast<std::int32_t>(lane < g.inputs ? rules[lane].column - lowest : 0);
      g.starts[lane] = static_cast<std::int32_t>(rule.threshold_count - padded);
      g.fills[lane] = rule.fill;
    }
  }

  constexpr void fill_tables(input_group const& g, std::uint32_t lane, float* tables) const {
    input_rule const rule = rule_of(g.first_input + lane);
    std::uint32_t const count = rule.threshold_count;
    float const* const own = encoder_.thresholds.data() + rule.first_threshold;
    if (g.is_even) {
      auto const part = [&](std::size_t k) -> float& { return tables[g.flat + k * lanes_ + lane]; };
      if (count > 0) part(even_first) = own[0];
      part(even_step) = count > 1 ? own[1] - own[0] : 1;
      part(even_slope) = 1 / part(even_step);
      part(even_offset) = count > 0 ? -own[0] / part(even_step) : 0;
      part(even_last) = static_cast<float>(std::max(count, 1U) - 1);
      return;
    }
    auto const padding = static_cast<std::uint32_t>(-g.starts[lane]);
    // Every `step`th threshold from padded `rank` on, to every `pitch`th float from `at` on.
    auto const copy = [&](std::uint32_t rank, std::uint32_t step, std::size_t at,
                          std::size_t pitch) {
      for (; rank < padding; rank += step) at += pitch;
      for (rank -= padding; rank < count; rank += step, at += pitch) tables[at] = own[rank];
    };
    if (g.flat != no_table) copy(0, 1, g.flat + lane, lanes_);
    if (g.trees == no_table) return;
    // A tree's first levels fill one vector in rising order. Each later level l lies at 2^l.
    std::uint32_t const size = 1U << g.levels;
    std::size_t const tree = g.trees + std::size_t{lane} * size;
    std::uint32_t step = size / lanes_;
    copy(step - 1, step, tree, 1);
    for (std::uint32_t width = lanes_; width < size; width *= 2, step /= 2)
      copy(step / 2 - 1, step, tree + width, 1);
  }

  encoder encoder_;
  std::uint32_t lanes_;
  std::span<std::uint32_t const> live_;
  std::size_t rows_;
  std::size_t next_ = 0;
  std::uint32_t padding_ = 0xff800000;  ///< As bits, since -ffast-math allows no such constant.
};

/// A view of all that the kernels read.
struct encoder_plan {
  encoder source;
  std::span<input_group const> groups;
  float const* tables = nullptr;  ///< At the start of a cache line.
};

/// A plan on the heap. It keeps no reference to the encoder.
class owned_encoder_plan {
 public:
  owned_encoder_plan(encoder const& e, std::uint32_t lanes, std::span<std::uint32_t const> live)
      : source_{e.columns,
                {e.inputs.begin(), e.inputs.end()},
                {e.thresholds.begin(), e.thresholds.end()},
                e.scaling} {
    group_planner planner(e, lanes, live);
    auto const sizes = planner.needed();
    groups_.resize(sizes.groups);
    lines_.resize(sizes.floats * sizeof(float) / sizeof(cache_line) + 1);
    auto* const tables = reinterpret_cast<float*>(lines_.data());
    view_ = {source_.view(), planner.lay_out(groups_, {tables, sizes.floats}), tables};
  }
  owned_encoder_plan(owned_encoder_plan const&) = delete;
  owned_encoder_plan& operator=(owned_encoder_plan const&) = delete;

  encoder_plan const& view() const { return view_; }

 private:
  owned_encoder source_;
  std::vector<input_group> groups_;
  std::vector<cache_line> lines_;
  encoder_plan view_;
};

}  // namespace hardwire::cpu::detail
