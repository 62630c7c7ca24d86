#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/circuit/owned_circuit.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace hardwire {

/// An array in row-major order that travels with a model.
struct named_array {
  std::vector<std::size_t> shape;
  std::variant<std::vector<std::int32_t>, std::vector<std::uint32_t>, std::vector<float>> values;

  bool operator==(named_array const&) const = default;
};

/// All that a model file holds.
struct saved_model {
  std::string name;
  owned_circuit core;
  owned_encoder encoder;
  std::vector<std::string> column_names;  ///< Empty where the training data had none.
  std::string label_name;                 ///< Likewise.
  std::vector<std::string> class_names;
  std::map<std::string, named_array> arrays;  ///< Such as the trained weights.
  /// How it was trained, as a JSON object.
  std::string training = "{}";
};

}  // namespace hardwire
