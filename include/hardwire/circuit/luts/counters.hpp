#pragma once

#include <hardwire/circuit/random.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

// Plans how to add up a heap of bits, from the heights of its columns alone.
namespace hardwire::luts::detail {

/// The bits that one column of a carry chain takes from the heap. The grouped bits of neighbouring
/// columns are counted inside the chain's own LUTs, and that count is the second addend.
struct counter_column {
  bool direct = false;
  std::uint32_t grouped = 0;
};

/// One carry chain. Five grouped bits, three direct ones and a carry become four bits in three
/// LUTs, where a 6:3 counter of plain LUTs removes only three bits.
struct counter {
  std::uint32_t first = 0;
  bool carry_in = false;
  std::vector<counter_column> columns;
  std::uint32_t results = 0;
  std::uint32_t luts = 0;
  std::uint32_t taken = 0;

  double bits_removed_per_lut() const {
    return luts == 0 ? 0 : (static_cast<double>(taken) - results) / luts;
  }
};

using heights = std::vector<std::uint32_t>;
/// Counters that read none of each other's results.
using counter_level = std::vector<counter>;

/// The counter of `width` columns that takes the most bits. Carries out of the heap are dropped.
inline counter fullest_counter(heights const& heap, std::uint32_t first, std::uint32_t width,
                               std::uint32_t lut_inputs) {
  auto const to_top = static_cast<std::uint32_t>(heap.size()) - first;
  counter c{first, heap[first] >= 2, std::vector<counter_column>(width)};
  c.taken = c.carry_in ? 1 : 0;
  std::uint64_t greatest = c.taken;
  std::uint32_t pins = 0;
  std::uint64_t count = 0;  // The most that the open group adds, from this column up.
  for (std::uint32_t i = 0; i < width; ++i) {
    std::uint32_t const height = heap[first + i] - (i == 0 && c.carry_in ? 1 : 0);
    std::uint32_t const direct = std::min(height, 1U);
    std::uint32_t grouped = std::min(height - direct, lut_inputs - 1 - pins);
    while (width < to_top && (count + grouped) >> (width - i) != 0) --grouped;
    c.columns[i] = {direct != 0, grouped};
    c.taken += direct + grouped;
    greatest += std::uint64_t{direct + grouped} << i;
    count += grouped;
    c.luts += count != 0 ? 1 : 0;
    count >>= 1;
    pins = count == 0 ? 0 : pins + grouped;
  }
  c.results = std::min(static_cast<std::uint32_t>(std::bit_width(greatest)), to_top);
  return c;
}

/// The adder that leaves one bit in each column, if a single chain can. It has no columns where
/// there is nothing to add.
inline std::optional<counter> last_counter(heights const& heap, std::uint32_t lut_inputs) {
  auto const tall = std::ranges::find_if(heap, [](std::uint32_t height) { return height > 1; });
  if (tall == heap.end()) return counter{};
  auto const first = static_cast<std::uint32_t>(tall - heap.begin());
  counter c =
      fullest_counter(heap, first, static_cast<std::uint32_t>(heap.end() - tall), lut_inputs);
  if (c.taken != std::accumulate(tall, heap.end(), 0U)) return std::nullopt;
  c.columns.resize(std::min<std::size_t>(c.columns.size(), c.results));
  return c;
}

struct counter_plan {
  std::vector<counter_level> levels;
  std::uint64_t luts = 0;

  /// A level is worth a LUT, and a further one in each hundred.
  std::uint64_t cost() const { return 100 * luts + levels.size() * (luts + 99); }
};

/// One level of counters, which leaves `heap` as they do. Without `dice` every counter that removes
/// bits is placed. With them, some wasteful ones are left out, so that their bits fill better ones.
inline counter_level plan_level(heights& heap, std::uint32_t lut_inputs, generator* dice) {
  constexpr std::uint32_t widest = 3;
  constexpr double thrifty = 1.5;
  auto const width = static_cast<std::uint32_t>(heap.size());
  counter_level level;
  heights results(width);
  for (std::uint32_t first = 0; first < width; ++first) {
    std::uint64_t wasteful = dice != nullptr ? dice->below(heap[first] / 6 + 2) : heap[first];
    while (heap[first] >= 3) {
      counter best;
      double best_merit = 0;
      for (std::uint32_t columns = 1; columns <= std::min(widest, width - first); ++columns) {
        counter c = fullest_counter(heap, first, columns, lut_inputs);
        double const luck = dice != nullptr && dice->below(8) == 0 ? 1.4 : 1;
        double const merit = c.bits_removed_per_lut() * luck;
        if (merit < best_merit) continue;
        best_merit = merit;
        best = std::move(c);
      }
      if (best.bits_removed_per_lut() < thrifty && wasteful-- == 0) break;
      heap[first] -= best.carry_in ? 1 : 0;
      for (std::size_t i = 0; i < best.columns.size(); ++i)
        heap[first + i] -= best.columns[i].grouped + (best.columns[i].direct ? 1 : 0);
      for (std::uint32_t i = 0; i < best.results; ++i) ++results[first + i];
      level.push_back(std::move(best));
    }
  }
  for (std::uint32_t i = 0; i < width; ++i) heap[i] += results[i];
  return level;
}

inline std::optional<counter_plan> plan_within(heights heap, std::uint32_t lut_inputs,
                                               std::size_t most_levels, generator* dice) {
  counter_plan plan;
  for (bool done = false; !done;) {
    if (plan.levels.size() == most_levels) return std::nullopt;
    auto const last = last_counter(heap, lut_inputs);
    done = last.has_value();
    counter_level level = last ? counter_level{*last} : plan_level(heap, lut_inputs, dice);
    if (level.empty()) level = plan_level(heap, lut_inputs, nullptr);
    for (counter const& c : level) plan.luts += c.luts;
    plan.levels.push_back(std::move(level));
  }
  return plan;
}

/// The cheapest of the greedy plan and some seeded variations, none over one level deeper.
inline counter_plan plan_counters(heights const& heap, std::uint32_t lut_inputs) {
  counter_plan best = plan_within(heap, lut_inputs, SIZE_MAX, nullptr).value_or(counter_plan{});
  std::size_t const most_levels = best.levels.size() + 1;
  std::uint64_t const tries = std::min(4 * best.luts, 8192 / (best.luts + 1));
  generator dice(1);
  for (std::uint64_t i = 0; i < tries; ++i)
    if (auto plan = plan_within(heap, lut_inputs, most_levels, &dice);
        plan && plan->cost() < best.cost())
      best = std::move(*plan);
  return best;
}

}  // namespace hardwire::luts::detail
