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

/// Parameters, and what AdamW (Loshchilov and Hutter, 2019) keeps beside them.
struct adamw {
  static constexpr float beta1 = 0.9F;
  static constexpr float beta2 = 0.999F;
  static constexpr float epsilon = 1e-8F;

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
    std::size_t const size = parameters.size();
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
    auto const warmth = [&](double beta) {
      return static_cast<float>(1 - std::pow(beta, static_cast<double>(number + 1)));
    };
    vector const stride = all(rate / warmth(beta1));
    vector const unbias = all(1 / warmth(beta2));
    vector const share = all(1 / static_cast<float>(gradients.size()));
    // A moment that sees only zeros would decay into denormal numbers, which are slow.
    auto const flushed = [](vector v) {
      return hn::IfThenElseZero(hn::Gt(hn::Abs(v), all(1e-30F)), v);
    };
    for (std::size_t i = first; i < end; i += lanes()) {
      auto const read = [i](std::vector<float> const& v) { return hn::LoadU(floats{}, &v[i]); };
      vector g = all(0);
      for (std::vector<float> const& part : gradients) g = hn::MulAdd(read(part), share, g);
      vector const m = flushed(hn::MulAdd(hn::Sub(g, read(mean)), all(1 - beta1), read(mean)));
      vector const v = flushed(
          hn::MulAdd(hn::MulSub(g, g, read(mean_square)), all(1 - beta2), read(mean_square)));
      vector const move = hn::Div(m, hn::Add(hn::Sqrt(hn::Mul(v, unbias)), all(epsilon)));
      vector const kept = hn::NegMulAdd(read(decays), all(rate * weight_decay), all(1));
      hn::StoreU(hn::NegMulAdd(stride, move, hn::Mul(read(parameters), kept)), floats{},
                 &parameters[i]);
      hn::StoreU(m, floats{}, &mean[i]);
      hn::StoreU(v, floats{}, &mean_square[i]);
    }
  }
};

}  // namespace hardwire::train
