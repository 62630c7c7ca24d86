#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/accuracy.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/weights.hpp>
#include <hardwire/train/batch.hpp>
#include <hardwire/train/optimiser.hpp>
#include <hardwire/train/softmax_head.hpp>
#include <hardwire/train/stack.hpp>
#include <hardwire/train/wiring.hpp>

#include <tbb/parallel_for.h>
#include <tbb/partitioner.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace hardwire::train {

/// A classifier in training: a stack, a loss head and an optimiser. Each tile of a batch goes
/// forward and back on its own, so threads meet once a step and their number changes no result.
class learner {
 public:
  /// The training rows must outlive this.
  learner(topology const& t, coded_rows const& training, recipe const& how, generator random)
      : fingerprint_(fingerprint(t)),
        training_(training),
        recipe_(how),
        random_(random),
        stack_(t.layers, draw_wiring(t, input_variety(training, t.feature_bits), random.fork(0))),
        head_{t.outputs(), quantiser(t.layers.back().bits).levels},
        optimiser_(stack_.parameter_count() + softmax_head::parameter_count()),
        gradients_(how.batch / tile_rows, optimiser_.parameters),
        passes_(gradients_.size(),
                pass{input_tiles(t.features), workspace<std::uint16_t>(stack_.neurons())}),
        calibration_rows_(in_order(training.rows())) {
    stack_.initialise(parameters(), optimiser_.decays.data(), random.fork(1));
    softmax_head::initialise(parameters() + stack_.parameter_count());
    random.fork(2).shuffle(calibration_rows_);
    calibration_rows_.resize(std::min(calibration_rows_.size(), 64 * tile_rows));
  }

  static std::vector<std::uint32_t> in_order(std::size_t rows) {
    std::vector<std::uint32_t> order(rows);
    std::iota(order.begin(), order.end(), 0U);
    return order;
  }

  /// All that changes in training.
  adamw& state() { return optimiser_; }

  /// Step `number` of `steps`, on a batch of rows from `order[first]`. Returns their mean loss.
  float step(std::span<std::uint32_t const> order, std::size_t first, std::uint64_t number,
             std::uint64_t steps) {
    each_pass(passes_.size(), [&](std::size_t i, pass& p) {
      p.inputs.load(training_, order, first + i * tile_rows);
      p.inputs.add_noise(recipe_.input_noise, random_.fork(3).fork(number).fork(i));
      stack_.forward(parameters(), p.inputs.codes.data(), p.work);
      std::size_t const own = stack_.parameter_count();
      p.loss = head_.loss(parameters() + own, scores(p), p.inputs.labels,
                          &p.work.gradients[stack_.first_output()], &gradients_[i][own]);
      stack_.backward(parameters(), p.inputs.codes.data(), p.work, gradients_[i].data());
    });
    optimiser_.step(gradients_, number, recipe_.learning_rate * cosine_schedule(number, steps),
                    recipe_.weight_decay);
    float loss = 0;
    for (pass const& p : passes_) loss += p.loss;
    return loss / static_cast<float>(passes_.size());
  }

  /// Batch norm's statistics for inference, measured afresh: running means lag behind the weights.
  std::vector<moments> calibrate() {
    std::vector<moments> fixed(stack_.neurons());
    float const share = 1 / static_cast<float>(tiles_for(calibration_rows_.size()));
    infer(training_, calibration_rows_, {}, [&](pass const& p, std::size_t /*first*/) {
      for (std::size_t n = 0; n < fixed.size(); ++n) {
        fixed[n].mean += share * p.work.statistics[n].mean;
        fixed[n].variance += share * p.work.statistics[n].variance;
      }
    });
    return fixed;
  }

  /// Scores the floating-point model.
  tally count_correct(coded_rows const& rows, std::span<moments const> fixed) {
    tally count{.samples = rows.rows()};
    infer(rows, in_order(rows.rows()), fixed, [&](pass const& p, std::size_t first) {
      for (std::size_t row = 0; row < std::min(tile_rows, rows.rows() - first); ++row)
        if (head_.decide(scores(p), row) == rows.labels[first + row]) ++count.correct;
    });
    return count;
  }

  owned_weights fold(std::span<moments const> fixed) const {
    return {fingerprint_, stack_.wiring(), stack_.fold(optimiser_.parameters.data(), fixed)};
  }

 private:
  struct pass {
    input_tiles inputs;
    workspace<std::uint16_t> work;
    float loss = 0;
  };

  static std::size_t tiles_for(std::size_t rows) { return (rows + tile_rows - 1) / tile_rows; }
  float* parameters() { return optimiser_.parameters.data(); }
  tile<std::uint16_t> const* scores(pass const& p) const {
    return &p.work.outputs[stack_.first_output()];
  }

  void each_pass(std::size_t count, auto const& body) {
    auto const run = [&](std::size_t i) { body(i, passes_[i]); };
    // A small network's tile takes less time than handing it to another thread.
    if (stack_.neurons() * count < 1024)
      for (std::size_t i = 0; i < count; ++i) run(i);
    else
      tbb::parallel_for(std::size_t{0}, count, run, tbb::static_partitioner{});
  }

  /// Runs the rows forward, and shows `collect` each tile in order.
  void infer(coded_rows const& rows, std::span<std::uint32_t const> order,
             std::span<moments const> fixed, auto const& collect) {
    for (std::size_t first = 0; first < order.size(); first += passes_.size() * tile_rows) {
      std::size_t const count = std::min(passes_.size(), tiles_for(order.size() - first));
      each_pass(count, [&](std::size_t i, pass& p) {
        p.inputs.load(rows, order, first + i * tile_rows);
        stack_.forward(parameters(), p.inputs.codes.data(), p.work, fixed);
      });
      for (std::size_t i = 0; i < count; ++i) collect(passes_[i], first + i * tile_rows);
    }
  }

  std::uint64_t fingerprint_;
  coded_rows const& training_;
  recipe recipe_;
  generator random_;
  stack stack_;
  softmax_head head_;
  adamw optimiser_;
  std::vector<std::vector<float>> gradients_;  ///< One for each pass.
  std::vector<pass> passes_;
  std::vector<std::uint32_t> calibration_rows_;
};

}  // namespace hardwire::train
