#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/data/row_weights.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/train/dwn_learner.hpp>
#include <hardwire/train/epochs.hpp>
#include <hardwire/train/job.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

// From coded rows to a DWN's weights, with short trials to settle what the recipe leaves open.
namespace hardwire::train::detail {

/// Each row's cross-entropy, at the gain that suits these scores best. It tells two models apart on
/// far fewer rows than their accuracy does.
inline std::vector<double> calibrated_losses(std::span<float const> scores,
                                             std::span<std::uint32_t const> labels) {
  std::size_t const classes = scores.size() / labels.size();
  std::vector<double> best;
  std::vector<double> losses(labels.size());
  double least = std::numeric_limits<double>::infinity();
  for (int notch = 0; notch < 60; ++notch) {
    double const gain = 0.003 * std::pow(1.15, notch);
    for (std::size_t r = 0; r < labels.size(); ++r) {
      auto const row = scores.subspan(r * classes, classes);
      float const top = std::ranges::max(row);
      double odds = 0;
      for (float const score : row) odds += std::exp(gain * (score - top));
      losses[r] = std::log(odds) - gain * (row[labels[r]] - top);
    }
    double const total = std::accumulate(losses.begin(), losses.end(), 0.0);
    if (total >= least) break;
    least = total;
    best = losses;
  }
  return best;
}

/// By more than so many standard errors of the rows' differences.
inline bool is_lower(std::span<double const> losses, std::span<double const> others,
                     double errors) {
  auto const rows = static_cast<double>(losses.size());
  double sum = 0;
  double squares = 0;
  for (std::size_t r = 0; r < losses.size(); ++r) {
    sum += others[r] - losses[r];
    squares += (others[r] - losses[r]) * (others[r] - losses[r]);
  }
  return sum > errors * std::sqrt(std::max(0.0, squares - sum * sum / rows));
}

/// Changes one thing at a time, and keeps what does better on the validation rows. A change that
/// lets the model fit its training rows more closely must do clearly better.
class dwn_trials {
 public:
  static constexpr std::uint64_t max_steps = 5000;

  dwn_trials(training_job const& job, plane_blocks const& rows, recipe const& start,
             std::uint64_t steps)
      : job_(job),
        rows_(rows),
        validation_(without_weights(job.rows.validation), rows.thresholds()),
        steps_(std::min(steps, max_steps)),
        best_(start) {}

  recipe run() {
    losses_ = losses_of(best_);
    if (best_.image_width != 0 && best_.warps) adopts([](recipe& r) { r.warps = false; });
    for (float const factor : {1 / 2.2F, 2.2F}) {
      int moves = 0;
      while (moves < 4 && adopts([factor](recipe& r) { r.sharpness *= factor; })) ++moves;
      if (moves > 0) break;
    }
    if (best_.input_noise > 0 && !adopts([](recipe& r) { r.input_noise = 0; }))
      adopts([](recipe& r) { r.input_noise = std::min(3 * r.input_noise, 0.5F); });
    return best_;
  }

 private:
  std::vector<double> losses_of(recipe const& how) {
    dwn_learner student(job_.shape, rows_, how, job_.random.fork(5));
    ++trials_;
    for (std::uint64_t step = 0; step < steps_; ++step) {
      float const loss = student.step({}, 0, step, steps_);
      if (step % 256 == 0 && job_.tell.on_progress)
        job_.tell.on_progress({.loss = loss, .trial = trials_});
    }
    return calibrated_losses(student.scores(validation_), validation_.labels);
  }

  template <std::invocable<recipe&> Change>
  bool adopts(Change change) {
    recipe changed = best_;
    change(changed);
    auto losses = losses_of(changed);
    bool const is_smoother =
        changed.sharpness < best_.sharpness || changed.input_noise > best_.input_noise;
    if (!is_lower(losses, losses_, is_smoother ? 0 : 0.5)) return false;
    best_ = changed;
    losses_ = std::move(losses);
    return true;
  }

  training_job const& job_;
  plane_blocks const& rows_;
  plane_rows_in_order validation_;
  std::uint64_t steps_;
  recipe best_;
  std::vector<double> losses_;
  std::uint32_t trials_ = 0;
};

/// An input for each threshold. One that the thermometer lacks is never reached.
inline owned_encoder bit_by_bit(owned_encoder const& thermometer, std::uint32_t thresholds) {
  owned_encoder split{.columns = thermometer.columns};
  for (input_rule const& rule : thermometer.inputs)
    for (std::uint32_t t = 0; t < thresholds; ++t)
      split.add_input(rule.column,
                      std::span(thermometer.thresholds)
                          .subspan(rule.first_threshold + std::min(t, rule.threshold_count),
                                   t < rule.threshold_count ? 1 : 0),
                      rule.fill);
  return split;
}

inline trained_network train_dwn(training_job const& job) {
  coded_rows const& training = job.rows.training;
  auto order =
      training.weights.empty() ? in_order(training.rows()) : spread_rows(training.weights, 0.5);
  job.random.fork(3).shuffle(order);
  plane_blocks const rows(training, order, job.shape.dwn.thresholds);

  recipe how = job.how;
  bool const is_image = how.image_width != 0;
  std::size_t const steps_an_epoch = (training.rows() + how.batch - 1) / how.batch;
  if (how.epochs == 0)
    how.epochs = static_cast<std::uint32_t>(
        1 + std::clamp<std::size_t>(training.rows() / (is_image ? 2 : 5), 1000, 30'000) /
                steps_an_epoch);
  if (how.sharpness == 0) {
    how.sharpness = is_image ? 2.5F : 0.7F;
    if (job.rows.validation.rows() > 0)
      how = dwn_trials(job, rows, how, how.epochs * steps_an_epoch).run();
  }

  dwn_learner student(job.shape, rows, how, job.random.fork(1));
  curves history = run_epochs(
      student, job, how, [](generator /*random*/) { return row_list{}; },
      static_cast<std::uint32_t>(
          std::ceil(dwn_step::redrawing_ends * static_cast<float>(how.epochs))));
  return {.weights = student.weights(),
          .curves = std::move(history),
          .test_scores = student.scores(student.prepare(job.rows.test)),
          .tuned = how};
}

}  // namespace hardwire::train::detail
