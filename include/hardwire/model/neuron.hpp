#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/table.hpp>
#include <hardwire/model/logicnet.hpp>
#include <hardwire/model/neuralut.hpp>
#include <hardwire/model/polylut.hpp>
#include <hardwire/model/topology.hpp>

#include <cstddef>
#include <cstdint>

// From a neuron's integer parameters to its table, for every kind of neuron.
namespace hardwire {

/// The accumulator of a PolyLUT or NeuraLUT neuron spans all its codes in this many bits.
inline constexpr std::uint32_t accumulator_range_bits = 20;

/// Integer parameters of one neuron of a layer.
constexpr std::size_t parameter_count(layer_spec const& layer) {
  if (layer.neuron.kind == neuron_kind::polylut)
    return static_cast<std::size_t>(detail::monomial_count(layer.fan_in, layer.neuron.degree));
  if (layer.neuron.kind != neuron_kind::neuralut) return layer.fan_in + 1;
  std::size_t count = 0;
  for (std::uint32_t m = 0; m < layer.neuron.depth; ++m)
    count += detail::neuralut_map(layer, m).parameter_count();
  return count;
}

/// What one table costs the compiler's evaluator, in rows of a LogicNets table.
constexpr std::uint64_t tabulation_work(layer_spec const& layer) {
  constexpr std::uint64_t products_in_a_row = 6;
  std::uint64_t const rows = std::uint64_t{1} << layer.address_bits();
  std::uint64_t products = 0;
  if (layer.neuron.kind == neuron_kind::polylut)
    for (std::uint32_t pin = 0; pin < layer.fan_in; ++pin)
      products +=
          (rows >> pin * layer.input_bits) * detail::monomial_count(pin + 1, layer.neuron.degree);
  if (layer.neuron.kind == neuron_kind::neuralut)  // About half of the ReLUs are off.
    products = rows * (parameter_count(layer) / 2 +
                       std::uint64_t{4} * layer.neuron.depth * (layer.neuron.width + 4));
  return rows + products / products_in_a_row;
}

namespace detail {

/// Makes the tables of one layer's neurons.
class tabulator {
 public:
  constexpr explicit tabulator(layer_spec const& layer)
      : layer_(layer),
        sums_(std::size_t{1} << layer.address_bits()),
        polynomial_(layer),
        subnetwork_(layer) {}

  constexpr void operator()(std::int32_t const* parameters, std::uint64_t* table) {
    std::uint32_t fraction_bits = accumulator_range_bits - layer_.bits;
    switch (layer_.neuron.kind) {
      case neuron_kind::logicnet:
      case neuron_kind::plain_sum:
        accumulate_linear(layer_, parameters, sums_.items);
        fraction_bits = accumulator_fraction_bits;
        break;
      case neuron_kind::polylut:
        polynomial_(parameters, sums_.items);
        break;
      case neuron_kind::neuralut:
        subnetwork_(parameters, sums_.items);
        break;
      case neuron_kind::edge_sum:  // Has a lowering of its own.
        break;
    }
    std::int64_t const top = (std::int64_t{1} << layer_.bits) - 1;
    for (std::int64_t *sum = sums_.items, *end = sum + sums_.count; sum != end; ++sum) {
      std::int64_t const code = *sum >> fraction_bits;
      *sum = code < 0 ? 0 : code > top ? top : code;
    }
    pack_table(sums_.items, layer_.address_bits(), layer_.bits, table);
  }

 private:
  layer_spec layer_;
  buffer<std::int64_t> sums_;
  polynomial_accumulator polynomial_;
  subnetwork_accumulator subnetwork_;
};

}  // namespace detail
}  // namespace hardwire
