#pragma once

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/types.hpp>

namespace hardwire::testing {

struct small_model
    : classifier<quantised<9, 2>, network<layer<shape{.neurons = 15, .fan_in = 3, .bits = 2}>,
                                          layer<shape{.neurons = 3, .fan_in = 4, .bits = 4}>>> {
  static constexpr hardwire::recipe recipe{.epochs = 30, .batch = 128};
};

struct interruption {};

}  // namespace hardwire::testing
