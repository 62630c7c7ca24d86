#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace hardwire {

/// For each text column, its categories. A cell's value is its category's place in the list.
using category_map = std::map<std::size_t, std::vector<std::string>>;

/// Rows of raw features in memory, with their classes or their targets.
struct dataset {
  std::size_t columns = 0;
  std::vector<float> values;          ///< Row-major. NaN is a missing cell.
  std::vector<std::uint32_t> labels;  ///< An index into `class_names` a row; empty if unlabelled.
  std::vector<std::string> column_names;  ///< Empty where the source had none.
  std::string label_name;                 ///< Likewise.
  std::vector<std::string> class_names;
  std::optional<std::size_t> label_position;  ///< Feature columns before the label, in its file.
  std::vector<float> targets;  ///< For regression: row-major, one value a target name; or empty.
  std::vector<std::string> target_names;
  std::vector<std::size_t> target_positions;  ///< Among the features and targets of its file.
  std::vector<double> weights{};  ///< How much each row counts in training; empty where all alike.
  category_map categories{};
  std::vector<std::size_t> skipped_columns{};  ///< The places of its file's other columns, from 0.
  /// False where the columns are sorted by name, so that no file can be matched by position.
  bool has_column_order = true;

  std::size_t rows() const { return columns == 0 ? 0 : values.size() / columns; }
  std::span<float const> row(std::size_t index) const {
    return {values.data() + index * columns, columns};
  }
  std::span<float const> targets_of(std::size_t index) const {
    return {targets.data() + index * target_names.size(), target_names.size()};
  }
};

}  // namespace hardwire
