#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/random.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/data/row_weights.hpp>
#include <hardwire/data/split.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/train/checkpoint.hpp>
#include <hardwire/train/estimate.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

namespace hardwire::train {

struct progress {
  double done = 0;          ///< From 0 to 1.
  double resumed = 0;       ///< The part of `done` that came from a checkpoint.
  std::uint32_t epoch = 0;  ///< From 1.
  std::uint32_t epochs = 0;
  float loss = 0;                            ///< The mean of this epoch so far.
  std::optional<float> validation_accuracy;  ///< The latest, of the floating-point model.
  std::optional<float> validation_loss;      ///< In its place, where the model is no classifier.
  std::uint32_t trial = 0;  ///< From 1, during the short runs that come before a DWN's own.
};

/// Either may be empty. An exception from one ends training and reaches the caller.
struct callbacks {
  std::function<void(progress const&)> on_progress;
  std::function<void(checkpoint const&)> on_checkpoint;
};

/// One entry for each review. A run is reviewed after every epoch, or 50 times if it has more.
struct curves {
  std::vector<std::uint32_t> epoch;
  std::vector<float> loss;
  std::vector<float> validation_accuracy;  ///< Empty without validation rows.
  std::vector<float> validation_loss;      ///< In its place, where the model is no classifier.
  std::uint32_t chosen_epoch = 0;

