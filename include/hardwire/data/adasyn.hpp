#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/balance.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/data/neighbours.hpp>
#include <hardwire/data/select.hpp>
#include <hardwire/data/split.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace hardwire {

namespace detail {

/// Adds a row a share of the way from one row to another. What has no way between, a category or
/// a missing cell, comes from the nearer.
inline void add_row_between(dataset& data, std::uint32_t from, std::uint32_t to, float share) {
  std::uint32_t const nearer = share < 0.5F ? from : to;
  for (std::size_t c = 0; c < data.columns; ++c) {
    float const between =
        std::lerp(data.values[from * data.columns + c], data.values[to * data.columns + c], share);
    bool const copies = !std::isfinite(between) || data.categories.contains(c);
    data.values.push_back(copies ? data.values[nearer * data.columns + c] : between);
  }
  data.labels.push_back(data.labels[from]);
  if (!data.weights.empty()) data.weights.push_back(data.weights[nearer]);
}

/// For each member, its neighbours of other classes; 1 for each where no member has any.
inline std::vector<std::size_t> difficulties(dataset const& data, row_list const& members,
                                             neighbour_search const& among_all) {
  std::vector<std::size_t> strangers;
  for (std::uint32_t const row : members) {
    neighbourhood const& around = among_all.of(row);
    strangers.push_back(0);
    for (std::size_t i = 0; i < around.size; ++i)
      if (data.labels[around.nearest[i].second] != data.labels[row]) ++strangers.back();
  }
  if (std::reduce(strangers.begin(), strangers.end()) == 0) strangers.assign(members.size(), 1);
  return strangers;
}

}  // namespace detail

/// ADASYN (He, Bai, Garcia and Li, 2008): the given rows, then new ones that bring each class to
/// the size of the largest. A new row lies between a row and one of its five nearest in its class,
/// and a row gets new ones in proportion to how many of its five nearest are of other classes.
inline dataset adasyn(dataset const& data, std::span<std::uint32_t const> rows, generator random) {
  dataset made = select_rows(data, rows);
  auto const classes = rows_by_class(made, all_rows(made));
  std::size_t const largest = largest_size(classes);
  std::vector<bool> is_rare;
  is_rare.reserve(made.rows());
  for (std::uint32_t const label : made.labels) is_rare.push_back(classes[label].size() < largest);

  detail::rank_space const space(made);
  detail::neighbour_search among_all(space, is_rare, random.fork(0));
  detail::neighbour_search among_kin(space, is_rare, random.fork(1));
  among_all.search_among(all_rows(made));
  for (row_list const& members : classes) {
    if (members.empty() || members.size() == largest) continue;
    among_kin.search_among(members);
    auto const needs = detail::difficulties(made, members, among_all);
    std::size_t const total = std::reduce(needs.begin(), needs.end());
    std::size_t reached = 0;
    std::size_t added = 0;
    for (std::size_t m = 0; m < members.size(); ++m) {
      detail::neighbourhood const& kin = among_kin.of(members[m]);
      reached += needs[m];
      for (; added < (largest - members.size()) * reached / total; ++added) {
        std::uint32_t const other =
            kin.size == 0 ? members[m] : kin.nearest[random.next() % kin.size].second;
        detail::add_row_between(made, members[m], other, random.unit());
      }
    }
  }
  return made;
}

}  // namespace hardwire
