#pragma once

#include <hardwire/circuit/circuit.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

// A row's answer is its class or, where the circuit has none, its outputs: a byte each.
namespace matrix {

using codes = std::span<std::uint8_t const>;
using answers = std::span<std::uint8_t>;

constexpr std::size_t answer_width(hardwire::circuit const& c) {
  return c.decision == hardwire::no_field ? c.outputs.size() : 1;
}

/// A row alone takes the engine's call for one row.
template <bool HasClass>
void answer_with(auto const& engine, std::size_t width, codes rows, answers out) {
  if constexpr (HasClass) {
    if (out.size() == 1)
      out[0] = static_cast<std::uint8_t>(engine.predict_one(rows));
    else
      engine.predict(rows, out);
  } else if (out.size() == width) {
    engine.evaluate_one(rows, out);
  } else {
    engine.evaluate(rows, out);
  }
}

}  // namespace matrix
