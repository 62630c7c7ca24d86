#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/luts/core_plan.hpp>
#include <hardwire/circuit/schedule.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>

namespace hardwire::luts {

/// What a core is likely to take on a device, without the encoder and without multipliers.
struct estimate {
  std::uint64_t luts = 0;
  std::uint64_t flip_flops = 0;
  std::uint32_t levels = 0;  ///< The most LUTs in a row between registers.
  std::uint32_t depth = 0;   ///< The most LUTs in a row from input to output.
  timing time;
  std::map<std::string, std::uint64_t> stage_luts;  ///< A shared LUT counts for its first stage.
};

namespace detail {

/// The rounding, adders and selectors around a node's multipliers, which synthesis maps itself.
inline void add_node(estimate& total, std::uint64_t& luts, node_shape node, std::uint64_t bits,
                     core_plan const& plan) {
  std::uint64_t const rounding = bits;
  std::uint64_t const sum = 2 * bits - bits / 4;  // Few weights need all their bits.
  std::uint64_t held = node.outputs * bits;
  if (plan.params().contraction.architecture == architecture::full_parallel) {
    luts += node.terms() * rounding + node.outputs * ((node.terms() - 1) * sum + rounding);
    held += node.terms() * bits + node.outputs * sum * 2 * (node.terms() - 1);
  } else {
    std::uint64_t const selectors = bits * ((node.x + node.y + 2) / 3);
    luts += rounding + selectors + node.lanes() * (2 * sum + bits * ((node.steps() + 63) / 64)) +
            node.outputs * rounding;
    held += bits + node.lanes() * sum * 2;
  }
  if (plan.has_registers()) total.flip_flops += held;
}

/// A multiplier, an adder and the two LUTs of a rounding count as a level each.
inline void add_contractions(estimate& total, core_plan const& plan, stage const& s) {
  circuit const c = plan.view();
  std::uint32_t depth = 0;
  for_each_node(c, s, plan.live(), [&](std::span<std::uint32_t const> outputs) {
    add_node(total, total.stage_luts[s.name], shape_of(c, outputs), c.fields[outputs[0]].bits,
             plan);
    depth = std::max(depth, 6 + shape_of(c, outputs).adder_levels());
  });
  total.depth += depth;
  total.levels = std::max(total.levels, 3U);
}

}  // namespace detail

/// Of an optimised plan. The LUTs of its mapped sections are counted, not guessed.
inline estimate estimate_of(core_plan const& plan) {
  estimate total{.time = plan.time()};
  total.flip_flops = total.time.latency;
  for (section const& s : plan.sections()) {
    if (!s.logic) {
      for (stage const& own : s.stages)
        if (own.kind == stage_kind::contract) detail::add_contractions(total, plan, own);
      continue;
    }
    auto const results = s.logic->result_signals();
    network const& net = s.logic->net;
    total.stage_luts.insert(s.logic->unmapped_luts.begin(), s.logic->unmapped_luts.end());
    for (signal bit = high + 1; bit < net.size(); ++bit)
      if (s.when.live[bit])
        total.stage_luts[stage_of(plan.view(), net[bit].owner).name] += luts_of(net, bit);
    total.levels = std::max(total.levels, s.when.levels);
    total.depth += s.when.depth;
    if (!plan.has_registers()) continue;
    for (signal bit = 0; bit < net.size(); ++bit) total.flip_flops += s.when.registers(bit);
    std::set<signal> const held(results.begin(), results.end());
    total.flip_flops += held.size() - held.count(low) - held.count(high);
  }
  for (auto const& [name, luts] : total.stage_luts) total.luts += luts;
  if (!plan.has_registers()) total.levels = total.depth;
  return total;
}

/// About as many bits of wide tables as are decomposed in a third of a second.
inline constexpr std::uint64_t sampled_table_bits = 1U << 17;

/// Quick to make, since it decomposes only a sample of many wide tables. With registers by levels
/// it decomposes all, or the latency would be a guess.
inline core_plan sampled_plan(circuit const& c, plan_params params = {}) {
  params.optimise = true;
  if (params.pipeline.registers != registers::by_levels) {
    auto const live = live_bits(c);
    std::uint64_t bits = 0;
    for (stage const& s : c.stages)
      for (std::uint32_t i = s.first_field; i < s.end_field(); ++i)
        if (s.kind == stage_kind::lookup && c.fields[i].operand_count > params.lut_inputs)
          bits += std::uint64_t(std::popcount(live[i])) << c.fields[i].operand_count;
    params.sampling = static_cast<std::uint32_t>(1 + bits / sampled_table_bits);
  }
  return core_plan(c, params);
}

inline estimate estimate_of(circuit const& c, plan_params const& params = {}) {
  return estimate_of(sampled_plan(c, params));
}

}  // namespace hardwire::luts
