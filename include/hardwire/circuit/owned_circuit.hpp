#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/range.hpp>
#include <hardwire/circuit/table.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

namespace hardwire {

/// A circuit that owns its arrays, and the way to build one: add the inputs, then begin each stage
/// and add its fields. Each `add_` call returns the new field's index. Nothing is checked here:
/// `find_fault` does that for a circuit from any source.
class owned_circuit {
 public:
  constexpr owned_circuit() = default;
  constexpr explicit owned_circuit(circuit const& c)
      : inputs_(c.inputs),
        decision_(c.decision),
        fields_(c.fields),
        stages_(c.stages),
        operands_(c.operands),
        words_(c.words),
        outputs_(c.outputs) {}

  /// Valid until this object changes or dies. A move keeps it valid.
  constexpr circuit view() const& {
    return {inputs_,       fields_.span(),  stages_.span(), operands_.span(),
            words_.span(), outputs_.span(), decision_};
  }
  circuit view() const&& = delete;

  constexpr std::uint32_t bits(std::uint32_t index) const { return fields_.items[index].bits; }

  constexpr std::uint32_t next_field() const { return fields_.size(); }

  constexpr std::uint32_t add_input(std::uint32_t bits) {
    fields_.push({.bits = bits});
    return inputs_++;
  }

  /// A stage that was left empty is dropped.
  constexpr void begin_stage(stage_kind kind, std::string_view name, std::uint32_t layer) {
    if (stages_.count > 0 && stages_[stages_.count - 1].field_count == 0) --stages_.count;
    stage s{.kind = kind, .layer = layer, .first_field = fields_.size()};
    name.copy(s.name, sizeof s.name - 1);
    stages_.push(s);
  }

  /// The table starts as zeros: fill it through `table`.
  constexpr std::uint32_t add_lookup(std::span<std::uint32_t const> address_wires,
                                     std::uint32_t bits, bool is_signed = false) {
    auto const address_bits = static_cast<std::uint32_t>(address_wires.size());
    return add({.bits = bits, .is_signed = is_signed}, address_wires,
               table_words(address_bits, bits));
  }

  /// Valid until the next field is added.
  constexpr std::uint64_t* table(std::uint32_t index) {
    return words_.items + fields_.items[index].first_word;
  }

  /// The field is the narrowest that holds every sum.
  constexpr std::uint32_t add_sum(std::span<std::uint32_t const> terms,
                                  std::span<std::int32_t const> weights, std::int32_t bias) {
    value_range range{bias, bias};
    for (std::size_t i = 0; i < std::min(terms.size(), weights.size()); ++i)
      range.add(weights[i], fields_[terms[i]]);
    auto const index =
        add(range.narrowest(), terms, static_cast<std::uint32_t>(weights.size()) + 1);
    *table(index) = static_cast<std::uint64_t>(bias);
    set_words(table(index) + 1, weights);
    return index;
  }

  /// One bit for each threshold.
  constexpr std::uint32_t add_compare(std::uint32_t source,
                                      std::span<std::int32_t const> thresholds) {
    auto const bits = static_cast<std::uint32_t>(thresholds.size());
    auto const index = add({.bits = bits}, {&source, 1}, bits);
    set_words(table(index), thresholds);
    return index;
  }

  /// One mask for each wire.
  constexpr std::uint32_t add_parity(std::span<std::uint32_t const> wires,
                                     std::span<std::int32_t const> masks, std::uint32_t bits) {
    auto const index = add({.bits = bits}, wires, static_cast<std::uint32_t>(masks.size()));
    set_words(table(index), masks);
    return index;
  }

  /// One output of a node. `vectors` holds the `x_size` fields of x, then those of y.
  constexpr std::uint32_t add_contract(std::span<std::uint32_t const> vectors, std::uint32_t x_size,
                                       std::span<std::int32_t const> weights, std::uint32_t shift,
                                       std::uint32_t bits) {
    auto const index = add({.bits = bits, .is_signed = true}, vectors,
                           static_cast<std::uint32_t>(weights.size()) + 2);
    table(index)[0] = x_size;
    table(index)[1] = shift;
    set_words(table(index) + 2, weights);
    return index;
  }

  struct rescaling {
    bool magnitude = false;
    std::uint32_t shift = 0;
    std::uint32_t bits = 1;
    bool is_signed = false;
  };

  constexpr std::uint32_t add_rescale(std::uint32_t source, rescaling how) {
    auto const index = add({.bits = how.bits, .is_signed = how.is_signed}, {&source, 1}, 2);
    table(index)[0] = how.magnitude ? 1 : 0;
    table(index)[1] = how.shift;
    return index;
  }

  constexpr std::uint32_t add_argmax(std::span<std::uint32_t const> scores) {
    return add({.bits = index_bits(static_cast<std::uint32_t>(scores.size()))}, scores, 0);
  }

  /// A field of any kind, with the width and sign of `f`. Fill its words through `table`.
  constexpr std::uint32_t add(field f, std::span<std::uint32_t const> operands,
                              std::uint32_t words) {
    f.first_operand = operands_.size();
    f.operand_count = static_cast<std::uint32_t>(operands.size());
    f.first_word = words_.size();
    f.word_count = words;
    operands_.append(operands);
    words_.resize(words_.count + words);
    fields_.push(f);
    if (stages_.count > 0) ++stages_.items[stages_.count - 1].field_count;
    return fields_.size() - 1;
  }

  /// Gives a sum more bits than its range needs.
  constexpr void widen(std::uint32_t index, std::uint32_t bits) { fields_[index].bits = bits; }

  constexpr void add_output(std::uint32_t index) { outputs_.push(index); }
  constexpr void set_decision(std::uint32_t index) { decision_ = index; }

  /// Makes the scores the outputs, followed by their argmax, which is the decision.
  constexpr void add_classes(std::span<std::uint32_t const> scores, std::uint32_t layer) {
    for (std::uint32_t const score : scores) add_output(score);
    begin_stage(stage_kind::argmax, "decision", layer);
    set_decision(add_argmax(scores));
    add_output(decision_);
  }

 private:
  static constexpr void set_words(std::uint64_t* word, std::span<std::int32_t const> values) {
    for (std::int32_t const value : values) *word++ = static_cast<std::uint64_t>(value);
  }

  std::uint32_t inputs_ = 0;
  std::uint32_t decision_ = no_field;
  detail::buffer<field> fields_;
  detail::buffer<stage> stages_;
  detail::buffer<std::uint32_t> operands_;
  detail::buffer<std::uint64_t> words_;
  detail::buffer<std::uint32_t> outputs_;
};

}  // namespace hardwire
