#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/train/tile.hpp>

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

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
}

/// Throws unless the data is labelled and has the model's features. `role` names it in the message.
inline void check_rows(topology const& t, dataset const& data, std::string_view role) {
  if (data.rows() == 0) throw error(fmt::format("the {} data has no rows", role));
  if (data.rows() > max_rows)
    throw error(fmt::format("the {} data has more than 4,000,000,000 rows", role));
  if (data.columns != t.features)
    throw error(fmt::format(
        "the {} data has {} feature columns, but the model takes {}; change the data or the "
        "model's quantised<{}, {}>",
        role, data.columns, t.features, t.features, t.feature_bits));
  if (data.labels.size() != data.rows())
    throw error(fmt::format("the {} data needs a label for every row", role));
}

inline void check_training_data(topology const& t, dataset const& data) {
  check_rows(t, data, "training");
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
