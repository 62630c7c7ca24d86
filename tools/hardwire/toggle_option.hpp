#pragma once

#include "commands.hpp"
#include "data_codes.hpp"

#include <hardwire/circuit/luts/toggles.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// --data, for the commands that count a core's toggles.
namespace hardwire::tools {

inline void add_toggle_option(CLI::App& command, std::optional<std::string>& path) {
  command
      .add_option("--data", path, "Rows on which to count toggles, a stand-in for dynamic energy")
      ->type_name("PATH");
}

/// None where the option is not given.
inline std::vector<std::uint16_t> toggle_codes(saved_model const& model,
                                               std::optional<std::string> const& path) {
  if (!path) return {};
  return read_first_codes(model, *path, luts::max_toggle_rows);
}

}  // namespace hardwire::tools
