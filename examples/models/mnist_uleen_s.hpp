#pragma once

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/weightless.hpp>

namespace hw = hardwire;

/// ULEEN's small shape for MNIST, trained with one-pixel shifts.
struct mnist_uleen_s
    : hw::classifier<hw::thermometer<784, 2>,
                     hw::uleen<10, hw::filter{.inputs = 12, .entries = 64, .hashes = 2},
                               hw::filter{.inputs = 16, .entries = 64, .hashes = 2},
                               hw::filter{.inputs = 20, .entries = 64, .hashes = 2}>> {
  static constexpr hw::recipe recipe{
      .epochs = 60, .learning_rate = 0.01F, .input_noise = 0, .dropout = 0.05F, .image_width = 28};
};
