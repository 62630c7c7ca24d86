#pragma once

#include <hardwire/circuit/error.hpp>

#include <fmt/format.h>
#include <zlib.h>

#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

namespace hardwire::io {

/// The most cells of one data set: 4 GiB as floats.
inline constexpr std::size_t max_cells = std::size_t{1} << 30;

namespace detail {

/// A plain or gzipped file, read once from start to end, so that a pipe serves too.
class input_file {
 public:
  explicit input_file(std::filesystem::path const& path)
      : name_(path.string()), file_(gzopen(path.c_str(), "rb"), gzclose) {
    if (!file_) throw system_failure();
    gzbuffer(file_.get(), 1 << 17);
  }

  std::string const& name() const { return name_; }

  /// The next `count` bytes, or those left, without moving past them. Valid until the next call.
  std::string_view peek(std::size_t count) {
    if (held_.size() - position_ < count) {
      held_.erase(0, position_);
      position_ = 0;
      fill(count);
    }
    return std::string_view(held_).substr(position_, count);
  }

  std::string_view read(std::size_t count = 1 << 16) {
    std::string_view const bytes = peek(count);
    position_ += bytes.size();
    return bytes;
  }

  void skip_byte_order_mark() {
    if (peek(3) == "\xEF\xBB\xBF") read(3);
  }

 private:
  error system_failure() const {
    return error(fmt::format("{}: cannot read: {}", name_, std::generic_category().message(errno)));
  }

  void fill(std::size_t count) {
    std::size_t const kept = held_.size();
    held_.resize(count);
    int const got = gzread(file_.get(), held_.data() + kept, static_cast<unsigned>(count - kept));
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) throw system_failure();
    if (status != Z_OK) throw error(name_ + ": its gzip data are truncated or corrupt");
    held_.resize(kept + static_cast<std::size_t>(got));
  }

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::string held_;
  std::size_t position_ = 0;
};

}  // namespace detail
}  // namespace hardwire::io
