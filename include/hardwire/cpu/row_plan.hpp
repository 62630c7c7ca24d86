#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/fixed_point.hpp>
#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/row_builder.hpp>
#include <hardwire/cpu/row_lanes.hpp>
#include <hardwire/cpu/row_picks.hpp>
#include <hardwire/cpu/row_sums.hpp>
#include <hardwire/cpu/row_tables.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

// One row alone has no rows to spread over the lanes, so a vector holds many fields instead.
namespace hardwire::cpu::detail {

/// Plans one row. `results` are the fields of `p.ports`.
constexpr void plan_row(owned_program& p, circuit const& c, buffer<std::uint32_t> const& live,
                        std::span<std::uint32_t const> results, vector_target target,
                        bool may_unroll) {
  row_builder row(p, c);
  pick_writer data(p, target);
  lane_planner vectors(c, row, data);
  table_grouper tables(c, row, data, vectors);
  sum_planner sums(c, row, data, may_unroll);
  row.place_inputs(target);
  for (stage const& s : c.stages) {
    buffer<std::uint32_t> fields;
    for (std::uint32_t i = s.first_field; i < s.end_field(); ++i)
      if (live[i] != 0) fields.push(i);
    switch (s.kind) {
      case stage_kind::lookup:
        tables.add_stage(fields.span(), &s == &c.stages.back() ? nullptr : &s + 1);
        break;
      case stage_kind::sum:
      case stage_kind::rescale:
        sums.add_stage(fields.span(), s.kind == stage_kind::rescale);
        break;
      case stage_kind::argmax:
        for (std::uint32_t const index : fields) row.add_argmax(index);
        break;
      case stage_kind::contract:
        for (std::size_t i = 0; i < fields.count;) {
          std::size_t const done = vectors.add_contractions(fields.span().subspan(i));
          i += done;
          if (done > 0) continue;
          std::uint32_t const first = fields[i];
          std::uint32_t const end = std::min(node_end(c, s, first), first + max_contract_outputs);
          row.add_node(first, end);
          while (i < fields.count && fields[i] < end) ++i;
        }
        break;
      case stage_kind::compare:
        vectors.add_compares(fields.span(), live);
        break;
      case stage_kind::parity:
        vectors.add_parities(fields.span());
        break;
    }
  }
  if (c.decision != no_field) p.ports[results.size() - 1].value = row.single_term(c.decision);
  p.sizes.decision_steps = p.row_steps.size();

  for (std::size_t i = 0; i < c.outputs.size(); ++i) p.ports[i].value = row.single_term(results[i]);
  // Any block that holds a word may be read whole, and a mask is stored as a whole block.
  p.sizes.state_words = row.words() + permuted_block_bits / 32;
}

}  // namespace hardwire::cpu::detail
