#pragma once

#include <hardwire/circuit/luts/table_bound_set.hpp>
#include <hardwire/circuit/luts/table_support.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace hardwire::luts::table_detail {

/// The first `selects` pins choose among the others.
inline function multiplexer(std::span<signal const> pins, std::uint32_t selects) {
  return tabulate(pins,
                  [&](std::uint32_t a) { return (a >> selects >> a % (1U << selects) & 1) != 0; });
}

/// Adds gates to a draft until they meet a goal. Each may serve the goals that follow.
class synthesis {
 public:
  std::vector<signal>
      divisors;  ///< The gates that may be read besides the inputs. Of too many, the last are.

  synthesis(draft& d, network const& target, dice& random)
      : draft_(d), lut_inputs_(target.lut_inputs()), widest_(target.widest()), random_(random) {}

  /// At most `most` signals that settle `g`, none of them `barred` or above `level`.
  std::optional<std::vector<signal>> find_support(goal const& g, std::uint32_t most,
                                                  std::uint32_t level, signal barred = low) {
    std::vector<signal> candidates = draft_.inputs();
    std::erase(candidates, barred);
    for (std::size_t i = divisors.size();
         i-- > 0 && candidates.size() < support_search::max_candidates;)
      if (divisors[i] != barred && draft_.level(divisors[i]) <= level)
        candidates.push_back(divisors[i]);
    return support_search(draft_, g, candidates, random_)
        .find(most, most > lut_inputs_ ? 300 : 100);
  }

  partial over(goal const& g, std::span<signal const> support) const {
    partial p = project(draft_, g, support);
    p.drop_needless_inputs();
    return p;
  }

  signal add(function const& f) {
    if (auto const same = f.as_signal()) return *same;
    spent_ += f.luts();
    divisors.push_back(draft_.lut(f));
    return divisors.back();
  }

  /// The top gate of logic that meets `g`, given signals that settle it. It and the gates that this
  /// adds take at most `budget` LUTs, and it aims to be at most at `level`.
  std::optional<function> meet(goal const& g, std::span<signal const> support, std::uint32_t budget,
                               std::uint32_t level) {
    partial p = over(g, support);
    if (p.width() > lut_inputs_) {
      std::uint32_t const most = std::min(p.width() - 1, max_draft_inputs);
      if (auto const fewer = find_support(g, most, below(level, p.width() > widest_ ? 2 : 1)))
        p = over(g, *fewer);
    }
    if (p.width() <= lut_inputs_)
      return p.completed().luts() <= budget ? std::optional(p.completed()) : std::nullopt;
    if (budget < 2) return std::nullopt;

    std::optional<function> whole;
    if (p.width() <= widest_ && p.completed().luts() <= budget) whole = p.completed();
    if (whole) budget = whole->luts() - 1;  // It is the shallower at an equal count.
    std::size_t const known = divisors.size();
    std::uint32_t const before = spent_;
    for (auto const way : {&synthesis::by_encoding, &synthesis::by_cases}) {
      if (budget < 2) break;
      if (auto const top = (this->*way)(g, p, budget, level)) return top;
      divisors.resize(known);
      spent_ = before;
    }
    return whole;
  }

 private:
  static std::uint32_t below(std::uint32_t level, std::uint32_t by) {
    return level - std::min(level, by);
  }

  std::optional<function> by_encoding(goal const& g, partial const& p, std::uint32_t budget,
                                      std::uint32_t level) {
    // Among more inputs the search is slow, and its codes spoil the cases that follow.
    if (p.width() > 10) return std::nullopt;
    std::uint32_t const limit = std::min(likely_cost(p.width(), lut_inputs_) + 4, 20 * budget - 8);
    auto const step = bound_set_search(p, lut_inputs_, random_).find(limit);
    if (!step || step->code.size() >= budget) return std::nullopt;
    std::vector<signal> support = step->kept;
    for (function const& f : step->code) support.push_back(add(f));
    return meet(g, support, budget - static_cast<std::uint32_t>(step->code.size()), level);
  }

  /// Halves all `parts` by the input that leaves the simplest halves, and gives that input.
  signal halve(std::vector<partial>& parts) const {
    std::uint32_t const last = parts[0].width() - 1;
    std::uint32_t best = 0;
    std::uint64_t least = ~0ULL;
    for (std::uint32_t input = 0; input <= last; ++input) {
      // The influence only settles ties.
      std::uint64_t score = 1U << 20;
      for (partial part : parts) {
        score -= part.influence(input);
        part.swap_inputs(input, last);
        for (bool const value : {false, true}) {
          partial half = part.half(value);
          half.drop_needless_inputs();
          std::uint32_t const cost = half.width() < 2 ? 0 : likely_cost(half.width(), lut_inputs_);
          score += std::uint64_t{cost + half.width()} << max_draft_inputs;
        }
      }
      if (score >= least) continue;
      least = score;
      best = input;
    }
    signal const select = parts[0].inputs[best];
    std::vector<partial> halves;
    halves.reserve(2 * parts.size());
    for (partial& part : parts) part.swap_inputs(best, last);
    for (bool const value : {false, true})
      for (partial const& part : parts) halves.push_back(part.half(value));
    parts = std::move(halves);
    return select;
  }

  std::optional<function> by_cases(goal const& g, partial const& p, std::uint32_t budget,
                                   std::uint32_t level) {
    std::uint32_t const selects = lut_inputs_ == 6 && budget > 3 ? 2 : 1;
    std::vector<partial> parts{p};
    std::vector<signal> pins;
    pins.reserve(max_lut_inputs);
    while (pins.size() < selects) pins.push_back(halve(parts));
    std::uint32_t const end = spent_ + budget - 1;
    for (std::uint32_t value = 0; value < parts.size(); ++value) {
      goal part = g;
      for (std::uint32_t i = 0; i < selects; ++i)
        part = part.where(draft_.values(pins[i]), (value >> i & 1) != 0);
      auto const top = meet(part, parts[value].inputs, end - spent_, below(level, 1));
      if (!top) return std::nullopt;
      pins.push_back(add(*top));
    }
    return reduced(multiplexer(pins, selects));
  }

  draft& draft_;
  std::uint32_t lut_inputs_;
  std::uint32_t widest_;
  dice& random_;
  std::uint32_t spent_ = 0;
};

}  // namespace hardwire::luts::table_detail
