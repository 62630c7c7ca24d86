#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/circuit/error.hpp>

// Leaves no LEMON library to link.
#ifndef LEMON_ONLY_TEMPLATES
#define LEMON_ONLY_TEMPLATES
#endif
#include <lemon/network_simplex.h>
#include <lemon/static_graph.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace hardwire {

struct cell_position {
  double x = 0;
  double y = 0;

  bool operator==(cell_position const&) const = default;
};

/// A row's transport problem grows with the square of this.
inline constexpr std::size_t max_emd_cells = 4096;

/// The earth mover's distance between rows of charges on fixed cells: both rows are scaled to sum
/// 1, and one is carried onto the other at the least Euclidean cost. It is in the units of the
/// positions. Threads may share one object.
class earth_mover {
 public:
  explicit earth_mover(std::vector<cell_position> positions) : positions_(std::move(positions)) {
    if (positions_.empty() || positions_.size() > max_emd_cells)
      throw error("the earth mover's distance takes 1 to 4,096 cells, not " +
                  std::to_string(positions_.size()));
    for (cell_position const& p : positions_) {
      if (!is_finite(static_cast<float>(p.x)) || !is_finite(static_cast<float>(p.y)))
        throw error("a cell's position is not a finite number");
      for (cell_position const& other : positions_)
        diameter_ = std::max(diameter_, distance(p, other));
    }
  }

  std::size_t cells() const { return positions_.size(); }

  /// A negative, missing or infinite cell holds no charge. A row with no charge is taken as spread
  /// evenly, so that predicting nothing does not score well.
  double operator()(std::span<float const> a, std::span<float const> b) const {
    if (a.size() != cells() || b.size() != cells())
      throw error("a row does not have one value for each of the " + std::to_string(cells()) +
                  " cell positions");
    // As the cost is a metric, charge that both rows have in a cell stays there.
    std::vector<std::int64_t> surplus = shares(a);
    std::ranges::transform(surplus, shares(b), surplus.begin(), std::minus{});
    std::vector<std::pair<int, int>> routes;
    for (std::size_t from = 0; from < cells(); ++from)
      if (surplus[from] > 0)
        for (std::size_t to = 0; to < cells(); ++to)
          if (surplus[to] < 0) routes.emplace_back(from, to);
    return routes.empty() || diameter_ == 0 ? 0 : least_cost(surplus, routes);
  }

 private:
  /// The solver is exact on integers alone, so charges and lengths are counted in 2^40ths of the
  /// whole and of the diameter: far finer than the floats that they come from.
  static constexpr double units = 0x1p40;

  static bool is_finite(float value) {
    return (std::bit_cast<std::int32_t>(value) & magnitude_mask) < infinity_bits;
  }

  static double distance(cell_position const& p, cell_position const& q) {
    return std::sqrt((p.x - q.x) * (p.x - q.x) + (p.y - q.y) * (p.y - q.y));
  }

  /// Rounding the running sum, not each cell, makes every row's shares add up to `units`.
  static std::vector<std::int64_t> shares(std::span<float const> row) {
    auto const is_charged = [](float cell) { return is_finite(cell) && cell > 0; };
    bool const is_empty = std::ranges::none_of(row, is_charged);
    std::vector<double> running;
    running.reserve(row.size());
    double sum = 0;
    for (float const cell : row) running.push_back(sum += is_charged(cell) ? cell : is_empty);
    std::vector<std::int64_t> result;
    result.reserve(row.size());
    for (std::int64_t given = 0; double const part : running)
      given += result.emplace_back(std::llround(part / sum * units) - given);
    return result;
  }

  double least_cost(std::span<std::int64_t const> surplus,
                    std::span<std::pair<int, int> const> routes) const {
    using graph_type = lemon::StaticDigraph;
    graph_type graph;
    graph.build(static_cast<int>(cells()), routes.begin(), routes.end());
    graph_type::NodeMap<std::int64_t> supplies(graph);
    for (int cell = 0; std::int64_t const amount : surplus)
      supplies[graph_type::node(cell++)] = amount;
    graph_type::ArcMap<std::int64_t> costs(graph);
    for (int arc = 0; auto const& [from, to] : routes)
      costs[graph_type::arc(arc++)] =
          std::llround(distance(positions_[static_cast<std::size_t>(from)],
                                positions_[static_cast<std::size_t>(to)]) /
                       diameter_ * units);
    lemon::NetworkSimplex<graph_type, std::int64_t> solver(graph);
    if (solver.costMap(costs).supplyMap(supplies).run() != decltype(solver)::OPTIMAL)
      throw error("the transport problem has no solution");
    return solver.totalCost<double>() / (units * units) * diameter_;
  }

  std::vector<cell_position> positions_;
  double diameter_ = 0;
};

/// The mean distance between the rows of two row-major tables; NaN without rows.
inline double mean_emd(earth_mover const& distance, std::span<float const> truth,
                       std::span<float const> predicted) {
  std::size_t const width = distance.cells();
  if (truth.size() != predicted.size() || truth.size() % width != 0)
    throw error("the predictions and the truth must be whole rows of " + std::to_string(width) +
                " cells, and as many of each");
  std::size_t const rows = truth.size() / width;
  if (rows == 0) return std::numeric_limits<double>::quiet_NaN();
  double sum = 0;
  for (std::size_t first = 0; first < truth.size(); first += width)
    sum += distance(truth.subspan(first, width), predicted.subspan(first, width));
  return sum / static_cast<double>(rows);
}

}  // namespace hardwire
