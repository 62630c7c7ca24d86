#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/train/decoder_head.hpp>
#include <hardwire/train/epochs.hpp>
#include <hardwire/train/optimiser.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hardwire::train {

/// Trains a decoder alone on a finished circuit's `outputs` for `rows`, briefly and gently, since
/// it starts from one that nearly fits. Returns its new parameters.
inline std::vector<float> refit_decoder(decoder_head const& head, std::span<float const> start,
                                        coded_rows const& rows,
                                        std::span<std::int32_t const> outputs, recipe const& how,
                                        generator random) {
  adamw optimiser(start.size());
  std::ranges::copy(start, optimiser.parameters.begin());
  std::vector<std::vector<float>> gradient{optimiser.mean};
  decoder_workspace work = head.make_workspace();
  std::vector<tile<float>> scores(outputs.size() / rows.rows());
  auto unused = scores;
  auto order = in_order(rows.rows());
  std::size_t const per_epoch = (order.size() + tile_rows - 1) / tile_rows;
  std::size_t const steps = per_epoch * (epochs_for(how, order.size()) / 10 + 1);
  for (std::size_t step = 0; step < steps; ++step) {
    std::size_t const first = step % per_epoch * tile_rows;
    if (first == 0) random.shuffle(order);
    for (std::size_t row = 0; row < tile_rows; ++row) {
      auto const own = outputs.subspan(order[(first + row) % order.size()] * scores.size());
      for (std::size_t k = 0; k < scores.size(); ++k)
        scores[k].rows[row] = static_cast<float>(own[k]);
    }
    head.load(rows, order, first, work);
    head.forward(optimiser.parameters.data(), scores.data(), work);
    head.backward(optimiser.parameters.data(), work, unused.data(), gradient[0].data());
    optimiser.step(gradient, step, how.learning_rate / 4 * cosine_schedule(step, steps), 0);
  }
  optimiser.parameters.resize(start.size());
  return optimiser.parameters;
}

}  // namespace hardwire::train
