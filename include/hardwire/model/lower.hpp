#pragma once

#include <hardwire/circuit/owned_circuit.hpp>
#include <hardwire/model/family.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/weights.hpp>

#include <cstdint>

namespace hardwire {

/// The circuit of a trained model, in integer arithmetic: the same at compile time and at run time.
/// A classifier's outputs are the scores, then the class. The weights must be for this topology.
constexpr owned_circuit lower(topology const& t, weights const& w,
                              lowering extent = lowering::whole) {
  owned_circuit built;
  auto const values =
      detail::with_family(t, [&](auto family) { return family.add_stages(built, w, extent); });
  if (t.task == task::classify)
    built.add_classes(values.span(), layer_count(built.view()));
  else
    for (std::uint32_t const value : values) built.add_output(value);
  return built;
}

/// Whether a header for this topology holds weights, for the compiler to freeze, or finished
/// tables. The limit is about half a minute of the compiler's evaluator.
constexpr bool compiler_can_freeze(topology const& t) {
  return detail::with_family(t, [](auto family) { return family.freezing_work(); }) <= 1'000'000;
}

}  // namespace hardwire
