#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/fixed_point.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace hardwire::rtl {

inline constexpr std::uint32_t shift_bits = index_bits(max_shift + 1);

/// A contraction's shift, which is unsigned, or its weight for x[j] and y[k].
struct weight_register {
  std::string stage;
  std::uint32_t field = 0;  ///< Within the stage.
  bool is_shift = false;
  std::uint32_t j = 0;
  std::uint32_t k = 0;
  std::uint32_t bits = 0;
  std::int32_t value = 0;  ///< The model's.
};

/// In the order of their addresses: each contract field's shift, then its weights.
inline std::vector<weight_register> weight_registers(circuit const& c) {
  std::vector<weight_register> all;
  for (stage const& s : c.stages) {
    if (s.kind != stage_kind::contract) continue;
    for (std::uint32_t i = 0; i < s.field_count; ++i) {
      field const& f = c.fields[s.first_field + i];
      contraction const node(c, f);
      all.push_back({s.name, i, true, 0, 0, shift_bits, static_cast<std::int32_t>(node.shift)});
      for (std::uint32_t j = 0; j < node.x.size(); ++j)
        for (std::uint32_t k = 0; k < node.y.size(); ++k)
          all.push_back(
              {s.name, i, false, j, k, f.bits, static_cast<std::int32_t>(node.weight(j, k))});
    }
  }
  return all;
}

inline std::uint32_t weight_address_bits(circuit const& c) {
  return index_bits(static_cast<std::uint32_t>(weight_registers(c).size()));
}

}  // namespace hardwire::rtl
