#pragma once

#include <hardwire/circuit/fixed_circuit.hpp>
#include <hardwire/model/lower.hpp>
#include <hardwire/model/types.hpp>
#include <hardwire/model/weights.hpp>

#include <concepts>
#include <type_traits>

namespace hardwire {

template <class T>
concept trained_weights = std::same_as<std::remove_cvref_t<T>, weights> ||
                          std::same_as<std::remove_cvref_t<T>, frozen_weights>;

namespace detail {

template <model_type Model, weights const& Weights>
inline constexpr fixed_circuit<sizes_of(lower(Model::topology, Weights, lowering::structure_only))>
    frozen_storage{lower(Model::topology, Weights)};

template <model_type Model, auto const& Weights>
constexpr circuit frozen_view() {
  constexpr bool matches = Weights.fingerprint == fingerprint(Model::topology);
  static_assert(matches,
                "hardwire: these weights were trained for another type; train this one and export "
                "its header again");
  if constexpr (!matches)
    return {};
  else if constexpr (requires { Weights.tables; })
    return Weights.tables;
  else
    return frozen_storage<Model, Weights>.view();
}

}  // namespace detail

/// The circuit of a trained model, with truth tables computed by the compiler.
template <model_type Model, auto const& Weights>
  requires trained_weights<decltype(Weights)>
inline constexpr circuit freeze = detail::frozen_view<Model, Weights>();

}  // namespace hardwire
