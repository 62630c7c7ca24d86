#pragma once

#include <hardwire/model/dwn_spec.hpp>
#include <hardwire/model/weightless.hpp>

#include <array>
#include <concepts>
#include <cstdint>
#include <span>

namespace hardwire {
namespace detail {

inline constexpr std::uint32_t max_dwn_tables = 1U << 18;
inline constexpr std::uint64_t max_dwn_inputs = 1U << 22;

// The compiler prints the layer as this function's argument.
template <tables Layer>
constexpr bool check_tables() {
  static_assert(Layer.count > 0 && Layer.count <= max_dwn_tables,
                "hardwire: this layer needs 1 to 262,144 tables; set .count");
  static_assert(Layer.fan_in > 0 && Layer.fan_in <= max_dwn_fan_in,
                "hardwire: this layer's tables need 1 to 6 inputs; change .fan_in");
  return true;
}

}  // namespace detail

/// A differentiable weightless network (Bacellar et al., 2024): layers of tables whose entries and
/// wiring are trained directly. The last layer's tables are dealt to the classes, and counted.
template <std::uint32_t Classes, tables... Layers>
struct dwn {
  static constexpr std::uint32_t classes = Classes;
  static constexpr std::array<tables, sizeof...(Layers)> table_layers{Layers...};
  static_assert(Classes >= 2 && Classes <= max_classes,
                "hardwire: a classifier needs 2 to 65,536 classes");
  static_assert(sizeof...(Layers) > 0 && sizeof...(Layers) <= 16,
                "hardwire: dwn<> needs 1 to 16 layers; give tables{count} for each");
  static_assert((detail::check_tables<Layers>() && ...));
  static_assert(table_layers.empty() || table_layers.back().count == 0 ||
                    table_layers.back().count >= Classes,
                "hardwire: the last layer needs a table for each class; raise its .count");
};

template <class T>
concept dwn_type = requires {
  { T::table_layers } -> std::convertible_to<std::span<tables const>>;
};

/// The circuit's inputs are the thermometer's bits, so its comparisons are the encoder's.
template <thermometer_type Input, dwn_type Network>
struct classifier<Input, Network> {
  static constexpr hardwire::topology topology{
      .features = Input::features,
      .feature_bits = Input::thresholds,
      .dwn = {Network::classes, Input::thresholds, Input::spacing, Network::table_layers}};
  static_assert(std::uint64_t{Input::features} * Input::thresholds <= detail::max_dwn_inputs,
                "hardwire: this thermometer has more than 4,194,304 bits; lower its thresholds");
};

}  // namespace hardwire
