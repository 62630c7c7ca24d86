#pragma once

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/types.hpp>

namespace hw = hardwire;

using jsc_amigolut_polylut_xs_4_member =
    hw::network<hw::layer<hw::shape{.neurons = 64, .fan_in = 3, .bits = 2}, hw::polylut<3>>,
                hw::layer<hw::shape{.neurons = 5, .fan_in = 3, .bits = 2}, hw::polylut<3>>>;

/// AmigoLUT-PolyLUT-XS. The paper's Table 3 prints the same row for this and for XXS, though its
/// text calls this one larger. This follows the table, so the two models have one shape.
struct jsc_amigolut_polylut_xs_4
    : hw::classifier<hw::quantised<16, 6>,
                     hw::amigolut<4, jsc_amigolut_polylut_xs_4_member, hw::input_bits<2>>> {
  // For a sample of 1,000 jets. The full set needs fewer epochs and less noise.
  static constexpr hw::recipe recipe{.epochs = 300, .weight_decay = 0.5F, .input_noise = 0.06F};
};
