#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/model_check.hpp>
#include <hardwire/io/npz.hpp>
#include <hardwire/model/saved_model.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

// docs/files.md describes each array.
namespace hardwire::io {

/// Rises when a reader that ignored something new would give other answers.
inline constexpr std::uint32_t model_format_version = 1;

namespace detail {

inline constexpr std::string_view extra_prefix = "extra/";
inline constexpr std::size_t field_columns = 4;
inline constexpr std::size_t stage_columns = 3;
inline constexpr std::size_t rule_columns = 3;

template <class T>
named_array scalar_array(T value) {
  return {{}, std::vector<T>{std::move(value)}};
}

template <class Range>
named_array list_array(Range const& values) {
  return {{values.size()}, std::vector(values.begin(), values.end())};
}

inline named_array table_array(std::vector<std::uint32_t> values, std::size_t columns) {
  return {{values.size() / columns, columns}, std::move(values)};
}

/// Moves an array's values out. With `columns`, it must be a table that wide.
template <class T>
std::vector<T> take(array_map& arrays, std::string const& name, std::size_t columns = 0) {
  auto const found = arrays.find(name);
  if (found == arrays.end()) throw error(fmt::format("the array \"{}\" is missing", name));
  auto const& shape = found->second.shape;
  auto* const values = std::get_if<std::vector<T>>(&found->second.values);
  if (values == nullptr ||
      (columns == 0 ? shape.size() > 1 : shape.size() != 2 || shape[1] != columns))
    throw error(fmt::format("the array \"{}\" has the wrong type or shape", name));
  return std::move(*values);
}

template <class T>
T take_scalar(array_map& arrays, std::string const& name) {
  std::vector<T> values = take<T>(arrays, name);
  if (values.size() != 1) throw error(fmt::format("the array \"{}\" is not one value", name));
  return std::move(values[0]);
}

/// A number too large for the enumeration stays unknown to it, where a cast would wrap.
template <class Kind>
Kind kind_of(std::uint32_t number) {
  return static_cast<Kind>(std::min<std::uint32_t>(number, 255));
}

inline void put_circuit(array_map& arrays, circuit const& c) {
  std::vector<std::uint32_t> fields;
  for (field const& f : c.fields)
    fields.insert(fields.end(), {f.bits, f.is_signed ? 1U : 0U, f.operand_count, f.word_count});
  std::vector<std::uint32_t> stages;
  std::vector<std::string> names;
  for (stage const& s : c.stages) {
    stages.insert(stages.end(), {static_cast<std::uint32_t>(s.kind), s.layer, s.field_count});
    names.emplace_back(s.label());
  }
  arrays["inputs"] = scalar_array(c.inputs);
  arrays["fields"] = table_array(std::move(fields), field_columns);
  arrays["stages"] = table_array(std::move(stages), stage_columns);
  arrays["stage_names"] = list_array(names);
  arrays["operands"] = list_array(c.operands);
  arrays["words"] = list_array(c.words);
  arrays["outputs"] = list_array(c.outputs);
  arrays["decision"] = scalar_array(c.decision);
}

inline owned_circuit take_circuit(array_map& arrays) {
  auto const inputs = take_scalar<std::uint32_t>(arrays, "inputs");
  auto const field_rows = take<std::uint32_t>(arrays, "fields", field_columns);
  std::vector<field> fields;
  for (field last; fields.size() * field_columns < field_rows.size(); fields.push_back(last)) {
    std::uint32_t const* const row = &field_rows[fields.size() * field_columns];
    if (row[1] > 1) throw error("a field is neither signed nor unsigned");
    last = {.bits = row[0],
            .is_signed = row[1] == 1,
            .first_operand = last.first_operand + last.operand_count,
            .operand_count = row[2],
            .first_word = last.first_word + last.word_count,
            .word_count = row[3]};
  }
  auto const stage_rows = take<std::uint32_t>(arrays, "stages", stage_columns);
  auto const names = take<std::string>(arrays, "stage_names");
  if (names.size() * stage_columns != stage_rows.size())
    throw error("there is not one name a stage");
  std::vector<stage> stages;
  for (std::string const& name : names) {
    std::uint32_t const* const row = &stage_rows[stages.size() * stage_columns];
    stage s{.kind = static_cast<stage_kind>(row[0]),
            .layer = row[1],
            .first_field = stages.empty() ? inputs : stages.back().end_field(),
            .field_count = row[2]};
    name.copy(s.name, sizeof s.name);
    stages.push_back(s);
  }
  auto const operands = take<std::uint32_t>(arrays, "operands");
  auto const words = take<std::uint64_t>(arrays, "words");
  auto const outputs = take<std::uint32_t>(arrays, "outputs");
  return owned_circuit({inputs, fields, stages, operands, words, outputs,
                        take_scalar<std::uint32_t>(arrays, "decision")});
}

inline void put_encoder(array_map& arrays, owned_encoder const& e) {
  std::vector<std::uint32_t> rules;
  std::vector<float> fills;
  for (input_rule const& rule : e.inputs) {
    rules.insert(rules.end(), {rule.column, rule.first_threshold, rule.threshold_count});
    fills.push_back(rule.fill);
  }
  arrays["columns"] = scalar_array(e.columns);
  arrays["input_rules"] = table_array(std::move(rules), rule_columns);
  arrays["input_fills"] = list_array(fills);
  arrays["thresholds"] = list_array(e.thresholds);
  if (e.scaling != row_scaling::none)
    arrays["row_scaling"] = scalar_array(static_cast<std::uint32_t>(e.scaling));
}

inline owned_encoder take_encoder(array_map& arrays) {
  owned_encoder e{.columns = take_scalar<std::uint32_t>(arrays, "columns"),
                  .thresholds = take<float>(arrays, "thresholds")};
  auto const rules = take<std::uint32_t>(arrays, "input_rules", rule_columns);
  auto const fills = take<float>(arrays, "input_fills");
  if (fills.size() * rule_columns != rules.size())
    throw error("there is not one fill value an input");
  for (float const fill : fills) {
    std::uint32_t const* const row = &rules[e.inputs.size() * rule_columns];
    e.inputs.push_back({row[0], row[1], row[2], fill});
  }
  if (arrays.contains("row_scaling"))
    e.scaling = kind_of<row_scaling>(take_scalar<std::uint32_t>(arrays, "row_scaling"));
  return e;
}

inline void put_decoder(array_map& arrays, saved_model const& model) {
  if (model.decoder.layers.empty()) return;
  std::vector<std::uint32_t> kinds;
  for (dense_layer const& layer : model.decoder.layers) {
    arrays[fmt::format("decoder_weights_{}", kinds.size())] = {{layer.outputs, layer.inputs},
                                                               layer.weights};
    arrays[fmt::format("decoder_biases_{}", kinds.size())] = list_array(layer.biases);
    kinds.push_back(static_cast<std::uint32_t>(layer.kind));
  }
  arrays["decoder_activations"] = list_array(kinds);
  arrays["rebuilds_input"] = scalar_array(model.decoder.rebuilds_input ? 1U : 0U);
  arrays["target_names"] = list_array(model.target_names);
  arrays["target_positions"] = list_array(
      std::vector<std::uint32_t>(model.target_positions.begin(), model.target_positions.end()));
}

inline void take_decoder(array_map& arrays, saved_model& model) {
  if (!arrays.contains("decoder_activations") && !arrays.contains("rebuilds_input")) return;
  auto& layers = model.decoder.layers;
  auto width = static_cast<std::uint32_t>(model.core.view().outputs.size());
  for (std::uint32_t const kind : take<std::uint32_t>(arrays, "decoder_activations")) {
    dense_layer layer{
        .inputs = width,
        .kind = kind_of<activation>(kind),
        .weights = take<float>(arrays, fmt::format("decoder_weights_{}", layers.size()), width),
        .biases = take<float>(arrays, fmt::format("decoder_biases_{}", layers.size()))};
    width = layer.outputs = static_cast<std::uint32_t>(layer.biases.size());
    layers.push_back(std::move(layer));
  }
  auto const rebuilds = take_scalar<std::uint32_t>(arrays, "rebuilds_input");
  if (rebuilds > 1) throw error("rebuilds_input is neither 0 nor 1");
  model.decoder.rebuilds_input = rebuilds == 1;
  model.target_names = take<std::string>(arrays, "target_names");
  auto const positions = take<std::uint32_t>(arrays, "target_positions");
  model.target_positions.assign(positions.begin(), positions.end());
}

inline void put_columns(array_map& arrays, saved_model const& model) {
  if (!model.skipped_columns.empty())
    arrays["skipped_columns"] = list_array(
        std::vector<std::uint32_t>(model.skipped_columns.begin(), model.skipped_columns.end()));
  if (model.categories.empty()) return;
  std::vector<std::uint32_t> columns;
  for (auto const& [column, names] : model.categories) {
    columns.push_back(static_cast<std::uint32_t>(column));
    arrays[fmt::format("categories_{}", column)] = list_array(names);
  }
  arrays["text_columns"] = list_array(columns);
}

inline void take_columns(array_map& arrays, saved_model& model) {
  if (arrays.contains("skipped_columns"))
    for (std::uint32_t const place : take<std::uint32_t>(arrays, "skipped_columns"))
      model.skipped_columns.push_back(place);
  if (!arrays.contains("text_columns")) return;
  for (std::uint32_t const column : take<std::uint32_t>(arrays, "text_columns"))
    if (!model.categories
             .emplace(column, take<std::string>(arrays, fmt::format("categories_{}", column)))
             .second)
      throw error("a text column is listed twice");
}

inline array_map arrays_of(saved_model const& model) {
  array_map arrays;
  arrays["format_version"] = scalar_array(model_format_version);
  arrays["name"] = scalar_array(model.name);
  put_circuit(arrays, model.core.view());
  put_encoder(arrays, model.encoder);
  put_decoder(arrays, model);
  put_columns(arrays, model);
  arrays["column_names"] = list_array(model.column_names);
  arrays["label_name"] = scalar_array(model.label_name);
  if (model.label_position)
    arrays["label_position"] = scalar_array(static_cast<std::uint32_t>(*model.label_position));
  if (!model.has_column_order) arrays["has_column_order"] = scalar_array(std::uint32_t{0});
  arrays["class_names"] = list_array(model.class_names);
  arrays["training"] = scalar_array(model.training);
  for (auto const& [name, array] : model.arrays) arrays[std::string(extra_prefix) + name] = array;
  return arrays;
}

inline saved_model take_model(array_map& arrays) {
  saved_model model{.name = take_scalar<std::string>(arrays, "name"),
                    .core = take_circuit(arrays),
                    .encoder = take_encoder(arrays),
                    .column_names = take<std::string>(arrays, "column_names"),
                    .label_name = take_scalar<std::string>(arrays, "label_name"),
                    .class_names = take<std::string>(arrays, "class_names"),
                    .training = take_scalar<std::string>(arrays, "training")};
  if (arrays.contains("label_position"))
    model.label_position = take_scalar<std::uint32_t>(arrays, "label_position");
  if (arrays.contains("has_column_order"))
    model.has_column_order = take_scalar<std::uint32_t>(arrays, "has_column_order") != 0;
  take_decoder(arrays, model);
  take_columns(arrays, model);
  for (auto& [name, array] : arrays)
    if (name.starts_with(extra_prefix))
      model.arrays.emplace(name.substr(extra_prefix.size()), std::move(array));
  return model;
}

}  // namespace detail

/// Writes a model file, whole or not at all. A model that `load` would refuse is not written.
inline void save(saved_model const& model, std::filesystem::path const& path) {
  detail::require_sound(model, path);
  write_npz(path, detail::arrays_of(model));
}

/// Reads and checks a model file: what it returns is safe to give to any back end.
inline saved_model load(std::filesystem::path const& path) {
  array_map arrays = read_npz(path);
  if (!arrays.contains("format_version"))
    throw error(path.string() + ": not a hardwire model file: it has no format_version");
  saved_model model;
  std::uint32_t version = 0;
  try {
    version = detail::take_scalar<std::uint32_t>(arrays, "format_version");
    if (version == 0) throw error("there is no format version 0");
    if (version <= model_format_version) model = detail::take_model(arrays);
  } catch (error const& e) {
    throw error(fmt::format("{}: the model is corrupt: {}", path.string(), e.what()));
  }
  if (version > model_format_version)
    throw error(fmt::format(
        "{}: its format version is {}, newer than the {} that this hardwire reads; update hardwire",
        path.string(), version, model_format_version));
  detail::require_sound(model, path);
  return model;
}

}  // namespace hardwire::io
