#pragma once

#include <hardwire/data/coded_rows.hpp>
#include <hardwire/train/batch.hpp>
#include <hardwire/train/filter_bank.hpp>

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace hardwire::train {

struct bleaching {
  std::uint32_t threshold = 1;
  double right = 0;  ///< Of the rows that chose it.
};

/// The counters of WiSARD (Aleksander, Thomas and Bowden, 1984) and BTHOWeN (Susskind et al.,
/// 2022): one for each entry and class of a bank's tables.
class counting_filters {
 public:
  /// The bank must outlive this.
  explicit counting_filters(filter_bank& bank) : bank_(bank) {
    for (filter_table const& f : bank.tables())
      counters_.emplace_back(std::size_t{f.shape.entries} * f.classes);
  }

  /// Of the counters that a row reads in its class, only the smallest are raised.
  void insert(coded_rows const& rows, std::span<std::uint32_t const> order) {
    input_tiles inputs(rows.inputs);
    std::vector<word_tile> addresses(hardwire::detail::max_hashes);
    for (std::size_t first = 0; first < order.size(); first += tile_rows) {
      inputs.load(rows, order, first);
      for (std::size_t i = 0; filter_table const& f : bank_.tables()) {
        std::vector<std::uint32_t>& counters = counters_[i++];
        bank_.hash(f, inputs, addresses.data());
        for (std::size_t row = 0; row < std::min(tile_rows, order.size() - first); ++row) {
          std::uint32_t const c = inputs.labels.rows[row] - f.first_class;
          if (c >= f.classes) continue;
          std::uint32_t const raised = least(f, counters, addresses, row, c) + 1;
          for (std::size_t h = 0; h < f.reads(); ++h) {
            std::uint32_t& counter = counters[place(f, addresses[h], row) + c];
            counter = std::max(counter, raised);
          }
        }
      }
    }
  }

  /// The lowest of the bleaching thresholds that get most of these rows right, by their weights.
  /// Every threshold up to 16 is tried, and from there steps of an eighth.
  bleaching best_threshold(coded_rows const& rows, std::span<std::uint32_t const> order) const {
    std::uint32_t most = 1;
    for (auto const& counters : counters_) most = std::max(most, std::ranges::max(counters));
    std::vector<std::uint32_t> tried;
    for (std::uint64_t b = 1; b <= most; b += std::max<std::uint64_t>(1, b / 8))
      tried.push_back(static_cast<std::uint32_t>(b));

    std::vector<std::vector<double>> right((order.size() + tile_rows - 1) / tile_rows);
    tbb::parallel_for(std::size_t{0}, right.size(), [&](std::size_t i) {
      auto const rest = order.subspan(i * tile_rows);
      right[i] = score_tile(rows, rest.first(std::min(tile_rows, rest.size())), tried);
    });
    std::vector<double> total(tried.size());
    for (auto const& part : right)
      for (std::size_t b = 0; b < tried.size(); ++b) total[b] += part[b];
    auto const best = std::ranges::max_element(total);
    return {tried[static_cast<std::size_t>(best - total.begin())], *best};
  }

  /// Sets the bank's bits where the counters reach the threshold.
  void bleach(std::uint32_t threshold) {
    for (std::size_t i = 0; filter_table const& f : bank_.tables()) {
      std::uint32_t const* counter = counters_[i++].data();
      for (std::int32_t& mask : bank_.entries(f)) {
        mask = 0;
        for (std::uint32_t c = 0; c < f.classes; ++c) mask |= *counter++ >= threshold ? 1 << c : 0;
      }
    }
  }

 private:
  static std::size_t place(filter_table const& f, word_tile const& addresses, std::size_t row) {
    return static_cast<std::size_t>(addresses.rows[row]) * f.classes;
  }

  static std::uint32_t least(filter_table const& f, std::span<std::uint32_t const> counters,
                             std::span<word_tile const> addresses, std::size_t row, std::size_t c) {
    std::uint32_t found = std::numeric_limits<std::uint32_t>::max();
    for (std::size_t h = 0; h < f.reads(); ++h)
      found = std::min(found, counters[place(f, addresses[h], row) + c]);
    return found;
  }

  /// The weight of the rows that each threshold gets right. One reading serves all thresholds.
  std::vector<double> score_tile(coded_rows const& rows, std::span<std::uint32_t const> order,
                                 std::span<std::uint32_t const> tried) const {
    input_tiles inputs(rows.inputs);
    inputs.load(rows, order, 0);
    std::vector<word_tile> addresses(hardwire::detail::max_hashes);
    std::size_t const classes = bank_.classes();
    // By row, threshold and class: the filters that reach that threshold and not the next.
    std::vector<std::uint32_t> stops(order.size() * tried.size() * classes);
    for (std::size_t i = 0; filter_table const& f : bank_.tables()) {
      std::vector<std::uint32_t> const& counters = counters_[i++];
      bank_.hash(f, inputs, addresses.data());
      for (std::size_t row = 0; row < order.size(); ++row) {
        for (std::size_t c = 0; c < f.classes; ++c) {
          std::uint32_t const count = least(f, counters, addresses, row, c);
          if (count == 0) continue;
          auto const b =
              static_cast<std::size_t>(std::ranges::upper_bound(tried, count) - tried.begin() - 1);
          ++stops[(row * tried.size() + b) * classes + f.first_class + c];
        }
      }
    }
    std::vector<double> right(tried.size());
    for (std::size_t row = 0; row < order.size(); ++row) {
      std::vector<std::uint32_t> hits(classes);
      for (std::size_t b = tried.size(); b-- > 0;) {
        for (std::size_t c = 0; c < classes; ++c)
          hits[c] += stops[(row * tried.size() + b) * classes + c];
        if (std::ranges::max_element(hits) - hits.begin() == rows.labels[order[row]])
          right[b] += rows.weights.empty() ? 1 : rows.weights[order[row]];
      }
    }
    return right;
  }

  filter_bank& bank_;
  std::vector<std::vector<std::uint32_t>> counters_;  ///< By table, then entry, then class.
};

}  // namespace hardwire::train
