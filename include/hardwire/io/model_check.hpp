#pragma once

#include <hardwire/circuit/encoder_fault.hpp>
#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/fault.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/model/saved_model.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>
#include <set>
#include <string>

namespace hardwire::io {

inline constexpr std::size_t max_columns = std::size_t{1} << 20;

namespace detail {

inline char const* saved_encoder_fault(owned_encoder const& e, circuit const& c) {
  if (e == owned_encoder{}) return nullptr;
  if (e.columns > max_columns) return "the encoder reads more than 1,048,576 columns";
  if (char const* const message = encoder_fault(e.view(), c)) return message;
  for (std::size_t i = 0; i < e.inputs.size(); ++i)
    if (e.inputs[i].threshold_count > c.fields[i].highest())
      return "an input has more thresholds than its bits can count";
  // Those that no input uses are exported too.
  return std::ranges::any_of(e.thresholds, is_nan) ? "a threshold is not a number" : nullptr;
}

inline char const* names_fault(saved_model const& model) {
  if (!model.column_names.empty() && model.column_names.size() != model.encoder.columns)
    return "there is not one name a column";
  if (model.label_position > model.encoder.columns) return "the label lies past the last column";
  auto const& classes = model.class_names;
  if (!classes.empty() && classes.size() < class_count(model.core.view()))
    return "a class has no name";
  if (std::set(classes.begin(), classes.end()).size() != classes.size())
    return "two classes have the same name";
  // Predictions are printed one a line.
  for (std::string const& name : classes)
    if (std::ranges::any_of(name, is_control)) return "a class name holds a control character";
  return nullptr;
}

inline char const* decoder_fault(saved_model const& model) {
  circuit const c = model.core.view();
  float_decoder const& d = model.decoder;
  if (d.layers.empty()) return d.rebuilds_input ? "an autoencoder has no decoder" : nullptr;
  if (c.decision != no_field) return "there is both a class and a decoder";
  auto const is_finite = [](float value) { return std::isfinite(value); };
  for (std::size_t width = c.outputs.size(); dense_layer const& layer : d.layers) {
    if (layer.inputs != width) return "a decoder layer does not take what comes before it";
    if (layer.outputs == 0 || layer.outputs > max_columns)
      return "a decoder layer does not have 1 to 1,048,576 outputs";
    if (layer.weights.size() != width * layer.outputs || layer.biases.size() != layer.outputs)
      return "a decoder layer has the wrong count of weights or biases";
    if (layer.kind > activation::sigmoid) return "a decoder's activation is of no known kind";
    if (!std::ranges::all_of(layer.weights, is_finite) ||
        !std::ranges::all_of(layer.biases, is_finite))
      return "a decoder's weight is not a finite number";
    width = layer.outputs;
  }
  if (d.rebuilds_input && decoded_width(d) != model.encoder.columns)
    return "an autoencoder does not give one value a column";
  return nullptr;
}

inline char const* targets_fault(saved_model const& model) {
  std::size_t const count = decoded_width(model.decoder);
  if (!model.target_names.empty() && model.target_names.size() != count)
    return "there is not one target name a decoded value";
  if (model.target_positions.empty()) return nullptr;
  std::set const places(model.target_positions.begin(), model.target_positions.end());
  if (model.target_positions.size() != count || places.size() != count ||
      *places.rbegin() >= model.encoder.columns + count)
    return "the targets do not each have a place among the columns";
  return nullptr;
}

inline char const* columns_fault(saved_model const& model) {
  for (auto const& [column, names] : model.categories) {
    if (column >= model.encoder.columns) return "a text column does not exist";
    if (std::set(names.begin(), names.end()).size() != names.size())
      return "a column has the same category twice";
  }
  auto const& skipped = model.skipped_columns;
  std::size_t const answers = std::max<std::size_t>(1, model.target_names.size());
  if (std::ranges::adjacent_find(skipped, std::greater_equal{}) != skipped.end() ||
      (!skipped.empty() && skipped.back() >= model.encoder.columns + answers + skipped.size()))
    return "the skipped columns do not each have a place in the file";
  return nullptr;
}

/// Throws, naming `path`, unless the circuit is well formed and the rest agrees with it.
inline void require_sound(saved_model const& model, std::filesystem::path const& path) {
  fault found = find_fault(model.core.view());
  if (!found) found.message = saved_encoder_fault(model.encoder, model.core.view());
  if (!found) found.message = names_fault(model);
  if (!found) found.message = decoder_fault(model);
  if (!found) found.message = targets_fault(model);
  if (!found) found.message = columns_fault(model);
  if (found)
    throw error(
        fmt::format("{}: the model is corrupt: {}{}", path.string(), found.message,
                    found.field == no_field ? "" : fmt::format(" (field {})", found.field)));
}

}  // namespace detail
}  // namespace hardwire::io
