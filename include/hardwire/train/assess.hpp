#pragma once

#include <hardwire/data/accuracy.hpp>
#include <hardwire/data/split.hpp>
#include <hardwire/train/fit.hpp>
#include <hardwire/train/joint_run.hpp>
#include <hardwire/train/run_apart.hpp>

#include <tbb/parallel_for.h>
#include <nlohmann/json.hpp>

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

// Training together with an accuracy on rows that played no part in it or in any choice.
namespace hardwire::train {

enum class scoring {
  test_set,          ///< The model itself, on the test rows that repeat no training row.
  repeated_splits,   ///< Five further fits, each on four fifths of the rows, scored on the rest.
  cross_validation,  ///< Likewise, in three rounds of five-fold cross-validation.
};

inline constexpr std::size_t cross_validation_below_rows = 2000;

constexpr std::string_view name_of(scoring method) {
  if (method == scoring::test_set) return "test_set";
  return method == scoring::repeated_splits ? "repeated_splits" : "cross_validation";
}

struct assessed {
  fitted fit;  ///< Always what `fit` gives for all the training data.
  scoring method = scoring::test_set;
  scores total;
  std::vector<scores> parts;         ///< One for each scored fit.
  std::size_t repeats_left_out = 0;  ///< Test rows whose features occur in the training data.
};

/// The figures of a run, which are also kept in the model's `training`.
inline nlohmann::json summary(assessed const& run) {
  std::vector<double> each;
  if (!run.fit.model.decoder.layers.empty()) {
    for (scores const& part : run.parts)
      if (part.errors.samples > 0) each.push_back(part.errors.rmse);
    value_errors const& errors = run.total.errors;
    nlohmann::json all{{"scoring", name_of(run.method)},
                       {"samples", errors.samples},
                       {"rmse", errors.rmse},
                       {"mae", errors.mae},
                       {"r2", errors.r2},
                       {"fit_rmses", each},
                       {"repeats_left_out", run.repeats_left_out}};
    if (!std::isnan(errors.distance)) all["emd"] = errors.distance;
    return all;
  }
  for (scores const& part : run.parts)
    if (part.frozen.samples > 0) each.push_back(part.frozen.accuracy());
  return {{"scoring", name_of(run.method)},
          {"samples", run.total.frozen.samples},
          {"accuracy", run.total.frozen.accuracy()},
          {"float_accuracy", run.total.floating.accuracy()},
          {"fit_accuracies", each},
          {"repeats_left_out", run.repeats_left_out}};
}

/// Differs between runs that may not share a checkpoint. Test rows and threads are no part of it.
inline std::uint64_t run_identity(topology const& t, dataset const& data,
                                  fit_params const& params) {
  generator hash = generator{fingerprint(t)}.fork(params.seed);
  for (char const c : detail::to_json(params.recipe).dump())
    hash = hash.fork(static_cast<unsigned char>(c));
  for (std::uint64_t const row : row_hashes(data)) hash = hash.fork(row);
  for (std::uint32_t const label : data.labels) hash = hash.fork(label);
  for (float const target : data.targets) hash = hash.fork(std::bit_cast<std::uint32_t>(target));
  for (double const weight : data.weights) hash = hash.fork(std::bit_cast<std::uint64_t>(weight));
  for (char const c : params.positive) hash = hash.fork(static_cast<unsigned char>(c));
  return hash.fork(static_cast<std::uint64_t>(params.balance))
      .fork(std::bit_cast<std::uint64_t>(params.false_positive_rate.value_or(0)))
      .next();
}

namespace detail {

inline assessed finish(assessed run) {
  for (scores const& part : run.parts) run.total += part;
  auto training = nlohmann::json::parse(run.fit.model.training);
  training["held_out"] = summary(run);
  run.fit.model.training = training.dump();
  return run;
}

/// Fit number `index` of a joint run. Number 0 is the model that is kept.
inline fitted fit_part(topology const& t, subset const& given, subset const& test,
                       fit_params const& params, joint_run& run, std::size_t index) {
  fit_params const own{
      .name = params.name,
      .recipe = params.recipe,
      .seed = index == 0 ? params.seed : generator{params.seed}.fork(4).fork(index).next(),
      .resume_from = run.saved(index),
      .mean_distance = params.mean_distance,
      .balance = params.balance,
      .false_positive_rate = params.false_positive_rate,
      .positive = params.positive};
  return run_apart([&] { return fit_rows(t, given, test, own, run.callbacks_of(index)); });
}

/// Scores fit number `index`, from 1, and shrinks its part of the checkpoint to that score.
inline scores score_part(topology const& t, dataset const& data, scoring method,
                         fit_params const& params, joint_run& run, std::size_t index) {
  if (checkpoint const saved = run.saved(index); saved.contains("scores"))
    return restore_scores(saved);
  std::size_t const folds_used = method == scoring::cross_validation ? 5 : 1;
  row_split const split =
      folds(data, all_rows(data), 5, generator{params.seed}.fork(3).fork((index - 1) / folds_used))
          .hold_out(static_cast<std::uint32_t>((index - 1) % folds_used));
  scores result;
  if (!split.kept.empty() && !split.held_out.empty())
    result = fit_part(t, {data, split.kept}, {data, split.held_out}, params, run, index).test;
  run.save(index, to_checkpoint(result));
  return result;
}

}  // namespace detail

/// Fits on `data`, then scores that model on `test`, which has the same columns and classes.
inline assessed assess(topology const& t, dataset const& data, dataset const& test,
                       fit_params const& params = {}, callbacks const& tell = {}) {
  detail::check_params(t, params);
  check_training_data(t, data);
  check_rows(t, test, "test");
  detail::subset const unseen{test,
                              test.categories == data.categories
                                  ? unseen_rows(test, data)
                                  : unseen_rows(with_categories(test, data.categories), data)};
  if (unseen.rows.empty())
    throw error(
        "every test row repeats a training row, so none can measure accuracy; give other test "
        "rows, or none");
  detail::joint_run run(1, params.resume_from, tell);
  assessed result{.repeats_left_out = test.rows() - unseen.rows.size()};
  detail::arena_for(params).execute(
      [&] { result.fit = detail::fit_part(t, {data, all_rows(data)}, unseen, params, run, 0); });
  result.parts = {result.fit.test};
  return detail::finish(std::move(result));
}

/// Fits on `data`, and estimates that model's accuracy from further fits on parts of the data.
inline assessed assess(topology const& t, dataset const& data, fit_params const& params = {},
                       callbacks const& tell = {}) {
  detail::check_params(t, params);
  check_training_data(t, data);
  bool const is_small = data.rows() < cross_validation_below_rows;
  assessed result{.method = is_small ? scoring::cross_validation : scoring::repeated_splits};
  result.parts.resize(is_small ? 15 : 5);
  std::size_t const fits = result.parts.size() + 1;
  detail::joint_run run(fits, params.resume_from, tell);
  for (std::size_t index = 1; index < fits; ++index)
    if (run.saved(index).contains("scores")) run.skip(index);
  detail::arena_for(params).execute([&] {
    tbb::parallel_for(std::size_t{0}, fits, [&](std::size_t index) {
      if (index == 0)
        result.fit = detail::fit_part(t, {data, all_rows(data)}, {data, {}}, params, run, 0);
      else
        result.parts[index - 1] = detail::score_part(t, data, result.method, params, run, index);
    });
  });
  return detail::finish(std::move(result));
}

}  // namespace hardwire::train
