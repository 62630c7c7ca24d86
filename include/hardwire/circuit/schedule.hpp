#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/fixed_point.hpp>

#include <algorithm>
#include <cstdint>

// What a contraction costs in hardware. A model's type and the Verilog both count from here.
namespace hardwire {

enum class architecture : std::uint32_t {
  full_parallel,     ///< A multiplier for every product: a row each clock.
  partial_parallel,  ///< Multipliers take turns: a row every few clocks.
};

struct contract_params {
  hardwire::architecture architecture = architecture::full_parallel;
  std::uint32_t multiplier_latency = 1;  ///< Register stages in each multiplier, from 1 to 4.
};

/// A node contracts a vector of `x` components and one of `y` to `outputs`.
struct node_shape {
  std::uint32_t x = 0;
  std::uint32_t y = 0;
  std::uint32_t outputs = 0;

  constexpr std::uint32_t terms() const { return x * y; }
  constexpr bool operator==(node_shape const&) const = default;
};

struct timing {
  std::uint32_t latency = 0;   ///< Register stages from input to output.
  std::uint32_t interval = 1;  ///< Cycles from one input to the next.
  std::uint64_t multipliers = 0;

  constexpr bool operator==(timing const&) const = default;
};

/// With weights in registers. Synthesis may need fewer multipliers for constants.
constexpr timing timing_of(node_shape node, contract_params how = {}) {
  std::uint32_t const products = 2 * how.multiplier_latency;
  if (how.architecture == architecture::full_parallel)
    return {products + index_bits(node.terms()), 1,
            std::uint64_t{node.terms()} * (node.outputs + 1)};
  return {products + node.terms() + 1, node.terms(), std::uint64_t{node.outputs} + 1};
}

/// A layer takes one cycle, or as long as its slowest node.
constexpr timing timing_of(circuit const& c, contract_params how = {}) {
  timing total;
  detail::buffer<std::uint32_t> cycles(layer_count(c), 1);
  for (stage const& s : c.stages) {
    for (std::uint32_t first = s.first_field;
         s.kind == stage_kind::contract && first < s.end_field();) {
      contraction const node(c, c.fields[first]);
      std::uint32_t const end = node_end(c, s, first);
      timing const own = timing_of({static_cast<std::uint32_t>(node.x.size()),
                                    static_cast<std::uint32_t>(node.y.size()), end - first},
                                   how);
      cycles[s.layer] = std::max(cycles[s.layer], own.latency);
      total.interval = std::max(total.interval, own.interval);
      total.multipliers += own.multipliers;
      first = end;
    }
  }
  for (std::uint32_t const count : cycles) total.latency += count;
  return total;
}

constexpr std::uint32_t latency_of(circuit const& c) { return timing_of(c).latency; }

}  // namespace hardwire
