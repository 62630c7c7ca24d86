#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/cpu/loaded.hpp>
#include <hardwire/data/accuracy.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/data/split.hpp>
#include <hardwire/model/lower.hpp>
#include <hardwire/model/preparation.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/model/saved_model.hpp>
#include <hardwire/model/size.hpp>
#include <hardwire/model/types.hpp>
#include <hardwire/train/checkpoint.hpp>
#include <hardwire/train/checks.hpp>
#include <hardwire/train/cut.hpp>
#include <hardwire/train/epochs.hpp>
#include <hardwire/train/family.hpp>
#include <hardwire/train/members.hpp>
#include <hardwire/train/prepare_fit.hpp>
#include <hardwire/train/refit.hpp>
#include <hardwire/train/scores.hpp>
#include <hardwire/train/targets.hpp>

#include <tbb/task_arena.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace hardwire::train {

struct fit_params {
  std::string name = "model";
  hardwire::recipe recipe;
  std::uint64_t seed = 1;
  std::uint32_t threads = 0;  ///< At most this many; 0 for all. It changes no result.
  /// From `on_checkpoint` of a call with the same topology, data, recipe and seed.
  checkpoint resume_from;
  /// A further score of row-major true and decoded values, for test rows alone. See `with_emd`.
  std::function<double(std::span<float const>, std::span<float const>)> mean_distance;
  /// Applied in each fit to its training rows, once the validation rows are set aside.
  hardwire::balance balance = hardwire::balance::none;
  /// For two classes: fixes the cut at this rate on the validation rows. See `set_cut`.
  std::optional<double> false_positive_rate{};
  /// The name of the class to detect. A cut needs it, unless `positive_class` can tell.
  std::string positive{};
};

struct fitted {
  saved_model model;  ///< Rows with text columns need `with_categories` to meet its encoder.
  owned_weights weights;
  train::curves curves;
  scores test;  ///< Empty unless test rows were given.
};

