#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/circuit.hpp>

#include <cstdint>

namespace hardwire {

/// For each field, a mask of the bits that an output or the decision depends on by wiring.
constexpr detail::buffer<std::uint32_t> live_bits(circuit const& c) {
  detail::buffer<std::uint32_t> result(c.fields.size());
  std::uint32_t* const live = result.items;
  field const* const fields = c.fields.data();
  auto const keep = [&](std::uint32_t index) { live[index] = (1U << fields[index].bits) - 1; };
  for (std::uint32_t const output : c.outputs) keep(output);
  if (c.decision != no_field) keep(c.decision);
  for (std::size_t n = c.stages.size(); n-- > 0;) {
    stage const s = c.stages[n];
    for (std::uint32_t i = s.first_field; i < s.end_field(); ++i) {
      if (live[i] == 0) continue;
      std::uint32_t const* operand = c.operands.data() + fields[i].first_operand;
      for (std::uint32_t left = fields[i].operand_count; left > 0; --left, ++operand) {
        if (reads_wires(s.kind))
          live[field_of(*operand)] |= 1U << bit_of(*operand);
        else
          keep(*operand);
      }
    }
  }
  return result;
}

}  // namespace hardwire
