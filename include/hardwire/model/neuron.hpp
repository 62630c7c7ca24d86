#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/table.hpp>
#include <hardwire/model/logicnet.hpp>
#include <hardwire/model/topology.hpp>

#include <cstddef>
#include <cstdint>

// From a neuron's integer parameters to its table, for every kind of neuron.
namespace hardwire {

/// Integer parameters of one neuron of a layer.
constexpr std::size_t parameter_count(layer_spec const& layer) { return layer.fan_in + 1; }

/// What one table costs the compiler's evaluator, in rows of a LogicNets table.
constexpr std::uint64_t tabulation_work(layer_spec const& layer) {
  return std::uint64_t{1} << layer.address_bits();
}

namespace detail {

/// Makes the tables of one layer's neurons.
class tabulator {
 public:
  constexpr explicit tabulator(layer_spec const& layer)
      : layer_(layer), sums_(std::size_t{1} << layer.address_bits()) {}

  constexpr void operator()(std::int32_t const* parameters, std::uint64_t* table) {
    accumulate_linear(layer_, parameters, sums_.items);
    std::int64_t const top = (std::int64_t{1} << layer_.bits) - 1;
    for (std::int64_t *sum = sums_.items, *end = sum + sums_.count; sum != end; ++sum) {
      std::int64_t const code = *sum >> accumulator_fraction_bits;
      *sum = code < 0 ? 0 : code > top ? top : code;
    }
    pack_table(sums_.items, layer_.address_bits(), layer_.bits, table);
  }

 private:
  layer_spec layer_;
  buffer<std::int64_t> sums_;
};

}  // namespace detail
}  // namespace hardwire
