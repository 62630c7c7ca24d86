#pragma once

#include <hardwire/model/neuralut.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/train/distinct_rows.hpp>
#include <hardwire/train/neuron_scale.hpp>
#include <hardwire/train/small_product.hpp>
#include <hardwire/train/tile.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace hardwire::train::detail {

constexpr std::size_t round_up(std::size_t n, std::size_t to) { return (n + to - 1) / to * to; }

/// Where a NeuraLUT neuron's floats lie: rows of `pitch`, padded with zeros that stay zero. A
/// hidden map has a row of biases, then a row for each input and each input of its skip. The last
/// map has one row of weights, and one for its skip.
struct subnetwork_layout {
  struct map : hardwire::detail::neuralut_map {
    std::size_t biases = 0;
    std::size_t weights = 0;
    std::size_t skip_weights = 0;
  };

  std::size_t pitch;
  std::size_t last;  ///< The last map, and the number of hidden ones.
  std::size_t size = 0;
  map maps[hardwire::detail::max_neuralut_depth];

  explicit subnetwork_layout(layer_spec const& layer)
      : pitch(round_up(std::max(layer.neuron.width, layer.fan_in), 16)),
        last(layer.neuron.depth - 1) {
    for (std::uint32_t index = 0; index <= last; ++index) {
      map& m = maps[index] = {{layer, index}, size};
      bool const is_hidden = index < last;
      m.weights = size + (is_hidden ? pitch : 0);
      m.skip_weights = m.weights + pitch * (is_hidden ? m.inputs : 1);
      size = m.skip_weights + pitch * (is_hidden ? m.skip_inputs : std::min(m.skip_inputs, 1U));
    }
  }
};

/// One NeuraLUT neuron on the distinct cases of one tile. A case's units lie along the vector
/// lanes, so that the weights' gradients need no sums across lanes. A thread may have one at a
/// time.
///
/// `Pitch` is the layout's, or 0 for any: as a constant it becomes part of the addresses.
template <std::size_t Pitch>
class subnetwork_pass {
 public:
  /// Works out the hidden levels.
  template <activation_value Value>
  subnetwork_pass(layer_spec const& layer, subnetwork_layout const& layout, float const* parameters,
                  tile<Value> const* inputs, std::uint32_t const* sources,
                  distinct_rows const& cases)
      : layout_(layout),
        parameters_(parameters),
        rows_(round_up(cases.count, product_rows)),
        memory_(scratch(((2 * layout.last + 3) * tile_rows + pitch()) * pitch())) {
    affine const map = centring(layer);
    clear(values(0));
    for (std::size_t pin = 0; pin < layer.fan_in; ++pin) {
      Value const* const input = inputs[sources[pin]].rows;
      for (std::size_t r = 0; r < cases.count; ++r)
        values(0)[r * pitch() + pin] =
            map.gain * static_cast<float>(input[cases.row_of[r]]) + map.offset;
    }
    for (std::size_t m = 0; m < layout.last; ++m) apply(m);
  }

  /// The neuron's sum in case `r`.
  HWY_INLINE float sum(std::size_t r) const {
    using namespace simd;
    auto const& m = layout_.maps[layout_.last];
    vector s = all(0);
    for (std::size_t c = 0; c < m.inputs; c += lanes())
      s = hn::MulAdd(read(values(layout_.last), r, c), read(parameters_ + m.weights, 0, c), s);
    for (std::size_t c = 0; c < m.skip_inputs; c += lanes())
      s = hn::MulAdd(read(values(m.skip_level), r, c), read(parameters_ + m.skip_weights, 0, c), s);
    return total(s);
  }

  /// Sets the parameters' `gradient` from that of each case's sum, which is zero past the cases.
  void differentiate(float const* of_sums, float* gradient, bool wants_input_slopes) const {
    std::fill_n(gradient, layout_.size, 0.0F);
    for (std::size_t level = 0; level <= layout_.last; ++level) clear(slopes(level));
    auto const& end = layout_.maps[layout_.last];
    back_from_sum(layout_.last, end.inputs, end.weights, of_sums, gradient);
    back_from_sum(end.skip_level, end.skip_inputs, end.skip_weights, of_sums, gradient);
    for (std::size_t index = layout_.last; index-- > 0;) {
      auto const& m = layout_.maps[index];
      back_through_relu(index, of_sums, gradient + m.biases);
      auto const back = [&](std::size_t level, std::size_t inputs, std::size_t weights) {
        weight_gradients(level, inputs, m.outputs, gradient + weights);
        if (level > 0 || wants_input_slopes) add_slopes(level, inputs, index, weights);
      };
      back(index, m.inputs, m.weights);
      if (m.skip_inputs != 0) back(m.skip_level, m.skip_inputs, m.skip_weights);
    }
  }

  /// After `differentiate`: the slope of case r's sum along a centred input, at `r * pitch + pin`.
  float const* input_slopes() const { return slopes(0); }

 private:
  static constexpr float ceiling = hardwire::detail::hidden_ceiling;

  /// Grows to the widest neuron that the thread has seen, and then allocates no more.
  static float* scratch(std::size_t count) {
    thread_local std::vector<float> memory;
    if (memory.size() < count + 16) memory.resize(count + 16);
    void* start = memory.data();
    std::size_t space = memory.size() * sizeof(float);
    return static_cast<float*>(std::align(64, count * sizeof(float), start, space));
  }

