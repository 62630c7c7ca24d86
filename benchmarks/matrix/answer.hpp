#pragma once

#include <hardwire/circuit/circuit.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

// A row's answer is its class or, where the circuit has none, its outputs: a byte each.
namespace matrix {

using codes = std::span<std::uint8_t const>;
using floats = std::span<float const>;
using answers = std::span<std::uint8_t>;

constexpr std::size_t answer_width(hardwire::circuit const& c) {
  return c.decision == hardwire::no_field ? c.outputs.size() : 1;
}

/// From codes, or with a model from floats. A row alone takes the call for one row.
template <bool HasClass>
void answer_with(auto const& engine, std::size_t width, auto rows, answers out) {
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

template <bool HasClass>
void answer_packed_with(auto const& engine, codes rows, answers out) {
  if constexpr (HasClass)
    engine.predict_packed(rows, out);
  else
    engine.evaluate_packed(rows, out);
}

}  // namespace matrix
