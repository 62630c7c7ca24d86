#pragma once

#include <hardwire/model/grid.hpp>
#include <hardwire/model/weightless.hpp>

#include <cstdint>

namespace hw = hardwire;

template <class Neuron, std::uint32_t Neurons, std::uint32_t FanIn>
struct two_layers
    : hw::classifier<
          hw::quantised<64, 2>,
          hw::network<hw::layer<hw::shape{.neurons = Neurons, .fan_in = FanIn, .bits = 2}, Neuron>,
                      hw::layer<hw::shape{.neurons = 10, .fan_in = 5, .bits = 4}, Neuron>>> {
  static constexpr hw::recipe recipe{.epochs = 200};
};

template <std::uint32_t Thresholds, std::uint32_t Inputs, std::uint32_t Entries>
struct submodel
    : hw::classifier<hw::thermometer<64, Thresholds>,
                     hw::uleen<10, hw::filter{.inputs = Inputs, .entries = Entries, .hashes = 1}>> {
};

inline constexpr auto digits_grid =
    hw::grid<two_layers>(hw::types<hw::logicnet, hw::polylut<2>>, hw::values<20, 50>,
                         hw::values<3, 4>) +
    hw::grid<submodel>(hw::values<2, 4>, hw::values<6, 8, 12>, hw::values<64, 256>);