  std::size_t pitch() const { return Pitch != 0 ? Pitch : layout_.pitch; }
  float* values(std::size_t level) const { return memory_ + 2 * level * rows_ * pitch(); }
  /// Of the sum along a level's values. They hold for every row of a case, whatever its gradient.
  float* slopes(std::size_t level) const { return values(level) + rows_ * pitch(); }
  /// The gradients of the current map's outputs.
  float* deltas() const { return values(layout_.last + 1); }
  float* transposed() const { return slopes(layout_.last + 1); }

  HWY_INLINE simd::vector read(float const* matrix, std::size_t r, std::size_t c) const {
    return hn::LoadU(simd::floats{}, matrix + r * pitch() + c);
  }
  HWY_INLINE void write(simd::vector v, float* matrix, std::size_t r, std::size_t c) const {
    hn::StoreU(v, simd::floats{}, matrix + r * pitch() + c);
  }
  void clear(float* matrix) const { std::fill_n(matrix, rows_ * pitch(), 0.0F); }

  void apply(std::size_t index) const {
    using namespace simd;
    auto const& m = layout_.maps[index];
    float* const out = values(index + 1);
    float const* const biases = parameters_ + m.biases;
    auto const bias = [&](std::size_t /*r*/, std::size_t c) { return read(biases, 0, c); };
    auto const relu = [&](std::size_t r, std::size_t c, vector v) {
      write(hn::Min(hn::Max(v, all(0)), all(ceiling)), out, r, c);
    };
    left_factor const in{values(index), pitch(), 1};
    right_factor const weights{parameters_ + m.weights, pitch(), m.inputs, m.outputs};
    if (m.skip_inputs == 0) {
      multiply(in, weights, rows_, bias, relu);
      return;
    }
    multiply({values(m.skip_level), pitch(), 1},
             {parameters_ + m.skip_weights, pitch(), m.skip_inputs, m.outputs}, rows_, bias,
             [&](std::size_t r, std::size_t c, vector v) { write(v, out, r, c); });
    multiply(
        in, weights, rows_, [&](std::size_t r, std::size_t c) { return read(out, r, c); }, relu);
  }

  void back_from_sum(std::size_t level, std::size_t inputs, std::size_t weights,
                     float const* of_sums, float* gradient) const {
    using namespace simd;
    float const* const in = values(level);
    float* const slope = slopes(level);
    for (std::size_t c = 0; c < inputs; c += lanes()) {
      vector const weight = read(parameters_ + weights, 0, c);
      vector of_weight = all(0);
      for (std::size_t r = 0, rows = rows_; r < rows; ++r) {
        of_weight = hn::MulAdd(all(of_sums[r]), read(in, r, c), of_weight);
        write(hn::Add(read(slope, r, c), weight), slope, r, c);
      }
      write(of_weight, gradient + weights, 0, c);
    }
  }

  void back_through_relu(std::size_t index, float const* of_sums, float* of_biases) const {
    using namespace simd;
    float const* const out = values(index + 1);
    float* const slope = slopes(index + 1);
    float* const delta = deltas();
    for (std::size_t c = 0; c < layout_.maps[index].outputs; c += lanes()) {
      vector of_bias = all(0);
      for (std::size_t r = 0, rows = rows_; r < rows; ++r) {
        vector const v = read(out, r, c);
        vector const passed = hn::IfThenElseZero(
            hn::And(hn::Gt(v, all(0)), hn::Lt(v, all(ceiling))), read(slope, r, c));
        vector const scaled = hn::Mul(passed, all(of_sums[r]));
        of_bias = hn::Add(of_bias, scaled);
        write(passed, slope, r, c);
        write(scaled, delta, r, c);
      }
      write(of_bias, of_biases, 0, c);
    }
  }

  void weight_gradients(std::size_t level, std::size_t inputs, std::size_t outputs,
                        float* gradient) const {
    multiply(
        {values(level), 1, pitch()}, {deltas(), pitch(), rows_, outputs},
        round_up(inputs, product_rows),
        [](std::size_t /*r*/, std::size_t /*c*/) { return simd::all(0); },
        [&](std::size_t r, std::size_t c, simd::vector v) {
          if (r < inputs) write(v, gradient, r, c);
        });
  }

  void add_slopes(std::size_t level, std::size_t inputs, std::size_t index,
                  std::size_t weights) const {
    std::size_t const outputs = layout_.maps[index].outputs;
    float* const turned = transposed();
    float const* const straight = parameters_ + weights;
    std::fill_n(turned, outputs * pitch(), 0.0F);
    for (std::size_t i = 0; i < inputs; ++i)
      for (std::size_t o = 0; o < outputs; ++o) turned[o * pitch() + i] = straight[i * pitch() + o];
    float* const slope = slopes(level);
    multiply(
        {slopes(index + 1), pitch(), 1}, {turned, pitch(), outputs, inputs}, rows_,
        [&](std::size_t r, std::size_t c) { return read(slope, r, c); },
        [&](std::size_t r, std::size_t c, simd::vector v) { write(v, slope, r, c); });
  }

  subnetwork_layout const& layout_;
  float const* parameters_;
  std::size_t rows_;
  float* memory_;
};

}  // namespace hardwire::train::detail
