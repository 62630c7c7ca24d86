#pragma once

#include <hardwire/circuit/owned_circuit.hpp>
#include <hardwire/circuit/random.hpp>
#include <hardwire/circuit/reference.hpp>

#include <cstdint>
#include <vector>

namespace hardwire::testing {

struct random_circuit_params {
  std::uint32_t max_inputs = 40;
  std::uint32_t max_input_bits = 8;
  std::uint32_t max_stages = 6;
  std::uint32_t max_stage_fields = 10;
  std::uint32_t max_address_bits = 12;
};

constexpr std::uint32_t random_wire(owned_circuit const& built, generator& random,
                                    std::uint32_t earlier) {
  std::uint32_t const source = random.below(earlier);
  return wire(source, random.below(built.bits(source)));
}

/// Dense, sparse and constant tables, with repeated address wires and some with no address.
constexpr void add_random_lookup(owned_circuit& built, generator& random, std::uint32_t earlier,
                                 std::uint32_t max_address) {
  detail::buffer<std::uint32_t> address;
  for (auto n = random.below(1 + (random.below(4) == 0 ? max_address : std::min(max_address, 7U)));
       n > 0; --n)
    address.push(random_wire(built, random, earlier));
  std::uint32_t const bits = 1 + random.below(random.below(8) == 0 ? 18 : 4);
  std::uint32_t const index = built.add_lookup(address.span(), bits, random.below(3) == 0);
  std::uint32_t const style = random.below(8);
  std::uint64_t const usual = random.next();
  detail::buffer<std::uint64_t> entries(std::size_t{1} << address.count, usual);
  for (auto& entry : entries)
    if (style > 1 || (style == 1 && random.below(16) == 0)) entry = random.next();
  pack_table(entries.items, static_cast<std::uint32_t>(address.count), bits, built.table(index));
}

/// A sum or an argmax, of fields narrow enough that no sum passes 31 bits.
constexpr void add_random_arithmetic(owned_circuit& built, generator& random, std::uint32_t earlier,
                                     stage_kind kind) {
  detail::buffer<std::uint32_t> terms;
  detail::buffer<std::int32_t> weights;
  bool const plain = random.below(2) == 0;
  for (auto n = 1 + random.below(12); n > 0; --n) {
    std::uint32_t const source = random.below(earlier);
    terms.push(built.bits(source) > 20 ? 0 : source);
    weights.push(plain ? 1 : static_cast<std::int32_t>(random.below(41)) - 20);
  }
  if (kind == stage_kind::argmax)
    built.add_argmax(terms.span());
  else
    built.add_sum(terms.span(), weights.span(),
                  plain ? 0 : static_cast<std::int32_t>(random.below(201)) - 100);
}

/// With thresholds at and just past both ends of the operand's range.
constexpr void add_random_compare(owned_circuit& built, generator& random, std::uint32_t earlier) {
  std::uint32_t const source = random.below(earlier);
  field const f = built.view().fields[source];
  std::uint32_t const span = 1U << std::min(f.bits, 30U);
  detail::buffer<std::int32_t> thresholds(1 + random.below(random.below(8) == 0 ? 31 : 4));
  for (auto& threshold : thresholds)
    threshold = static_cast<std::int32_t>(f.lowest() - 1 + random.below(span + 3));
  built.add_compare(source, thresholds.span());
}

constexpr void add_random_parity(owned_circuit& built, generator& random, std::uint32_t earlier) {
  std::uint32_t const bits = 1 + random.below(10);
  detail::buffer<std::uint32_t> wires;
  detail::buffer<std::int32_t> masks;
  for (auto n = random.below(random.below(8) == 0 ? 70 : 20); n > 0; --n) {
    wires.push(random_wire(built, random, earlier));
    masks.push(static_cast<std::int32_t>(random.below(1U << bits)));
  }
  built.add_parity(wires.span(), masks.span(), bits);
}

/// Every kind of stage in any order, with dead fields, values that skip layers, stages that share
/// a layer, and outputs taken from anywhere. The last output is the decision.
constexpr owned_circuit random_circuit(std::uint64_t seed, random_circuit_params params = {}) {
  generator random{seed};
  owned_circuit built;
  std::uint32_t fields = 1 + random.below(params.max_inputs);
  std::uint32_t const widest = 1 + random.below(params.max_input_bits);
  for (std::uint32_t i = 0; i < fields; ++i) built.add_input(1 + random.below(widest));

  std::uint32_t layer = 0;
  for (std::uint32_t s = 0, stages = 1 + random.below(params.max_stages); s < stages; ++s) {
    constexpr stage_kind others[] = {stage_kind::sum, stage_kind::argmax, stage_kind::compare,
                                     stage_kind::parity};
    stage_kind const kind = random.below(2) == 0 ? stage_kind::lookup : others[random.below(4)];
    char const name[] = {'s', static_cast<char>('a' + s / 26), static_cast<char>('a' + s % 26), 0};
    built.begin_stage(kind, name, layer);
    std::uint32_t const count = 1 + random.below(params.max_stage_fields);
    for (std::uint32_t i = 0; i < count; ++i) {
      if (kind == stage_kind::lookup)
        add_random_lookup(built, random, fields, params.max_address_bits);
      else if (kind == stage_kind::compare)
        add_random_compare(built, random, fields);
      else if (kind == stage_kind::parity)
        add_random_parity(built, random, fields);
      else
        add_random_arithmetic(built, random, fields, kind);
    }
    for (std::uint32_t i = 0; i < count; ++i)
      if (random.below(3) == 0) built.add_output(fields + i);
    fields += count;
    layer += random.below(4) == 0 ? 0U : 1U;
  }
  if (random.below(4) == 0) built.add_output(random.below(fields));
  built.begin_stage(stage_kind::argmax, "decision", layer);
  add_random_arithmetic(built, random, fields, stage_kind::argmax);
  built.add_output(fields);
  built.set_decision(fields);
  return built;
}

/// Row-major codes, each within its input's width. The first two rows are the extremes.
template <class Code = std::uint8_t>
std::vector<Code> random_codes(circuit const& c, std::size_t rows, std::uint64_t seed) {
  generator random{seed};
  std::vector<Code> codes(rows * c.inputs);
  for (std::size_t i = c.inputs; i < codes.size(); ++i) {
    auto const top = static_cast<std::uint32_t>(c.fields[i % c.inputs].highest());
    codes[i] = static_cast<Code>(i < 2 * std::size_t{c.inputs} ? top : random.below(top + 1));
  }
  return codes;
}

/// The reference evaluator's outputs, row-major.
template <class Code>
std::vector<std::int32_t> reference_outputs(circuit const& c, std::vector<Code> const& codes) {
  std::size_t const rows = codes.size() / c.inputs;
  std::vector<std::int32_t> outputs(rows * c.outputs.size());
  for (std::size_t r = 0; r < rows; ++r)
    reference::evaluate(c, &codes[r * c.inputs], std::span(outputs).subspan(r * c.outputs.size()));
  return outputs;
}

}  // namespace hardwire::testing
