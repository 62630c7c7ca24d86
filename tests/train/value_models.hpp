#pragma once

#include <hardwire/model/regression.hpp>

namespace hw = hardwire;

using two_outputs =
    hw::ensemble<3, hw::network<hw::layer<hw::shape{.neurons = 6, .fan_in = 2, .bits = 2}>,
                                hw::layer<hw::shape{.neurons = 2, .fan_in = 3, .bits = 4}>>>;

using tiny_regressor = hw::regressor<hw::quantised<2, 4>, two_outputs>;
using tiny_autoencoder = hw::autoencoder<hw::quantised<4, 4, hw::row_scaling::power_of_two_sum>,
                                         two_outputs, hw::decoder<8>>;
