#pragma once

#include <hardwire/model/recipe.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <numbers>

/// The 48 trigger cells of a module of the CMS High Granularity Calorimeter:
/// three rhombi of four rows of four hexagons, whose centres are 2 apart.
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

/// The module turned by a third and by two thirds, and the mirror images of all three. The
/// rhombi are slightly offset, so a mirror image is true to within half a cell.
inline constexpr auto hgcal_symmetries = [] {
  std::array<std::uint32_t, std::size_t{5} * 48> sources{};
  for (std::uint32_t i = 0; i < sources.size(); ++i) {
    std::uint32_t const turns = i / 48 + 1;
    std::uint32_t const block = i % 48 / 16;
    std::uint32_t const r = i % 16 / 4;
    std::uint32_t const c = i % 4;
    sources[i] = turns < 3 ? (turns + block) % 3 * 16 + 4 * r + c
                           : (turns - block) % 3 * 16 + 4 * (3 - c) + (3 - r);
  }
  return sources;
}();

/// For a sample of 6,000 modules.
inline constexpr hardwire::recipe hgcal_recipe{.epochs = 100,
                                               .weight_decay = 0.03F,
                                               .input_noise = 0,
                                               .cells = hgcal_cells,
                                               .symmetries = hgcal_symmetries};
