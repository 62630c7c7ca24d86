#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/input_file.hpp>
#include <hardwire/io/verilog_tokens.hpp>

#include <fmt/format.h>
#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

namespace hardwire::io::verilog {

inline constexpr std::uint64_t max_source_bytes = std::uint64_t{1} << 31;
inline constexpr int max_folder_depth = 3;

/// Reads .v and .sv files a batch at a time: a named file and then those beside it, or a folder's
/// own and then those of each level below it.
class file_batches {
 public:
  explicit file_batches(std::filesystem::path const& path) {
    if (std::filesystem::is_directory(path)) {
      folders_ = {path};
    } else {
      named_ = path;
      folders_ = {path.has_parent_path() ? path.parent_path() : "."};
      levels_left_ = 1;
    }
  }

  std::vector<verilog_source> operator()() {
    std::vector<std::filesystem::path> paths;
    if (std::exchange(is_first_, false) && !named_.empty()) return {read(named_)};
    for (; paths.empty() && levels_left_ > 0; --levels_left_) paths = descend();
    std::ranges::sort(paths);
    std::uint64_t total = bytes_;
    for (auto const& path : paths) check_size(total += std::filesystem::file_size(path), path);
    std::vector<verilog_source> batch;
    batch.reserve(paths.size());
    for (auto const& path : paths) batch.push_back(read(path));
    return batch;
  }

 private:
  std::vector<std::filesystem::path> descend() {
    namespace fs = std::filesystem;
    std::vector<fs::path> files;
    for (fs::path const& folder : std::exchange(folders_, {}))
      for (auto const& item :
           fs::directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
        std::string const name = item.path().filename().string();
        if (name.starts_with('.') || name == named_.filename()) continue;
        if (item.is_directory())
          folders_.push_back(item.path());
        else if (item.is_regular_file() &&
                 (boost::iends_with(name, ".v") || boost::iends_with(name, ".sv")))
          files.push_back(item.path());
      }
    return files;
  }

  static void check_size(std::uint64_t total, std::filesystem::path const& path) {
    if (total > max_source_bytes)
      throw error(path.string() + ": with this file, the Verilog is over the limit of 2 GiB");
  }

  verilog_source read(std::filesystem::path const& path) {
    io::detail::input_file file(path);
    std::string_view const start = file.peek(262);
    if (start.starts_with("PK\3\4") || (start.size() == 262 && start.ends_with("ustar")))
      throw error(file.name() + ": this is an archive; unpack it and import the folder");
    if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF"))
      throw error(file.name() + ": this is UTF-16; save it as UTF-8");
    verilog_source source{.name = file.name()};
    if (std::filesystem::is_regular_file(path)) {
      check_size(bytes_ + std::filesystem::file_size(path), path);
      source.text.reserve(std::filesystem::file_size(path));
    }
    for (std::string_view bytes = file.read(); !bytes.empty(); bytes = file.read()) {
      check_size(bytes_ += bytes.size(), path);
      source.text += bytes;
    }
    return source;
  }

  std::filesystem::path named_;
  std::vector<std::filesystem::path> folders_;
  int levels_left_ = max_folder_depth + 1;
  bool is_first_ = true;
  std::uint64_t bytes_ = 0;
};

}  // namespace hardwire::io::verilog
