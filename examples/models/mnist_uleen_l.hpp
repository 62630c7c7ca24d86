#pragma once

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/weightless.hpp>

namespace hw = hardwire;

/// ULEEN's large shape for MNIST, trained with one-pixel shifts.
struct mnist_uleen_l
    : hw::classifier<hw::thermometer<784, 7>,
                     hw::uleen<10, hw::filter{.inputs = 12, .entries = 64, .hashes = 2},
                               hw::filter{.inputs = 16, .entries = 128, .hashes = 2},
                               hw::filter{.inputs = 20, .entries = 128, .hashes = 2},
                               hw::filter{.inputs = 24, .entries = 256, .hashes = 2},
                               hw::filter{.inputs = 28, .entries = 256, .hashes = 2},
                               hw::filter{.inputs = 32, .entries = 512, .hashes = 2}>> {
  static constexpr hw::recipe recipe{
      .epochs = 60, .learning_rate = 0.02F, .input_noise = 0, .dropout = 0.1F, .image_width = 28};
};
