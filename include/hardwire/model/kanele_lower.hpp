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
#include <bit>
#include <cstddef>
#include <cstdint>

// KANELÉ as a circuit. Its `weights` run node by node. A node's wiring is the number of edges that
// it kept, then the source of each. Its parameters are a bias, then each edge's entries, from 0 up.
namespace hardwire::detail {

/// Terms that one cycle adds, so that the clock does not fall with a layer's width.
inline constexpr std::uint32_t edges_per_sum = 16;

constexpr std::uint32_t edge_sums_after(std::uint32_t terms) {
  return (terms + edges_per_sum - 1) / edges_per_sum;
}

/// Of the unpruned layer, so that retraining keeps the latency.
constexpr std::uint32_t edge_sum_levels(std::uint32_t terms) {
  return terms <= edges_per_sum ? 1 : 1 + edge_sum_levels(edge_sums_after(terms));
}

class edge_lowering {
 public:
  constexpr edge_lowering(owned_circuit& built, weights const& w)
      : built_(built), wiring_(w.wiring.data()), parameters_(w.parameters.data()) {}

  /// From the fields of a layer's inputs to those of its nodes.
  constexpr buffer<std::uint32_t> add_layer(layer_spec const& layer,
                                            buffer<std::uint32_t> const& inputs) {
    auto const name = [&](char const* part) { return stage_name{}.add(layer).add(part); };
    built_.begin_stage(stage_kind::lookup, name("_edges").view(), cycle_++);
    buffer<std::uint32_t> terms;
    buffer<std::uint32_t> counts;
    buffer<std::int32_t> biases;
    for (std::uint32_t n = 0; n < layer.neurons; ++n) {
      counts.push(*wiring_++);
      biases.push(*parameters_++);
      for (std::uint32_t e = 0; e < counts[n]; ++e)
        terms.push(add_edge(inputs[*wiring_++], layer.input_bits));
    }
    for (std::uint32_t level = 1; level < edge_sum_levels(layer.inputs); ++level) {
      built_.begin_stage(stage_kind::sum, name("_part").add(level).view(), cycle_++);
      terms = add_partial_sums(terms, counts);
    }
    built_.begin_stage(stage_kind::sum, name("_sums").view(), cycle_);
    buffer<std::uint32_t> results;
    for (std::uint32_t n = 0, first = 0; n < layer.neurons; first += counts[n++])
      results.push(add_plain_sum(terms, first, counts[n], biases[n]));
    built_.begin_stage(stage_kind::rescale, name("").view(), cycle_++);
    for (std::uint32_t& result : results) result = built_.add_rescale(result, {.bits = layer.bits});
    return results;
  }

 private:
  /// As wide as its largest entry, so a weak edge costs fewer tables and a shorter adder.
  constexpr std::uint32_t add_edge(std::uint32_t source, std::uint32_t address_bits) {
    std::int32_t const* const entries = parameters_;
    std::int32_t any = 1;
    for (std::int32_t const* const end = entries + (1 << address_bits); parameters_ != end;)
      any |= *parameters_++;
    auto const bits = static_cast<std::uint32_t>(std::bit_width(static_cast<std::uint32_t>(any)));
    std::uint32_t address[max_address_bits] = {};
    for (std::uint32_t bit = 0; bit < address_bits; ++bit) address[bit] = wire(source, bit);
    std::uint32_t const index = built_.add_lookup({address, address_bits}, bits);
    pack_table(entries, address_bits, bits, built_.table(index));
    return index;
  }

  constexpr std::uint32_t add_plain_sum(buffer<std::uint32_t> const& terms, std::uint32_t first,
                                        std::uint32_t count, std::int32_t bias) {
    return built_.add_sum(terms.span().subspan(first, count), ones_.span().first(count), bias);
  }

  /// `counts` says how many of the terms are each node's, before and after.
  constexpr buffer<std::uint32_t> add_partial_sums(buffer<std::uint32_t> const& terms,
                                                   buffer<std::uint32_t>& counts) {
    buffer<std::uint32_t> sums;
    for (std::uint32_t first = 0; std::uint32_t& count : counts) {
      for (std::uint32_t done = 0; done < count; done += edges_per_sum)
        sums.push(add_plain_sum(terms, first + done, std::min(edges_per_sum, count - done), 0));
      first += count;
      count = edge_sums_after(count);
    }
    return sums;
  }

  owned_circuit& built_;
  std::uint32_t const* wiring_;
  std::int32_t const* parameters_;
  std::uint32_t cycle_ = 0;
  buffer<std::int32_t> ones_ = buffer<std::int32_t>(edges_per_sum, 1);
};

/// See `family.hpp`. Its bounds are those of a network that lost no edge.
struct kanele_family {
  topology const& t;

  constexpr std::uint32_t output_bits() const { return t.layers.back().bits; }

  constexpr timing time(contract_params /*how*/) const {
    timing total;
    for (layer_spec const& l : t.layers) total.latency += 1 + edge_sum_levels(l.inputs);
    return total;
  }

  constexpr cost most_cost() const {
    cost total;
    for (layer_spec const& l : t.layers) {
      cost node = l.inputs * lookup_cost(l.input_bits, l.bits);
      std::uint32_t bits = l.bits;
      std::uint32_t terms = l.inputs;
      for (std::uint32_t left = edge_sum_levels(terms); left-- > 0;) {
        // The last level's bias is no larger than its terms can be, and brings a sign.
        bits += index_bits(std::min(terms, edges_per_sum)) + (left == 0 ? 2 : 0);
        node += sum_cost(terms, bits);
        terms = edge_sums_after(terms);
      }
      node += rescale_cost(bits, l.bits);
      total += l.neurons * node;
    }
    return total;
  }

  constexpr std::uint64_t trained_parameters() const {
    std::uint64_t count = 0;
    for (layer_spec const& l : t.layers)
      count += l.neurons * (1 + std::uint64_t{l.inputs} * (1 + l.neuron.width + l.neuron.degree));
    return count;
  }

  constexpr std::uint64_t freezing_work() const {
    std::uint64_t work = 0;
    for (layer_spec const& l : t.layers)
      work += std::uint64_t{l.inputs} * l.neurons * (100 + (std::uint64_t{2} << l.input_bits));
    return work;
  }

  constexpr auto add_stages(owned_circuit& built, weights const& w, auto /*extent*/) const {
    buffer<std::uint32_t> values;
    for (std::uint32_t i = 0; i < t.features; ++i) values.push(built.add_input(t.feature_bits));
    edge_lowering lowered(built, w);
    for (layer_spec const& l : t.layers) values = lowered.add_layer(l, values);
    return values;
  }
};

}  // namespace hardwire::detail
