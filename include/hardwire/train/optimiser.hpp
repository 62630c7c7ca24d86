#pragma once

#include <hardwire/train/tile.hpp>

#include <tbb/parallel_for.h>
#include <tbb/partitioner.h>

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
  template <class Vector>
  HWY_INLINE Vector operator()(Vector parameters, Vector g, float* mean, float* mean_square) const {
    hn::DFromV<Vector> const d;
    auto const all = [d](float value) { return hn::Set(d, value); };
    // A moment that sees only zeros would decay into denormal numbers, which are slow.
    auto const flushed = [&](Vector v) {
      return hn::IfThenElseZero(hn::Gt(hn::Abs(v), all(1e-30F)), v);
    };
    Vector m = hn::LoadU(d, mean);
    Vector v = hn::LoadU(d, mean_square);
    m = flushed(hn::MulAdd(hn::Sub(g, m), all(1 - beta1), m));
    v = flushed(hn::MulAdd(hn::MulSub(g, g, v), all(1 - beta2), v));
    hn::StoreU(m, d, mean);
    hn::StoreU(v, d, mean_square);
    Vector const move = hn::Div(m, hn::Add(hn::Sqrt(hn::Mul(v, all(unbias_))), all(epsilon)));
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
    constexpr std::size_t chunk = 1U << 12;
    std::size_t const size = mean.size();  // State that has no gradient may follow the parameters.
    adam_step const moved(number, rate);
    auto const run = [&](std::size_t index) {
      step_part(simd::floats{}, index * chunk, std::min((index + 1) * chunk, size), gradients,
                moved, rate * weight_decay);
    };
    std::size_t const chunks = (size + chunk - 1) / chunk;
    // Statically, so that a chunk's moments stay in one core's cache.
    if (chunks > 2)
      tbb::parallel_for(std::size_t{0}, chunks, run, tbb::static_partitioner{});
    else
      for (std::size_t index = 0; index < chunks; ++index) run(index);
  }

  /// The same for some of the parameters, which fill whole vectors of `d`.
  void step_part(auto d, std::size_t first, std::size_t end,
                 std::span<std::vector<float> const> gradients, adam_step const moved,
                 float decay) {
    auto const share = hn::Set(d, 1 / static_cast<float>(gradients.size()));
    for (std::size_t i = first; i < end; i += hn::Lanes(d)) {
      auto const read = [d, i](std::vector<float> const& v) { return hn::LoadU(d, &v[i]); };
      auto g = hn::Zero(d);
      for (std::vector<float> const& part : gradients) g = hn::MulAdd(read(part), share, g);
      auto const kept = hn::NegMulAdd(read(decays), hn::Set(d, decay), hn::Set(d, 1));
      hn::StoreU(moved(hn::Mul(read(parameters), kept), g, &mean[i], &mean_square[i]), d,
                 &parameters[i]);
    }
  }
};

}  // namespace hardwire::train
