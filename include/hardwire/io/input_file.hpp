#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/encodings.hpp>

#include <fmt/format.h>
#include <zlib.h>

#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace hardwire::io {

/// The most cells of one data set: 4 GiB as floats.
inline constexpr std::size_t max_cells = std::size_t{1} << 30;

namespace detail {

class table_source;

/// A plain or gzipped file, read once from start to end, so that a pipe serves too.
class input_file {
 public:
  explicit input_file(std::filesystem::path const& path)
      : name_(path.string()), file_(gzopen(path.c_str(), "rb"), gzclose) {
    if (!file_) throw system_failure();
    gzbuffer(file_.get(), 1 << 17);
  }

  /// A file that has rows in place of bytes.
  input_file(std::string name, std::shared_ptr<table_source> table)
      : name_(std::move(name)), file_(nullptr, gzclose), table_(std::move(table)) {}

  std::string const& name() const { return name_; }
  table_source* table() const { return table_.get(); }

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

  /// After a mark of UTF-16, the rest of the file is given as UTF-8.
  void skip_byte_order_mark() {
    if (peek(3) == "\xEF\xBB\xBF") read(3);
    if (peek(2) != "\xFF\xFE" && peek(2) != "\xFE\xFF") return;
    utf16_ = read(2) == "\xFF\xFE" ? "UTF-16LE" : "UTF-16BE";
    unconverted_ = std::exchange(held_, {}).substr(std::exchange(position_, 0));
  }

 private:
  error system_failure() const {
    return error(fmt::format("{}: cannot read: {}", name_, std::generic_category().message(errno)));
  }

  void fill(std::size_t count) {
    if (utf16_ == nullptr) {
      append(held_, count - held_.size());
      return;
    }
    for (bool more = true; more && held_.size() < count;) {
      more = append(unconverted_, 1 << 16) > 0;
      std::string_view rest = unconverted_;
      if (!convert_text(utf16_, "UTF-8", rest, held_) || (!more && !rest.empty()))
        throw error(name_ + ": its UTF-16 text is truncated or corrupt");
      unconverted_.erase(0, unconverted_.size() - rest.size());
    }
  }

  std::size_t append(std::string& bytes, std::size_t count) {
    std::size_t const kept = bytes.size();
    bytes.resize(kept + count);
    int const got = gzread(file_.get(), bytes.data() + kept, static_cast<unsigned>(count));
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) throw system_failure();
    if (status != Z_OK) throw error(name_ + ": its gzip data are truncated or corrupt");
    bytes.resize(kept + static_cast<std::size_t>(got));
    return bytes.size() - kept;
  }

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::shared_ptr<table_source> table_;
  std::string held_;
  std::size_t position_ = 0;
  char const* utf16_ = nullptr;
  std::string unconverted_;
};

}  // namespace detail
}  // namespace hardwire::io
