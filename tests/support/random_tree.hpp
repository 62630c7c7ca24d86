#pragma once

#include "support/random_circuit.hpp"

#include <cstdint>

namespace hardwire::testing {

/// Values that are often at an end of their field's range.
constexpr std::int32_t extreme_value(generator& random, std::uint32_t bits) {
  std::int32_t const half = 1 << (bits - 1);
  std::uint32_t const draw = random.below(8);
  return draw == 0   ? -half
         : draw == 1 ? half - 1
                     : static_cast<std::int32_t>(random.below(1U << bits)) - half;
}

/// Contractions of any width and shape, which saturate often, between tables and rescalings. Nodes
/// read any earlier vectors, and some outputs are never read. The last output is the decision.
constexpr owned_circuit random_tree(std::uint64_t seed, std::uint32_t widest_bond = 11) {
  generator random{seed};
  owned_circuit built;
  std::uint32_t const bits = seed % 3 == 0 ? 16 : 2 + random.below(15);
  std::uint32_t const inputs = 2 + random.below(4);
  for (std::uint32_t i = 0; i < inputs; ++i) built.add_input(1 + random.below(8));

  built.begin_stage(stage_kind::lookup, "features", 0);
  detail::buffer<std::uint32_t> values;
  for (std::uint32_t i = 0; i < 2 * inputs; ++i) {
    detail::buffer<std::uint32_t> address;
    while (address.size() < built.bits(i / 2)) address.push(wire(i / 2, address.size()));
    detail::buffer<std::int32_t> entries(std::size_t{1} << address.count);
    for (auto& entry : entries) entry = extreme_value(random, bits);
    values.push(built.add_lookup(address.span(), bits, true));
    pack_table(entries.items, address.size(), bits, built.table(values[i]));
  }
  built.begin_stage(stage_kind::rescale, "scaled", 0);
  values.push(built.add_rescale(0, {.shift = random.below(3), .bits = bits, .is_signed = true}));

  std::uint32_t layer = 1;
  for (std::uint32_t const levels = 1 + random.below(3); layer <= levels; ++layer) {
    char const name[] = {'l', static_cast<char>('0' + layer), 0};
    built.begin_stage(stage_kind::contract, name, layer);
    std::uint32_t const earlier = values.size();
    for (auto nodes = 1 + random.below(3); nodes > 0; --nodes) {
      std::uint32_t const x_size = 1 + random.below(widest_bond);
      detail::buffer<std::uint32_t> vectors(x_size + 1 + random.below(widest_bond));
      for (auto& operand : vectors)
        operand = values[earlier - 1 - random.below(std::min(earlier, 12U))];
      std::uint32_t const weight_bits = random.below(3) == 0 ? bits : std::min(bits, 9U);
      std::uint32_t const shift =
          random.below(8) == 0 ? random.below(max_shift + 1) : weight_bits - 1 + random.below(3);
      for (auto outputs = 1 + random.below(widest_bond); outputs > 0; --outputs) {
        detail::buffer<std::int32_t> weights(x_size * (vectors.count - x_size));
        for (auto& weight : weights) weight = extreme_value(random, weight_bits);
        values.push(built.add_contract(vectors.span(), x_size, weights.span(), shift, bits));
      }
    }
  }

  built.begin_stage(stage_kind::rescale, "magnitudes", layer);
  detail::buffer<std::uint32_t> scores;
  for (std::uint32_t i = 1; i <= 4; ++i) {
    std::uint32_t const source = values[values.count - i];
    if (random.below(2) == 0) built.add_output(source);
    scores.push(built.add_rescale(
        source, {random.below(2) == 0, random.below(random.below(8) == 0 ? max_shift + 1 : 4),
                 1 + random.below(18), random.below(2) == 0}));
    built.add_output(scores[i - 1]);
  }
  built.begin_stage(stage_kind::argmax, "decision", layer);
  std::uint32_t const decision = built.add_argmax(scores.span());
  built.add_output(decision);
  built.set_decision(decision);
  return built;
}

}  // namespace hardwire::testing
