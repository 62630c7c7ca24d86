#pragma once

#include <hardwire/analysis/tree_entanglement.hpp>
#include <hardwire/circuit/error.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/train/tree_state.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

// Ranks a tree tensor network's features and branches, and chooses which to do without.
namespace hardwire::analysis {

/// Ranking scores the whole tree twice for each branch.
inline constexpr std::uint32_t max_ranked_features = 256;
/// Enough to measure accuracy to half a point.
inline constexpr std::size_t max_ranking_rows = 10'000;

inline void check_rankable(train::tree_state const& state) {
  if (state.features > max_ranked_features)
    throw error(fmt::format("at most {} features can be ranked, and the model has {}",
                            max_ranked_features, state.features));
}

struct ranked_branch {
  analysis::branch features;
  double entropy = 0;  ///< The largest among the classes.
  /// For a single feature: one of more entropy, with which it is correlated in every class.
  std::optional<std::uint32_t> repeats;
  double accuracy_without = 0;  ///< With its features held at their medians.
};

struct ranking_params {
  /// How many features to keep. Unset, as few as `tolerance` allows.
  std::optional<std::uint32_t> features;
  double tolerance = 0.005;             ///< Of accuracy, before any retraining.
  double repeating_correlation = 0.95;  ///< The least magnitude at which a feature is a repeat.
  std::vector<std::uint32_t> pinned{};  ///< Features that must stay.
};

struct tree_ranking {
  std::vector<ranked_branch> branches;  ///< Single features too. Falling entropy, repeats last.
  std::vector<std::uint32_t> dropped;   ///< Features, rising.
  std::size_t samples = 0;
  double accuracy = 0;
  double accuracy_without_dropped = 0;
};

/// In float64. Rows count by their weights, so that what only a rare class needs can be spared.
inline double accuracy_of(train::tree_state const& state, coded_rows const& rows) {
  auto const classes = train::classes_of(state, rows);
  double right = 0;
  double all = 0;
  for (std::size_t r = 0; r < rows.rows(); ++r) {
    double const weight = rows.weights.empty() ? 1 : rows.weights[r];
    if (classes[r] == rows.labels[r]) right += weight;
    all += weight;
  }
  return right / all;
}

namespace detail {

/// Ties go by place in the tree, so that every standard library gives one order.
inline void sort_falling(std::vector<ranked_branch>& branches, auto key) {
  std::ranges::sort(branches, std::greater{}, [&](ranked_branch const& b) {
    return std::tuple(std::invoke(key, b), ~b.features.first, b.features.end);
  });
}

}  // namespace detail

/// By the states alone: `accuracy_without` is left at 0.
inline std::vector<ranked_branch> rank_branches(std::span<branch const> branches,
                                                std::span<entanglement const> classes,
                                                double repeating_correlation) {
  std::vector<ranked_branch> ranked(branches.size());
  for (std::size_t v = 0; v < branches.size(); ++v) {
    ranked[v].features = branches[v];
    for (entanglement const& state : classes)
      ranked[v].entropy = std::max(ranked[v].entropy, state.entropy[v]);
  }
  detail::sort_falling(ranked, &ranked_branch::entropy);
  std::vector<std::uint32_t> originals;
  for (ranked_branch& own : ranked) {
    if (own.features.size() != 1) continue;
    auto const original = std::ranges::find_if(originals, [&](std::uint32_t other) {
      return std::ranges::all_of(classes, [&](entanglement const& state) {
        return std::abs(state.correlation(own.features.first, other)) >= repeating_correlation;
      });
    });
    if (original == originals.end())
      originals.push_back(own.features.first);
    else
      own.repeats = *original;
  }
  detail::sort_falling(ranked,
                       [](ranked_branch const& b) { return std::pair(!b.repeats, b.entropy); });
  return ranked;
}

namespace detail {

/// Rows in which some features no longer vary.
class thinned_rows {
 public:
  /// Takes evenly spaced rows, if there are too many.
  explicit thinned_rows(coded_rows const& all) : rows_{.inputs = all.inputs}, is_held_(all.inputs) {
    std::size_t const count = std::min(all.rows(), max_ranking_rows);
    for (std::size_t i = 0; i < count; ++i) {
      std::size_t const r = i * all.rows() / count;
      rows_.codes.insert(rows_.codes.end(), all.row(r).begin(), all.row(r).end());
      rows_.labels.push_back(all.labels[r]);
      if (!all.weights.empty()) rows_.weights.push_back(all.weights[r]);
    }
  }

