#pragma once

#include <hardwire/model/assemble.hpp>
#include <hardwire/model/recipe.hpp>

namespace hw = hardwire;

/// NeuraLUT-Assemble for five kinds of jet: levels of 40, 20, 10 and 5 tables of six address bits.
struct jsc_assemble
    : hw::classifier<hw::quantised<16, 3>, hw::network<hw::assemble<hw::assembly{.leaves = 40,
                                                                                 .roots = 5,
                                                                                 .leaf_fan_in = 2,
                                                                                 .fan_in = 2,
                                                                                 .inner_bits = 3,
                                                                                 .bits = 5},
                                                                    hw::neuralut<8, 2, 2>>>> {
  // For a sample of 1,000 jets. The full set can take larger trees, and needs less noise.
  static constexpr hw::recipe recipe{
      .epochs = 150, .batch = 128, .learning_rate = 0.01F, .input_noise = 0.1F, .candidates = 8};
};
