#pragma once

#include <hardwire/circuit/decoder.hpp>
#include <hardwire/circuit/random.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/train/dense.hpp>
#include <hardwire/train/targets.hpp>
#include <hardwire/train/tile.hpp>
#include <hardwire/train/value_loss.hpp>

#include <hwy/contrib/math/math-inl.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hardwire::train {

/// All that one tile's pass through a decoder writes.
struct decoder_workspace {
  std::vector<tile<float>> values;  ///< The centred scores, then each layer's outputs.
  std::vector<tile<float>> gradients;
  std::vector<tile<float>> targets;
  std::vector<tile<float>> scratch;
  tile<float> losses;
};

/// The float decoder and the loss of a regressor or an autoencoder. A regressor's has a gain and an
/// offset for each output alone, so that the circuit's outputs are the targets but for their units.
class decoder_head {
 public:
  /// `score_range` is the number of values that a score can take.
  decoder_head(topology const& t, coded_rows const& training, recipe const& how, float score_range)
      : units_(fit_target_units(t, training)),
        loss_(t.targets(), how.cells),
        rebuilds_input_(t.task == task::autoencode),
        centre_(score_range / 2),
        gain_(6 / score_range),
        scores_(t.outputs()),
        values_(scores_) {
    if (!rebuilds_input_) {
      for (std::size_t k = 0; k < scores_; ++k) add_block(k, 1, 1, activation::none);
      return;
    }
    std::size_t inputs = scores_;
    for (std::uint32_t const width : t.decoder_widths) {
      add_block(values_ - inputs, inputs, width, activation::relu);
      inputs = width;
    }
    add_block(values_ - inputs, inputs, t.features,
              t.rebuilds_shares() ? activation::sigmoid : activation::none);
  }

  std::size_t parameter_count() const { return parameters_; }

  decoder_workspace make_workspace() const {
    using tiles = std::vector<tile<float>>;
    return {tiles(values_), tiles(values_), tiles(units_.size()), tiles(units_.size()), {}};
  }

  void initialise(float* parameters, float* decays, generator random) const {
    for (block const& b : blocks_) {
      for (std::size_t i = b.first_weight; i < b.first_bias(); ++i) {
        parameters[i] = rebuilds_input_ ? 2 * random.unit() - 1 : 1 / b.scale;
        decays[i] = rebuilds_input_ ? 1 : 0;
      }
      for (std::size_t o = 0; b.kind == activation::sigmoid && o < b.outputs; ++o)
        parameters[b.first_bias() + o] = std::log(units_[o].mean + 1e-3F) / bias_scale;
    }
  }

  /// Takes the targets of the rows that `input_tiles::load` takes.
  void load(coded_rows const& rows, std::span<std::uint32_t const> order, std::size_t first,
            decoder_workspace& work) const {
    for (std::size_t row = 0; row < tile_rows; ++row) {
      float const* const from = &rows.targets[order[(first + row) % order.size()] * units_.size()];
      for (std::size_t k = 0; k < units_.size(); ++k)
        work.targets[k].rows[row] = units_[k].to_learnt(from[k]);
    }
  }

  /// Sets `work.losses`, and returns their mean.
  float forward(float const* parameters, tile<float> const* scores, decoder_workspace& work) const {
    using namespace simd;
    for (std::size_t k = 0; k < scores_; ++k)
      for (std::size_t row = 0; row < tile_rows; row += lanes())
        store(hn::Mul(hn::Sub(simd::load(scores[k], row), all(centre_)), all(gain_)),
              work.values[k], row);
    for (block const& b : blocks_) {
      auto const outputs = b.outputs_in(work.values);
      multiply(b.weights(parameters), b.scale, b.inputs_in(work.values), outputs);
      for (std::size_t o = 0; o < b.outputs; ++o) {
        vector const bias = all(bias_scale * parameters[b.first_bias() + o]);
        for (std::size_t row = 0; row < tile_rows; row += lanes())
          store(activate(b.kind, hn::Add(simd::load(outputs[o], row), bias)), outputs[o], row);
      }
    }
    std::size_t const last = values_ - units_.size();
    loss_(&work.values[last], work.targets.data(), work.losses, &work.gradients[last],
          work.scratch.data());
    vector sum = all(0);
    for (std::size_t row = 0; row < tile_rows; row += lanes())
      sum = hn::Add(sum, simd::load(work.losses, row));
    return total(sum) / tile_rows;
  }

