#pragma once

#include <hardwire/circuit/fixed_point.hpp>
#include <hardwire/circuit/schedule.hpp>
#include <hardwire/model/facts.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/tree_spec.hpp>
#include <hardwire/model/types.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>

// Tree tensor networks: each feature becomes a vector, and neighbours are contracted in pairs.
namespace hardwire {

/// `Features` raw columns, each quantised to `Bits` bits and mapped by a table to a vector of
/// `Dimension` components: the sine and cosine of a quarter turn, for two.
template <std::uint32_t Features, std::uint32_t Dimension = 2, std::uint32_t Bits = 6>
struct feature_map {
  static constexpr std::uint32_t features = Features;
  static constexpr std::uint32_t dimension = Dimension;
  static constexpr std::uint32_t code_bits = Bits;
  static_assert(Features >= 2 && Features <= 1U << max_tree_levels,
                "hardwire: feature_map<> needs 2 to 4,096 features");
  static_assert(Dimension >= 2 && Dimension <= 8,
                "hardwire: feature_map<> needs a dimension of 2 to 8");
  static_assert(Bits >= 1 && Bits <= detail::max_value_bits,
                "hardwire: feature_map<> needs 1 to 12 bits a feature");
};

template <class T>
concept feature_map_type = requires {
  { T::dimension } -> std::convertible_to<std::uint32_t>;
};

template <tree Shape>
struct tensor_network {
  static constexpr hardwire::tree tree = Shape;
  static_assert(Shape.bond >= 1 && Shape.bond <= max_bond &&
                    *std::ranges::max_element(Shape.bonds) <= max_bond,
                "hardwire: a tree's bonds must be from 1 to 32");
  static_assert(Shape.outputs >= 1 && Shape.outputs <= 256,
                "hardwire: a tree needs 1 to 256 outputs; set .outputs");
  static_assert(Shape.bits >= 3 && Shape.bits <= max_contract_bits,
                "hardwire: a tree's .bits must be from 3 to 16");
  static_assert(Shape.fraction_bits >= 1 && Shape.fraction_bits + 2 <= Shape.bits,
                "hardwire: a tree's .fraction_bits must be from 1 to .bits - 2, so that 1.0 fits");
};

template <class T>
concept tensor_network_type = requires {
  { T::tree } -> std::convertible_to<tree>;
};

/// The output with the largest square wins. A single one means class 1 where its square is over a
/// half.
template <feature_map_type Input, tensor_network_type Network>
struct classifier<Input, Network> {
  static constexpr hardwire::topology topology{.features = Input::features,
                                               .feature_bits = Input::code_bits,
                                               .tree = {Input::dimension, Network::tree}};
  static_assert(
      [](tree const& shape, std::uint32_t below_root) {
        auto const listed =
            std::ranges::count_if(shape.bonds, [](std::uint32_t bond) { return bond != 0; });
        return listed == 0 || (static_cast<std::uint32_t>(listed) == below_root &&
                               std::ranges::find(shape.bonds, 0U) == shape.bonds + below_root);
      }(Network::tree, index_bits(Input::features) - 1),
      "hardwire: a tree's .bonds must list every level below the root: one fewer than log2 of the "
      "features, rounded up");
};

/// A tree's nodes in the order of contraction, the root last.
template <model_type Model>
  requires(Model::topology.is_tree())
inline constexpr auto contraction_schedule = [] {
  std::array<tree_node, Model::topology.features - 1> schedule{};
  std::ranges::copy(Model::topology.nodes().span(), schedule.begin());
  return schedule;
}();

}  // namespace hardwire
