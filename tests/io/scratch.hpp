#pragma once

#include "support/catch.hpp"
#include "support/random_circuit.hpp"

#include <hardwire/circuit/write_file.hpp>
#include <hardwire/model/saved_model.hpp>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <string>

namespace hardwire::testing {

/// A folder that lasts as long as this object.
struct scratch_folder {
  std::filesystem::path path = std::filesystem::temp_directory_path() /
                               ("hardwire-test-" + std::to_string(std::random_device{}()));

  scratch_folder() { std::filesystem::create_directory(path); }
  scratch_folder(scratch_folder const&) = delete;
  scratch_folder& operator=(scratch_folder const&) = delete;
  ~scratch_folder() { std::filesystem::remove_all(path); }

  std::filesystem::path put(std::string const& name, std::string_view bytes) const {
    write_file(path / name, bytes);
    return path / name;
  }
};

inline std::string bytes_of(std::filesystem::path const& path) {
  std::string bytes(std::filesystem::file_size(path), '\0');
  std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

inline saved_model random_model(std::uint64_t seed) {
  saved_model model{.name = "model " + std::to_string(seed),
                    .core = random_circuit(seed, {.max_address_bits = 8}),
                    .encoder = {.columns = 3},
                    .column_names = {"a", "", "caf\xE9"},
                    .label_name = "kind",
                    .arrays = {{"weights", {{2, 1}, std::vector<float>{1.5F, -2}}}},
                    .training = R"({"epochs":3})",
                    .label_position = seed % 4};
  generator random{seed};
  for (std::uint32_t i = 0; i < model.core.view().inputs; ++i)
    model.encoder.add_input(i % 3, std::vector{random.unit()}, static_cast<float>(i) / 7);
  for (std::uint32_t i = 0; i < class_count(model.core.view()); ++i)
    model.class_names.push_back("class " + std::to_string(i));
  return model;
}

/// Its values are the sum of the circuit's outputs plus a half, and twice that.
inline saved_model random_regression(std::uint64_t seed) {
  saved_model model = random_model(seed);
  model.core.set_decision(no_field);
  model.class_names.clear();
  model.encoder.scaling = row_scaling::power_of_two_sum;
  auto const outputs = static_cast<std::uint32_t>(model.core.view().outputs.size());
  model.decoder.layers = {{outputs, 1, activation::relu, std::vector(outputs, 1.0F), {0.5F}},
                          {1, 2, activation::none, {1, 2}, {0, 0}}};
  model.target_names = {"once", "twice"};
  model.target_positions = {4, 0};
  return model;
}

}  // namespace hardwire::testing

namespace hw = hardwire;
using hardwire::testing::scratch_folder;
using strings = std::vector<std::string>;
