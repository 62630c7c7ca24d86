#pragma once

#include <hardwire/model/kanele.hpp>
#include <hardwire/model/recipe.hpp>

namespace hw = hardwire;

/// KANELÉ for five kinds of jet: the published layers for OpenML's set, with fewer bits.
struct jsc_kanele
    : hw::classifier<hw::quantised<16, 5>, hw::kanele<hw::splines{.grid = 3, .degree = 3},
                                                      hw::nodes{.count = 8, .bits = 5},
                                                      hw::nodes{.count = 5, .bits = 5}>> {
  // For a sample of 1,000 jets. The full set can take a finer grid, and needs less noise.
  static constexpr hw::recipe recipe{.epochs = 150,
                                     .batch = 128,
                                     .weight_decay = 0.3F,
                                     .input_noise = 0.1F,
                                     .pruned = 0.7F,
                                     .fine_tuning = 0.3F};
};
