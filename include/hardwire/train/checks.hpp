#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/data/split.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/train/tile.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string_view>
#include <vector>

namespace hardwire::train {

inline constexpr std::uint32_t max_batch = 16384;
inline constexpr std::uint32_t max_epochs = 1'000'000;
inline constexpr std::size_t max_rows = 4'000'000'000;

inline void check_recipe(recipe const& r) {
  auto const need = [](bool holds, std::string_view what) {
    if (!holds) throw error(fmt::format("the recipe's {}", what));
  };
  need(r.epochs <= max_epochs, "epochs must be at most 1,000,000");
  need(r.batch > 0 && r.batch <= max_batch && r.batch % tile_rows == 0,
       "batch must be a multiple of 128, up to 16,384");
  need(r.learning_rate > 0 && r.learning_rate <= 1, "learning_rate must be above 0 and at most 1");
  need(r.weight_decay >= 0 && r.weight_decay <= 1, "weight_decay must be from 0 to 1");
  need(r.input_noise >= 0 && r.input_noise < 1, "input_noise must be at least 0 and below 1");
  need(r.validation >= 0 && r.validation <= 0.5F, "validation must be from 0 to 0.5");
  need(r.wiring_rounds <= 1000, "wiring_rounds must be at most 1,000");
  need(r.dropout >= 0 && r.dropout <= 0.9F, "dropout must be from 0 to 0.9");
  need(r.pruned >= 0 && r.pruned < 1, "pruned share must be at least 0 and below 1");
  need(r.fine_tuning > 0 && r.fine_tuning < 1, "fine_tuning must be above 0 and below 1");
  need(r.arc >= 0 && r.arc <= 1, "arc must be from 0 to 1");
  need(r.sharpness >= 0 && r.sharpness <= 100, "sharpness must be from 0 to 100");
  need(r.smoothing >= 0 && r.smoothing < 0.5F, "smoothing must be at least 0 and below 0.5");
  need(r.spectral_decay >= 0 && r.spectral_decay <= 100, "spectral_decay must be from 0 to 100");
  need(r.candidates <= max_candidates, "candidates must be at most 256");
}

inline void check_recipe(topology const& t, recipe const& r) {
  check_recipe(r);
  if (r.image_width != 0 && t.weightless.method != weightless_method::uleen && !t.is_dwn())
    throw error("the recipe's image_width is only for uleen<> and dwn<>");
  if (r.image_width != 0 && t.features % r.image_width != 0)
    throw error(fmt::format("the recipe's image_width must divide the {} features", t.features));
  if (r.cells.empty() && r.symmetries.empty()) return;
  if (!t.rebuilds_shares())
    throw error(
        "the recipe's cells and symmetries are only for an autoencoder of rows scaled by their "
        "sum");
  row_list each = in_order(t.features);
  for (auto rest = r.symmetries; !rest.empty(); rest = rest.subspan(t.features))
    if (rest.size() < t.features || !std::ranges::is_permutation(rest.first(t.features), each))
      throw error(
          fmt::format("each of the recipe's symmetries must hold 0 to {} once", t.features - 1));
  if (r.cells.empty()) return;
  if (r.cells.size() != t.features || !std::ranges::all_of(r.cells, [](cell_place const& cell) {
        return std::isfinite(cell.x) && std::isfinite(cell.y);
      }))
    throw error(fmt::format("the recipe's cells must be {} finite places", t.features));
}

/// Throws unless every row has all the values that a regressor or an autoencoder is to give.
inline void check_targets(topology const& t, dataset const& data, std::string_view role) {
  bool const is_input = t.task == task::autoencode;
  auto const& values = is_input ? data.values : data.targets;
  auto const& names = is_input ? data.column_names : data.target_names;
  if (values.size() != data.rows() * t.targets())
    throw error(fmt::format(
        "the {} data has {} target columns, but the model's last layer has {} neurons; check which "
        "columns are the targets, or give that layer one neuron a target",
        role, values.size() / data.rows(), t.targets()));
  for (std::size_t i = 0; i < values.size(); ++i) {
    bool const is_number = std::isfinite(values[i]);
    if (is_number && (values[i] >= 0 || !t.rebuilds_shares())) continue;
    std::size_t const column = i % t.targets();
    throw error(fmt::format(
        "row {} of the {} data has {} in {} {}; {}", i / t.targets() + 1, role,
        is_number ? "a negative value" : "no finite value", is_input ? "column" : "target",
        column < names.size() && !names[column].empty() ? fmt::format("\"{}\"", names[column])
                                                        : fmt::format("{}", column + 1),
        is_number ? "a share of a row's sum cannot be below 0, so clip it or do not scale the rows"
                  : "the model must learn that value, so fill it in or drop the row"));
  }
}

inline void check_categories(dataset const& data, std::string_view role) {
  for (auto const& [column, names] : data.categories) {
    bool is_sound = column < data.columns;
    for (std::size_t i = column; is_sound && i < data.values.size(); i += data.columns) {
      float const value = data.values[i];
      is_sound = std::isnan(value) || (value >= 0 && value < static_cast<float>(names.size()));
    }
    if (!is_sound)
      throw error(fmt::format("text column {} of the {} data has a value that names no category",
                              column + 1, role));
  }
}

/// Throws unless the data is labelled and has the model's features. `role` names it in the message.
inline void check_rows(topology const& t, dataset const& data, std::string_view role) {
  if (data.rows() == 0) throw error(fmt::format("the {} data has no rows", role));
  if (data.rows() > max_rows)
    throw error(fmt::format("the {} data has more than 4,000,000,000 rows", role));
  if (data.columns != t.features && t.is_tree())
    throw error(fmt::format(
        "the {} data has {} feature columns, but the model takes {}; change the data or the "
        "model's feature_map<{}>",
        role, data.columns, t.features, t.features));
  if (data.columns != t.features)
    throw error(fmt::format(
        "the {} data has {} feature columns, but the model takes {}; change the data or the "
        "model's {}<{}, {}>",
        role, data.columns, t.features,
        t.is_weightless() || t.is_dwn() ? "thermometer" : "quantised", t.features,
        t.is_weightless() ? t.weightless.thresholds : t.feature_bits));
  check_categories(data, role);
  if (t.task != task::classify) return check_targets(t, data, role);
  if (data.labels.size() != data.rows())
    throw error(fmt::format("the {} data needs a label for every row", role));
}

inline void check_weights(dataset const& data) {
  if (data.weights.empty()) return;
  if (data.weights.size() != data.rows() ||
      !std::ranges::all_of(data.weights, [](double w) { return std::isfinite(w) && w >= 0; }))
    throw error("the training data needs one finite weight of 0 or more a row, or none at all");
  if (std::ranges::max(data.weights) == 0) throw error("every training row has a weight of 0");
}

inline void check_training_data(topology const& t, dataset const& data) {
  check_rows(t, data, "training");
  check_weights(data);
  if (t.task != task::classify) return;
  if (t.is_tree() && data.class_names.size() != t.outputs())
    throw error(fmt::format(
        "the training data has {} classes, but the model has {}; check which column is the label, "
        "or set the tree's .outputs to {}",
        data.class_names.size(), t.outputs(), data.class_names.size()));
  if ((t.is_weightless() || t.is_dwn()) && data.class_names.size() != t.outputs())
    throw error(fmt::format(
        "the training data has {} classes, but the model has {}; check which column is the label, "
        "or change the number of classes in the model's type",
        data.class_names.size(), t.outputs()));
  if (data.class_names.size() != t.outputs())
    throw error(fmt::format(
        "the training data has {} classes, but the model's last layer has {} neurons; check which "
        "column is the label, or give that layer one neuron a class",
        data.class_names.size(), t.outputs()));
  for (std::uint32_t const label : data.labels)
    if (label >= t.outputs())
      throw error(fmt::format("the training data has the label {}, which names no class", label));
}

}  // namespace hardwire::train
