#pragma once

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/types.hpp>

#include <cstdint>

namespace hw = hardwire;

/// AmigoLUT-LogicNet-XS: each member cuts a six-bit pixel to one bit, at a threshold of its own.
template <std::uint32_t Members>
struct mnist_amigolut_logicnet_xs
    : hw::classifier<
          hw::quantised<784, 6>,
          hw::amigolut<Members,
                       hw::network<hw::layer<hw::shape{.neurons = 1024, .fan_in = 8, .bits = 1}>,
                                   hw::layer<hw::shape{.neurons = 1024, .fan_in = 8, .bits = 1}>,
                                   hw::layer<hw::shape{.neurons = 128, .fan_in = 8, .bits = 1}>,
                                   hw::layer<hw::shape{.neurons = 10, .fan_in = 8, .bits = 4}>>,
                       hw::input_bits<1>>> {
  static constexpr hw::recipe recipe{.epochs = 40, .input_noise = 0.02F};
};

using mnist_amigolut_logicnet_xs_2 = mnist_amigolut_logicnet_xs<2>;
using mnist_amigolut_logicnet_xs_16 = mnist_amigolut_logicnet_xs<16>;
