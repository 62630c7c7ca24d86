#pragma once

#include "support/random_circuit.hpp"

#include <hardwire/circuit/reference.hpp>
#include <hardwire/circuit/write_file.hpp>
#include <hardwire/io/model_file.hpp>
#include <hardwire/io/verilog.hpp>

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// What the fuzzers call, and the ordinary tests replay on corpus/. Each says whether the bytes were
// accepted. A refusal must be a hardwire::error: any other exception is a finding.
namespace hardwire::fuzz {

/// Whatever is accepted must be safe to run.
inline void run(saved_model const& model) {
  circuit const c = model.core.view();
  if (fault const found = find_fault(c)) throw std::logic_error(found.message);
  std::vector<std::uint16_t> codes(c.inputs, 0xffff);
  reference::values(c, codes);
  if (!model.encoder.inputs.empty())
    reference::encode(model.encoder.view(), std::vector(model.encoder.columns, 1.0F),
                      std::span(codes));
  std::vector<std::int32_t> outputs(c.outputs.size());
  reference::evaluate(c, codes, outputs);
  if (!model.decoder.layers.empty()) decode(model.decoder, outputs);
  if (c.decision != no_field && reference::predict(c, codes) >= class_names_of(model).size())
    std::abort();
}

/// The length chooses the options, so that every input is plain Verilog.
inline bool verilog(std::string_view bytes) try {
  io::verilog_params params;
  if (bytes.size() % 4 == 1) params = {.classes = 2, .signed_scores = true};
  if (bytes.size() % 4 == 2) params = {.input_bits = 2, .threshold = 1};
  run(io::import_verilog_text({"fuzz.v", std::string(bytes)}, params).model);
  return true;
} catch (error const&) {
  return false;
}

inline io::array_map sound_arrays(std::uint8_t seed) {
  saved_model model{.core = testing::random_circuit(seed, {.max_address_bits = 4}),
                    .encoder = {.columns = 2},
                    .categories = {{1, {"a", "b"}}},
                    .skipped_columns = {0}};
  circuit const c = model.core.view();
  for (std::uint32_t i = 0; i < c.inputs; ++i) model.encoder.add_input(i % 2, std::vector{0.5F}, 0);
  if (seed % 4 == 0) {
    auto const width = static_cast<std::uint32_t>(c.outputs.size());
    model.core.set_decision(no_field);
    model.decoder.layers = {{width, 1, activation::relu, std::vector(width, 1.0F), {0}}};
  }
  return io::detail::arrays_of(model);
}

/// Twelve bytes an edit: an array, what to do, a position, and a value.
inline void edit(io::array_map& arrays, std::string_view step) {
  auto const byte = [&](std::size_t i) { return std::size_t{static_cast<std::uint8_t>(step[i])}; };
  auto const chosen =
      std::next(arrays.begin(), static_cast<std::ptrdiff_t>(byte(0) % arrays.size()));
  std::size_t const position = byte(2) | byte(3) << 8;
  named_array& array = chosen->second;
  std::visit(
      [&]<class T>(std::vector<T>& values) {
        if (byte(1) % 8 == 7 && !array.shape.empty()) {
          array.shape[0] = position % 300;
          values.resize(io::detail::element_count(array.shape));
        } else if (!values.empty()) {
          T& value = values[position % values.size()];
          if constexpr (std::is_arithmetic_v<T>)
            std::memcpy(&value, &step[4], byte(1) % 2 == 0 ? 1 : sizeof value);
          else
            value = step.substr(4, byte(1) % 9);
        }
      },
      array.values);
  if (byte(1) == 255 && arrays.size() > 1) arrays.erase(chosen);
}

/// A whole file, or one .npy member, or else edits to the arrays of a sound model. Changed files
/// seldom pass the zip's CRC, so it is the edits that reach the checks on the circuit.
inline bool model_file(std::string_view bytes) try {
  if (bytes.starts_with("PK")) {
    auto const path =
        std::filesystem::temp_directory_path() / fmt::format("hardwire-fuzz-{}.npz", getpid());
    write_file(path, bytes);
    std::unique_ptr<char const, int (*)(char const*)> const remover(path.c_str(), unlink);
    run(io::load(path));
  } else if (bytes.starts_with(io::detail::npy_magic) || bytes.empty()) {
    io::detail::from_npy(bytes);
  } else {
    io::array_map arrays = sound_arrays(static_cast<std::uint8_t>(bytes[0]));
    for (bytes.remove_prefix(1); bytes.size() >= 12; bytes.remove_prefix(12)) edit(arrays, bytes);
    saved_model const model = io::detail::take_model(arrays);
    io::detail::require_sound(model, "fuzz.npz");
    run(model);
  }
  return true;
} catch (error const&) {
  return false;
}

}  // namespace hardwire::fuzz
