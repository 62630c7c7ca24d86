#pragma once

#include <hardwire/circuit/error.hpp>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>
#include <string>
#include <string_view>
#include <system_error>

namespace hardwire {

/// Writes a file whole or not at all, making its folder if need be. A file already there keeps its
/// permissions, and a symbolic link is followed.
inline void write_file(std::filesystem::path const& path, std::string_view bytes) {
  namespace fs = std::filesystem;
  auto const failure = [&](std::string const& reason) {
    return error(path.string() + ": cannot write: " + reason);
  };
  std::error_code code;
  fs::file_status const old = fs::status(path, code);
  // Renaming over a device or a pipe would replace it.
  if (!path.has_filename() || (fs::exists(old) && !fs::is_regular_file(old)))
    throw failure("it is a folder or a device; name a file");
  fs::path const target = fs::weakly_canonical(fs::absolute(path), code);
  if (!code) fs::create_directories(target.parent_path(), code);
  if (code) throw failure(code.message());

  fs::path const partial =
      target.parent_path() / (".hardwire-" + std::to_string(std::random_device{}()) + ".partial");
  std::FILE* const file = std::fopen(partial.c_str(), "wbx");
  if (file == nullptr) throw failure(std::generic_category().message(errno));
  if (fs::exists(old)) fs::permissions(partial, old.permissions(), code);
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size())
    code.assign(errno, std::generic_category());
  if (std::fclose(file) != 0 && !code) code.assign(errno, std::generic_category());
  if (!code) fs::rename(partial, target, code);
  if (code) {
    std::remove(partial.c_str());
    throw failure(code.message());
  }
}

}  // namespace hardwire
