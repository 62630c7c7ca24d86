#pragma once

#include <hardwire/data/dataset.hpp>
#include <hardwire/model/saved_model.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace hardwire::io {

/// The columns, classes and targets that a model was trained on, which later data must be brought
/// to.
struct schema {
  std::size_t columns = 0;
  std::vector<std::string> column_names;      ///< Empty where the training data had none.
  std::string label_name;                     ///< Likewise.
  std::optional<std::size_t> label_position;  ///< Feature columns before the label; unset, all.
  std::vector<std::string> class_names;
  std::vector<std::string> target_names;      ///< Of a regression.
  std::vector<std::size_t> target_positions;  ///< Among features and targets; empty, the last.
  category_map categories{};
  std::vector<std::size_t> skipped_columns{};  ///< Where the training file had others, from 0.
  bool has_column_order = true;                ///< Otherwise columns are matched by name alone.
};

inline schema schema_of(dataset const& data) {
  return {data.columns,         data.column_names,    data.label_name,       data.label_position,
          data.class_names,     data.target_names,    data.target_positions, data.categories,
          data.skipped_columns, data.has_column_order};
}

inline schema schema_of(saved_model const& model) {
  return {model.encoder.columns,
          model.column_names,
          model.label_name,
          model.label_position,
          class_names_of(model),
          model.decoder.rebuilds_input ? std::vector<std::string>() : value_names_of(model),
          model.target_positions,
          model.categories,
          model.skipped_columns,
          model.has_column_order};
}

}  // namespace hardwire::io
