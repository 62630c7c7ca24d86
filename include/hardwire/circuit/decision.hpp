#pragma once

#include <hardwire/circuit/circuit.hpp>

#include <cstdint>
#include <optional>
#include <span>

// How a circuit gets from scores to its class: by an argmax, or for two classes by a cut.
namespace hardwire {

struct decision_rule {
  /// A field a class. Empty where the class is reached in some other way, or there is none.
  std::span<std::uint32_t const> scores;
  /// If set, the class is 1 where score 1 less score 0 is at least this. Otherwise it is the
  /// argmax.
  std::optional<std::int64_t> cut;
};

namespace detail {

/// False for an input and for `no_field`.
constexpr bool is_of_kind(circuit const& c, std::uint32_t index, stage_kind kind) {
  return index >= c.inputs && index < c.fields.size() && stage_of(c, index).kind == kind;
}

}  // namespace detail

constexpr decision_rule decision_rule_of(circuit const& c) {
  if (detail::is_of_kind(c, c.decision, stage_kind::argmax))
    return {c.operands_of(c.fields[c.decision]), std::nullopt};
  if (!detail::is_of_kind(c, c.decision, stage_kind::compare)) return {};
  field const& decision = c.fields[c.decision];
  std::uint32_t const source = c.operands_of(decision)[0];
  if (decision.bits != 1 || !detail::is_of_kind(c, source, stage_kind::sum)) return {};
  auto const words = c.words_of(c.fields[source]);
  if (words.size() != 3 || words[0] != 0 || words[1] != ~std::uint64_t{0} || words[2] != 1)
    return {};
  return {c.operands_of(c.fields[source]), static_cast<std::int64_t>(c.words_of(decision)[0])};
}

/// The same circuit with its classes' scores for outputs. It views `c`'s arrays.
constexpr circuit scoring_circuit(circuit c) {
  c.outputs = decision_rule_of(c).scores;
  c.decision = no_field;
  return c;
}

}  // namespace hardwire
