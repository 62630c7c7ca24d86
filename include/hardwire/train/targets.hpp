#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/model/topology.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// What a regressor or an autoencoder is to give, and the units that it learns that in.
namespace hardwire::train {

/// Row-major: a regressor's target columns, or an autoencoder's rows after scaling.
inline std::vector<float> targets_of(topology const& t, dataset const& data,
                                     std::span<std::uint32_t const> rows) {
  std::size_t const width = t.targets();
  std::vector<float> targets;
  targets.reserve(rows.size() * width);
  for (std::uint32_t const row : rows) {
    bool const is_input = t.task == task::autoencode;
    float const factor = is_input ? row_scale(t.scaling, data.row(row)) : 1;
    for (std::size_t k = 0; k < width; ++k)
      targets.push_back(factor * (is_input ? data.values : data.targets)[row * width + k]);
  }
  return targets;
}

/// Adds a copy of an autoencoder's rows for each permutation. All inputs must be coded alike.
inline coded_rows with_symmetries(coded_rows rows, std::span<std::uint32_t const> permutations) {
  std::size_t const given = rows.codes.size();
  for (auto rest = permutations; !rest.empty(); rest = rest.subspan(rows.inputs)) {
    for (std::size_t first = 0; first < given; first += rows.inputs) {
      for (std::uint32_t const source : rest.first(rows.inputs)) {
        rows.codes.push_back(rows.codes[first + source]);
        rows.targets.push_back(rows.targets[first + source]);
      }
      rows.labels.push_back(0);
      if (!rows.weights.empty()) rows.weights.push_back(rows.weights[first / rows.inputs]);
    }
  }
  return rows;
}

/// A target is `origin + unit * learnt value`.
struct target_units {
  double origin = 0;
  double unit = 1;
  float mean = 0;  ///< Of the learnt value.

  float to_learnt(float target) const {
    return unit > 0 ? static_cast<float>((target - origin) / unit) : 0;
  }
};

/// Shares of a row, which lie below 2, are halved to fit a sigmoid. Other targets are standardised,
/// so that each counts alike whatever its units.
inline std::vector<target_units> fit_target_units(topology const& t, coded_rows const& rows) {
  std::size_t const width = t.targets();
  auto const count = static_cast<double>(rows.rows());
  std::vector<target_units> units(width);
  for (std::size_t k = 0; k < width; ++k) {
    double sum = 0;
    double squares = 0;
    for (std::size_t i = k; i < rows.targets.size(); i += width) sum += rows.targets[i];
    for (std::size_t i = k; i < rows.targets.size(); i += width)
      squares += (rows.targets[i] - sum / count) * (rows.targets[i] - sum / count);
    units[k] = t.rebuilds_shares() ? target_units{0, 2, static_cast<float>(sum / count / 2)}
                                   : target_units{sum / count, std::sqrt(squares / count)};
  }
  return units;
}

}  // namespace hardwire::train
