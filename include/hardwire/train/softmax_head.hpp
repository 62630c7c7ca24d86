#pragma once

#include <hardwire/train/tile.hpp>

#include <hwy/contrib/math/math-inl.h>

#include <cmath>
#include <cstddef>
#include <cstdint>

namespace hardwire::train {

/// Cross-entropy on a softmax of the scores. Its one parameter, the logarithm of a gain that all
/// classes share, cannot change which score is largest and so never reaches the circuit.
struct softmax_head {
  std::uint32_t classes = 0;
  float score_range = 0;  ///< The number of values that a score can take.

  static constexpr std::size_t parameter_count() { return 1; }
  static void initialise(float* parameters) { parameters[0] = std::log(8.0F); }

  float gain(float const* parameters) const { return std::exp(parameters[0]) / score_range; }

  /// The mean loss over a tile. Sets its gradients by the scores and by the parameter.
  template <activation_value Value>
  float loss(float const* parameters, tile<Value> const* scores, tile<std::uint16_t> const& labels,
             tile<float>* score_gradients, float* gradient) const {
    using namespace simd;
    float const gain = this->gain(parameters);
    vector losses = all(0);
    vector of_gain = all(0);
    for (std::size_t row = 0; row < tile_rows; row += lanes()) {
      vector best = load(scores[0], row);
      for (std::size_t c = 1; c < classes; ++c) best = hn::Max(best, load(scores[c], row));
      auto const logit = [&](std::size_t c) {
        return hn::Mul(hn::Sub(load(scores[c], row), best), all(gain));
      };
      vector sum = all(0);
      for (std::size_t c = 0; c < classes; ++c) {
        // The floor keeps denormal numbers, which are slow, out of the gradients.
        vector const odds = hn::Exp(floats{}, hn::Max(logit(c), all(-25)));
        store(odds, score_gradients[c], row);
        sum = hn::Add(sum, odds);
      }
      losses = hn::Add(losses, hn::Log(floats{}, sum));
      vector const share = hn::Div(all(1), sum);
      for (std::size_t c = 0; c < classes; ++c) {
        vector const truth =
            hn::IfThenElseZero(hn::Eq(load(labels, row), all(static_cast<float>(c))), all(1));
        vector const excess = hn::MulSub(load(score_gradients[c], row), share, truth);
        losses = hn::NegMulAdd(truth, logit(c), losses);
        of_gain = hn::MulAdd(excess, logit(c), of_gain);
        store(hn::Mul(excess, all(gain / tile_rows)), score_gradients[c], row);
      }
    }
    gradient[0] = total(of_gain) / tile_rows;
    return total(losses) / tile_rows;
  }
};

}  // namespace hardwire::train
