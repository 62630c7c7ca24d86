#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/io/input_file.hpp>

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <exception>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hardwire::io {

inline constexpr std::size_t max_row_bytes = std::size_t{1} << 24;

namespace detail {

/// One row of cells, without their quotes and the spaces around them.
struct csv_row {
  std::size_t line = 1;
  std::string text;
  std::vector<std::size_t> ends;

  std::size_t size() const { return ends.size(); }
  /// Empty past the row's end.
  std::string_view operator[](std::size_t column) const {
    if (column >= ends.size()) return {};
    std::size_t const first = column == 0 ? 0 : ends[column - 1];
    return {text.data() + first, ends[column] - first};
  }
};

/// Splits text, given in pieces of any size, into rows. Rows with nothing in them are dropped.
class row_splitter {
 public:
  row_splitter(std::string file, char separator, std::function<void(csv_row const&)> on_row)
      : file_(std::move(file)), separator_(separator), on_row_(std::move(on_row)) {
    csv_init(&parser_, CSV_REPALL_NL);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    csv_set_blk_size(&parser_, 1 << 16);
  }
  row_splitter(row_splitter const&) = delete;
  row_splitter& operator=(row_splitter const&) = delete;
  ~row_splitter() { csv_free(&parser_); }

  void feed(std::string_view text) {
    if (text.find('\0') != text.npos)
      throw error(file_ +
                  ": it holds zero bytes, as UTF-16 and binary files do; save it as CSV in "
                  "UTF-8");
    row_bytes_ += text.size();
    std::size_t const parsed = csv_parse(&parser_, text.data(), text.size(), cell, row_end, this);
    if (failure_) std::rethrow_exception(failure_);
    if (parsed != text.size()) throw std::bad_alloc();
    if (row_bytes_ > max_row_bytes)
      throw error(fmt::format("{}:{}: the row is past the limit of 16 MiB; is a quote left open?",
                              file_, row_.line));
  }

  void feed_rest(input_file& file) {
    for (auto text = file.read(); !text.empty(); text = file.read()) feed(text);
    csv_set_opts(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&parser_, cell, row_end, this) != 0)
      throw error(fmt::format("{}:{}: column {} opens a quote that is never closed", file_,
                              row_.line, row_.size() + 1));
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  /// An exception must not pass through libcsv.
  static void guarded(void* self, auto action) {
    auto& splitter = *static_cast<row_splitter*>(self);
    try {
      if (!splitter.failure_) action(splitter);
    } catch (...) {
      splitter.failure_ = std::current_exception();
    }
  }

  static void cell(void* bytes, std::size_t size, void* self) {
    guarded(self, [&](row_splitter& s) {
      if (size == 0 && s.separator_ == ' ') return;  // Spaces come in runs.
      s.row_.text += trimmed({static_cast<char const*>(bytes), size});
      s.row_.ends.push_back(s.row_.text.size());
    });
  }

  static void row_end(int terminator, void* self) {
    guarded(self, [&](row_splitter& s) {
      csv_row& row = s.row_;
      if (!row.text.empty()) s.on_row_(row);
      bool const ends_crlf = terminator == '\n' && s.terminator_ == '\r' && row.ends.empty();
      if (!ends_crlf) ++row.line;
      if (row.text.find('\n') != row.text.npos)
        row.line += static_cast<std::size_t>(std::ranges::count(row.text, '\n'));
      row.text.clear();
      row.ends.clear();
      s.terminator_ = terminator;
      s.row_bytes_ = 0;
    });
  }

  std::string file_;
  char separator_;
  std::function<void(csv_row const&)> on_row_;
  csv_parser parser_{};
  csv_row row_;
  std::size_t row_bytes_ = 0;
  int terminator_ = 0;
  std::exception_ptr failure_;
};

}  // namespace detail
}  // namespace hardwire::io
