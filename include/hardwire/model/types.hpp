#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/model/checks.hpp>
#include <hardwire/model/ensemble.hpp>
#include <hardwire/model/logicnet.hpp>
#include <hardwire/model/neuralut.hpp>
#include <hardwire/model/polylut.hpp>
#include <hardwire/model/topology.hpp>

#include <boost/hana/back.hpp>
#include <boost/hana/concat.hpp>
#include <boost/hana/fold_left.hpp>
#include <boost/hana/tuple.hpp>
#include <boost/hana/unpack.hpp>

#include <array>
#include <concepts>
#include <cstdint>

namespace hardwire {

template <class T>
concept neuron_type = requires {
  { T::spec } -> std::convertible_to<neuron_spec>;
};

/// `Features` raw columns, each quantised to a code of `Bits` bits after any scaling by row.
template <std::uint32_t Features, std::uint32_t Bits, row_scaling Scaling = row_scaling::none>
struct quantised {
  static constexpr std::uint32_t features = Features;
  static constexpr std::uint32_t bits = Bits;
  static constexpr row_scaling scaling = Scaling;
};

template <class T>
concept input_type = requires {
  { T::features } -> std::convertible_to<std::uint32_t>;
  { T::bits } -> std::convertible_to<std::uint32_t>;
  { T::scaling } -> std::convertible_to<row_scaling>;
};

template <shape Shape, neuron_type Neuron = logicnet>
struct layer {
  /// Its layers of tables, as a Hana tuple.
  static constexpr auto after(layer_spec const& previous) {
    layer_spec own{previous.neurons, previous.bits, Shape.neurons,
                   Shape.fan_in,     Shape.bits,    Neuron::spec};
    own.declared = previous.declared + 1;
    if constexpr (requires { Neuron::sub_neurons; }) {
      layer_spec subs = own;
      subs.neurons *= Neuron::sub_neurons;
      subs.bits += 1;
      subs.role = layer_role::sub_neurons;
      return boost::hana::make_tuple(subs, layer_spec{subs.neurons,
                                                      subs.bits,
                                                      Shape.neurons,
                                                      Neuron::sub_neurons,
                                                      Shape.bits,
                                                      {neuron_kind::plain_sum},
                                                      layer_role::adders,
                                                      own.declared});
    } else {
      return boost::hana::make_tuple(own);
    }
  }
};

template <class T>
concept layer_type = requires { T::after(layer_spec{}); };

/// Layers in order, from the inputs to the outputs.
template <layer_type... Layers>
struct network {
  static constexpr ensemble_spec spec{};

  /// The layers as plain values, behind `inputs` values of `bits` bits.
  static constexpr auto place(std::uint32_t inputs, std::uint32_t bits) {
    namespace hana = boost::hana;
    layer_spec const before_first{.neurons = inputs, .bits = bits, .declared = ~0U};
    auto const chain = hana::fold_left(
        hana::make_tuple(Layers{}...), hana::make_tuple(before_first), [](auto placed, auto next) {
          return hana::concat(placed, next.after(hana::back(placed)));
        });
    return hana::unpack(chain, [](auto /*before_first*/, auto... specs) {
      return std::array<layer_spec, sizeof...(specs)>{specs...};
    });
  }
};

/// A `network` or an `ensemble`.
template <class T>
concept network_type = requires {
  T::place(1, 1);
  { T::spec } -> std::convertible_to<ensemble_spec>;
};

template <class Input, class Network>
struct classifier {
  static_assert(sizeof(Input) == 0,
                "hardwire: a classifier takes quantised<> and a network, an ensemble or kanele<>, "
                "thermometer<> and a weightless network, or feature_map<> and a tensor_network<>");
};

/// A network whose last layer has one score a class. The largest wins, the lowest class on a tie.
template <input_type Input, network_type Network>
struct classifier<Input, Network> {
  static constexpr auto layers = Network::place(Input::features, Input::bits);
  static constexpr hardwire::topology topology{Input::features, Input::bits,    layers,
                                               Network::spec,   task::classify, Input::scaling};
  static_assert(detail::check<detail::first_mistake(topology)>);
};

/// A `classifier`, `regressor` or `autoencoder`, or a struct derived from one to give it a recipe.
template <class T>
concept model_type = requires {
  { T::topology } -> std::convertible_to<topology>;
};

}  // namespace hardwire
