#pragma once

#include <hardwire/model/topology.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace hardwire {

namespace detail {

template <auto Member, auto Value>
struct ensemble_setting {
  static constexpr void apply(ensemble_spec& spec) { spec.*Member = Value; }
};

/// A one-input table for each of `values` values.
constexpr layer_spec requantisers(std::uint32_t values, std::uint32_t from_bits,
                                  std::uint32_t to_bits, layer_role role, std::uint32_t declared) {
  return {values, from_bits, values, 1, to_bits, {neuron_kind::plain_sum}, role, declared};
}

}  // namespace detail

/// Members are trained together, with one loss on their sum. The default.
struct averaging : detail::ensemble_setting<&ensemble_spec::method, ensemble_method::averaging> {};
/// Each member is trained alone, on rows drawn with replacement.
struct bagging : detail::ensemble_setting<&ensemble_spec::method, ensemble_method::bagging> {};
/// Each member is trained on the rows that those before it got wrong, and gets a weighted vote.
struct adaboost : detail::ensemble_setting<&ensemble_spec::method, ensemble_method::adaboost> {};

/// Each member requantises the shared input codes and its own outputs, so that a plain sum joins
/// them. The default.
struct amigolut_quantisers
    : detail::ensemble_setting<&ensemble_spec::scheme, quantiser_scheme::amigolut> {};
/// Each member quantises the input itself and keeps its own output scale, which takes multipliers.
struct unique_quantisers
    : detail::ensemble_setting<&ensemble_spec::scheme, quantiser_scheme::unique> {};
/// All members read the same input codes, and their outputs are added as they are.
struct shared_quantisers
    : detail::ensemble_setting<&ensemble_spec::scheme, quantiser_scheme::shared> {};

/// Bits that each member requantises a feature to. By default 2, or 1 for one-bit features.
template <std::uint32_t Bits>
  requires(Bits > 0)
struct input_bits : detail::ensemble_setting<&ensemble_spec::input_bits, Bits> {};

/// Bits of AmigoLUT's extra output layer. By default those of the member's last layer.
template <std::uint32_t Bits>
  requires(Bits > 0)
struct output_bits : detail::ensemble_setting<&ensemble_spec::output_bits, Bits> {};

template <class T>
concept ensemble_option = requires(ensemble_spec& spec) { T::apply(spec); };

/// A `network`: ensembles do not nest.
template <class T>
concept member_type = T::spec.method == ensemble_method::none && requires { T::place(1, 1); };

/// `Members` networks of one shape, each with its own wiring and weights, whose outputs are summed.
template <std::uint32_t Members, member_type Member, ensemble_option... Options>
struct ensemble {
  static constexpr ensemble_spec spec = [] {
    ensemble_spec chosen{ensemble_method::averaging, Members};
    (Options::apply(chosen), ...);
    return chosen;
  }();

  /// One member's layers, with its quantisers.
  static constexpr auto place(std::uint32_t inputs, std::uint32_t bits) {
    constexpr std::size_t own = std::tuple_size_v<decltype(Member::place(1, 1))>;
    if constexpr (spec.scheme == quantiser_scheme::shared || own == 0) {
      return Member::place(inputs, bits);
    } else {
      constexpr bool has_output_layer = spec.scheme == quantiser_scheme::amigolut;
      std::uint32_t const member_bits = spec.input_bits != 0 ? spec.input_bits : std::min(bits, 2U);
      std::array<layer_spec, own + (has_output_layer ? 2 : 1)> layers;
      layers[0] = detail::requantisers(inputs, bits, member_bits, layer_role::member_input, 0);
      std::ranges::copy(Member::place(inputs, member_bits), layers.begin() + 1);
      if (layer_spec const last = layers[own]; has_output_layer)
        layers.back() = detail::requantisers(last.neurons, last.bits,
                                             spec.output_bits != 0 ? spec.output_bits : last.bits,
                                             layer_role::member_output, last.declared);
      return layers;
    }
  }
};

/// The ensemble of the AmigoLUT paper, which is what `ensemble` is by default.
template <std::uint32_t Members, member_type Member, ensemble_option... Options>
using amigolut = ensemble<Members, Member, Options...>;

}  // namespace hardwire
