#pragma once

#include <hardwire/model/neuron.hpp>
#include <hardwire/model/topology.hpp>

#include <cstdint>

namespace hardwire {

/// The numbers that training sets, before they become tables: every neuron's, or an entry of every
/// filter for each class. Pruned ones count; wiring, hashes, the encoder and a decoder do not.
constexpr std::uint64_t trained_parameters(topology const& t) {
  std::uint64_t count = 0;
  for (layer_spec const& layer : t.layers)
    count += std::uint64_t{t.ensemble.members} * layer.neurons * parameter_count(layer);
  if (t.ensemble.is_weighted()) count += t.ensemble.members;
  for (filter const& shape : t.weightless.submodels)
    count += std::uint64_t{t.layout_of(shape).filters()} * shape.entries * t.outputs();
  if (t.weightless.method == weightless_method::uleen) count += t.outputs();
  if (t.is_tree())
    for (tree_node const& node : t.nodes()) count += node.parameter_count() - 1;
  return count;
}

}  // namespace hardwire
