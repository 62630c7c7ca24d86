#pragma once

#include <hardwire/model/recipe.hpp>

#include <array>
#include <cstddef>
#include <numbers>

/// The 48 trigger cells of a module of the CMS High Granularity Calorimeter, as a regular lattice:
/// three rhombi of four rows of four hexagons.
inline constexpr auto hgcal_cells = [] {
  constexpr float k = std::numbers::sqrt3_v<float>;
  std::array<hardwire::cell_place, 48> cells;
  std::size_t cell = 0;
  for (float const r : {0.0F, 1.0F, 2.0F, 3.0F}) {
    for (float const c : {0.0F, 1.0F, 2.0F, 3.0F}) {
      cells[cell] = {k * r, -r - 2 * c};
      cells[cell + 16] = {k * (c - 4), 2 * r + c - 8.5F};
      cells[cell + 32] = {k * (2.25F - r - c), c - r - 10.25F};
      ++cell;
    }
  }
  return cells;
}();

/// For a sample of 6,000 modules.
inline constexpr hardwire::recipe hgcal_recipe{
    .epochs = 200, .input_noise = 0, .cells = hgcal_cells};
