#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/cpu/loaded.hpp>
#include <hardwire/data/accuracy.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/data/fit_encoder.hpp>
#include <hardwire/data/split.hpp>
#include <hardwire/model/lower.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/model/saved_model.hpp>
#include <hardwire/model/types.hpp>
#include <hardwire/train/checkpoint.hpp>
#include <hardwire/train/checks.hpp>
#include <hardwire/train/epochs.hpp>
#include <hardwire/train/members.hpp>

#include <tbb/task_arena.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

namespace hardwire::train {

struct fit_params {
  std::string name = "model";
  hardwire::recipe recipe;
  std::uint64_t seed = 1;
  std::uint32_t threads = 0;  ///< At most this many; 0 for all. It changes no result.
  /// From `on_checkpoint` of a call with the same topology, data, recipe and seed.
  checkpoint resume_from;
};

/// The same rows, classified before and after freezing.
struct scores {
  tally frozen;
  tally floating;

  bool operator==(scores const&) const = default;
};

struct fitted {
  saved_model model;
  owned_weights weights;
  train::curves curves;
  scores test;  ///< Empty unless test rows were given.
};

namespace detail {

inline nlohmann::json to_json(recipe const& r) {
  // Through the shortest decimal, or 0.02F would be written as 0.019999999552965164.
  auto const number = [](float x) { return nlohmann::json::parse(fmt::format("{}", x)); };
  return {{"epochs", r.epochs},
          {"batch", r.batch},
          {"learning_rate", number(r.learning_rate)},
          {"weight_decay", number(r.weight_decay)},
          {"input_noise", number(r.input_noise)},
          {"validation", number(r.validation)}};
}

inline std::string describe(fit_params const& params, row_split const& rows, curves const& c) {
  recipe used = params.recipe;
  used.epochs = c.epoch.back();
  return nlohmann::json{
      {"recipe", to_json(used)},
      {"seed", params.seed},
      {"training_rows", rows.kept.size()},
      {"validation_rows", rows.held_out.size()},
      {"chosen_epoch", c.chosen_epoch},
      {"curves",
       {{"epoch", c.epoch}, {"loss", c.loss}, {"validation_accuracy", c.validation_accuracy}}}}
      .dump();
}

/// Some rows of a data set.
struct subset {
  dataset const& data;
  row_list rows;
};

/// One fit of checked arguments, on the calling thread's arena. `test` plays no part in it.
inline fitted fit_rows(topology const& t, subset const& given, subset const& test,
                       fit_params const& params, callbacks const& tell) {
  dataset const& data = given.data;
  generator const random{params.seed};
  row_split const rows = split_rows(data, given.rows, params.recipe.validation, random.fork(0));
  fitted result{.model = {.name = params.name,
                          .encoder = fit_encoder(data, rows.kept, t.feature_bits),
                          .column_names = data.column_names,
                          .label_name = data.label_name,
                          .class_names = data.class_names,
                          .label_position = data.label_position}};
  saved_model& model = result.model;
  encoder const e = model.encoder.view();
  coded_parts const coded{encode_rows(e, data, rows.kept), encode_rows(e, data, rows.held_out),
                          encode_rows(e, test.data, test.rows)};
  trained_network trained =
      train_members({t, coded, params.recipe, random, params.resume_from, tell});
  result.curves = std::move(trained.curves);
  result.weights = std::move(trained.weights);
  model.core = lower(t, result.weights.view());
  model.arrays = {{"wiring", flat_array(result.weights.wiring)},
                  {"parameters", flat_array(result.weights.parameters)}};
  model.training = describe(params, rows, result.curves);

  std::vector<std::uint32_t> frozen(coded.test.rows());
  if (!frozen.empty()) cpu::loaded(model.core.view()).predict(coded.test.codes, frozen);
  result.test = {count_matches(frozen, coded.test.labels),
                 count_matches(decide(trained.test_scores, t.outputs()), coded.test.labels)};
  return result;
}

inline tbb::task_arena arena_for(fit_params const& params) {
  auto const all = static_cast<std::uint32_t>(tbb::this_task_arena::max_concurrency());
  return {static_cast<int>(params.threads == 0 ? all : std::min(params.threads, all))};
}

}  // namespace detail

/// Trains on `data`, less the validation rows that it sets aside, and freezes the result.
inline fitted fit(topology const& t, dataset const& data, fit_params const& params = {},
                  callbacks const& tell = {}) {
  check_recipe(params.recipe);
  check_training_data(t, data);
  return detail::arena_for(params).execute(
      [&] { return detail::fit_rows(t, {data, all_rows(data)}, {data, {}}, params, tell); });
}

/// The parameters that a model's type gives, to change and pass to `fit`.
template <model_type Model>
fit_params params_of() {
  return {.recipe = recipe_of<Model>};
}

template <model_type Model>
fitted fit(dataset const& data, fit_params const& params = params_of<Model>(),
           callbacks const& tell = {}) {
  return fit(Model::topology, data, params, tell);
}

}  // namespace hardwire::train
