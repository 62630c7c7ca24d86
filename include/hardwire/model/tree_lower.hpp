#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/cost.hpp>
#include <hardwire/circuit/owned_circuit.hpp>
#include <hardwire/circuit/schedule.hpp>
#include <hardwire/circuit/table.hpp>
#include <hardwire/model/stage_name.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/weights.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

// Tree tensor networks as circuits. The layers are the feature map, each level, and the magnitudes.
namespace hardwire {

/// The largest magnitude of a single output that means class 0: its square is at most a half.
constexpr std::int32_t single_output_cut(std::uint32_t fraction_bits) {
  constexpr std::int64_t root_of_half = 0xb504f333;  // With 32 fractional bits.
  return static_cast<std::int32_t>(root_of_half >> (32 - fraction_bits));
}

namespace detail {

/// Up to the scores. A level takes as long as its slowest node.
constexpr timing tree_timing(topology const& t, contract_params how) {
  timing total{.latency = 2};
  std::uint32_t slowest[max_tree_levels] = {};
  for (tree_node const& node : t.nodes()) {
    timing const own = timing_of(node.shape, how);
    slowest[node.level] = std::max(slowest[node.level], own.latency);
    total.interval = std::max(total.interval, own.interval);
    total.multipliers += own.multipliers;
  }
  for (std::uint32_t const latency : slowest) total.latency += latency;
  return total;
}

/// Up to the scores.
constexpr cost tree_cost(topology const& t) {
  tree const& shape = t.tree.shape;
  cost total =
      std::uint64_t{t.features} * t.tree.dimension * lookup_cost(t.feature_bits, shape.bits);
  for (tree_node const& node : t.nodes())
    total += node.shape.outputs * contract_cost(node.shape.terms(), shape.bits);
  total += shape.outputs * rescale_cost(shape.bits, shape.bits - 1);
  return total;
}

/// Adds the inputs and all stages up to the scores, and returns those: each output's magnitude,
/// which orders the classes as its square does. A single output is set against a constant.
constexpr buffer<std::uint32_t> add_tree(owned_circuit& built, topology const& t,
                                         weights const& w) {
  tree const& shape = t.tree.shape;
  for (std::uint32_t i = 0; i < t.features; ++i) built.add_input(t.feature_bits);

  // Each vector's components are consecutive fields.
  buffer<std::uint32_t> first_field;
  built.begin_stage(stage_kind::lookup, "feature_map", 0);
  for (std::uint32_t i = 0; i < t.features; ++i) {
    buffer<std::uint32_t> address;
    while (address.size() < t.feature_bits) address.push(wire(i, address.size()));
    first_field.push(built.next_field());
    for (std::size_t d = 0; d < t.tree.dimension; ++d) {
      std::uint32_t const index = built.add_lookup(address.span(), shape.bits, true);
      pack_table(&w.parameters[d << t.feature_bits], t.feature_bits, shape.bits,
                 built.table(index));
    }
  }

  std::uint32_t levels = 0;
  for (tree_node const& node : t.nodes()) {
    if (node.level == levels)
      built.begin_stage(stage_kind::contract, stage_name{}.add("level").add(node.level).view(),
                        ++levels);
    buffer<std::uint32_t> vectors;
    for (std::uint32_t j = 0; j < node.shape.x; ++j) vectors.push(first_field[node.left] + j);
    for (std::uint32_t k = 0; k < node.shape.y; ++k) vectors.push(first_field[node.right] + k);
    first_field.push(built.next_field());
    auto const shift = static_cast<std::uint32_t>(w.parameters[node.first_parameter]);
    for (std::size_t i = 0, terms = node.shape.terms(); i < node.shape.outputs; ++i)
      built.add_contract(vectors.span(), node.shape.x,
                         w.parameters.subspan(node.first_parameter + 1 + i * terms, terms), shift,
                         shape.bits);
  }

  buffer<std::uint32_t> scores;
  if (shape.outputs == 1) {
    built.begin_stage(stage_kind::sum, "cut", levels + 1);
    scores.push(built.add_sum({}, {}, single_output_cut(shape.fraction_bits)));
    built.widen(scores[0], shape.bits - 1);
  }
  built.begin_stage(stage_kind::rescale, "magnitudes", levels + 1);
  for (std::uint32_t i = 0; i < shape.outputs; ++i)
    scores.push(built.add_rescale(first_field[first_field.count - 1] + i,
                                  {.magnitude = true, .bits = shape.bits - 1}));
  return scores;
}

}  // namespace detail
}  // namespace hardwire
