#pragma once

#include <hardwire/circuit/luts/table_synthesis.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace hardwire::luts::table_detail {

/// Takes out a gate and some of those that only it needs, and meets its goal anew with no more
/// LUTs. Most changes gain nothing at once, but they move the addresses where others are free.
class rebuild {
 public:
  rebuild(draft& d, signal root, network const& target, dice& random)
      : draft_(d),
        root_(root),
        target_(target),
        random_(random),
        readers_(d.size()),
        unusable_(d.size()) {
    std::vector<std::uint32_t> heights(d.size());
    unusable_[root] = 1;
    for (signal const s : d.outputs) ++readers_[s];
    for (signal const s : d.order()) {
      for (signal const input : d[s].inputs()) {
        ++readers_[input];
        if (unusable_[input] != 0) heights[s] = std::max(heights[s], heights[input] + 1);
      }
      if (heights[s] == 0) continue;
      unusable_[s] = 1;
      dependents_.push_back(s);
    }
    height_ = std::ranges::max(heights);
  }

  /// Keeps the outputs at the addresses of `care`, and the draft within `depth` levels.
  void run(words const& care, std::uint32_t depth) {
    std::uint32_t const budget = take_out(random_.below(4) == 0 ? 8 : 0);
    if (budget == 0) return;
    std::uint32_t const level = std::max(draft_.level(root_), depth - std::min(depth, height_));
    goal g{draft_.observed(root_, dependents_), {}};
    for (std::size_t w = 0; w < care.size(); ++w) g.on[w] &= care[w];
    g.off = g.on;
    for (std::size_t w = 0; w < care.size(); ++w) {
      g.on[w] &= draft_.values(root_)[w];
      g.off[w] ^= g.on[w];
    }

    synthesis maker(draft_, target_, random_);
    maker.divisors = divisors();
    std::vector<signal> const inputs = draft_.inputs();
    auto const top = budget == 1 ? rewire(maker, g, level)
                                 : maker.meet(g, leaves_.size() <= inputs.size() ? leaves_ : inputs,
                                              budget, level);
    if (top &&
        std::ranges::all_of(top->inputs(), [&](signal s) { return draft_.level(s) < level; }))
      replace(*top);
    draft_.sort();
  }

 private:
  /// Takes gates until they make `enough` LUTs, and gives their count.
  std::uint32_t take_out(std::uint32_t enough) {
    std::vector<signal> taken{root_};
    for (std::size_t i = 0; i < taken.size(); ++i)
      for (signal const input : draft_[taken[i]].inputs()) {
        bool const is_private = --readers_[input] == 0 && input >= draft_.first_gate();
        if (is_private && draft_.luts(taken) < enough && random_.below(4) != 0) {
          taken.push_back(input);
          unusable_[input] = 1;
        } else if (!contains(leaves_, input)) {
          leaves_.push_back(input);
        }
      }
    std::erase_if(leaves_, [&](signal s) { return unusable_[s] != 0; });
    return draft_.luts(taken);
  }

  /// The gates that may be read, at random but for the leaves, which come last.
  std::vector<signal> divisors() {
    std::vector<signal> gates;
    for (signal const s : draft_.order()) {
      if (unusable_[s] != 0 || contains(leaves_, s)) continue;
      gates.push_back(s);
      std::swap(gates.back(), gates[random_.below(gates.size())]);
    }
    for (signal const s : leaves_)
      if (s >= draft_.first_gate()) gates.push_back(s);
    return gates;
  }

  /// One LUT, if possible without one of its present inputs: by preference a gate that few read.
  std::optional<function> rewire(synthesis& maker, goal const& g, std::uint32_t level) {
    auto const readers = [&](signal s) { return s < draft_.first_gate() ? ~0U : readers_[s]; };
    signal barred = low;
    for (int draw = 0; draw < 4; ++draw) {
      signal const leaf = leaves_[random_.below(leaves_.size())];
      if (readers(leaf) <= readers(barred)) barred = leaf;
    }
    partial const p = maker.over(
        g, maker.find_support(g, target_.lut_inputs(), level - 1, barred).value_or(leaves_));
    function f = p.completed();
    if (random_.below(2) == 0) f.truth[0] = ~p.off(0)[0] & first_bits(1U << p.width());
    return f;
  }

  /// The gates that read a constant, a copy or an inverse take it in.
  void replace(function const& top) {
    draft_.define(root_, top);
    for (signal const s : dependents_) {
      function const old = draft_[s];
      bool const absorbs = top.count <= 1 && old.reads(root_);
      draft_.define(s, absorbs ? substitute(old, root_, top, old.count).value_or(old) : old);
    }
  }

  draft& draft_;
  signal root_;
  network const& target_;
  dice& random_;
  std::vector<std::uint32_t> readers_;
  std::vector<std::uint8_t> unusable_;  ///< Taken out, or dependent on the root.
  std::vector<signal> dependents_;
  std::vector<signal> leaves_;  ///< What the gates that were taken out read.
  std::uint32_t height_ = 0;    ///< The most levels that follow the root.
};

}  // namespace hardwire::luts::table_detail
