#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/types.hpp>
#include <hardwire/model/weightless_spec.hpp>

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>

// Weightless networks: one layer of tables a class, whose hits are counted.
namespace hardwire {

/// `Features` raw columns, each compared with `Thresholds` thresholds fitted on training rows. The
/// input code is the number reached, and the circuit expands it to a bit a threshold.
template <std::uint32_t Features, std::uint32_t Thresholds, spacing Spacing = spacing::gaussian>
struct thermometer {
  static constexpr std::uint32_t features = Features;
  static constexpr std::uint32_t thresholds = Thresholds;
  static constexpr hardwire::spacing spacing = Spacing;
  static_assert(Features > 0 && Features <= detail::max_neurons,
                "hardwire: thermometer<> needs 1 to 1,048,576 features");
  static_assert(Thresholds > 0 && Thresholds <= 255,
                "hardwire: thermometer<> needs 1 to 255 thresholds a feature");
};

template <class T>
concept thermometer_type = requires {
  { T::thresholds } -> std::convertible_to<std::uint32_t>;
};

namespace detail {

inline constexpr std::uint32_t max_filter_inputs = 256;
inline constexpr std::uint32_t max_hashes = 8;
inline constexpr std::uint64_t max_filter_bits = std::uint64_t{1} << 30;

// The compiler prints the filter as this function's argument.
template <filter Filter>
constexpr bool check_bloom_filter() {
  static_assert(Filter.inputs > 0 && Filter.inputs <= max_filter_inputs,
                "hardwire: this filter needs 1 to 256 inputs; set .inputs");
  static_assert(Filter.entries >= 2 && Filter.entries <= 1U << max_address_bits &&
                    std::has_single_bit(Filter.entries),
                "hardwire: this filter's .entries must be a power of two from 2 to 1,048,576");
  static_assert(Filter.hashes > 0 && Filter.hashes <= max_hashes,
                "hardwire: this filter needs 1 to 8 hashes; set .hashes");
  return true;
}

template <weightless_method Method, std::uint32_t Classes, filter... Submodels>
struct weightless_network {
  static constexpr weightless_method method = Method;
  static constexpr std::uint32_t classes = Classes;
  static constexpr std::array<filter, sizeof...(Submodels)> submodels{Submodels...};
  static_assert(Classes >= 2 && Classes <= max_classes,
                "hardwire: a classifier needs 2 to 65,536 classes");
  static_assert(sizeof...(Submodels) > 0 && sizeof...(Submodels) <= 64,
                "hardwire: uleen<> needs 1 to 64 submodels; give a filter for each");
};

constexpr std::uint64_t filter_bits(topology const& t) {
  std::uint64_t bits = 0;
  for (filter const& shape : t.weightless.submodels)
    if (shape.inputs > 0)
      bits += std::uint64_t{t.layout_of(shape).filters()} * shape.entries * t.outputs();
  return bits;
}

}  // namespace detail

/// WiSARD with bleaching: each table is addressed by `Inputs` thermometer bits.
template <std::uint32_t Classes, std::uint32_t Inputs>
struct wisard
    : detail::weightless_network<weightless_method::wisard, Classes,
                                 filter{Inputs, Inputs <= max_address_bits ? 1U << Inputs : 0}> {
  static_assert(Inputs > 0 && Inputs <= max_address_bits,
                "hardwire: wisard<> needs 1 to 20 inputs a table; for more, use bthowen<>");
};

/// WiSARD with Bloom filters for tables, which remember every tuple seen.
template <std::uint32_t Classes, filter Filter>
struct bloom_wisard : detail::weightless_network<weightless_method::bloom_wisard, Classes, Filter> {
  static_assert(detail::check_bloom_filter<Filter>());
};

/// BTHOWeN: counting Bloom filters, cut to bits by a bleaching threshold.
template <std::uint32_t Classes, filter Filter>
struct bthowen : detail::weightless_network<weightless_method::bthowen, Classes, Filter> {
  static_assert(detail::check_bloom_filter<Filter>());
};

/// ULEEN: submodels of Bloom filters trained by gradients, then pruned. Their hits are added.
template <std::uint32_t Classes, filter... Submodels>
struct uleen : detail::weightless_network<weightless_method::uleen, Classes, Submodels...> {
  static_assert((detail::check_bloom_filter<Submodels>() && ...));
};

template <class T>
concept weightless_type = requires {
  { T::method } -> std::convertible_to<weightless_method>;
};

/// A class's score is its filters' hits plus a bias. The largest wins, the lowest class on a tie.
template <thermometer_type Input, weightless_type Network>
struct classifier<Input, Network> {
  static constexpr hardwire::topology topology{
      .features = Input::features,
      .feature_bits = static_cast<std::uint32_t>(std::bit_width(Input::thresholds)),
      .weightless = {Network::method, Network::classes, Input::thresholds, Input::spacing,
                     Network::submodels}};
  static_assert(detail::filter_bits(topology) <= detail::max_filter_bits,
                "hardwire: these filters hold more than 2^30 bits; lower .entries or the "
                "thresholds, or raise .inputs");
};

}  // namespace hardwire
