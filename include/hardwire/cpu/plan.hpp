#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/liveness.hpp>
#include <hardwire/cpu/block_plan.hpp>
#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/row_plan.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace hardwire::cpu::detail {

/// From rough cycle counts of both paths. It affects speed alone.
constexpr std::uint32_t rows_quicker_alone(owned_program const& p) {
  std::size_t contracted = 0;
  for (block_step const& step : p.block_steps)
    if (step.kind == kernel::contract || step.kind == kernel::contract_each_row)
      contracted += step.count * step.count / 4 * (step.results + 2);
  std::size_t slots = p.slots.count - std::size_t{8} * p.sizes.packed_bytes;
  for (block_step const& step : p.block_steps)
    if (step.kind == kernel::select_tree)  // Its slots and leaves cost a quarter of others.
      slots -= (step.count + step.results * (1 + table_leaf_words(step.count))) * 3 / 4;
  std::size_t const block =
      8 * contracted + 2 * p.gates.count + 8 * slots + 100 * p.block_steps.count / 8;
  std::size_t const row =
      100 + contracted / 2 + p.shuffles.count / 8 + 2 * p.terms.count + 4 * p.row_steps.count;
  return static_cast<std::uint32_t>(std::clamp<std::size_t>(block / row, 1, block_rows / 4));
}

/// The program of a well-formed circuit, for a target whose byte shuffles have `lanes` lanes.
/// More gates than `max_unrolled_gates` are ordered for the interpreter.
constexpr owned_program plan(circuit const& c, std::uint32_t lanes,
                             std::size_t max_unrolled_gates) {
  owned_program p;
  p.sizes.inputs = c.inputs;
  p.sizes.outputs = static_cast<std::uint32_t>(c.outputs.size());
  for (std::size_t i = 0; i < c.inputs + slot_bytes; ++i) {
    field const& input = c.fields[i % c.inputs];
    p.sizes.planes = std::max(p.sizes.planes, input.bits);
    p.limits.push(static_cast<std::uint16_t>(input.highest()));
    p.byte_limits.push(static_cast<std::uint8_t>(input.highest()));
  }

  buffer<std::uint32_t> results(c.outputs);
  if (c.decision != no_field) results.push(c.decision);
  for (std::uint32_t const index : results)
    p.ports.push({.bits = c.fields[index].bits, .is_signed = c.fields[index].is_signed});

  auto const live = live_bits(c);
  plan_block(p, c, live, results.span(), max_unrolled_gates);
  plan_row(p, c, live, results.span(), lanes);
  p.sizes.few_rows = rows_quicker_alone(p);
  return p;
}

}  // namespace hardwire::cpu::detail
