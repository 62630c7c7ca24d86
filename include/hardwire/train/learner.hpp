#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/accuracy.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/data/split.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/weights.hpp>
#include <hardwire/train/batch.hpp>
#include <hardwire/train/committee.hpp>
#include <hardwire/train/decoder_head.hpp>
#include <hardwire/train/estimate.hpp>
#include <hardwire/train/learned_wiring.hpp>
#include <hardwire/train/optimiser.hpp>
#include <hardwire/train/softmax_head.hpp>
#include <hardwire/train/wiring.hpp>

#include <tbb/parallel_for.h>
#include <tbb/partitioner.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

namespace hardwire::train {

/// A model in training: a committee, its task's loss head and an optimiser. Each tile of a batch
/// goes forward and back on its own, so threads meet once a step and their number changes no
/// result.
class learner {
 public:
  /// The training rows must outlive this. Given the parameters of a `fixed_decoder`, it trains the
  /// network alone.
  learner(topology const& t, coded_rows const& training, recipe const& how, generator random,
          std::span<float const> fixed_decoder = {})
      : fingerprint_(fingerprint(t)),
        training_(training),
        recipe_(how),
        random_(random),
        network_(t, input_variety(training, t.feature_bits), random.fork(0), how.candidates > 0),
        head_{t.outputs(), network_.score_range()},
        decoder_(t.task == task::classify
                     ? std::nullopt
                     : std::make_optional<decoder_head>(t, training, how, network_.score_range())),
        learns_decoder_(fixed_decoder.empty()),
        optimiser_(network_.parameter_count() +
                   (decoder_ ? decoder_->parameter_count() : softmax_head::parameter_count())),
        gradients_(how.batch / tile_rows, optimiser_.parameters),
        passes_(gradients_.size(),
                pass{input_tiles(t.features), network_.make_workspace<std::uint16_t>(),
                     decoder_ ? decoder_->make_workspace() : decoder_workspace{}}),
        calibration_rows_(in_order(training.rows())) {
    if (passes_.size() % static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()) == 0)
      network_.keep_members_together();
    network_.initialise(parameters(), optimiser_.decays.data(), random.fork(1));
    if (!decoder_)
      softmax_head::initialise(head_parameters());
    else if (learns_decoder_)
      decoder_->initialise(head_parameters(), &optimiser_.decays[network_.parameter_count()],
                           random.fork(4));
    else
      std::ranges::copy(fixed_decoder, head_parameters());
    random.fork(2).shuffle(calibration_rows_);
    calibration_rows_.resize(std::min(calibration_rows_.size(), 64 * tile_rows));
    if (how.candidates == 0) return;
    wirings_.reserve(network_.members().size());
    for (std::size_t m = 0; m < network_.members().size(); ++m)
      wirings_.emplace_back(network_.members()[m], optimiser_, network_.first_parameter(m),
                            how.candidates, passes_.size(), random.fork(5).fork(m));
  }
  learner(learner const&) = delete;
  learner& operator=(learner const&) = delete;

  /// All that changes in training.
  adamw& state() { return optimiser_; }

  /// Step `number` of `steps`, on a batch of rows from `order[first]`. Returns their mean loss.
  float step(std::span<std::uint32_t const> order, std::size_t first, std::uint64_t number,
             std::uint64_t steps) {
    for (learned_wiring& wiring : wirings_) wiring.begin_step(wiring_round::at(number, steps));
    each_pass(passes_.size(), [&](std::size_t i, pass& p) {
      p.inputs.load(training_, order, first + i * tile_rows);
      p.inputs.add_noise(recipe_.input_noise, random_.fork(3).fork(number).fork(i));
      network_.forward(parameters(), p.inputs.codes.data(), p.work);
      float* const of_head = &gradients_[i][network_.parameter_count()];
      if (decoder_) {
        decoder_->load(training_, order, first + i * tile_rows, p.decoding);
        p.loss = decoder_->forward(head_parameters(), p.work.scores.data(), p.decoding);
        decoder_->backward(head_parameters(), p.decoding, p.work.score_gradients.data(),
                           learns_decoder_ ? of_head : nullptr);
      } else {
        p.loss = head_.loss(head_parameters(), p.work.scores.data(), p.inputs.labels,
                            p.work.score_gradients.data(), of_head);
      }
      auto const watch = [&](std::size_t m, std::size_t depth, std::size_t n,
                             tile<float> const& gradient) {
        if (wirings_.empty()) return;
        auto const& wires = depth == 0 ? p.inputs.codes : p.work.members[m].outputs;
        wirings_[m].watch(i, depth, n, gradient, wires.data());
      };
      network_.backward(parameters(), p.inputs.codes.data(), p.work, gradients_[i].data(), watch);
    });
    optimiser_.step(gradients_, number, recipe_.learning_rate * cosine_schedule(number, steps),
                    recipe_.weight_decay);
    for (learned_wiring& wiring : wirings_) wiring.end_step();
    float loss = 0;
    for (pass const& p : passes_) loss += p.loss;
    return loss / static_cast<float>(passes_.size());
  }

