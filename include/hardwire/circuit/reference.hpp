#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/fixed_point.hpp>
#include <hardwire/circuit/table.hpp>

#include <algorithm>
#include <cstdint>
#include <span>

// The specification. Every engine, pass and core must give these answers.
namespace hardwire::reference {

/// The value of one field, from the values of the fields before it.
constexpr std::int32_t evaluate_field(circuit const& c, stage_kind kind, field const& f,
                                      std::int32_t const* values) {
  std::uint32_t const* const operands = c.operands.data() + f.first_operand;
  std::uint64_t const* const words = c.words.data() + f.first_word;
  auto const is_set = [values](std::uint32_t w) {
    return (values[field_of(w)] >> bit_of(w) & 1) != 0;
  };
  std::int64_t value = 0;
  switch (kind) {
    case stage_kind::lookup: {
      std::uint32_t address = 0;
      for (std::uint32_t i = 0; i < f.operand_count; ++i)
        if (is_set(operands[i])) address |= 1U << i;
      value = table_entry(words, f.bits, address);
      if (value > f.highest()) value -= std::int64_t{1} << f.bits;
      break;
    }
    case stage_kind::sum:
      value = static_cast<std::int64_t>(words[0]);
      for (std::uint32_t i = 0; i < f.operand_count; ++i)
        value += static_cast<std::int64_t>(words[i + 1]) * values[operands[i]];
      break;
    case stage_kind::argmax:
      for (std::uint32_t i = 1; i < f.operand_count; ++i)
        if (values[operands[i]] > values[operands[value]]) value = i;
      break;
    case stage_kind::compare:
      for (std::uint32_t bit = 0; bit < f.bits; ++bit)
        if (values[operands[0]] >= static_cast<std::int64_t>(words[bit])) value |= 1 << bit;
      break;
    case stage_kind::parity:
      for (std::uint32_t i = 0; i < f.operand_count; ++i)
        if (is_set(operands[i])) value ^= static_cast<std::int64_t>(words[i]);
      break;
    case stage_kind::contract: {
      contraction const node(c, f);
      for (std::size_t j = 0; j < node.x.size(); ++j)
        for (std::size_t k = 0; k < node.y.size(); ++k)
          value += node.weight(j, k) * half_product(values[node.x[j]], values[node.y[k]], f);
      value = saturate(round_shift(value, node.shift), f);
      break;
    }
    case stage_kind::rescale:
      value = rescale(values[operands[0]], words, f);
      break;
  }
  return static_cast<std::int32_t>(value);
}

/// The value of every field for one row of `c.inputs` codes. A code too large for its input is
/// read as the largest that fits.
template <class Row>
constexpr detail::buffer<std::int32_t> values(circuit const& c, Row const& codes) {
  detail::buffer<std::int32_t> result(c.fields.size());
  for (std::uint32_t i = 0; i < c.inputs; ++i)
    result[i] = static_cast<std::int32_t>(std::min<std::int64_t>(codes[i], c.fields[i].highest()));
  for (stage const& s : c.stages)
    for (std::uint32_t i = s.first_field; i < s.end_field(); ++i)
      result[i] = evaluate_field(c, s.kind, c.fields[i], result.items);
  return result;
}

/// Writes one value for each of `c.outputs`.
template <class Row>
constexpr void evaluate(circuit const& c, Row const& codes, std::span<std::int32_t> outputs) {
  auto const all = values(c, codes);
  for (std::size_t i = 0; i < c.outputs.size(); ++i) outputs[i] = all[c.outputs[i]];
}

/// The class of one row. The circuit must have a decision.
template <class Row>
constexpr std::uint32_t predict(circuit const& c, Row const& codes) {
  return static_cast<std::uint32_t>(values(c, codes)[c.decision]);
}

}  // namespace hardwire::reference
