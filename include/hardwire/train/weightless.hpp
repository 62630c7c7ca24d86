#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/model/weightless.hpp>
#include <hardwire/train/boosting.hpp>
#include <hardwire/train/epochs.hpp>
#include <hardwire/train/filter_bank.hpp>
#include <hardwire/train/job.hpp>
#include <hardwire/train/one_pass.hpp>
#include <hardwire/train/pruned_run.hpp>
#include <hardwire/train/uleen.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// From coded rows to a weightless network's weights, by each method.
namespace hardwire::train::detail {

/// ULEEN keeps 16 bytes for each of the filters' bits, and as many again in a checkpoint.
inline constexpr std::uint64_t max_uleen_bits = std::uint64_t{1} << 28;

/// Without validation rows, the threshold is searched on a tenth of the training rows before those
/// too are inserted.
inline bleaching count_and_bleach(training_job const& job, filter_bank& bank) {
  coded_rows const& rows = job.rows.training;
  coded_rows const& validation = job.rows.validation;
  std::vector<std::uint32_t> order =
      rows.weights.empty() ? in_order(rows.rows()) : draw_rows(rows.weights, job.random.fork(2));
  job.random.fork(3).shuffle(order);
  bool const bleaches = job.shape.weightless.method != weightless_method::bloom_wisard;
  std::vector<std::uint32_t> late;
  if (bleaches && validation.rows() == 0) {
    auto const tenth = std::ranges::stable_partition(
        order, [&](std::uint32_t row) { return job.random.fork(4).fork(row).below(10) != 0; });
    late.assign(tenth.begin(), tenth.end());
    order.resize(order.size() - late.size());
  }
  counting_filters counters(bank);
  constexpr std::size_t rows_per_report = 65'536;
  for (std::size_t first = 0; first < order.size(); first += rows_per_report) {
    if (first > 0 && job.tell.on_progress)
      job.tell.on_progress({.done = static_cast<double>(first) / static_cast<double>(rows.rows()),
                            .epoch = 1,
                            .epochs = 1});
    counters.insert(
        rows, std::span(order).subspan(first, std::min(rows_per_report, order.size() - first)));
  }
  bleaching chosen;
  if (!late.empty()) {
    auto each_once = late;
    std::ranges::sort(each_once);
    each_once.erase(std::ranges::unique(each_once).begin(), each_once.end());
    chosen = counters.best_threshold(rows, each_once);
    counters.insert(rows, late);
  } else if (bleaches) {
    chosen = counters.best_threshold(validation, in_order(validation.rows()));
  }
  counters.bleach(chosen.threshold);
  return chosen;
}

/// Its curves have one epoch, whose loss is the share of training rows that it gets wrong.
inline trained_network train_in_one_pass(training_job const& job) {
  auto const variety = bit_variety(job.rows.training, job.shape.weightless.thresholds);
  filter_bank bank(job.shape, job.random.fork(1), variety);
  double best = count_and_bleach(job, bank).right;
  for (std::uint32_t round = 0; best > 0 && round < job.how.wiring_rounds; ++round) {
    filter_bank other(job.shape, job.random.fork(5).fork(round), variety);
    double const right = count_and_bleach(job, other).right;
    if (right <= best) continue;
    best = right;
    bank = std::move(other);
  }
  auto const loss = static_cast<float>(1 - bank.accuracy(job.rows.training));
  curves history{.epoch = {1}, .loss = {loss}, .chosen_epoch = 1};
  progress end{.done = 1, .epoch = 1, .epochs = 1, .loss = loss};
  if (job.rows.validation.rows() > 0)
    end.validation_accuracy = history.validation_accuracy.emplace_back(
        static_cast<float>(bank.accuracy(job.rows.validation)));
  if (job.tell.on_progress) job.tell.on_progress(end);
  return {bank.weights(), std::move(history), bank.scores(job.rows.test)};
}

inline trained_network train_uleen(training_job const& job) {
  if (auto const bits = hardwire::detail::filter_bits(job.shape); bits > max_uleen_bits)
    throw error(fmt::format(
        "these filters hold {} bits, and ULEEN trains at most 2^28; lower .entries", bits));
  uleen_learner student(job.shape, job.rows.training, job.how, job.random.fork(1));
  curves history = run_with_pruning(student, job);
  filter_bank const& bank = student.bank();
  return {bank.weights(), std::move(history), bank.scores(job.rows.test)};
}

inline trained_network train_weightless(training_job const& job) {
  return job.shape.weightless.method == weightless_method::uleen ? train_uleen(job)
                                                                 : train_in_one_pass(job);
}

}  // namespace hardwire::train::detail
