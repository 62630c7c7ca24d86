#pragma once

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/types.hpp>

namespace hw = hardwire;

/// Handwritten digits of 8 x 8 pixels, at two bits a pixel.
struct digits
    : hw::classifier<hw::quantised<64, 2>,
                     hw::network<hw::layer<hw::shape{.neurons = 200, .fan_in = 4, .bits = 2}>,
                                 hw::layer<hw::shape{.neurons = 50, .fan_in = 4, .bits = 2}>,
                                 hw::layer<hw::shape{.neurons = 10, .fan_in = 5, .bits = 4}>>> {
  static constexpr hw::recipe recipe{.epochs = 500, .input_noise = 0.12F};
};
