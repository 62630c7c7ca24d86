#pragma once

#include <hardwire/model/grid.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/model/types.hpp>

namespace hw = hardwire;

struct tiny
    : hw::classifier<hw::quantised<64, 2>,
                     hw::network<hw::layer<hw::shape{.neurons = 10, .fan_in = 3, .bits = 3}>>> {
  static constexpr hw::recipe recipe{.epochs = 3};
};

inline constexpr auto tiny_grid = hw::types<tiny>;
