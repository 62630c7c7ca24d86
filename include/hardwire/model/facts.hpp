#pragma once

#include <hardwire/circuit/cost.hpp>
#include <hardwire/circuit/schedule.hpp>
#include <hardwire/model/combine.hpp>
#include <hardwire/model/tree_lower.hpp>
#include <hardwire/model/types.hpp>
#include <hardwire/model/weightless_lower.hpp>

#include <cstddef>
#include <cstdint>

// What a type alone says of its circuit, before any training.
namespace hardwire {

/// Bits of each score or output value.
constexpr std::uint32_t output_bits_of(topology const& t) {
  if (t.is_tree()) return t.tree.shape.bits - 1;
  if (t.is_weightless()) return detail::weightless_score_bits(t);
  bool const is_single = t.ensemble.method == ensemble_method::none;
  return sum_bits(t, is_single ? 0 : detail::adder_layers(t.ensemble.members));
}

constexpr timing timing_of(topology const& t, contract_params how = {}) {
  if (t.is_tree()) {
    timing total = detail::tree_timing(t, how);
    ++total.latency;
    return total;
  }
  auto layers = t.is_weightless() ? detail::weightless_layers(t)
                                  : static_cast<std::uint32_t>(t.layers.size());
  if (t.has_votes()) ++layers;
  if (t.ensemble.method != ensemble_method::none)
    layers += detail::adder_layers(t.ensemble.members);
  return {t.task == task::classify ? layers + 1 : layers};
}

constexpr std::uint32_t latency_of(topology const& t) { return timing_of(t).latency; }

/// At most: random wiring may leave more neurons unread, and `freeze` drops those.
constexpr cost cost_of(topology const& t) {
  cost member;
  for (std::size_t l = 0; l < t.layers.size(); ++l)
    member += most_live(t, l) * lookup_cost(t.layers[l].address_bits(), t.layers[l].bits);
  if (t.has_votes()) {
    member += argmax_cost(t.outputs(), t.layers.back().bits);
    member += t.outputs() * lookup_cost(index_bits(t.outputs()), 1);
  }
  cost total = t.ensemble.members * member;
  if (t.is_tree()) total = detail::tree_cost(t);
  if (t.is_weightless()) total = detail::weightless_cost(t);
  if (t.ensemble.method != ensemble_method::none) {
    std::uint32_t terms = t.ensemble.members;
    std::uint64_t addends = t.ensemble.is_weighted() ? member_weight_bits : 1;
    for (std::uint32_t level = 1; level <= detail::adder_layers(t.ensemble.members); ++level) {
      total += t.outputs() * sum_cost(terms * addends, sum_bits(t, level));
      terms = detail::sums_after(terms);
      addends = 1;
    }
  }
  if (t.task == task::classify) total += argmax_cost(t.outputs(), output_bits_of(t));
  return total;
}

/// Cycles from input to output, at one register a layer. Votes, each level of an ensemble's adder
/// tree and the argmax are layers. With registers by levels only the trained circuit can tell.
template <model_type Model, contract_params How = {}, registers Where = registers::per_layer>
  requires(Where != registers::by_levels)
inline constexpr std::uint32_t latency =
    Where == registers::none ? 0 : timing_of(Model::topology, How).latency;

/// Cycles from one input to the next.
template <model_type Model, contract_params How = {}>
inline constexpr std::uint32_t interval = timing_of(Model::topology, How).interval;

/// Only tensor networks have any.
template <model_type Model, contract_params How = {}>
inline constexpr std::uint64_t multipliers = timing_of(Model::topology, How).multipliers;

template <model_type Model>
inline constexpr std::size_t input_width =
    std::size_t{Model::topology.features} * Model::topology.feature_bits;

/// The output values, then a classifier's class.
template <model_type Model>
inline constexpr std::size_t output_width =
    std::size_t{Model::topology.outputs()} * output_bits_of(Model::topology) +
    (Model::topology.task == task::classify ? index_bits(Model::topology.outputs()) : 0);

template <model_type Model>
inline constexpr std::uint64_t table_bits = cost_of(Model::topology).table_bits;

/// Six-input LUTs that are enough for any weights, with sums and argmax and without the encoder.
template <model_type Model>
inline constexpr std::uint64_t lut_bound = cost_of(Model::topology).lut_bound;

}  // namespace hardwire
