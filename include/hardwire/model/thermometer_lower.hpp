#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/owned_circuit.hpp>

#include <algorithm>
#include <cstdint>

namespace hardwire::detail {

/// Adds the inputs, each a count of thresholds reached, and layer 0. Returns a wire for each
/// threshold: that of threshold t is set where the count is above t.
constexpr buffer<std::uint32_t> add_thermometer(owned_circuit& built, std::uint32_t features,
                                                std::uint32_t code_bits, std::uint32_t thresholds) {
  constexpr std::uint32_t per_field = 16;
  for (std::uint32_t i = 0; i < features; ++i) built.add_input(code_bits);
  buffer<std::int32_t> steps;
  while (steps.size() < thresholds) steps.push(static_cast<std::int32_t>(steps.size()) + 1);
  buffer<std::uint32_t> wires;
  built.begin_stage(stage_kind::compare, "thermometer", 0);
  for (std::uint32_t i = 0; i < features; ++i)
    for (std::uint32_t first = 0; first < thresholds; first += per_field) {
      std::uint32_t const count = std::min(per_field, thresholds - first);
      std::uint32_t const index = built.add_compare(i, {&steps[first], count});
      for (std::uint32_t bit = 0; bit < count; ++bit) wires.push(wire(index, bit));
    }
  return wires;
}

}  // namespace hardwire::detail
