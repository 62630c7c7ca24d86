#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/dataset.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

namespace hardwire {

/// Some rows of a data set, by index.
using row_list = std::vector<std::uint32_t>;

/// From 0 to one less than `count`.
inline row_list in_order(std::size_t count) {
  row_list rows(count);
  std::iota(rows.begin(), rows.end(), 0U);
  return rows;
}

inline row_list all_rows(dataset const& data) { return in_order(data.rows()); }

namespace detail {

inline constexpr std::uint64_t empty_row_hash = 1;

inline std::uint64_t with_cell(std::uint64_t hash, float value) {
  std::uint32_t const bits = std::isnan(value) ? ~0U : std::bit_cast<std::uint32_t>(value + 0.0F);
  return std::rotl((hash ^ bits) * 0x9e3779b97f4a7c15, 29);
}

}  // namespace detail

/// Equal for rows of equal features. Missing cells are equal to one another, as are 0 and -0.
inline std::uint64_t row_hash(std::span<float const> row) {
  return generator{
      std::accumulate(row.begin(), row.end(), detail::empty_row_hash, detail::with_cell)}
      .next();
}

inline std::vector<std::uint64_t> row_hashes(dataset const& data) {
  // Each step of one hash waits for the step before.
  constexpr std::size_t abreast = 4;
  std::vector<std::uint64_t> hashes(data.rows());
  std::size_t row = 0;
  for (; row + abreast <= hashes.size(); row += abreast) {
    float const* const cells = data.row(row).data();
    std::array<std::uint64_t, abreast> own{};
    own.fill(detail::empty_row_hash);
    for (std::size_t column = 0; column < data.columns; ++column)
#pragma GCC unroll 4
      for (std::size_t i = 0; i < abreast; ++i)
        own[i] = detail::with_cell(own[i], cells[i * data.columns + column]);
    for (std::size_t i = 0; i < abreast; ++i) hashes[row + i] = generator{own[i]}.next();
  }
  for (; row < hashes.size(); ++row) hashes[row] = row_hash(data.row(row));
  return hashes;
}

/// Likewise, of some features alone. A category counts by its name, so that a new one in a file
/// changes no other row's hash.
inline std::vector<std::uint64_t> row_hashes(dataset const& data,
                                             std::span<std::size_t const> features) {
  std::vector<std::vector<std::uint64_t>> of_category(data.columns);
  for (auto const& [column, names] : data.categories) {
    for (std::string const& name : names) {
      generator hash{0};
      for (char const c : name) hash = hash.fork(static_cast<unsigned char>(c));
      of_category[column].push_back(hash.next());
    }
  }
  std::vector<std::uint64_t> hashes(data.rows());
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    for (std::size_t const feature : features) {
      auto const cell = data.row(row).subspan(feature, 1);
      std::uint64_t const own = of_category[feature].empty() || std::isnan(cell[0])
                                    ? row_hash(cell)
                                    : of_category[feature][static_cast<std::size_t>(cell[0])];
      hashes[row] = generator{hashes[row] ^ own}.next();
    }
  }
  return hashes;
}

struct row_split {
  row_list kept;
  row_list held_out;
};

/// Rows dealt into parts with like shares of each class, if any. Rows that repeat one another's
/// features stay together, since a model scored on a copy of a training row is flattered.
class folds {
 public:
  folds(dataset const& data, row_list rows, std::uint32_t count, generator random)
      : rows_(std::move(rows)), fold_of_(rows_.size()) {
    std::vector<group> groups;
    std::unordered_map<std::uint64_t, std::uint32_t> known(rows_.size());
    std::vector<std::uint32_t> group_of;
    std::vector<std::uint64_t> const hashes = row_hashes(data);
    for (std::uint32_t const row : rows_) {
      auto const [place, is_new] =
          known.try_emplace(hashes[row], static_cast<std::uint32_t>(groups.size()));
      if (is_new) groups.push_back({.label = data.labels.empty() ? 0 : data.labels[row]});
      ++groups[place->second].size;
      group_of.push_back(place->second);
    }
    deal(groups, std::max<std::size_t>(1, data.class_names.size()), count, random);
    for (std::size_t i = 0; i < rows_.size(); ++i) fold_of_[i] = groups[group_of[i]].fold;
  }

