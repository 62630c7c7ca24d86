#pragma once

#include "engine.hpp"

#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/liveness.hpp>
#include <hardwire/cpu/loaded.hpp>
#include <hardwire/io/read_dataset.hpp>
#include <hardwire/model/saved_model.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

// From a data file to a model's answers, for `eval`, `predict` and `bench`.
namespace hardwire::tools {

/// A model that loaded gives the engine no reason to refuse, but a refusal must not pass as zeros.
inline void require_ok(cpu::status status) {
  if (status != cpu::status::ok)
    throw error(fmt::format("the engine refused the model (status {})", static_cast<int>(status)));
}

/// Calls `body` with a value of the narrowest type that holds the circuit's input codes.
void with_code_type(circuit const& c, std::invocable<std::uint8_t> auto body) {
  if (std::ranges::all_of(c.fields.first(c.inputs), [](field const& f) { return f.bits <= 8; }))
    body(std::uint8_t{});
  else
    body(std::uint16_t{});
}

/// The encoder would round and clamp raw features into codes, and the answers would mean nothing.
inline void require_codes(circuit const& c, dataset const& data, std::string const& path,
                          std::size_t rows_before = 0) {
  for (std::size_t i = 0; i < data.values.size(); ++i) {
    float const value = data.values[i];
    auto const highest = static_cast<float>(c.fields[i % data.columns % c.inputs].highest());
    bool const is_a_code = value >= 0 && value <= highest && value == std::floor(value);
    if (!is_a_code)
      throw error(fmt::format(
          "{}: feature {} of row {} is {}, not a code from 0 to {}; an imported network has no "
          "quantiser, so put the features through its own first",
          path, i % data.columns + 1, rows_before + i / data.columns + 1,
          is_nan(value) ? "missing" : fmt::to_string(value), highest));
  }
}

inline io::schema raw_schema_of(saved_model const& model) {
  if (model.encoder.inputs.empty())
    throw error("the model has no encoder for raw columns; give it input words with predict --hex");
  return io::schema_of(model);
}

inline void report_unseen_categories(io::reading_report const& report) {
  if (report.unseen_categories > 0)
    fmt::print(stderr, "{} cells count as missing: the model never saw their category\n",
               report.unseen_categories);
}

inline dataset read_rows_for(saved_model const& model, std::string const& path,
                             io::dataset_params params = {}) {
  io::reading_report report;
  params.report = &report;
  dataset data = io::read_dataset(path, raw_schema_of(model), params);
  if (model.arrays.contains(columns_are_codes)) require_codes(model.core.view(), data, path);
  report_unseen_categories(report);
  return data;
}

using row_visitor = std::function<void(dataset const&)>;

/// Likewise, some rows at a time.
inline void stream_rows_for(saved_model const& model, std::string const& path,
                            io::dataset_params params, row_visitor const& visit) {
  io::reading_report report;
  params.report = &report;
  std::size_t rows = 0;
  io::for_each_batch(path, raw_schema_of(model), params, [&](dataset const& batch) {
    if (model.arrays.contains(columns_are_codes))
      require_codes(model.core.view(), batch, path, rows);
    rows += batch.rows();
    visit(batch);
  });
  report_unseen_categories(report);
}

/// Calls `body(codes, rows)` on each batch of the data, in order. Inputs that the model's circuit
/// does not read have arbitrary codes.
template <class Body>
void for_each_batch(saved_model const& model, dataset const& data, Body body) {
  circuit const c = model.core.view();
  auto const widest =
      std::max<std::size_t>({c.inputs, c.outputs.size(), decoded_width(model.decoder)});
  // Whole blocks of the engine, whose codes are still in cache when it reads them.
  std::size_t const batch = std::bit_floor(std::clamp<std::size_t>(
      (1 << 22) / widest, 1, std::clamp<std::size_t>((1 << 18) / widest, 512, 4096)));
  simd_encoder const coder(model.encoder.view(), live_bits(c).span());
  with_code_type(c, [&]<class Code>(Code) {
    std::vector<Code> codes;
    for (std::size_t first = 0; first < data.rows(); first += batch) {
      std::size_t const rows = std::min(batch, data.rows() - first);
      codes.resize(rows * c.inputs);
      require_ok(coder.encode(
          std::span(data.values).subspan(first * data.columns, rows * data.columns), codes));
      body(codes, rows);
    }
  });
}

/// Calls `body(outputs)` with the circuit's row-major outputs for each batch, in order.
template <class Body>
void for_each_outputs(saved_model const& model, simd_engine const& engine, dataset const& data,
                      Body body) {
  std::vector<std::int32_t> outputs;
  for_each_batch(model, data, [&](auto const& codes, std::size_t rows) {
    outputs.resize(rows * model.core.view().outputs.size());
    require_ok(engine.evaluate(codes, outputs));
    body(std::span<std::int32_t const>(outputs));
  });
}

template <class Body>
void for_each_outputs(saved_model const& model, dataset const& data, Body body) {
  for_each_outputs(model, simd_engine(model.core.view()), data, body);
}

inline bool gives_values(saved_model const& model) { return !model.decoder.layers.empty(); }

/// Likewise with the decoded values: an autoencoder's in the units of their own row.
template <class Body>
void for_each_values(saved_model const& model, simd_engine const& engine, dataset const& data,
                     Body body) {
  std::size_t row = 0;
  for_each_outputs(model, engine, data, [&](std::span<std::int32_t const> outputs) {
    std::vector<float> values = decode(model.decoder, outputs);
    if (model.decoder.rebuilds_input)
      for (std::size_t first = 0; first < values.size(); first += data.columns) {
        float const scale = row_scale(model.encoder.scaling, data.row(row++));
        for (float& value : std::span(values).subspan(first, data.columns)) value /= scale;
      }
    body(std::span<float const>(values));
  });
}

template <class Body>
void for_each_values(saved_model const& model, dataset const& data, Body body) {
  for_each_values(model, simd_engine(model.core.view()), data, body);
}

inline void require_decision(saved_model const& model) {
  if (model.core.view().decision == no_field)
    throw error(fmt::format("the model decides no class; {}predict --scores prints its outputs",
                            model.arrays.contains(columns_are_codes)
                                ? "import it with --classes or --threshold for one, or "
                                : ""));
}

inline std::vector<std::uint32_t> predict_rows(saved_model const& model, simd_engine const& engine,
                                               dataset const& data) {
  std::vector<std::uint32_t> classes(data.rows());
  std::size_t first = 0;
  for_each_batch(model, data, [&](auto const& codes, std::size_t rows) {
    require_ok(engine.predict(codes, std::span(classes).subspan(first, rows)));
    first += rows;
  });
  return classes;
}

inline std::vector<std::uint32_t> predict_rows(saved_model const& model, dataset const& data) {
  return predict_rows(model, simd_engine(model.core.view()), data);
}

}  // namespace hardwire::tools
