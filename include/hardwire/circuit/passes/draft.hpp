#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/range.hpp>
#include <hardwire/circuit/truth_table.hpp>

#include <cstddef>
#include <cstdint>

// The form in which the passes edit a circuit. Fields keep their numbers and only ever shrink, so
// every edit is made in place.
namespace hardwire::detail {

/// A wire or a constant. The lowest bit complements it.
using literal = std::uint32_t;
inline constexpr literal always_clear = ~literal{1};
inline constexpr literal always_set = ~literal{0};
constexpr literal literal_of(std::uint32_t wire) { return wire << 1; }

struct draft_field {
  stage_kind kind = stage_kind::sum;  ///< An input has none, and no operands.
  std::uint32_t bits = 0;
  bool is_signed = false;
  std::uint32_t* operands = nullptr;
  std::uint32_t operand_count = 0;
  /// A lookup has a truth table for each bit, `pitch` words apart. Others keep their own words.
  std::uint64_t* words = nullptr;
  std::uint32_t pitch = 0;
  literal* equals = nullptr;  ///< For each bit, what its readers should read.
  std::uint32_t live = 0;     ///< The bits that something reads.

  value_range range{};
  /// The values that the live bits can take, among the draft's `codes`. None where any may occur.
  std::uint32_t first_code = 0;
  std::uint32_t code_count = 0;

  bool is_fixed = false;   ///< Its operands must stay as they are.
  bool is_whole = false;   ///< Its value is read, and not merely its wires.
  bool is_edited = false;  ///< The table differs from the source's.
  bool is_stale = true;    ///< The next sweep must visit it.
  bool has_news = false;   ///< This sweep must visit its readers.

  constexpr std::uint32_t all_bits() const { return (1U << bits) - 1; }
  constexpr field type() const { return {.bits = bits, .is_signed = is_signed}; }
  constexpr std::uint64_t* plane(std::uint32_t bit) const {
    return words + std::size_t{bit} * pitch;
  }
  constexpr std::uint32_t plane_words() const {
    return operand_count <= 6 ? 1 : 1U << (operand_count - 6);
  }
};

class draft {
 public:
  constexpr explicit draft(circuit const& c) : source(c), operands_(c.operands) {
    field const* const from = c.fields.data();
    fields_.resize(c.fields.size());
    fields = fields_.items;
    count = fields_.size();
    for (stage const& s : c.stages)
      for (std::uint32_t i = s.first_field, end = s.end_field(); i < end; ++i)
        fields[i].kind = s.kind;
    std::size_t words = 0;
    std::size_t bits = 0;
    for (std::uint32_t i = 0; i < count; ++i) {
      if (fields[i].kind == stage_kind::lookup)
        fields[i].pitch = truth_words(from[i].operand_count);
      words += words_needed(from[i], fields[i]);
      bits += from[i].bits;
    }
    words_.reserve(words);
    equals_.reserve(bits);
    std::uint64_t* next_word = words_.items;
    literal* next_bit = equals_.items;
    for (std::uint32_t i = 0; i < count; ++i) {
      copy_field(i, from[i], next_word, next_bit);
      next_word += words_needed(from[i], fields[i]);
      next_bit += from[i].bits;
    }
  }
  draft(draft const&) = delete;
  draft& operator=(draft const&) = delete;

  circuit source;
  draft_field* fields = nullptr;
  std::uint32_t count = 0;
  buffer<std::uint32_t> codes;

 private:
  static constexpr std::size_t words_needed(field const& from, draft_field const& f) {
    return f.pitch != 0 ? std::size_t{f.pitch} * from.bits : from.word_count;
  }

  constexpr void copy_field(std::uint32_t index, field const& from, std::uint64_t* words,
                            literal* equals) {
    draft_field& f = fields[index];
    f.bits = from.bits;
    f.is_signed = from.is_signed;
    f.operands = operands_.items + from.first_operand;
    f.operand_count = from.operand_count;
    f.words = words;
    f.equals = equals;
    f.live = f.all_bits();
    f.range = {from.lowest(), from.highest()};
    for (std::uint32_t bit = 0; bit < f.bits; ++bit) equals[bit] = literal_of(wire(index, bit));
    if (from.word_count == 0) return;
    std::uint64_t const* const given = source.words.data() + from.first_word;
    if (f.kind == stage_kind::lookup)
      for (std::uint32_t bit = 0; bit < f.bits; ++bit)
        extract_truth(given, f.operand_count, f.bits, bit, f.plane(bit));
    else
      for (std::uint32_t w = 0; w < from.word_count; ++w) words[w] = given[w];
  }

  buffer<draft_field> fields_;
  buffer<std::uint32_t> operands_;
  buffer<std::uint64_t> words_;
  buffer<literal> equals_;
};

/// Some address bits of a truth table, or values for them, as they select a word and a place in it.
struct cofactor {
  std::uint32_t word = 0;
  std::uint32_t shift = 0;

  constexpr explicit cofactor(std::uint32_t address) : word(address >> 6), shift(address & 63) {}

  /// The places in a word where the `chosen` address bits have these values.
  constexpr std::uint64_t places(cofactor chosen) const {
    std::uint64_t mask = ~0ULL;
    for (std::uint32_t v = 0; chosen.shift >> v != 0; ++v)
      if ((chosen.shift >> v & 1) != 0)
        mask &= (shift >> v & 1) != 0 ? variable_mask[v] : ~variable_mask[v];
    return mask;
  }
};

/// Word `w` of a truth table with one variable complemented.
constexpr std::uint64_t flipped(std::uint64_t const* truth, std::uint32_t w, std::uint32_t v) {
  if (v >= 6) return truth[w ^ 1U << (v - 6)];
  return (truth[w] & variable_mask[v]) >> (1U << v) | (truth[w] << (1U << v) & variable_mask[v]);
}

/// Word `w` of the truth table of a variable.
constexpr std::uint64_t variable_word(std::uint32_t w, std::uint32_t v) {
  return v < 6 ? variable_mask[v] : 0 - std::uint64_t{w >> (v - 6) & 1};
}

}  // namespace hardwire::detail
