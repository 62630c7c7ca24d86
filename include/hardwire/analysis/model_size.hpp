#pragma once

#include <hardwire/circuit/cost.hpp>
#include <hardwire/model/saved_model.hpp>

#include <nlohmann/json.hpp>

#include <cstdint>
#include <optional>

namespace hardwire::analysis {

/// A model's size before and after its conversion to tables.
struct model_size {
  std::optional<std::uint64_t> parameters;       ///< Unset where no trainer recorded them.
  std::optional<std::uint64_t> parameter_bytes;  ///< At the 32 bits that each is trained in.
  std::uint64_t table_bytes = 0;
};

inline model_size size_of(saved_model const& model) {
  model_size size{.table_bytes = (cost_of(model.core.view()).table_bits + 7) / 8};
  auto const training = nlohmann::json::parse(model.training, nullptr, /*allow_exceptions=*/false);
  if (auto const found = training.find("parameters");
      found != training.end() && found->is_number_unsigned()) {
    size.parameters = found->get<std::uint64_t>();
    size.parameter_bytes = 4 * found->get<std::uint64_t>();
  }
  return size;
}

}  // namespace hardwire::analysis
