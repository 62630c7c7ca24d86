#pragma once

#include <hardwire/train/tile.hpp>

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <span>
#include <vector>

namespace hardwire::train {

/// Falls from 1 at the first step towards 0 at the last.
inline float cosine_schedule(std::uint64_t step, std::uint64_t steps) {
  double const done = static_cast<double>(step) / static_cast<double>(steps);
  return static_cast<float>((1 + std::cos(std::numbers::pi * done)) / 2);
}

/// Step `number` of Adam (Kingma and Ba, 2015), counted from 0, for one vector at a time.
class adam_step {
 public:
  adam_step(std::uint64_t number, float rate)
      : stride_(rate / warmth(beta1, number)), unbias_(1 / warmth(beta2, number)) {}

  /// Updates the two moments by the gradient, and returns the moved parameters.
  HWY_INLINE simd::vector operator()(simd::vector parameters, simd::vector g, float* mean,
                                     float* mean_square) const {
    using namespace simd;
    // A moment that sees only zeros would decay into denormal numbers, which are slow.
    auto const flushed = [](vector v) {
      return hn::IfThenElseZero(hn::Gt(hn::Abs(v), all(1e-30F)), v);
    };
    vector m = hn::LoadU(floats{}, mean);
    vector v = hn::LoadU(floats{}, mean_square);
    m = flushed(hn::MulAdd(hn::Sub(g, m), all(1 - beta1), m));
    v = flushed(hn::MulAdd(hn::MulSub(g, g, v), all(1 - beta2), v));
    hn::StoreU(m, floats{}, mean);
    hn::StoreU(v, floats{}, mean_square);
    vector const move = hn::Div(m, hn::Add(hn::Sqrt(hn::Mul(v, all(unbias_))), all(epsilon)));
    return hn::NegMulAdd(all(stride_), move, parameters);
  }

 private:
  static constexpr float beta1 = 0.9F;
  static constexpr float beta2 = 0.999F;
  static constexpr float epsilon = 1e-8F;

  static float warmth(double beta, std::uint64_t number) {
    return static_cast<float>(1 - std::pow(beta, static_cast<double>(number + 1)));
  }

  float stride_;
  float unbias_;
};

/// Parameters, and what AdamW (Loshchilov and Hutter, 2019) keeps beside them.
struct adamw {
  std::vector<float> parameters;  ///< Padded with zeros to whole vectors, as are the others.
  std::vector<float> decays;      ///< Each parameter's factor on the weight decay.
  std::vector<float> mean;
  std::vector<float> mean_square;

  explicit adamw(std::size_t count)
      : parameters((count + 15) / 16 * 16),
        decays(parameters),
        mean(parameters),
        mean_square(parameters) {}

  /// Takes step `number`, counted from 0, along the mean of `gradients`. They are added in order,
  /// so the result does not depend on which thread made which.
  void step(std::span<std::vector<float> const> gradients, std::uint64_t number, float rate,
            float weight_decay) {
    constexpr std::size_t chunk = 1U << 15;
    std::size_t const size = mean.size();  // State that has no gradient may follow the parameters.
    auto const run = [&](std::size_t first) {
      step_part(first, std::min(first + chunk, size), gradients, number, rate, weight_decay);
    };
    if (size <= chunk)
      run(0);
    else
      tbb::parallel_for(std::size_t{0}, size, chunk, run);
  }

 private:
  void step_part(std::size_t first, std::size_t end, std::span<std::vector<float> const> gradients,
                 std::uint64_t number, float rate, float weight_decay) {
    using namespace simd;
    adam_step const moved(number, rate);
    vector const share = all(1 / static_cast<float>(gradients.size()));
    for (std::size_t i = first; i < end; i += lanes()) {
      auto const read = [i](std::vector<float> const& v) { return hn::LoadU(floats{}, &v[i]); };
      vector g = all(0);
      for (std::vector<float> const& part : gradients) g = hn::MulAdd(read(part), share, g);
      vector const kept = hn::NegMulAdd(read(decays), all(rate * weight_decay), all(1));
      hn::StoreU(moved(hn::Mul(read(parameters), kept), g, &mean[i], &mean_square[i]), floats{},
                 &parameters[i]);
    }
  }
};

}  // namespace hardwire::train
