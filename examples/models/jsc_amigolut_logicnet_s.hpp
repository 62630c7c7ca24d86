#pragma once

#include <hardwire/model/recipe.hpp>
#include <hardwire/model/types.hpp>

#include <cstdint>

namespace hw = hardwire;

using jsc_s_member = hw::network<hw::layer<hw::shape{.neurons = 64, .fan_in = 3, .bits = 2}>,
                                 hw::layer<hw::shape{.neurons = 32, .fan_in = 3, .bits = 2}>,
                                 hw::layer<hw::shape{.neurons = 32, .fan_in = 3, .bits = 2}>,
                                 hw::layer<hw::shape{.neurons = 32, .fan_in = 3, .bits = 2}>,
                                 hw::layer<hw::shape{.neurons = 5, .fan_in = 3, .bits = 2}>>;

/// AmigoLUT-LogicNet-S: JSC-S networks behind one shared six-bit quantiser.
template <std::uint32_t Members>
struct jsc_amigolut_logicnet_s
    : hw::classifier<hw::quantised<16, 6>, hw::amigolut<Members, jsc_s_member, hw::input_bits<2>>> {
  // For a sample of 1,000 jets. The full set needs less noise.
  static constexpr hw::recipe recipe{.epochs = 100, .weight_decay = 0.5F, .input_noise = 0.15F};
};

using jsc_amigolut_logicnet_s_4 = jsc_amigolut_logicnet_s<4>;
using jsc_amigolut_logicnet_s_64 = jsc_amigolut_logicnet_s<64>;