  /// Fold 0 is the last to be dealt to, so it never takes the only row of a class.
  row_split hold_out(std::uint32_t fold) const {
    row_split split;
    for (std::size_t i = 0; i < rows_.size(); ++i)
      (fold_of_[i] == fold ? split.held_out : split.kept).push_back(rows_[i]);
    return split;
  }

 private:
  struct group {
    std::uint32_t label = 0;
    std::uint32_t size = 0;
    std::uint32_t fold = 0;
  };

  /// Each group goes to the fold that has least of its class.
  static void deal(std::vector<group>& groups, std::size_t classes, std::uint32_t count,
                   generator random) {
    std::vector<group*> order;
    order.reserve(groups.size());
    for (group& g : groups) order.push_back(&g);
    random.shuffle(order);
    std::vector<std::size_t> of_class(classes * count);
    for (group* const g : order) {
      std::size_t* const sizes = &of_class[std::size_t{g->label} * count];
      g->fold = count - 1;
      for (std::uint32_t fold = count - 1; fold-- > 0;)
        if (sizes[fold] < sizes[g->fold]) g->fold = fold;
      sizes[g->fold] += g->size;
    }
  }

  row_list rows_;
  std::vector<std::uint32_t> fold_of_;
};

/// Holds out about `share` of the rows, which is at most a half.
inline row_split split_rows(dataset const& data, row_list rows, float share, generator random) {
  if (share <= 0) return {std::move(rows), {}};
  auto const count = static_cast<std::uint32_t>(std::lround(std::clamp(1 / share, 2.0F, 1000.0F)));
  return folds(data, std::move(rows), count, random).hold_out(0);
}

/// Holds out `share` of each class, but never all of one. `keys` has one for each row of the data,
/// such as `row_hashes` gives, and rows of one key stay together. The keys and the seed decide, so
/// the order of the rows plays no part, and a few rows more or less move few others.
inline row_split stratified_split(dataset const& data, std::span<std::uint32_t const> rows,
                                  std::span<std::uint64_t const> keys, double share,
                                  std::uint64_t seed) {
  std::vector<std::tuple<std::uint64_t, std::uint32_t, std::uint32_t>> lots;
  std::vector<double> wanted(std::max<std::size_t>(1, data.class_names.size()));
  std::vector<std::size_t> left(wanted.size());
  for (std::uint32_t const row : rows) {
    std::uint32_t const label = data.labels.empty() ? 0 : data.labels[row];
    lots.emplace_back(generator{seed}.fork(keys[row]).next(), label, row);
    wanted[label] += share;
    ++left[label];
  }
  std::ranges::sort(lots);
  row_split split;
  for (auto first = lots.begin(), end = first; first != lots.end(); first = end) {
    end = std::find_if(first, lots.end(),
                       [&](auto const& lot) { return std::get<0>(lot) != std::get<0>(*first); });
    bool fits = true;
    for (auto run = first, next = first; run != end; run = next) {
      std::uint32_t const label = std::get<1>(*run);
      next = std::find_if(run, end, [&](auto const& lot) { return std::get<1>(lot) != label; });
      auto const size = static_cast<std::size_t>(next - run);
      fits = fits && size < left[label] && static_cast<double>(size) < wanted[label] + 0.5;
    }
    for (auto const& [lot, label, row] : std::span(first, end)) {
      (fits ? split.held_out : split.kept).push_back(row);
      wanted[label] -= fits ? 1 : 0;
      left[label] -= fits ? 1 : 0;
    }
  }
  std::ranges::sort(split.kept);
  std::ranges::sort(split.held_out);
  return split;
}

/// The rows of `test` whose features occur nowhere in `training`.
inline row_list unseen_rows(dataset const& test, dataset const& training) {
  std::vector<std::uint64_t> seen = row_hashes(training);
  std::sort(seen.begin(), seen.end());
  std::vector<std::uint64_t> const own = row_hashes(test);
  row_list rows = all_rows(test);
  std::erase_if(rows, [&](std::uint32_t row) {
    return std::binary_search(seen.begin(), seen.end(), own[row]);
  });
  return rows;
}

}  // namespace hardwire
