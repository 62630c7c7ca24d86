#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/fixed_point.hpp>
#include <hardwire/circuit/liveness.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

// What a contraction costs in hardware. A model's type and the Verilog both count from here.
namespace hardwire {

enum class architecture : std::uint32_t {
  full_parallel,     ///< A multiplier for every product: a row each clock.
  partial_parallel,  ///< Multipliers take turns: a row every few clocks.
};

constexpr char const* name_of(architecture a) {
  return a == architecture::full_parallel ? "full" : "partial";
}

inline constexpr std::uint32_t max_multiplier_latency = 4;

struct contract_params {
  hardwire::architecture architecture = architecture::full_parallel;
  std::uint32_t multiplier_latency = 1;  ///< Register stages in each multiplier, from 1 to 4.
};

enum class registers : std::uint32_t {
  none,       ///< The answer follows the input in the same cycle.
  per_layer,  ///< One after each layer.
  by_levels,  ///< Wherever the logic would grow deeper than `pipeline::levels`.
};

struct pipeline {
  hardwire::registers registers = registers::per_layer;
  /// The most LUTs in a row between registers. A carry chain and its LUTs count as one.
  std::uint32_t levels = 0;
};

/// A node contracts a vector of `x` components and one of `y` to `outputs`.
struct node_shape {
  std::uint32_t x = 0;
  std::uint32_t y = 0;
  std::uint32_t outputs = 0;

  constexpr std::uint32_t terms() const { return x * y; }
  constexpr std::uint32_t adder_levels() const {
    return static_cast<std::uint32_t>(std::bit_width(terms() - 1));
  }
  /// A partial-parallel node has a lane for each output, but no more lanes than terms. With more
  /// outputs than that, it passes over the terms again. A step is one term of one pass.
  constexpr std::uint32_t passes() const { return (outputs + terms() - 1) / terms(); }
  constexpr std::uint32_t lanes() const { return (outputs + passes() - 1) / passes(); }
  constexpr std::uint32_t steps() const { return passes() * terms(); }
  constexpr bool operator==(node_shape const&) const = default;
};

struct timing {
  std::uint32_t latency = 0;   ///< Register stages from input to output.
  std::uint32_t interval = 1;  ///< Cycles from one input to the next.
  std::uint64_t multipliers = 0;

  /// Of this followed by `next`.
  constexpr timing& operator+=(timing const& next) {
    latency += next.latency;
    interval = std::max(interval, next.interval);
    multipliers += next.multipliers;
    return *this;
  }
  constexpr bool operator==(timing const&) const = default;
};

/// With weights in registers. Synthesis may need fewer multipliers for constants.
constexpr timing timing_of(node_shape node, contract_params how = {}) {
  std::uint32_t const products = 2 * how.multiplier_latency;
  if (how.architecture == architecture::full_parallel)
    return {products + node.adder_levels(), 1, std::uint64_t{node.terms()} * (node.outputs + 1)};
  return {products + node.steps(), node.steps(), std::uint64_t{node.lanes()} + 1};
}

constexpr bool has_contractions(circuit const& c) {
  return std::ranges::find(c.stages, stage_kind::contract, &stage::kind) != c.stages.end();
}

/// Calls `visit` with the live fields of each node of a contract stage that has any.
constexpr void for_each_node(circuit const& c, stage const& s, std::span<std::uint32_t const> live,
                             auto const& visit) {
  for (std::uint32_t i = s.first_field; i < s.end_field();) {
    detail::buffer<std::uint32_t> outputs;
    for (std::uint32_t const end = node_end(c, s, i); i < end; ++i)
      if (live[i] != 0) outputs.push(i);
    if (outputs.count != 0) visit(outputs.span());
  }
}

constexpr node_shape shape_of(circuit const& c, std::span<std::uint32_t const> outputs) {
  contraction const node(c, c.fields[outputs[0]]);
  return {static_cast<std::uint32_t>(node.x.size()), static_cast<std::uint32_t>(node.y.size()),
          static_cast<std::uint32_t>(outputs.size())};
}

/// A layer takes one cycle, or as long as its slowest node.
constexpr detail::buffer<timing> layer_timings(circuit const& c, contract_params how) {
  detail::buffer<timing> layers(layer_count(c), timing{.latency = 1});
  if (!has_contractions(c)) return layers;
  auto const live = live_bits(c);
  for (stage const& s : c.stages) {
    if (s.kind != stage_kind::contract) continue;
    for_each_node(c, s, live.span(), [&](std::span<std::uint32_t const> outputs) {
      timing const own = timing_of(shape_of(c, outputs), how);
      timing& layer = layers[s.layer];
      layer = {std::max(layer.latency, own.latency), std::max(layer.interval, own.interval),
               layer.multipliers + own.multipliers};
    });
  }
  return layers;
}

constexpr timing timing_of(circuit const& c, contract_params how = {}) {
  timing total;
  for (timing const& layer : layer_timings(c, how)) total += layer;
  return total;
}

constexpr std::uint32_t latency_of(circuit const& c) { return timing_of(c).latency; }

}  // namespace hardwire
