#pragma once

#include <hardwire/model/neuralut.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/types.hpp>

#include <boost/hana/ext/std/array.hpp>
#include <boost/hana/tuple.hpp>
#include <boost/hana/unpack.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

// Trees of small tables: NeuraLUT-Assemble (Andronic and Constantinides, 2025).
namespace hardwire {

/// `roots` trees with `leaves` leaves among them.
struct assembly {
  std::uint32_t leaves = 0;
  std::uint32_t roots = 0;
  std::uint32_t leaf_fan_in = 0;  ///< Values of the layer before that a leaf reads.
  std::uint32_t fan_in = 0;       ///< Tables that each of the others joins.
  std::uint32_t inner_bits = 0;   ///< Of every table but a root.
  std::uint32_t bits = 0;         ///< Of a root.

  /// With the leaves and the roots; 0 if joining the one never gives the other.
  constexpr std::size_t levels() const {
    if (roots == 0 || fan_in < 2) return 0;
    std::size_t count = 2;
    std::uint64_t tables = std::uint64_t{roots} * fan_in;
    for (; tables < leaves; tables *= fan_in) ++count;
    return tables == leaves ? count : 0;
  }
};

/// A layer of a `network<>` whose neurons are trees of tables. Only the leaves have wiring to draw
/// or learn: above them, table j reads the outputs from j * fan_in on.
template <assembly Shape, neuron_type Neuron = neuralut<16, 2, 2>>
struct assemble {
  static constexpr bool joins_up = Shape.levels() != 0;
  static constexpr bool is_sound = joins_up && Shape.leaf_fan_in != 0 && Shape.inner_bits != 0;
  static constexpr bool has_one_table = !requires { Neuron::sub_neurons; };
  static_assert(joins_up,
                "hardwire: these leaves do not join into these roots; set .fan_in to 2 or more, "
                "and .leaves to .roots times a power of it");
  static_assert(!joins_up || is_sound, "hardwire: set these trees' .leaf_fan_in and .inner_bits");
  static_assert(!is_sound || has_one_table,
                "hardwire: a tree's neuron must be one table; use polylut<> for polylut_add<>");

  /// Its layers of tables, as a Hana tuple.
  static constexpr auto after(layer_spec const& previous) {
    std::array<layer_spec, is_sound ? Shape.levels() : 1> levels;
    // A shape that was refused stands as a sound layer, so that no second message follows.
    levels[0] = {previous.neurons, previous.bits, 2, 1, 1, Neuron::spec};
    levels[0].declared = previous.declared + 1;
    if constexpr (is_sound) {
      levels[0].neurons = Shape.leaves;
      levels[0].fan_in = Shape.leaf_fan_in;
      levels[0].bits = Shape.inner_bits;
      for (std::size_t l = 1; l < levels.size(); ++l) {
        layer_spec const& below = levels[l - 1];
        levels[l] = {below.neurons,    below.bits,   below.neurons / Shape.fan_in, Shape.fan_in,
                     Shape.inner_bits, Neuron::spec, layer_role::branches,         below.declared};
      }
      levels.back().bits = Shape.bits;
    }
    return boost::hana::unpack(levels, boost::hana::make_tuple);
  }
};

}  // namespace hardwire
