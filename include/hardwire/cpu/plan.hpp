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

/// Rough counts, which affect speed alone. They leave out reading the inputs.
constexpr std::size_t block_cycles(owned_program const& p) {
  std::size_t cycles =
      300 + (p.sizes.is_interpreted ? interpreted_gate_cycles * p.gates.count : p.gates.count / 2);
  for (block_step const& step : p.block_steps) {
    if (step.kind == kernel::permute)
      cycles += permute_cycles(step.entry_shift, step.bits);
    else if (step.kind == kernel::select_tree)
      cycles += interpreted_gate_cycles * tree_cost(step.count, step.results);
    else if (step.kind == kernel::gather)
      cycles += block_rows;
    else if (step.kind == kernel::contract || step.kind == kernel::contract_each_row)
      cycles += std::size_t{4} * step.count * step.count * (step.results + 2);
    else if (step.kind != kernel::gates)
      cycles += 50;
  }
  return cycles;
}

/// Likewise. The row's steps load `vectors` constants, which soon outgrow the nearest cache.
constexpr std::size_t row_cycles(owned_program const& p, std::size_t vectors) {
  std::size_t cycles = 30 + 3 * p.terms.count + (vectors > 512 ? 3 * vectors : vectors) / 2;
  for (row_step const& step : p.row_steps) {
    cycles += step.kind == row_kernel::lane_tables ? 50 : p.sizes.is_interpreted ? 15 : 8;
    if (step.kind == row_kernel::contract)
      cycles += std::size_t{step.count} * step.count * step.results / 4;
  }
  return cycles;
}

/// Joins neighbouring stages of one kind where none reads another, as an ensemble's members are.
constexpr buffer<stage> joined_stages(circuit const& c) {
  buffer<stage> joined;
  for (stage const& s : c.stages) {
    stage* const last = joined.count > 0 ? joined.end() - 1 : nullptr;
    field const& tail = c.fields[s.end_field() - 1];
    std::uint32_t const* operand = c.operands.data() + c.fields[s.first_field].first_operand;
    std::uint32_t const* const end = c.operands.data() + tail.first_operand + tail.operand_count;
    bool joins = last != nullptr && last->kind == s.kind;
    for (; joins && operand != end; ++operand)
      joins = source_field(s.kind, *operand) < last->first_field;
    if (joins)
      last->field_count += s.field_count;
    else
      joined.push(s);
  }
  return joined;
}

/// The program of a well-formed circuit. More gates than `max_unrolled_gates` are ordered for the
/// interpreter.
constexpr owned_program plan(circuit c, vector_target target, std::size_t max_unrolled_gates) {
  // Planning so many fields leaves g++ a long list of free pages, which it would then search all
  // through the unrolling, for minutes.
  if (c.fields.size() > max_unrolled_gates / 8) max_unrolled_gates = 0;
  buffer<stage> const stages = joined_stages(c);
  c.stages = stages.span();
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

  for (port const& from : p.ports.span().first(p.sizes.outputs)) {
    p.sizes.output_digits = std::max(p.sizes.output_digits, from.bits - (from.is_signed ? 1 : 0));
    p.sizes.has_signed_output |= from.is_signed;
  }

  auto const live = live_bits(c);
  plan_block(p, c, live, results.span(), target, max_unrolled_gates);
  std::size_t const block_words = p.vectors.count;
  plan_row(p, c, live, results.span(), target, max_unrolled_gates > 0);
  std::size_t const vectors = 8 * (p.vectors.count - block_words) / std::max(target.lanes, 1U);
  std::size_t const block = block_cycles(p);
  std::size_t const row = row_cycles(p, vectors);
  auto const few = [=](std::size_t slicing, std::size_t unpacking) {
    return static_cast<std::uint32_t>(
        std::clamp<std::size_t>((block + slicing) / (row + unpacking), 1, block_rows / 4));
  };
  p.sizes.few_rows = few(std::size_t{c.inputs} * (16 + 6 * p.sizes.planes), c.inputs / 16);
  p.sizes.few_packed_rows = few(std::size_t{64} * p.sizes.packed_bytes, std::size_t{4} * c.inputs);
  return p;
}

}  // namespace hardwire::cpu::detail
