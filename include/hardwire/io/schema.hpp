#pragma once

#include <hardwire/data/dataset.hpp>
#include <hardwire/model/saved_model.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace hardwire::io {

/// The columns and classes that a model was trained on, which later data must be brought to.
struct schema {
  std::size_t columns = 0;
  std::vector<std::string> column_names;      ///< Empty where the training data had none.
  std::string label_name;                     ///< Likewise.
  std::optional<std::size_t> label_position;  ///< Feature columns before the label; unset, all.
  std::vector<std::string> class_names;
};

inline schema schema_of(dataset const& data) {
  return {data.columns, data.column_names, data.label_name, data.label_position, data.class_names};
}

inline schema schema_of(saved_model const& model) {
  return {model.encoder.columns, model.column_names, model.label_name, model.label_position,
          class_names_of(model)};
}

}  // namespace hardwire::io
