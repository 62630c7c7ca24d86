#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/model/topology.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace hardwire {

/// The NeuraLUT neuron: a small network of `Depth` affine maps, `Width` wide, with an affine skip
/// over every `Skip` of them (none for 0), then the quantiser. Its parameters are, for each map,
/// its biases, its weights input by input, and the weights of any skip that ends there. It reads a
/// code c of b bits as (2c + 1) / 2^b - 1.
template <std::uint32_t Width, std::uint32_t Depth = 4, std::uint32_t Skip = 2>
struct neuralut {
  static constexpr neuron_spec spec{
      .kind = neuron_kind::neuralut, .width = Width, .depth = Depth, .skip = Skip};
};

namespace detail {

/// Of a NeuraLUT neuron's inputs, hidden values and hidden parameters.
inline constexpr int hidden_fraction_bits = 16;
/// Where its ReLU saturates. With that and this width, no 32-bit weights overflow a 64-bit sum.
inline constexpr std::int32_t hidden_ceiling = 256;
inline constexpr std::uint32_t max_neuralut_width = 64;
inline constexpr std::uint32_t max_neuralut_depth = 8;

/// One affine map of a NeuraLUT neuron. Map m reads level m and makes level m + 1; level 0 is the
/// neuron's inputs.
struct neuralut_map {
  std::uint32_t outputs = 0;
  std::uint32_t inputs = 0;
  std::uint32_t skip_inputs = 0;  ///< 0 where no skip ends.
  std::uint32_t skip_level = 0;

  constexpr neuralut_map() = default;
  constexpr neuralut_map(layer_spec const& layer, std::uint32_t index) {
    neuron_spec const& n = layer.neuron;
    outputs = index + 1 == n.depth ? 1 : n.width;
    inputs = index == 0 ? layer.fan_in : n.width;
    if (n.skip == 0 || (index + 1) % n.skip != 0) return;
    skip_level = index + 1 - n.skip;
    skip_inputs = skip_level == 0 ? layer.fan_in : n.width;
  }

  constexpr std::size_t parameter_count() const {
    return std::size_t{outputs} * (1 + inputs + skip_inputs);
  }
};

/// A NeuraLUT neuron's accumulator at every address. From one address to the next, only the values
/// that changed are multiplied: most inputs stay, and so does every ReLU that is off.
class subnetwork_accumulator {
 public:
  constexpr explicit subnetwork_accumulator(layer_spec const& layer)
      : layer_(layer),
        pitch_(std::max(layer.neuron.width, layer.fan_in)),
        totals_(pitch_ * layer.neuron.depth),
        values_(totals_.count),
        changes_(totals_.count) {
    for (std::uint32_t m = 0; m < layer.neuron.depth; ++m) maps_[m] = {layer, m};
  }

  constexpr void operator()(std::int32_t const* parameters, std::int64_t* sums) {
    start(parameters);
    std::uint32_t const bits = layer_.input_bits;
    std::int32_t const top = (1 << bits) - 1;
    std::int32_t* const values = values_.items;
    std::int32_t* const changes = changes_.items;
    for (std::int32_t address = 0, end = 1 << layer_.address_bits(); address < end; ++address) {
      for (std::uint32_t pin = 0; pin < layer_.fan_in; ++pin) {
        std::int32_t const code = address >> pin * bits & top;
        std::int32_t const x = (2 * code - top) << (hidden_fraction_bits - bits);
        changes[pin] = x - values[pin];
        values[pin] = x;
      }
      *sums++ = propagate(parameters);
    }
  }

 private:
  /// Makes the totals those of all values being zero.
  constexpr void start(std::int32_t const* parameters) {
    for (std::int32_t& value : values_) value = 0;
    for (std::uint32_t m = 0; m < layer_.neuron.depth; ++m) {
      for (std::uint32_t o = 0; o < maps_[m].outputs; ++o)
        totals_.items[m * pitch_ + o] = std::int64_t{parameters[o]} << hidden_fraction_bits;
      parameters += maps_[m].parameter_count();
    }
  }

  /// Returns where the weights end.
  static constexpr std::int32_t const* add(std::int32_t const* weights, std::int32_t const* changes,
                                           std::uint32_t inputs, std::int64_t* totals,
                                           std::uint32_t outputs) {
    std::int64_t const* const end = totals + outputs;
    for (std::int32_t const* const last = changes + inputs; changes != last; ++changes) {
      if (std::int64_t const change = *changes; change == 0)
        weights += outputs;
      else
        for (std::int64_t* total = totals; total != end;) *total++ += *weights++ * change;
    }
    return weights;
  }

  constexpr std::int64_t propagate(std::int32_t const* weights) {
    constexpr std::int64_t ceiling = hidden_ceiling << hidden_fraction_bits;
    for (std::size_t m = 0;; ++m) {
      neuralut_map const& map = maps_[m];
      std::int64_t* total = totals_.items + m * pitch_;
      std::int32_t* change = changes_.items + m * pitch_;
      weights = add(weights + map.outputs, change, map.inputs, total, map.outputs);
      weights = add(weights, changes_.items + map.skip_level * pitch_, map.skip_inputs, total,
                    map.outputs);
      if (m + 1 == layer_.neuron.depth) return *total >> hidden_fraction_bits;
      change += pitch_;
      for (std::int32_t *value = values_.items + (m + 1) * pitch_, *end = value + map.outputs;
           value != end; ++value) {
        std::int64_t const sum = *total++ >> hidden_fraction_bits;
        auto const now = static_cast<std::int32_t>(sum < 0 ? 0 : sum > ceiling ? ceiling : sum);
        *change++ = now - *value;
        *value = now;
      }
    }
  }

  layer_spec layer_;
  std::size_t pitch_;
  buffer<std::int64_t> totals_;  ///< Of each map.
  buffer<std::int32_t> values_;  ///< Of each level, as are the changes.
  buffer<std::int32_t> changes_;
  neuralut_map maps_[max_neuralut_depth];
};

}  // namespace detail
}  // namespace hardwire