  /// Makes this the mean of `count` runs, from the mean of those before `other`.
  void add_to_mean(curves const& other, std::size_t count) {
    auto const blend = [count](std::vector<float>& mean, std::vector<float> const& next) {
      for (std::size_t i = 0; i < mean.size(); ++i)
        mean[i] += (next[i] - mean[i]) / static_cast<float>(count);
    };
    blend(loss, other.loss);
    blend(validation_accuracy, other.validation_accuracy);
    blend(validation_loss, other.validation_loss);
    chosen_epoch = std::max(chosen_epoch, other.chosen_epoch);
  }
};

/// Gives an epoch's rows in order, as many as there are training rows. Empty for each row once.
using row_sampler = std::function<std::vector<std::uint32_t>(generator)>;

/// Draws rows in proportion to their weights, if they have any. The rows must outlive it.
inline row_sampler sampler_of(coded_rows const& rows) {
  if (rows.weights.empty()) return {};
  return [&rows](generator random) {
    auto order = spread_rows(rows.weights, random.unit());
    random.shuffle(order);
    return order;
  };
}

/// The recipe's, or else about 20,000 steps' worth.
inline std::uint32_t epochs_for(recipe const& how, std::size_t rows) {
  if (how.epochs != 0) return how.epochs;
  return static_cast<std::uint32_t>(
      std::clamp<std::size_t>(std::size_t{20'000} * how.batch / rows, 10, 500));
}

/// Rows as a student validates on them: as they are, unless it has a form of its own to `prepare`.
auto validation_rows(auto const& student, coded_rows const& rows) {
  if constexpr (requires { student.prepare(rows); })
    return student.prepare(rows);
  else
    return rows;
}

/// A model in training. Its state has the vector `parameters`, and for Adam `mean` and
/// `mean_square`.
template <class T>
concept student_type = requires(T student, std::vector<std::uint32_t> order, coded_rows rows) {
  student.state().parameters;
  { student.step(order, 0, 0, 1) } -> std::same_as<float>;
  { student.validate(validation_rows(student, rows)) } -> std::same_as<estimate>;
  { student.classifies() } -> std::same_as<bool>;
};

/// Runs a learner through its epochs and leaves it with the chosen epoch's parameters. Every draw
/// depends on the seed and the epoch alone, so a resumed run repeats an uninterrupted one.
template <student_type Student>
class epoch_loop {
 public:
  epoch_loop(Student& student, std::size_t training_rows, coded_rows const& validation,
             recipe const& how, generator random, row_sampler sample = {})
      : student_(student),
        sample_(std::move(sample)),
        validation_(validation_rows(student, without_weights(validation))),
        error_factor_(std::sqrt(design_effect(validation.weights))),
        random_(random),
        rows_(training_rows),
        batch_(how.batch),
        epochs_(epochs_for(how, training_rows)),
        best_(student.state().parameters) {}

  /// Goes on from `saved`, unless that is empty. No epoch before `first_choice` is chosen.
  curves run(checkpoint const& saved, callbacks const& tell, std::uint32_t first_choice = 0) {
    first_choice_ = first_choice;
    if (!saved.empty()) resume(saved);
    if (epoch_ > 0) report(tell, epoch_, epoch_, curves_.loss.back());
    while (epoch_ < epochs_) {
      float const loss = run_epoch(tell);
      if (!std::isfinite(loss)) throw error("training diverged; lower the recipe's learning_rate");
      if (is_reviewed(++epoch_)) {
        review(loss);
        if (tell.on_checkpoint) tell.on_checkpoint(save());
      }
      report(tell, epoch_, epoch_, loss);
    }
    choose();
    return curves_;
  }

 private:
  void resume(checkpoint const& saved) {
    std::vector<std::uint32_t> position(1);
    detail::restore(saved, "epoch", position);
    if (position[0] > epochs_ || !is_reviewed(position[0]))
      throw error("the checkpoint's epoch is not one of this recipe's");
    while (epoch_ < position[0])
      if (is_reviewed(++epoch_)) curves_.epoch.push_back(epoch_);
    curves_.loss.resize(curves_.epoch.size());
    if (validation_.rows() > 0) validations().resize(curves_.epoch.size());
    each_array([&](char const* name, auto& values) { detail::restore(saved, name, values); });
    resumed_ = static_cast<double>(epoch_) / epochs_;
  }

  bool is_reviewed(std::uint32_t epoch) const {
    return (epochs_ - epoch) % ((epochs_ + 49) / 50) == 0;
  }

  float run_epoch(callbacks const& tell) {
    auto order = sample_ ? sample_(random_.fork(epoch_)) : in_order(rows_);
    if (!sample_) random_.fork(epoch_).shuffle(order);
    std::size_t const steps = (rows_ + batch_ - 1) / batch_;
    double loss = 0;
    for (std::size_t step = 0; step < steps; ++step) {
      auto const taken = static_cast<double>(step);
      if (step % 256 == 255)
        report(tell, epoch_ + 1, epoch_ + taken / static_cast<double>(steps),
               static_cast<float>(loss / taken));
      loss += student_.step(order, step * batch_, epoch_ * steps + step, epochs_ * steps);
    }
    return static_cast<float>(loss / static_cast<double>(steps));
  }

  void report(callbacks const& tell, std::uint32_t epoch, double epochs_done, float loss) const {
    if (!tell.on_progress) return;
    progress now{epochs_done / epochs_, resumed_, epoch, epochs_, loss};
    if (!curves_.validation_accuracy.empty())
      now.validation_accuracy = curves_.validation_accuracy.back();
    if (!curves_.validation_loss.empty()) now.validation_loss = curves_.validation_loss.back();
    tell.on_progress(now);
  }

  void review(float loss) {
    curves_.epoch.push_back(epoch_);
    curves_.loss.push_back(loss);
    if (validation_.rows() == 0) return;
    validations().push_back(static_cast<float>(student_.validate(validation_).mean));
    if (best_review() == validations().size() - 1) best_ = student_.state().parameters;
  }

  std::vector<float>& validations() {
    return student_.classifies() ? curves_.validation_accuracy : curves_.validation_loss;
  }

  /// The latest of the most accurate, or of those with the least loss.
  std::size_t best_review() {
    auto const& all = validations();
    auto const end = all.rbegin() + std::ranges::count_if(curves_.epoch, [&](std::uint32_t epoch) {
                       return epoch >= first_choice_;
                     });
    auto const best = student_.classifies() ? std::max_element(all.rbegin(), end)
                                            : std::min_element(all.rbegin(), end);
    return static_cast<std::size_t>(all.rend() - best - 1);
  }

  /// The best of 50 noisy scores is mostly luck, so it must beat the last by two standard errors.
  void choose() {
    curves_.chosen_epoch = epochs_;
    if (validation_.rows() == 0) return;
    double const lead = std::abs(validations()[best_review()] - validations().back());
    if (lead <= 2 * error_factor_ * student_.validate(validation_).standard_error) return;
    curves_.chosen_epoch = curves_.epoch[best_review()];
    student_.state().parameters = best_;
  }

  template <class Visit>
  void each_array(Visit const& visit) {
    visit("parameters", student_.state().parameters);
    if constexpr (requires { student_.state().mean; }) {
      visit("mean", student_.state().mean);
      visit("mean_square", student_.state().mean_square);
    }
    visit("best", best_);
    visit("loss", curves_.loss);
    if (validation_.rows() > 0) visit("validation", validations());
  }

  checkpoint save() {
    checkpoint saved{{"epoch", detail::flat_array(std::vector{epoch_})}};
    each_array([&](char const* name, auto& values) { saved[name] = detail::flat_array(values); });
    return saved;
  }

  Student& student_;
  row_sampler sample_;
  decltype(validation_rows(std::declval<Student&>(), {})) validation_;
  double error_factor_;  ///< Rows that are repeated for their weight are no further evidence.
  generator random_;
  std::size_t rows_;
  std::size_t batch_;
  std::uint32_t epochs_;
  std::uint32_t epoch_ = 0;  ///< Those finished.
  std::uint32_t first_choice_ = 0;
  double resumed_ = 0;
  decltype(std::declval<Student&>().state().parameters) best_;
  curves curves_;
};

}  // namespace hardwire::train
