#pragma once

#include <hardwire/circuit/encoder.hpp>

#include <cstdint>
#include <span>

namespace hardwire {

inline constexpr std::uint32_t max_dwn_fan_in = 6;

/// A layer of `count` tables, each reading `fan_in` bits of the layer before and giving one.
struct tables {
  std::uint32_t count = 0;
  std::uint32_t fan_in = max_dwn_fan_in;
  bool learns_wiring = true;
};

/// A differentiable weightless network as a plain value.
///
/// In `weights`, each table has `fan_in` wires, threshold t of feature f being wire
/// `f * thresholds + t`, and two parameters: its entries 0 to 31, then 32 to 63.
struct dwn_spec {
  std::uint32_t classes = 0;
  std::uint32_t thresholds = 0;  ///< A feature.
  hardwire::spacing spacing = spacing::quantile;
  std::span<tables const> layers;

  /// The tables of the last layer that a class counts. The first classes take what is left over.
  constexpr std::uint32_t group_size(std::uint32_t index) const {
    return layers.back().count / classes + (index < layers.back().count % classes ? 1 : 0);
  }
};

}  // namespace hardwire
