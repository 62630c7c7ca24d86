#pragma once

#include <hardwire/circuit/circuit.hpp>

#include <algorithm>
#include <cstdint>

namespace hardwire {

/// The least and the greatest value of a sum.
struct value_range {
  std::int64_t lowest = 0;
  std::int64_t highest = 0;

  constexpr void add(std::int64_t weight, field const& term) {
    lowest += weight * (weight < 0 ? term.highest() : term.lowest());
    highest += weight * (weight < 0 ? term.lowest() : term.highest());
  }

  constexpr bool fits(field const& f) const {
    return f.lowest() <= lowest && highest <= f.highest();
  }

  /// The narrowest field that holds the range. It may be wider than `max_field_bits`.
  constexpr field narrowest() const {
    field f{.bits = 1, .is_signed = lowest < 0};
    while (f.bits < 62 && !fits(f)) ++f.bits;
    return f;
  }
};

/// The narrowest field that holds any operand of an argmax.
constexpr field common_field(circuit const& c, field const& argmax) {
  value_range range;
  for (std::uint32_t const operand : c.operands_of(argmax)) {
    range.lowest = std::min(range.lowest, c.fields[operand].lowest());
    range.highest = std::max(range.highest, c.fields[operand].highest());
  }
  return range.narrowest();
}

}  // namespace hardwire
