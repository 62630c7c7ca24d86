#pragma once

#include <hardwire/circuit/error.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

namespace hardwire::tools {

/// Lines for standard output, held back so that a run that fails late prints no answers. Past a
/// megabyte they wait in a temporary file, which has no name and so cannot be left behind.
class held_output {
 public:
  void add_line(std::string_view line) {
    (text_ += line) += '\n';
    if (text_.size() >= piece) spill();
  }

  void print() {
    if (file_) {
      spill();
      if (std::fseek(file_.get(), 0, SEEK_SET) != 0) throw failure();
      while (std::feof(file_.get()) == 0 && std::ferror(stdout) == 0) {
        text_.resize(piece);
        text_.resize(std::fread(text_.data(), 1, piece, file_.get()));
        if (std::ferror(file_.get()) != 0) throw failure();
        print_text();
      }
    }
    print_text();
  }

 private:
  static constexpr std::size_t piece = 1 << 20;

  static error failure() {
    return error(fmt::format(
        "cannot hold the answers in a temporary file: {}; set TMPDIR to a folder with room",
        std::generic_category().message(errno)));
  }

  /// `run` reports a failure to write.
  void print_text() {
    std::fwrite(text_.data(), 1, text_.size(), stdout);
    text_.clear();
  }

  void spill() {
    if (!file_) {
      std::error_code code;
      std::string name = std::filesystem::temp_directory_path(code) / "hardwire-XXXXXX";
      errno = code.value();
      int const descriptor = code ? -1 : mkstemp(name.data());
      if (descriptor < 0) throw failure();
      unlink(name.c_str());
      file_.reset(fdopen(descriptor, "w+b"));
    }
    if (!file_ || std::fwrite(text_.data(), 1, text_.size(), file_.get()) != text_.size())
      throw failure();
    text_.clear();
  }

  std::string text_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

}  // namespace hardwire::tools
