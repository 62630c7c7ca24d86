#pragma once

#include <hardwire/circuit/cost.hpp>
#include <hardwire/circuit/schedule.hpp>
#include <hardwire/model/family.hpp>
#include <hardwire/model/types.hpp>

#include <cstddef>
#include <cstdint>

// What a type alone says of its circuit, before any training.
namespace hardwire {

/// Bits of each score or output value.
constexpr std::uint32_t output_bits_of(topology const& t) {
  return detail::with_family(t, [](auto family) { return family.output_bits(); });
}

constexpr timing timing_of(topology const& t, contract_params how = {}) {
  timing total = detail::with_family(t, [how](auto family) { return family.time(how); });
  if (t.task == task::classify) ++total.latency;
  return total;
}

constexpr std::uint32_t latency_of(topology const& t) { return timing_of(t).latency; }

/// At most: random wiring may leave more neurons unread, and `freeze` drops those.
constexpr cost cost_of(topology const& t) {
  cost total = detail::with_family(t, [](auto family) { return family.most_cost(); });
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
