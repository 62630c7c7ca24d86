#pragma once

#include <hardwire/circuit/cost.hpp>
#include <hardwire/circuit/schedule.hpp>
#include <hardwire/model/combine.hpp>
#include <hardwire/model/dwn_lower.hpp>
#include <hardwire/model/kanele_lower.hpp>
#include <hardwire/model/neurons_lower.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/tree_lower.hpp>
#include <hardwire/model/weightless_lower.hpp>

#include <cstddef>
#include <cstdint>

// What sets each family apart. Timing, cost and stages end with the output values: a classifier's
// argmax is the same for all.
namespace hardwire::detail {

/// Layers of neurons, alone or in an ensemble.
struct neuron_family {
  topology const& t;

  constexpr std::uint32_t adder_levels() const {
    return t.ensemble.method == ensemble_method::none ? 0 : adder_layers(t.ensemble.members);
  }
  constexpr std::uint32_t output_bits() const { return sum_bits(t, adder_levels()); }
  constexpr timing time(contract_params /*how*/) const {
    return {static_cast<std::uint32_t>(t.layers.size()) + (t.has_votes() ? 1 : 0) + adder_levels()};
  }

  /// At most: random wiring may leave more neurons unread, and `freeze` drops those.
  constexpr cost most_cost() const {
    cost member;
    for (std::size_t l = 0; l < t.layers.size(); ++l)
      member += most_live(t, l) * lookup_cost(t.layers[l].address_bits(), t.layers[l].bits);
    if (t.has_votes()) {
      member += argmax_cost(t.outputs(), t.layers.back().bits);
      member += t.outputs() * lookup_cost(index_bits(t.outputs()), 1);
    }
    cost total = t.ensemble.members * member;
    std::uint32_t terms = t.ensemble.members;
    std::uint64_t addends = t.ensemble.is_weighted() ? member_weight_bits : 1;
    for (std::uint32_t level = 1; level <= adder_levels(); ++level) {
      total += t.outputs() * sum_cost(terms * addends, sum_bits(t, level));
      terms = sums_after(terms);
      addends = 1;
    }
    return total;
  }

  constexpr std::uint64_t trained_parameters() const {
    std::uint64_t count = t.ensemble.is_weighted() ? 1 : 0;
    for (layer_spec const& layer : t.layers)
      count += std::uint64_t{layer.neurons} * parameter_count(layer);
    return count * t.ensemble.members;
  }

  constexpr std::uint64_t freezing_work() const {
    std::uint64_t work = 0;
    for (std::size_t l = 0; l < t.layers.size(); ++l)
      work += most_live(t, l) * tabulation_work(t.layers[l]) +
              t.layers[l].neurons * parameter_count(t.layers[l]) / 4;
    return work * t.ensemble.members;
  }

  constexpr auto add_stages(owned_circuit& built, weights const& w, lowering extent) const {
    return add_table_network(built, t, w, extent);
  }
};

struct weightless_family {
  topology const& t;

  constexpr std::uint32_t output_bits() const { return weightless_score_bits(t); }
  constexpr timing time(contract_params /*how*/) const { return {weightless_layers(t)}; }
  constexpr cost most_cost() const { return weightless_cost(t); }

  constexpr std::uint64_t trained_parameters() const {
    std::uint64_t count = t.weightless.method == weightless_method::uleen ? 1 : 0;
    for (filter const& shape : t.weightless.submodels)
      count += std::uint64_t{t.layout_of(shape).filters()} * shape.entries;
    return count * t.outputs();
  }

  constexpr std::uint64_t freezing_work() const {
    std::uint64_t work = 0;
    for (filter const& shape : t.weightless.submodels)
      work += t.layout_of(shape).parameter_count() * (4 + shape.hashes) +
              100 * t.layout_of(shape).filters() * t.outputs();
    return work;
  }

  constexpr auto add_stages(owned_circuit& built, weights const& w, lowering /*extent*/) const {
    return weightless_lowering(built, t, w).add_stages();
  }
};

struct dwn_family {
  topology const& t;

  constexpr std::uint32_t output_bits() const { return index_bits(t.dwn.group_size(0) + 1); }
  constexpr timing time(contract_params /*how*/) const {
    return {static_cast<std::uint32_t>(t.dwn.layers.size()) + 1};
  }

  constexpr cost most_cost() const {
    cost total = t.dwn.classes * sum_cost(t.dwn.group_size(0), 1);
    for (tables const& layer : t.dwn.layers) total += layer.count * lookup_cost(layer.fan_in, 1);
    return total;
  }

  constexpr std::uint64_t trained_parameters() const { return most_cost().table_bits; }
  constexpr std::uint64_t freezing_work() const {
    return 40 * most_cost().tables + 4 * t.features * t.dwn.thresholds;
  }

  constexpr auto add_stages(owned_circuit& built, weights const& w, lowering /*extent*/) const {
    return add_trained_dwn(built, t, w);
  }
};

struct tree_family {
  topology const& t;

  constexpr std::uint32_t output_bits() const { return t.tree.shape.bits - 1; }
  constexpr timing time(contract_params how) const { return tree_timing(t, how); }
  constexpr cost most_cost() const { return tree_cost(t); }

  constexpr std::uint64_t trained_parameters() const {
    std::uint64_t count = 0;
    for (tree_node const& node : t.nodes()) count += node.parameter_count() - 1;
    return count;
  }

  constexpr std::uint64_t freezing_work() const {
    std::uint64_t work = std::uint64_t{t.features} * t.tree.dimension << t.feature_bits;
    for (tree_node const& node : t.nodes()) work += 2 * node.parameter_count();
    return work;
  }

  constexpr auto add_stages(owned_circuit& built, weights const& w, lowering /*extent*/) const {
    return add_tree(built, t, w);
  }
};

/// The one place that tells the families apart.
constexpr auto with_family(topology const& t, auto const& visit) {
  if (t.is_dwn()) return visit(dwn_family{t});
  if (t.is_tree()) return visit(tree_family{t});
  if (t.is_weightless()) return visit(weightless_family{t});
  if (t.is_kanele()) return visit(kanele_family{t});
  return visit(neuron_family{t});
}

}  // namespace hardwire::detail