  thinned_rows without(branch features) const {
    thinned_rows thinner = *this;
    std::vector<std::uint16_t> codes(rows_.rows());
    auto const median = codes.begin() + std::ssize(codes) / 2;
    for (std::uint32_t i = features.first; i < features.end; ++i) {
      for (std::size_t r = 0; r < codes.size(); ++r) codes[r] = rows_.row(r)[i];
      std::ranges::nth_element(codes, median);
      for (std::size_t r = 0; r < codes.size(); ++r)
        thinner.rows_.codes[r * rows_.inputs + i] = *median;
      thinner.is_held_[i] = true;
    }
    return thinner;
  }

  coded_rows const& rows() const { return rows_; }
  bool is_held(std::uint32_t feature) const { return is_held_[feature]; }
  std::size_t varying() const {
    return static_cast<std::size_t>(std::ranges::count(is_held_, false));
  }

 private:
  coded_rows rows_;
  std::vector<bool> is_held_;
};

}  // namespace detail

/// Drops branches from the end of the ranking, but passes over those that `rows` show to be needed:
/// a factor that is entangled with nothing can still decide the class. Where more must go to reach
/// `params.features`, they are the features that cost least accuracy.
inline tree_ranking rank_tree(train::tree_state const& state, std::span<entanglement const> classes,
                              coded_rows const& rows, ranking_params const& params = {}) {
  std::size_t const fewest = std::max<std::size_t>(2, params.pinned.size());
  check_rankable(state);
  if (params.features && (*params.features < fewest || *params.features > state.features))
    throw error(fmt::format("from {} to {} features can be kept", fewest, state.features));
  if (rows.rows() == 0) throw error("there are no rows to rank features on");

  tree_ranking ranking{rank_branches(branches_of(state), classes, params.repeating_correlation)};
  detail::thinned_rows left(rows);
  ranking.samples = left.rows().rows();
  ranking.accuracy = accuracy_of(state, left.rows());
  for (ranked_branch& own : ranking.branches)
    own.accuracy_without = accuracy_of(state, left.without(own.features).rows());

  auto const try_dropping = [&](branch features, double least_accuracy) {
    if (std::ranges::any_of(params.pinned,
                            [&](auto i) { return features.first <= i && i < features.end; }))
      return;
    detail::thinned_rows fewer = left.without(features);
    if (fewer.varying() < left.varying() && fewer.varying() >= params.features.value_or(2) &&
        (least_accuracy <= 0 || accuracy_of(state, fewer.rows()) >= least_accuracy))
      left = std::move(fewer);
  };
  for (std::size_t i = ranking.branches.size(); i-- > 0;)
    try_dropping(ranking.branches[i].features, ranking.accuracy - params.tolerance);
  if (params.features) {
    std::vector<ranked_branch> cheapest = ranking.branches;
    detail::sort_falling(cheapest, &ranked_branch::accuracy_without);
    for (ranked_branch const& own : cheapest)
      if (own.features.size() == 1) try_dropping(own.features, 0);
  }

  for (std::uint32_t i = 0; i < state.features; ++i)
    if (left.is_held(i)) ranking.dropped.push_back(i);
  ranking.accuracy_without_dropped = accuracy_of(state, left.rows());
  return ranking;
}

}  // namespace hardwire::analysis
