#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// The float network that turns a circuit's integer outputs into values. It is never in hardware.
namespace hardwire {

enum class activation : std::uint8_t { none, relu, sigmoid };

struct dense_view {
  std::uint32_t inputs = 0;
  std::uint32_t outputs = 0;
  activation kind = activation::none;
  std::span<float const> weights;  ///< [outputs][inputs]
  std::span<float const> biases;
};

/// A decoder as an exported header holds it.
struct decoder_view {
  std::span<dense_view const> layers;
  bool rebuilds_input = false;
};

struct dense_layer {
  std::uint32_t inputs = 0;
  std::uint32_t outputs = 0;
  activation kind = activation::none;
  std::vector<float> weights;  ///< [outputs][inputs]
  std::vector<float> biases;

  bool operator==(dense_layer const&) const = default;
};

/// The first layer reads the circuit's outputs as they are.
struct float_decoder {
  std::vector<dense_layer> layers;
  /// An autoencoder: the values stand for the input row multiplied by its `row_scale`.
  bool rebuilds_input = false;

  bool operator==(float_decoder const&) const = default;
};

template <class T>
concept any_decoder = std::same_as<T, float_decoder> || std::same_as<T, decoder_view>;

/// How many values a row decodes to.
constexpr std::size_t decoded_width(any_decoder auto const& d) {
  return d.layers.empty() ? 0 : d.layers.back().outputs;
}

namespace detail {

/// Rows decoded side by side. Sums then run down the lanes of a vector, never across them, so the
/// compiler may vectorise them under strict floating point.
inline constexpr std::size_t decoder_lanes = 32;

constexpr std::size_t widest_layer(any_decoder auto const& d) {
  std::size_t widest = 0;
  for (auto const& layer : d.layers)
    widest = std::max<std::size_t>({widest, layer.inputs, layer.outputs});
  return widest;
}

/// `in` and `out` are [value][lane].
template <std::size_t Lanes>
void apply_dense(auto const& layer, float const* in, float* out) {
  float const* weight = layer.weights.data();
  for (std::size_t o = 0; o < layer.outputs; ++o, out += Lanes) {
    float sums[Lanes];
    for (float& sum : sums) sum = layer.biases[o];
    for (std::size_t i = 0; i < layer.inputs; ++i, ++weight)
#ifdef __clang__  // Keeps the sums in registers. GCC does so unasked, and is slower if asked.
#pragma unroll
#endif
      for (std::size_t lane = 0; lane < Lanes; ++lane) sums[lane] += *weight * in[i * Lanes + lane];
    std::copy_n(sums, Lanes, out);
    if (layer.kind == activation::relu)
      for (float& sum : std::span<float, Lanes>(out, Lanes)) sum = sum > 0 ? sum : 0;
    // The clamp keeps the power finite, as -ffast-math assumes that it is.
    if (layer.kind == activation::sigmoid)
      for (float& sum : std::span<float, Lanes>(out, Lanes))
        sum = 1 / (1 + std::exp(-std::clamp(sum, -80.0F, 80.0F)));
  }
}

template <std::size_t Lanes>
void decode_lanes(any_decoder auto const& d, std::int32_t const* outputs, std::size_t rows,
                  float* values, float* scratch) {
  std::size_t const inputs = d.layers.front().inputs;
  std::size_t const width = decoded_width(d);
  float* in = scratch;
  float* out = scratch + Lanes * widest_layer(d);
  for (std::size_t lane = 0; lane < Lanes; ++lane)
    for (std::size_t i = 0; i < inputs; ++i)
      in[i * Lanes + lane] = lane < rows ? static_cast<float>(outputs[lane * inputs + i]) : 0;
  for (auto const& layer : d.layers) {
    apply_dense<Lanes>(layer, in, out);
    std::swap(in, out);
  }
  for (std::size_t lane = 0; lane < rows; ++lane)
    for (std::size_t i = 0; i < width; ++i) values[lane * width + i] = in[i * Lanes + lane];
}

}  // namespace detail

/// The floats of scratch space that `decode` needs, for any number of rows.
constexpr std::size_t scratch_size(any_decoder auto const& d) {
  return 2 * detail::decoder_lanes * detail::widest_layer(d);
}

/// Row-major circuit outputs to row-major values, with no heap. False, with nothing written, where
/// the sizes do not fit the decoder.
[[nodiscard]] bool decode(any_decoder auto const& d, std::span<std::int32_t const> outputs,
                          std::span<float> values, std::span<float> scratch) {
  if (d.layers.empty() || d.layers.front().inputs == 0) return false;
  std::size_t const inputs = d.layers.front().inputs;
  std::size_t const width = decoded_width(d);
  std::size_t const rows = outputs.size() / inputs;
  if (outputs.size() != rows * inputs || values.size() != rows * width ||
      scratch.size() < scratch_size(d))
    return false;
  constexpr std::size_t lanes = detail::decoder_lanes;
  std::size_t r = 0;
  // From three rows on, a tile with idle lanes is quicker than rows alone.
  for (; r + 3 <= rows; r += lanes)
    detail::decode_lanes<lanes>(d, &outputs[r * inputs], std::min(lanes, rows - r),
                                &values[r * width], scratch.data());
  for (; r < rows; ++r)
    detail::decode_lanes<1>(d, &outputs[r * inputs], 1, &values[r * width], scratch.data());
  return true;
}

/// The same into a new vector, which is empty where the sizes do not fit.
std::vector<float> decode(any_decoder auto const& d, std::span<std::int32_t const> outputs) {
  if (d.layers.empty() || d.layers.front().inputs == 0) return {};
  std::vector<float> values(outputs.size() / d.layers.front().inputs * decoded_width(d));
  std::vector<float> scratch(scratch_size(d));
  if (!decode(d, outputs, values, scratch)) values.clear();
  return values;
}

}  // namespace hardwire
