#pragma once

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/types.hpp>

namespace hw = hardwire;

/// PolyLUT-Add's JSC-M Lite: each neuron adds two cubic polynomials of two inputs each.
struct jsc_polylut_add_lite
    : hw::classifier<
          hw::quantised<16, 3>,
          hw::network<
              hw::layer<hw::shape{.neurons = 64, .fan_in = 2, .bits = 3}, hw::polylut_add<3, 2>>,
              hw::layer<hw::shape{.neurons = 32, .fan_in = 2, .bits = 3}, hw::polylut_add<3, 2>>,
              hw::layer<hw::shape{.neurons = 5, .fan_in = 2, .bits = 3}, hw::polylut_add<3, 2>>>> {
  // For a sample of 1,000 jets. The full set needs fewer epochs and less noise.
  static constexpr hw::recipe recipe{.epochs = 300, .weight_decay = 0.5F, .input_noise = 0.06F};
};
