#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/io/input_file.hpp>

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hardwire::io {

inline constexpr std::size_t max_row_bytes = std::size_t{1} << 24;
inline constexpr std::size_t max_row_cells = std::size_t{1} << 21;
/// In succession. A spreadsheet may pad a table to 2^20 rows.
inline constexpr std::size_t max_empty_rows = std::size_t{1} << 21;
inline constexpr std::size_t max_empty_bytes = std::size_t{1} << 27;

namespace detail {

/// One row of cells, without their quotes and the spaces around them.
struct csv_row {
  std::size_t line = 1;
  std::string text;  ///< The cells, with one byte between each and the next.
  std::vector<std::uint32_t> ends;

  std::size_t size() const { return ends.size(); }
  /// Empty past the row's end.
  std::string_view operator[](std::size_t column) const {
    return column < ends.size() ? trimmed(untrimmed(column)) : std::string_view();
  }
  std::string_view untrimmed(std::size_t column) const {
    std::size_t const first = column == 0 ? 0 : ends[column - 1] + 1;
    return {text.data() + first, ends[column] - first};
  }
  bool is_empty_from(std::size_t column) const {
    while (column < size() && (*this)[column].empty()) ++column;
    return column >= size();
  }
};

/// Splits text, given in pieces of any size, into rows. Rows with nothing in them are dropped.
/// libcsv calls back for every cell, so it is given only the lines that need it.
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
                  ": it holds zero bytes, as binary files and UTF-16 with no byte-order mark do; "
                  "save it as CSV in UTF-8");
    while (!text.empty()) {
      std::string_view const line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
      text.remove_prefix(line.size());
      empty_bytes_ += line.size();
      if (!split_plain(line)) parse(line);
    }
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
  /// False unless `line` is a whole row with no quotes.
  bool split_plain(std::string_view line) {
    if (!is_between_rows_ || separator_ == ' ' || !line.ends_with('\n') ||
        line.size() > max_row_cells)
      return false;
    line.remove_suffix(line.ends_with("\r\n") ? 2 : 1);
    if (line.find('"') != line.npos || line.find('\r') != line.npos) return false;
    if (places_.size() <= line.size()) places_.resize(line.size() + 1);
    // With no branch, as the cells' lengths are unpredictable.
    std::uint32_t* end = places_.data();
    char const separator = separator_;
    auto const size = static_cast<std::uint32_t>(line.size());
#pragma GCC unroll 8
    for (std::uint32_t i = 0; i < size; ++i) {
      *end = i;
      end += line[i] == separator ? 1 : 0;
    }
    *end = size;
    row_.text = line;
    row_.ends.assign(places_.data(), end + 1);
    deliver();
    next_row(1);
    return true;
  }

  void parse(std::string_view text) {
    is_between_rows_ = false;
    row_bytes_ += text.size();
    std::size_t const parsed = csv_parse(&parser_, text.data(), text.size(), cell, row_end, this);
    if (failure_) std::rethrow_exception(failure_);
    if (parsed != text.size()) throw std::bad_alloc();
    if (row_bytes_ > max_row_bytes)
      throw error(fmt::format("{}:{}: the row is past the limit of 16 MiB; is a quote left open?",
                              file_, row_.line));
  }

  void deliver() {
    if (!row_.is_empty_from(0)) {
      empty_rows_ = empty_bytes_ = 0;
      on_row_(row_);
    } else if (++empty_rows_ > max_empty_rows || empty_bytes_ > max_empty_bytes) {
      throw error(
          fmt::format("{}:{}: the empty rows are past the limit of 2,097,152 rows or 128 MiB",
                      file_, row_.line));
    }
  }

  void next_row(std::size_t lines) {
    row_.line += lines;
    row_.text.clear();
    row_.ends.clear();
  }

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
      if (s.row_.size() == max_row_cells)
        throw error(fmt::format("{}:{}: the row is past the limit of 2,097,152 cells", s.file_,
                                s.row_.line));
      if (s.row_.size() > 0) s.row_.text += ' ';
      s.row_.text.append(static_cast<char const*>(bytes), size);
      s.row_.ends.push_back(static_cast<std::uint32_t>(s.row_.text.size()));
    });
  }

  static void row_end(int terminator, void* self) {
    guarded(self, [&](row_splitter& s) {
      if (terminator != '\n' || s.terminator_ != '\r' || s.row_.size() > 0) {  // Not CRLF's end.
        s.deliver();
        s.next_row(1 + static_cast<std::size_t>(std::ranges::count(s.row_.text, '\n')));
      }
      s.is_between_rows_ = terminator == '\n';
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
  std::size_t empty_rows_ = 0;
  std::size_t empty_bytes_ = 0;
  std::vector<std::uint32_t> places_;
  bool is_between_rows_ = true;
  int terminator_ = 0;
  std::exception_ptr failure_;
};

}  // namespace detail
}  // namespace hardwire::io
