#pragma once

#include <hardwire/model/dwn.hpp>
#include <hardwire/model/recipe.hpp>

namespace hw = hardwire;

/// A DWN for MNIST within 2,000 LUTs. Its recipe is settled, so it trains on all rows.
struct mnist_lut_2000 : hw::classifier<hw::thermometer<784, 3, hw::spacing::quantile>,
                                       hw::dwn<10, hw::tables{941}, hw::tables{610}>> {
  static constexpr hw::recipe recipe{
      .epochs = 130, .input_noise = 0, .validation = 0, .image_width = 28, .sharpness = 2.5F};
};

/// The same, trained on the images as they are.
struct mnist_lut_2000_plain : mnist_lut_2000 {
  static constexpr hw::recipe recipe{.epochs = 80,
                                     .input_noise = 0.06F,
                                     .validation = 0,
                                     .image_width = 28,
                                     .sharpness = 2.5F,
                                     .warps = false};
};
