#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/fixed_point.hpp>
#include <hardwire/circuit/range.hpp>
#include <hardwire/circuit/table.hpp>

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace hardwire {

/// Why a circuit is not well formed. False where it is.
struct fault {
  char const* message = nullptr;
  std::uint32_t field = no_field;

  constexpr explicit operator bool() const { return message != nullptr; }
};

namespace detail {

constexpr bool has_plain_name(stage const& s) {
  return s.name[sizeof s.name - 1] == 0 && s.name[0] >= 'a' && s.name[0] <= 'z' &&
         s.label().find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") ==
             std::string_view::npos;
}

constexpr bool names_repeat(circuit const& c) {
  buffer<std::string_view> names;
  for (stage const& s : c.stages) names.push(s.label());
  std::sort(names.begin(), names.end());
  return std::adjacent_find(names.begin(), names.end()) != names.end();
}

constexpr char const* sum_fault(circuit const& c, field const& f) {
  if (f.word_count != std::uint64_t{f.operand_count} + 1) return "a sum lacks a weight or its bias";
  auto const words = c.words_of(f);
  for (std::uint64_t const word : words)
    if (static_cast<std::int64_t>(word) != static_cast<std::int32_t>(word))
      return "a sum's weight or bias does not fit 32 bits";
  value_range range{static_cast<std::int64_t>(words[0]), static_cast<std::int64_t>(words[0])};
  // Every term's range holds 0, so the range only grows: stopping early avoids overflow here.
  for (std::uint32_t i = 0; i < f.operand_count && range.fits(f); ++i)
    range.add(static_cast<std::int64_t>(words[i + 1]), c.fields[c.operands_of(f)[i]]);
  return range.fits(f) ? nullptr : "a sum can overflow its field";
}

constexpr char const* contract_fault(circuit const& c, field const& f) {
  auto const words = c.words_of(f);
  if (!f.is_signed || f.bits < 2 || f.bits > max_contract_bits)
    return "a contraction must be signed, of 2 to 16 bits";
  if (words.size() < contraction::header_words || words[0] == 0 || words[0] > max_bond ||
      f.operand_count <= words[0] || f.operand_count > words[0] + max_bond)
    return "a contraction's vectors must have 1 to 32 components each";
  if (words.size() != contraction::header_words + words[0] * (f.operand_count - words[0]))
    return "a contraction needs a weight for each pair of components";
  if (words[1] > max_shift) return "a shift is over 31";
  for (std::uint32_t const operand : c.operands_of(f))
    if (!c.fields[operand].is_signed || c.fields[operand].bits != f.bits)
      return "a contraction's operands must be signed, and as wide as its result";
  for (std::uint64_t const word : words.subspan(contraction::header_words))
    if (auto const weight = static_cast<std::int64_t>(word); saturate(weight, f) != weight)
      return "a contraction's weight is wider than its result";
  return nullptr;
}

constexpr char const* field_fault(circuit const& c, stage const& s, field const& f) {
  if (f.bits == 0 || f.bits > max_field_bits) return "a field must have 1 to 31 bits";
  if (std::uint64_t{f.first_operand} + f.operand_count > c.operands.size() ||
      std::uint64_t{f.first_word} + f.word_count > c.words.size())
    return "a field's operands or words lie outside their arrays";
  for (std::uint32_t const operand : c.operands_of(f)) {
    std::uint32_t const source = source_field(s.kind, operand);
    if (source >= s.first_field) return "an operand does not come from an earlier stage";
    if (reads_wires(s.kind) && bit_of(operand) >= c.fields[source].bits)
      return "an address bit lies outside its field";
  }
  switch (s.kind) {
    case stage_kind::lookup:
      if (f.operand_count > max_address_bits) return "a table has more than 20 address bits";
      return f.word_count == table_words(f.operand_count, f.bits) ? nullptr
                                                                  : "a table has the wrong size";
    case stage_kind::sum:
      return sum_fault(c, f);
    case stage_kind::argmax:
      if (f.operand_count == 0 || f.operand_count > max_classes)
        return "an argmax must have 1 to 65,536 operands";
      return !f.is_signed && f.bits == index_bits(f.operand_count) && f.word_count == 0
                 ? nullptr
                 : "an argmax's field is not the index of its operands";
    case stage_kind::contract:
      return contract_fault(c, f);
    case stage_kind::rescale:
      if (f.operand_count != 1 || f.word_count != 2 || c.words_of(f)[0] > 1)
        return "a rescale needs one operand, a flag and a shift";
      return c.words_of(f)[1] > max_shift ? "a shift is over 31" : nullptr;
    case stage_kind::compare:
      return !f.is_signed && f.operand_count == 1 && f.word_count == f.bits
                 ? nullptr
                 : "a compare needs one operand, and a constant for each of its unsigned bits";
    case stage_kind::parity:
      for (std::uint64_t const word : c.words_of(f))
        if (word >> f.bits != 0) return "a parity's word is wider than its field";
      return !f.is_signed && f.word_count == f.operand_count
                 ? nullptr
                 : "a parity must be unsigned, with a word for each operand";
  }
  return "a stage is of an unknown kind";
}

}  // namespace detail

/// The first rule that a circuit breaks. Back ends assume that there is none, so a circuit from a
/// file must pass through here.
constexpr fault find_fault(circuit const& c) {
  if (c.fields.size() > max_fields) return {"there are more than 16,777,216 fields"};
  if (c.inputs == 0 || c.inputs > c.fields.size()) return {"the count of inputs is wrong"};
  if (c.stages.empty()) return {"there is no stage"};
  for (std::uint32_t i = 0; i < c.inputs; ++i) {
    field const& f = c.fields[i];
    if (f.bits == 0 || f.bits > max_input_bits || f != field{.bits = f.bits})
      return {"an input must be unsigned, of 1 to 16 bits, with no operands", i};
  }
  std::uint64_t next_field = c.inputs;
  std::uint64_t next_operand = 0;
  std::uint64_t next_word = 0;
  std::uint32_t layer = 0;
  for (stage const& s : c.stages) {
    if (!detail::has_plain_name(s)) return {"a stage's name is not a lower-case identifier"};
    if (s.layer < layer || s.layer >= max_layers) return {"layers must rise, and stay below 1,024"};
    if (s.field_count == 0 || s.first_field != next_field ||
        next_field + s.field_count > c.fields.size())
      return {"the stages do not cover the fields in order"};
    // A contraction takes several cycles, so nothing in its layer can wait for it.
    if (s.layer == layer && &s != c.stages.data() &&
        (s.kind == stage_kind::contract || (&s)[-1].kind == stage_kind::contract))
      return {"a contract stage must be alone in its layer"};
    layer = s.layer;
    next_field += s.field_count;
    for (std::uint32_t i = s.first_field; i < s.end_field(); ++i) {
      field const& f = c.fields[i];
      if (f.first_operand != next_operand || f.first_word != next_word)
        return {"the fields do not cover the operands and words in order", i};
      if (char const* const message = detail::field_fault(c, s, f)) return {message, i};
      next_operand += f.operand_count;
      next_word += f.word_count;
    }
  }
  if (next_field != c.fields.size()) return {"the stages do not cover the fields in order"};
  if (detail::names_repeat(c)) return {"two stages have the same name"};
  if (c.outputs.empty()) return {"there is no output"};
  for (std::uint32_t const output : c.outputs)
    if (output >= c.fields.size()) return {"an output is not a field"};
  if (c.decision != no_field && (c.decision >= c.fields.size() || c.fields[c.decision].is_signed ||
                                 c.fields[c.decision].bits > index_bits(max_classes)))
    return {"the decision must be an unsigned field of at most 16 bits"};
  return {};
}

}  // namespace hardwire
