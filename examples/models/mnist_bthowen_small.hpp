#pragma once

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/weightless.hpp>

namespace hw = hardwire;

/// BTHOWeN's small shape for MNIST. With no validation rows it counts every training row.
struct mnist_bthowen_small
    : hw::classifier<hw::thermometer<784, 2>,
                     hw::bthowen<10, hw::filter{.inputs = 28, .entries = 1024, .hashes = 2}>> {
  static constexpr hw::recipe recipe{
      .validation = 0, .moves_idle_thresholds = false, .wiring_rounds = 5};
};
