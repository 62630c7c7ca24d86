#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/model/facts.hpp>
#include <hardwire/train/tree_state.hpp>
#include <hardwire/train/tree_truncation.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

// Chooses the bonds to truncate a tree tensor network to.
namespace hardwire::analysis {

struct bond_params {
  /// Of the full-parallel core. Unset, bonds fall while `most_dropped` allows.
  std::optional<std::uint64_t> most_multipliers;
  double most_dropped = 0.001;  ///< The weights that are cut, summed over all bonds.
};

/// Lowers one level's bond at a time: the one that drops least weight for each multiplier saved.
/// `spectra` is from a truncation of `state`, to bonds that cut nothing.
inline std::vector<std::uint32_t> choose_bonds(train::tree_state const& state,
                                               train::truncation_stats const& spectra,
                                               bond_params const& params = {}) {
  struct choice {
    std::vector<std::uint32_t> bonds;
    std::uint64_t multipliers = 0;
    double dropped = 0;
  };
  auto const assess = [&](std::span<std::uint32_t const> bonds) {
    topology t = train::topology_of(state);
    for (std::size_t level = 0; level < bonds.size(); ++level)
      t.tree.shape.bonds[level] = std::min(t.tree.shape.bonds[level], bonds[level]);
    choice made{std::vector<std::uint32_t>(bonds.size()), timing_of(t).multipliers};
    auto const nodes = t.nodes();
    for (std::size_t n = 0; n < spectra.cuts.size(); ++n) {
      std::uint32_t const kept = nodes[n].shape.outputs;
      made.bonds[nodes[n].level] = std::max(made.bonds[nodes[n].level], kept);
      for (std::size_t i = kept; i < spectra.cuts[n].weights.size(); ++i)
        made.dropped += spectra.cuts[n].weights[i];
    }
    return made;
  };
  choice now = assess(train::bonds_of(state));
  while (now.multipliers > params.most_multipliers.value_or(0)) {
    std::optional<choice> best;
    auto const price = [&](choice const& next) {
      return (next.dropped - now.dropped) / static_cast<double>(now.multipliers - next.multipliers);
    };
    for (std::size_t level = 0; level < now.bonds.size(); ++level) {
      if (now.bonds[level] == 1) continue;
      std::vector<std::uint32_t> lower = now.bonds;
      --lower[level];
      choice next = assess(lower);
      if (!params.most_multipliers && next.dropped > params.most_dropped) continue;
      if (!best || price(next) < price(*best)) best = std::move(next);
    }
    if (!best && params.most_multipliers)
      throw error(fmt::format("even bonds of 1 need {} multipliers; allow more, or drop features",
                              now.multipliers));
    if (!best) break;
    now = std::move(*best);
  }
  // The last step may have saved more than was needed, which leaves room for earlier ones.
  for (bool has_risen = params.most_multipliers.has_value(); has_risen;) {
    choice best = now;
    for (std::size_t level = 0; level < now.bonds.size(); ++level) {
      std::vector<std::uint32_t> higher = now.bonds;
      ++higher[level];
      choice next = assess(higher);
      if (next.multipliers <= params.most_multipliers && next.dropped < best.dropped)
        best = std::move(next);
    }
    has_risen = best.dropped < now.dropped;
    now = std::move(best);
  }
  return now.bonds;
}

}  // namespace hardwire::analysis
