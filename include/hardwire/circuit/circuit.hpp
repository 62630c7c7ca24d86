#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace hardwire {

inline constexpr std::uint32_t max_address_bits = 20;
/// So that every value, signed or not, fits an int32_t.
inline constexpr std::uint32_t max_field_bits = 31;
/// So that every input code fits a uint16_t.
inline constexpr std::uint32_t max_input_bits = 16;
inline constexpr std::uint32_t max_classes = 1U << 16;
inline constexpr std::uint32_t max_fields = 1U << 24;
inline constexpr std::uint32_t max_layers = 1024;
inline constexpr std::uint32_t no_field = ~std::uint32_t{0};

/// A wire is one bit of one field.
constexpr std::uint32_t wire(std::uint32_t field, std::uint32_t bit) { return field << 5 | bit; }
constexpr std::uint32_t field_of(std::uint32_t wire) { return wire >> 5; }
constexpr std::uint32_t bit_of(std::uint32_t wire) { return wire & 31; }

/// What each field of a stage computes from its operands and words. Model files hold these numbers.
enum class stage_kind : std::uint32_t {
  /// Operands are wires, the first being address bit 0. Words are the table: see table.hpp.
  lookup = 0,
  /// Operands are fields. Words are a bias, then a weight an operand, in two's complement.
  sum = 1,
  /// Operands are fields. The value is the position of the largest, the lowest on a tie.
  argmax = 2,
  /// The one operand is a field. Words are a constant for each bit, in two's complement: the bit is
  /// set where the operand is at least that.
  compare = 3,
  /// Operands are wires, with a word each. The value is the XOR of the words of the set wires.
  parity = 4,
  /// Operands are the fields of a vector x, then of a vector y. Words are the size of x, a shift,
  /// and a weight for each pair, y's index changing fastest. All are signed, and as wide as the
  /// result. fixed_point.hpp gives the value.
  contract = 5,
  /// The one operand is a field. Words are 1 to take its magnitude first or else 0, then a shift.
  /// The value is rounded and saturated as in fixed_point.hpp.
  rescale = 6,
};

constexpr bool reads_wires(stage_kind kind) {
  return kind == stage_kind::lookup || kind == stage_kind::parity;
}

/// One integer of a circuit. Operands come from earlier stages only.
struct field {
  std::uint32_t bits = 1;
  bool is_signed = false;  ///< Two's complement. Inputs are unsigned.
  std::uint32_t first_operand = 0;
  std::uint32_t operand_count = 0;
  std::uint32_t first_word = 0;
  std::uint32_t word_count = 0;

  constexpr std::int64_t lowest() const { return is_signed ? -(std::int64_t{1} << (bits - 1)) : 0; }
  constexpr std::int64_t highest() const { return lowest() + (std::int64_t{1} << bits) - 1; }
  constexpr bool operator==(field const&) const = default;
};

/// A run of fields of one kind. Stages follow one another without gaps, after the inputs.
struct stage {
  char name[32] = {};  ///< Lower-case letters, digits and underscores, then zeros. Unique.
  stage_kind kind = stage_kind::lookup;
  std::uint32_t layer = 0;  ///< Never falls. A register follows each layer in hardware.
  std::uint32_t first_field = 0;
  std::uint32_t field_count = 0;

  constexpr std::uint32_t end_field() const { return first_field + field_count; }
  constexpr std::string_view label() const { return name; }
  constexpr bool operator==(stage const&) const = default;
};

/// A view of the integer form that every family lowers to and every back end reads.
struct circuit {
  std::uint32_t inputs = 0;  ///< The first `inputs` fields are the input codes.
  std::span<field const> fields;
  std::span<stage const> stages;
  std::span<std::uint32_t const> operands;
  std::span<std::uint64_t const> words;
  std::span<std::uint32_t const> outputs;  ///< The fields of the output word, lowest bits first.
  std::uint32_t decision = no_field;       ///< The field that holds the class, if there is one.

  constexpr std::span<std::uint32_t const> operands_of(field const& f) const {
    return operands.subspan(f.first_operand, f.operand_count);
  }
  constexpr std::span<std::uint64_t const> words_of(field const& f) const {
    return words.subspan(f.first_word, f.word_count);
  }

  friend constexpr bool operator==(circuit const& a, circuit const& b) {
    auto const same = [](auto x, auto y) {
      return std::equal(x.begin(), x.end(), y.begin(), y.end());
    };
    return a.inputs == b.inputs && a.decision == b.decision && same(a.fields, b.fields) &&
           same(a.stages, b.stages) && same(a.operands, b.operands) && same(a.words, b.words) &&
           same(a.outputs, b.outputs);
  }
};

/// The field that an operand of a stage of this kind reads.
constexpr std::uint32_t source_field(stage_kind kind, std::uint32_t operand) {
  return reads_wires(kind) ? field_of(operand) : operand;
}

/// The stage of a field that is no input.
constexpr stage const& stage_of(circuit const& c, std::uint32_t index) {
  return *std::ranges::upper_bound(c.stages, index, {}, &stage::end_field);
}

/// The fewest bits, at least one, that hold every index below `count`.
constexpr std::uint32_t index_bits(std::uint32_t count) {
  return count <= 2 ? 1 : static_cast<std::uint32_t>(std::bit_width(count - 1));
}

/// Width of the input word. Input 0 lies in its lowest bits.
constexpr std::size_t in_bits(circuit const& c) {
  std::size_t bits = 0;
  for (field const& f : c.fields.first(c.inputs)) bits += f.bits;
  return bits;
}

/// Width of the output word.
constexpr std::size_t out_bits(circuit const& c) {
  std::size_t bits = 0;
  for (std::uint32_t const output : c.outputs) bits += c.fields[output].bits;
  return bits;
}

/// A core has one register a layer, but contractions take more: see schedule.hpp.
constexpr std::uint32_t layer_count(circuit const& c) {
  return c.stages.empty() ? 0 : c.stages.back().layer + 1;
}

}  // namespace hardwire