namespace detail {

inline nlohmann::json to_json(recipe const& r) {
  // Through the shortest decimal, or 0.02F would be written as 0.019999999552965164.
  auto const number = [](float x) { return nlohmann::json::parse(fmt::format("{}", x)); };
  nlohmann::json all{{"epochs", r.epochs},
                     {"batch", r.batch},
                     {"learning_rate", number(r.learning_rate)},
                     {"weight_decay", number(r.weight_decay)},
                     {"input_noise", number(r.input_noise)},
                     {"validation", number(r.validation)},
                     {"moves_idle_thresholds", r.moves_idle_thresholds},
                     {"dropout", number(r.dropout)},
                     {"pruned", number(r.pruned)},
                     {"fine_tuning", number(r.fine_tuning)},
                     {"image_width", r.image_width},
                     {"wiring_rounds", r.wiring_rounds},
                     {"angles", std::array{"linear", "gaussian", "quantile"}.at(
                                    static_cast<std::size_t>(r.angles))},
                     {"arc", number(r.arc)},
                     {"sharpness", number(r.sharpness)},
                     {"warps", r.warps},
                     {"smoothing", number(r.smoothing)},
                     {"spectral_decay", number(r.spectral_decay)},
                     {"candidates", r.candidates}};
  for (cell_place const& cell : r.cells) all["cells"].push_back({number(cell.x), number(cell.y)});
  for (std::uint32_t const source : r.symmetries) all["symmetries"].push_back(source);
  return all;
}

inline std::string describe(topology const& t, fit_params const& params, recipe used,
                            row_split const& rows, curves const& c) {
  used.epochs = c.epoch.back();
  bool const classifies = t.task == task::classify;
  return nlohmann::json{{"recipe", to_json(used)},
                        {"seed", params.seed},
                        {"balance", name_of(params.balance)},
                        {"parameters", trained_parameters(t)},
                        {"training_rows", rows.kept.size()},
                        {"validation_rows", rows.held_out.size()},
                        {"chosen_epoch", c.chosen_epoch},
                        {"curves",
                         {{"epoch", c.epoch},
                          {"loss", c.loss},
                          {classifies ? "validation_accuracy" : "validation_loss",
                           classifies ? c.validation_accuracy : c.validation_loss}}}}
      .dump();
}

inline owned_encoder encoder_for(topology const& t, recipe const& how, subset const& training) {
  return with_family(t, [&](auto family) { return encoder_for(family, how, training); });
}

inline coded_rows encode_part(topology const& t, saved_model const& model, subset const& part) {
  coded_rows coded = encode_subset(model, part);
  coded.targets = targets_of(t, part.data, part.rows);
  return coded;
}

inline void check_params(topology const& t, fit_params const& params) {
  check_recipe(t, params.recipe);
  if (params.balance != balance::none && t.task != task::classify)
    throw error("only a classifier has classes to balance; leave out --balance");
  if (params.false_positive_rate)
    check_cut(t.task == task::classify ? t.outputs() : 0, *params.false_positive_rate);
}

inline std::vector<std::int32_t> outputs_on(saved_model const& model, coded_rows const& rows) {
  circuit const core = model.core.view();
  std::vector<std::int32_t> outputs(rows.rows() * core.outputs.size());
  if (!outputs.empty()) cpu::loaded(core).evaluate(rows.codes, outputs);
  return outputs;
}

/// The decoder of members that were trained apart has yet to see their sum.
inline float_decoder finish_decoder(training_job const& job, trained_network const& trained,
                                    saved_model const& model) {
  coded_rows const& rows = job.rows.training;
  decoder_head const head(job.shape, rows, job.how, trained.score_range);
  ensemble_method const method = job.shape.ensemble.method;
  if (method != ensemble_method::bagging && method != ensemble_method::adaboost)
    return head.fold(trained.decoder.data());
  return head.fold(refit_decoder(head, trained.decoder, rows, outputs_on(model, rows), job.how,
                                 job.random.fork(6))
                       .data());
}

inline value_errors errors_on(saved_model const& model, coded_rows const& rows,
                              fit_params const& params) {
  if (rows.rows() == 0) return {};
  auto const values = decode(model.decoder, outputs_on(model, rows));
  auto const [rmse, mae, r2] =
      regression_errors(values, rows.targets, decoded_width(model.decoder));
  return {
      rows.rows(), rmse, mae, r2,
      params.mean_distance ? params.mean_distance(rows.targets, values) : value_errors::nothing};
}

/// One fit of checked arguments, on the calling thread's arena. `test` plays no part in it.
inline fitted fit_rows(topology const& t, subset const& given, subset const& test,
                       fit_params const& params, callbacks const& tell) {
  dataset const& data = given.data;
  auto const positive =
      checked_positive(data.class_names, params.positive, params.false_positive_rate.has_value());
  generator const random{params.seed};
  fit_rows_apart const rows(given, params.recipe.validation, params.balance, random);
  if (rows.split().kept.empty())
    throw error("a fit has no row of a weight above 0; give more rows a weight");
  fitted result{.model = {.name = params.name,
                          .encoder = encoder_for(t, params.recipe, rows.for_encoder()),
                          .column_names = data.column_names,
                          .label_name = data.label_name,
                          .class_names = data.class_names,
                          .label_position = data.label_position,
                          .categories = rows.categories(),
                          .skipped_columns = data.skipped_columns,
                          .has_column_order = data.has_column_order}};
  saved_model& model = result.model;
  coded_parts coded{
      with_symmetries(encode_part(t, model, rows.training()), params.recipe.symmetries),
      encode_part(t, model, rows.validation()), encode_part(t, model, test)};
  rows.weigh_classes(coded.validation);
  if (params.false_positive_rate) {
    auto const positives =
        static_cast<std::size_t>(std::ranges::count(coded.validation.labels, positive.value_or(1)));
    check_cut_rows(coded.validation.rows() - positives, positives, *params.false_positive_rate);
  }
  training_job const job{t, coded, params.recipe, random, params.resume_from, tell};
  trained_network trained =
      with_family(t, [&](auto family) { return train_family(family, job, model); });
  result.curves = std::move(trained.curves);
  result.weights = std::move(trained.weights);
  model.core = lower(t, result.weights.view());
  model.arrays["wiring"] = flat_array(result.weights.wiring);
  model.arrays["parameters"] = flat_array(result.weights.parameters);
  model.training =
      describe(t, params, trained.tuned.value_or(params.recipe), rows.split(), result.curves);
  if (auto other =
          with_family(t, [&](auto family) { return circuit_encoder(family, model.encoder); })) {
    model.encoder = std::move(*other);
    coded.test = encode_part(t, model, test);
    if (params.false_positive_rate) {
      coded.validation = encode_part(t, model, rows.validation());
      rows.weigh_classes(coded.validation);
    }
  }

  if (t.task != task::classify) {
    if (t.task == task::regress) {
      model.target_names = data.target_names;
      model.target_positions = data.target_positions;
    }
    model.decoder = finish_decoder(job, trained, model);
    result.test.errors = errors_on(model, coded.test, params);
    return result;
  }
  if (positive) record_positive(model, *positive);
  if (params.false_positive_rate)
    set_cut(model, coded.validation, *params.false_positive_rate, positive.value_or(1));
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
  detail::check_params(t, params);
  check_training_data(t, data);
  return detail::arena_for(params).execute(
      [&] { return detail::fit_rows(t, {data, all_rows(data)}, {data, {}}, params, tell); });
}

/// The parameters that a model's type gives, to change and pass to `fit`.
template <model_type Model>
fit_params params_of() {
  return {.recipe = recipe_of<Model>, .balance = preparation_of<Model>.balance};
}

template <model_type Model>
fitted fit(dataset const& data, fit_params const& params = params_of<Model>(),
           callbacks const& tell = {}) {
  return fit(Model::topology, data, params, tell);
}

}  // namespace hardwire::train
