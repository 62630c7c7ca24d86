#pragma once

#include <hardwire/model/grid.hpp>
#include <hardwire/model/regression.hpp>
#include <hardwire/model/weightless.hpp>

#include <cstdint>

namespace hw = hardwire;

template <std::uint32_t Neurons, std::uint32_t Outputs>
using small_net = hw::network<hw::layer<hw::shape{.neurons = Neurons, .fan_in = 3, .bits = 2}>,
                              hw::layer<hw::shape{.neurons = Outputs, .fan_in = 4, .bits = 4}>>;

template <std::uint32_t Neurons, std::uint32_t Batch = 128>
struct single : hw::classifier<hw::quantised<64, 2>, small_net<Neurons, 10>> {
  static constexpr hw::recipe recipe{.epochs = 8, .batch = Batch};
};

struct pair : hw::classifier<hw::quantised<64, 2>, hw::amigolut<2, small_net<20, 10>>> {
  static constexpr hw::recipe recipe{.epochs = 8};
};

template <std::uint32_t Thresholds, std::uint32_t Inputs>
struct bloom
    : hw::classifier<hw::thermometer<64, Thresholds>, hw::uleen<10, hw::filter{Inputs, 64, 1}>> {
  static constexpr hw::recipe recipe{.epochs = 3};
};

struct one_pass : hw::classifier<hw::thermometer<64, 2>, hw::wisard<10, 8>> {};

/// A batch of 100 rows is refused, so one job fails.
inline constexpr auto mixed_grid = hw::grid<single>(hw::values<10, 20, 40>, hw::values<128>) +
                                   hw::grid<bloom>(hw::values<1, 2>, hw::values<6, 10>) +
                                   hw::types<pair, one_pass, single<10, 100>>;

template <std::uint32_t Neurons>
struct estimate : hw::regressor<hw::quantised<64, 2>, small_net<Neurons, 1>> {
  static constexpr hw::recipe recipe{.epochs = 60};
};

inline constexpr auto value_grid = hw::grid<estimate>(hw::values<4, 8, 16>);
