#pragma once

#include <hardwire/data/coded_rows.hpp>
#include <hardwire/train/batch.hpp>
#include <hardwire/train/filter_bank.hpp>
#include <hardwire/train/team.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hardwire::train {

struct table_use {
  /// Over its classes, the sum of how much more often it hits for the class's rows than for others.
  double worth = 0;
  double hit_rate[classes_per_table] = {};
};

/// How each of a bank's tables answers on some rows.
inline std::vector<table_use> measure_use(filter_bank const& bank, coded_rows const& rows,
                                          std::span<std::uint32_t const> order) {
  struct counts {
    std::uint32_t all[classes_per_table] = {};
    std::uint32_t own[classes_per_table] = {};
  };
  auto const tables = bank.tables();
  struct seat {
    input_tiles inputs;
    std::vector<word_tile> addresses;
    std::vector<counts> hits;
  };
  team threads;
  std::vector seats(threads.size(), seat{input_tiles(rows.inputs),
                                         std::vector<word_tile>(hardwire::detail::max_hashes),
                                         std::vector<counts>(tables.size())});
  threads.each((order.size() + tile_rows - 1) / tile_rows, [&](std::size_t index, std::size_t s) {
    auto& [inputs, addresses, hits] = seats[s];
    std::size_t const first = index * tile_rows;
    inputs.load(rows, order, first);
    for (std::size_t i = 0; i < tables.size(); ++i) {
      word_tile const masks = bank.hits(tables[i], inputs, addresses);
      for (std::size_t row = 0; row < std::min(tile_rows, order.size() - first); ++row) {
        auto const mask = static_cast<std::uint32_t>(masks.rows[row]);
        for (std::uint32_t c = 0; c < classes_per_table; ++c) hits[i].all[c] += mask >> c & 1;
        std::uint32_t const own = inputs.labels.rows[row] - tables[i].first_class;
        if (own < classes_per_table) hits[i].own[own] += mask >> own & 1;
      }
    }
  });
  std::vector<double> sizes(bank.classes());
  for (std::uint32_t const row : order) ++sizes[rows.labels[row]];
  auto const total = static_cast<double>(order.size());
  std::vector<table_use> uses(tables.size());
  for (std::size_t i = 0; i < tables.size(); ++i) {
    for (std::size_t c = 0; c < tables[i].classes; ++c) {
      double const size = sizes[tables[i].first_class + c];
      double all = 0;
      double own = 0;
      for (seat const& s : seats) {
        all += s.hits[i].all[c];
        own += s.hits[i].own[c];
      }
      uses[i].hit_rate[c] = all / total;
      if (size > 0 && size < total) uses[i].worth += own / size - (all - own) / (total - size);
    }
  }
  return uses;
}

/// The tables of each submodel's least useful filters: `share` of them, rounded down.
inline std::vector<std::size_t> least_useful(std::span<filter_table const> tables,
                                             std::span<table_use const> uses, float share) {
  struct candidate {
    double worth;
    std::size_t first;
    std::size_t end;
  };
  std::vector<std::vector<candidate>> submodels(tables.back().submodel + 1);
  for (std::size_t i = 0; i < tables.size(); ++i) {
    auto& filters = submodels[tables[i].submodel];
    if (tables[i].first_class == 0) filters.push_back({0, i, i});
    filters.back().worth += uses[i].worth;
    ++filters.back().end;
  }
  std::vector<std::size_t> chosen;
  for (auto& filters : submodels) {
    std::ranges::stable_sort(filters, {}, &candidate::worth);
    filters.resize(static_cast<std::size_t>(share * static_cast<float>(filters.size())));
    for (candidate const& c : filters)
      for (std::size_t i = c.first; i < c.end; ++i) chosen.push_back(i);
  }
  return chosen;
}

}  // namespace hardwire::train
