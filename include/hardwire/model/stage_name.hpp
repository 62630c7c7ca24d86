#pragma once

#include <hardwire/model/topology.hpp>

#include <cstddef>
#include <string_view>

namespace hardwire::detail {

/// A stage's name, such as "member3_layer2". std::to_string is not constexpr.
struct stage_name {
  char text[32] = {};
  std::size_t size = 0;

  constexpr stage_name& add(std::string_view word) {
    size += word.copy(text + size, sizeof text - size);
    return *this;
  }
  constexpr stage_name& add(std::size_t number) {
    if (number >= 10) add(number / 10);
    if (size < sizeof text) text[size++] = static_cast<char>('0' + number % 10);
    return *this;
  }
  constexpr stage_name& add(layer_spec const& layer) {
    if (layer.role == layer_role::member_input) return add("input");
    if (layer.role == layer_role::member_output) return add("output");
    if (layer.role == layer_role::branches)
      return add("layer").add(layer.declared).add("_join").add(layer.neurons);
    return add("layer")
        .add(layer.declared)
        .add(layer.role == layer_role::sub_neurons ? "_sub" : "");
  }
  constexpr std::string_view view() const { return {text, size}; }
};

/// What the names of a member's stages start with.
constexpr stage_name member_prefix(std::size_t member) {
  return stage_name{}.add("member").add(member).add("_");
}

}  // namespace hardwire::detail