  /// After `forward`: sets the mean loss's gradients by the scores and, unless `gradient` is null,
  /// by the parameters.
  void backward(float const* parameters, decoder_workspace& work, tile<float>* score_gradients,
                float* gradient) const {
    using namespace simd;
    for (std::size_t i = blocks_.size(); i-- > 0;) {
      block const& b = blocks_[i];
      auto const above = b.outputs_in(work.gradients);
      for (std::size_t o = 0; o < b.outputs; ++o) {
        vector sum = all(0);
        for (std::size_t row = 0; row < tile_rows; row += lanes()) {
          vector const g = hn::Mul(simd::load(above[o], row),
                                   slope(b.kind, simd::load(work.values[b.first_output + o], row)));
          store(g, above[o], row);
          sum = hn::Add(sum, g);
        }
        if (gradient != nullptr) gradient[b.first_bias() + o] = bias_scale * total(sum);
      }
      if (gradient != nullptr)
        dot_each(above, b.inputs_in(work.values), b.scale, gradient + b.first_weight);
      bool const reads_scores = b.first_input < scores_;
      multiply(
          b.weights(parameters).transposed(), reads_scores ? b.scale * gain_ : b.scale, above,
          {(reads_scores ? score_gradients : work.gradients.data()) + b.first_input, b.inputs});
    }
  }

  /// The decoder from the circuit's outputs to the targets' own units.
  float_decoder fold(float const* parameters) const {
    float_decoder folded{.rebuilds_input = rebuilds_input_};
    if (!rebuilds_input_) folded.layers.push_back(zeros(scores_, scores_, activation::none));
    for (block const& b : blocks_) {
      if (rebuilds_input_) folded.layers.push_back(zeros(b.inputs, b.outputs, b.kind));
      dense_layer& layer = folded.layers.back();
      std::size_t const corner = rebuilds_input_ ? 0 : b.first_input;
      bool const reads_scores = b.first_input < scores_;
      for (std::size_t o = 0; o < b.outputs; ++o) {
        target_units const to = b.kind == activation::none ? units_[corner + o] : target_units{};
        double bias = bias_scale * parameters[b.first_bias() + o];
        for (std::size_t i = 0; i < b.inputs; ++i) {
          double const weight =
              parameters[b.first_weight + o * b.inputs + i] * b.scale * (reads_scores ? gain_ : 1);
          if (reads_scores) bias -= weight * centre_;
          layer.weights[(corner + o) * layer.inputs + corner + i] =
              static_cast<float>(to.unit * weight);
        }
        layer.biases[corner + o] = static_cast<float>(to.origin + to.unit * bias);
      }
    }
    if (blocks_.back().kind == activation::sigmoid) {
      dense_layer& to_units =
          folded.layers.emplace_back(zeros(units_.size(), units_.size(), activation::none));
      for (std::size_t k = 0; k < units_.size(); ++k)
        to_units.weights[k * units_.size() + k] = static_cast<float>(units_[k].unit);
    }
    return folded;
  }

 private:
  /// Parameters are of order 1 and are scaled on use, so the tables' learning rate suits them too.
  static constexpr float bias_scale = 0.5F;

  /// Dense weights, [outputs][inputs], from some of a workspace's values to others; then biases.
  struct block {
    std::size_t first_input, inputs, first_output, outputs, first_weight;
    activation kind;
    float scale;

    std::size_t first_bias() const { return first_weight + inputs * outputs; }
    matrix_view weights(float const* parameters) const {
      return {parameters + first_weight, inputs, 1};
    }
    std::span<tile<float>> inputs_in(std::span<tile<float>> all) const {
      return all.subspan(first_input, inputs);
    }
    std::span<tile<float>> outputs_in(std::span<tile<float>> all) const {
      return all.subspan(first_output, outputs);
    }
  };

  void add_block(std::size_t first_input, std::size_t inputs, std::size_t outputs,
                 activation kind) {
    blocks_.push_back({first_input, inputs, values_, outputs, parameters_, kind,
                       std::min(0.5F, 2 / std::sqrt(static_cast<float>(inputs)))});
    values_ += outputs;
    parameters_ += (inputs + 1) * outputs;
  }

  static dense_layer zeros(std::size_t inputs, std::size_t outputs, activation kind) {
    return {static_cast<std::uint32_t>(inputs), static_cast<std::uint32_t>(outputs), kind,
            std::vector<float>(inputs * outputs), std::vector<float>(outputs)};
  }

  static HWY_INLINE simd::vector activate(activation kind, simd::vector x) {
    using namespace simd;
    if (kind == activation::none) return x;
    if (kind == activation::relu) return hn::Max(x, all(0));
    // The limits keep denormal numbers, which are slow, out of the gradients.
    vector const odds = hn::Exp(floats{}, hn::Min(hn::Max(x, all(-25)), all(25)));
    return hn::Div(odds, hn::Add(odds, all(1)));
  }

  /// The activation's derivative, from its value.
  static HWY_INLINE simd::vector slope(activation kind, simd::vector y) {
    using namespace simd;
    if (kind == activation::none) return all(1);
    if (kind == activation::relu) return hn::IfThenElseZero(hn::Gt(y, all(0)), all(1));
    return hn::NegMulAdd(y, y, y);
  }

  std::vector<target_units> units_;
  value_loss loss_;
  bool rebuilds_input_;
  float centre_;
  float gain_;  ///< To about unit variance: a quantiser of scores starts six deviations wide.
  std::size_t scores_;
  std::size_t values_;
  std::size_t parameters_ = 0;
  std::vector<block> blocks_;
};

}  // namespace hardwire::train
