#pragma once

#include <hardwire/model/checks.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/types.hpp>

#include <array>
#include <cstdint>
#include <span>

// Models whose outputs are values, and not a class.
namespace hardwire {

inline constexpr std::uint32_t max_decoder_width = 4096;

/// A network whose last layer has one neuron a target column. Each output, times a gain and plus an
/// offset, is its target in that column's own units.
template <input_type Input, network_type Network>
struct regressor {
  static constexpr auto layers = Network::place(Input::features, Input::bits);
  static constexpr hardwire::topology topology{Input::features, Input::bits,   layers,
                                               Network::spec,   task::regress, Input::scaling};
  static_assert(detail::check<detail::first_mistake(topology)>);
  static_assert(layers.empty() || topology.outputs() <= max_decoder_width,
                "hardwire: a regressor may have at most 4,096 targets");
};

/// The widths of a float decoder's hidden layers, each dense and followed by a ReLU.
template <std::uint32_t... Widths>
struct decoder {
  static constexpr std::array<std::uint32_t, sizeof...(Widths)> widths{Widths...};
  static_assert(((Widths > 0 && Widths <= max_decoder_width) && ...),
                "hardwire: each layer of decoder<> needs 1 to 4,096 neurons");
};

template <class T>
concept decoder_type = requires { std::span<std::uint32_t const>(T::widths); };

/// A network that compresses a row, and a float decoder, never in hardware, that rebuilds the row
/// as `Input` scales it.
template <input_type Input, network_type Network, decoder_type Decoder = decoder<128, 64>>
struct autoencoder {
  static constexpr auto layers = Network::place(Input::features, Input::bits);
  static constexpr hardwire::topology topology{Input::features, Input::bits,      layers,
                                               Network::spec,   task::autoencode, Input::scaling,
                                               Decoder::widths};
  static_assert(detail::check<detail::first_mistake(topology)>);
  static_assert(Input::features <= max_decoder_width &&
                    (layers.empty() || topology.outputs() <= max_decoder_width),
                "hardwire: an autoencoder may have at most 4,096 features and as many outputs");
};

}  // namespace hardwire
