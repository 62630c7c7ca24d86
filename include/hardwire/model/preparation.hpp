#pragma once

#include <cstdint>
#include <string_view>

namespace hardwire {

enum class text_columns : std::uint8_t {
  encode,  ///< Each becomes one feature: the number of its category.
  drop,
};

/// How the classes of a fit's training rows are brought to one size.
enum class balance : std::uint8_t {
  none,
  oversample,   ///< Repeats rows of the smaller classes.
  undersample,  ///< Leaves out rows of the larger classes.
  adasyn,       ///< Makes new rows of the smaller classes, most where they border on others.
};

constexpr std::string_view name_of(text_columns text) {
  return text == text_columns::encode ? "encode" : "drop";
}

constexpr std::string_view name_of(balance method) {
  if (method == balance::none) return "none";
  if (method == balance::adasyn) return "adasyn";
  return method == balance::oversample ? "oversample" : "undersample";
}

/// How a file becomes training and test rows. A model type may carry its own, beside its recipe:
///
///     static constexpr hardwire::preparation preparation{.drop = "id", .deduplicate = true};
///
/// A column is given by its name, its position from 1, "first" or "last"; a list, with commas.
struct preparation {
  /// The class column, one-hot columns, or a regressor's targets. By default the one called label,
  /// class, target or the like, else the last.
  std::string_view label{};
  /// The only columns to use, in the order that the file has them. By default, all.
  std::string_view features{};
  std::string_view drop{};
  /// Columns to use although they look like a row number, free text or the label restated.
  std::string_view keep{};
  /// A column that says how much each row counts in training.
  std::string_view weights{};
  text_columns text = text_columns::encode;
  /// Leaves out malformed rows and counts them, where the first would have been an error.
  bool cull = false;
  /// Keeps one of the rows that have the same features and answer.
  bool deduplicate = false;
  hardwire::balance balance = hardwire::balance::none;
  /// The share of each class that is held out as the test set, up to 0.5.
  float test_share = 0;
  /// The sizes that the test set's classes are cut to, in their sorted order, as "2:1".
  std::string_view test_ratio{};
  /// Chooses the test rows. Neither the columns that are dropped nor the training seed do.
  std::uint64_t split_seed = 1;
};

template <class Model>
inline constexpr preparation preparation_of{};

template <class Model>
  requires requires { Model::preparation; }
inline constexpr preparation preparation_of<Model> = Model::preparation;

}  // namespace hardwire