  /// Batch norm's statistics for inference, measured afresh: running means lag behind the weights.
  committee_moments calibrate() {
    committee_moments fixed;
    for (auto const& member : passes_[0].work.members) fixed.emplace_back(member.statistics.size());
    float const share = 1 / static_cast<float>(tiles_for(calibration_rows_.size()));
    infer(training_, calibration_rows_, {}, [&](pass const& p, std::size_t /*first*/) {
      for (std::size_t m = 0; m < fixed.size(); ++m) {
        for (std::size_t n = 0; n < fixed[m].size(); ++n) {
          fixed[m][n].mean += share * p.work.members[m].statistics[n].mean;
          fixed[m][n].variance += share * p.work.members[m].statistics[n].variance;
        }
      }
    });
    return fixed;
  }

  /// The floating-point model's scores, row-major.
  std::vector<float> scores(coded_rows const& rows, committee_moments const& fixed) {
    std::vector<float> all;
    infer(rows, in_order(rows.rows()), fixed, [&](pass const& p, std::size_t first) {
      for (std::size_t row = 0; row < std::min(tile_rows, rows.rows() - first); ++row)
        for (tile<float> const& score : p.work.scores) all.push_back(score.rows[row]);
    });
    return all;
  }

  bool classifies() const { return !decoder_; }

  /// Each row's loss, for a model with a decoder.
  std::vector<float> losses(coded_rows const& rows, committee_moments const& fixed) {
    std::vector<float> all;
    if (!decoder_) return all;
    auto const order = in_order(rows.rows());
    infer(rows, order, fixed, [&, &decoder = *decoder_](pass& p, std::size_t first) {
      decoder.load(rows, order, first, p.decoding);
      decoder.forward(head_parameters(), p.work.scores.data(), p.decoding);
      float const* const own = p.decoding.losses.rows;
      all.insert(all.end(), own, own + std::min(tile_rows, rows.rows() - first));
    });
    return all;
  }

  /// A classifier's accuracy on some rows, or another model's loss.
  estimate validate(coded_rows const& rows) {
    if (classifies())
      return estimate_accuracy(decide(scores(rows, calibrate()), head_.classes), rows.labels);
    auto const count = static_cast<double>(rows.rows());
    auto const each = losses(rows, calibrate());
    double const mean = std::accumulate(each.begin(), each.end(), 0.0) / count;
    double squares = 0;
    for (float const loss : each) squares += (loss - mean) * (loss - mean);
    return {mean, std::sqrt(squares) / count};
  }

  /// Empty for a classifier.
  std::vector<float> decoder_parameters() {
    return {head_parameters(), head_parameters() + (decoder_ ? decoder_->parameter_count() : 0)};
  }
  float score_range() const { return network_.score_range(); }

  /// What one step of a score is worth to the loss, beside that of a like learner.
  double output_scale() { return decoder_ ? 1 : head_.gain(head_parameters()); }

  owned_weights fold(committee_moments const& fixed) const {
    owned_weights folded{fingerprint_};
    network_.fold(optimiser_.parameters.data(), fixed, folded);
    return folded;
  }

 private:
  struct pass {
    input_tiles inputs;
    committee_workspace<std::uint16_t> work;
    decoder_workspace decoding;
    float loss = 0;
  };

  static std::size_t tiles_for(std::size_t rows) { return (rows + tile_rows - 1) / tile_rows; }
  float* parameters() { return optimiser_.parameters.data(); }
  float* head_parameters() { return parameters() + network_.parameter_count(); }

  void each_pass(std::size_t count, auto const& body) {
    auto const run = [&](std::size_t i) { body(i, passes_[i]); };
    if (network_.is_worth_a_thread() || (decoder_ && decoder_->parameter_count() >= 5000))
      tbb::parallel_for(std::size_t{0}, count, run, tbb::static_partitioner{});
    else
      for (std::size_t i = 0; i < count; ++i) run(i);
  }

  /// Runs the rows forward, and shows `collect` each tile in order.
  void infer(coded_rows const& rows, std::span<std::uint32_t const> order,
             committee_moments const& fixed, auto const& collect) {
    for (learned_wiring& wiring : wirings_) wiring.load();
    for (std::size_t first = 0; first < order.size(); first += passes_.size() * tile_rows) {
      std::size_t const count = std::min(passes_.size(), tiles_for(order.size() - first));
      each_pass(count, [&](std::size_t i, pass& p) {
        p.inputs.load(rows, order, first + i * tile_rows);
        network_.forward(parameters(), p.inputs.codes.data(), p.work, fixed);
      });
      for (std::size_t i = 0; i < count; ++i) collect(passes_[i], first + i * tile_rows);
    }
  }

  std::uint64_t fingerprint_;
  coded_rows const& training_;
  recipe recipe_;
  generator random_;
  committee network_;
  softmax_head head_;
  std::optional<decoder_head> decoder_;  ///< Takes the place of `head_`.
  bool learns_decoder_;
  adamw optimiser_;
  std::vector<std::vector<float>> gradients_;  ///< One for each pass.
  std::vector<pass> passes_;
  std::vector<std::uint32_t> calibration_rows_;
  std::vector<learned_wiring> wirings_;  ///< One a member, or none where the wiring is fixed.
};

}  // namespace hardwire::train
