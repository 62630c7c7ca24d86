#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/open_data.hpp>

#include <filesystem>
#include <initializer_list>
#include <system_error>

namespace hardwire::tools {

/// Throws if `out` is, by any name, one of the other files or one that is read with them, as labels
/// beside their features are. They need not exist yet, and an empty path is no file.
inline void refuse_to_overwrite(std::filesystem::path const& out,
                                std::initializer_list<std::filesystem::path> others) {
  namespace fs = std::filesystem;
  std::error_code absent;
  auto const whole = [&](fs::path const& path) {
    fs::path const resolved = fs::weakly_canonical(fs::absolute(path), absent);
    return resolved.empty() ? path : resolved;
  };
  for (fs::path const& other : others) {
    if (out.empty() || other.empty()) continue;
    for (fs::path const& file : io::detail::files_of_data(other))
      if (fs::equivalent(out, file, absent) || whole(out) == whole(file))
        throw error(file.string() + " would be overwritten; write somewhere else");
  }
}

}  // namespace hardwire::tools
