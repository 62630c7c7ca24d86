#pragma once

#include <hardwire/circuit/passes/with_encoder.hpp>
#include <hardwire/model/saved_model.hpp>

#include <cstdint>
#include <utility>
#include <vector>

namespace hardwire {

/// The model with its encoder inside its circuit. Its own encoder then only rounds each column that
/// is read to a word of `bits` bits. A text column's word is its category's number.
inline saved_model with_encoder(saved_model const& model, std::uint32_t bits) {
  std::vector<std::uint32_t> text_columns;
  text_columns.reserve(model.categories.size());
  for (auto const& text : model.categories)
    text_columns.push_back(static_cast<std::uint32_t>(text.first));
  raw_circuit raw = with_encoder(model.core.view(), model.encoder.view(), bits, text_columns);
  saved_model result = model;
  result.core = std::move(raw.core);
  result.encoder = std::move(raw.encoder);
  result.arrays.clear();  // The weights describe a circuit of other inputs.
  return result;
}

}  // namespace hardwire
