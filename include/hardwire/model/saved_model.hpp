#pragma once

#include <hardwire/circuit/decision.hpp>
#include <hardwire/circuit/decoder.hpp>
#include <hardwire/circuit/encoder.hpp>
#include <hardwire/circuit/owned_circuit.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace hardwire {

/// An array in row-major order that travels with a model. An empty shape is one value.
struct named_array {
  std::vector<std::size_t> shape;
  std::variant<std::vector<std::int32_t>, std::vector<std::uint32_t>, std::vector<float>,
               std::vector<std::uint8_t>, std::vector<std::int64_t>, std::vector<std::uint64_t>,
               std::vector<double>, std::vector<std::string>>
      values;

  bool operator==(named_array const&) const = default;
};

/// All that a model file holds.
struct saved_model {
  std::string name;
  owned_circuit core;
  owned_encoder encoder;                  ///< Empty where the model takes input codes alone.
  std::vector<std::string> column_names;  ///< Empty where the training data had none.
  std::string label_name;                 ///< Likewise.
  std::vector<std::string> class_names;   ///< Empty where the classes are known by number alone.
  std::map<std::string, named_array> arrays;  ///< Such as the trained weights.
  /// How it was trained, as a JSON object.
  std::string training = "{}";
  /// Feature columns before the label, in a file with no header. Unset, the label is last.
  std::optional<std::size_t> label_position;
  float_decoder decoder;                  ///< Empty where the circuit's outputs are the answer.
  std::vector<std::string> target_names;  ///< Of the decoded values; none for an autoencoder.
  /// Where the targets stand among the columns of a file with no header. Empty, they are last.
  std::vector<std::size_t> target_positions;
  /// For each text column, its categories. A cell's raw value is its category's place in the list.
  std::map<std::size_t, std::vector<std::string>> categories{};
  /// The places, from 0, of the training file's columns that were neither features nor answers.
  std::vector<std::size_t> skipped_columns{};
  /// False where the columns are sorted by name, so that no file can be matched by position.
  bool has_column_order = true;
};

/// A model with an array of this name has no quantiser: its columns must hold input codes.
inline constexpr char const* columns_are_codes = "columns_are_codes";

/// How many values a circuit's decision can take; 0 where it has none.
constexpr std::uint32_t class_count(circuit const& c) {
  if (c.decision == no_field) return 0;
  field const& decision = c.fields[c.decision];
  return detail::is_of_kind(c, c.decision, stage_kind::argmax) ? decision.operand_count
                                                               : 1U << decision.bits;
}

/// A name for every value of the decision: its number, where the model has no other.
inline std::vector<std::string> class_names_of(saved_model const& model) {
  std::vector<std::string> names = model.class_names;
  for (std::size_t const count = class_count(model.core.view()); names.size() < count;)
    names.push_back(std::to_string(names.size()));
  return names;
}

/// The names of `count` values that came with none: target, or target_1, target_2 and so on.
inline std::vector<std::string> numbered_names(std::string const& stem, std::size_t count) {
  if (count == 1) return {stem};
  std::vector<std::string> names;
  while (names.size() < count) names.push_back(stem + '_' + std::to_string(names.size() + 1));
  return names;
}

/// A name for every value that the decoder gives.
inline std::vector<std::string> value_names_of(saved_model const& model) {
  bool const rebuilds = model.decoder.rebuilds_input;
  auto const& names = rebuilds ? model.column_names : model.target_names;
  if (!names.empty()) return names;
  return numbered_names(rebuilds ? "column" : "target", decoded_width(model.decoder));
}

}  // namespace hardwire
