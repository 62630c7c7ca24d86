#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/hex.hpp>
#include <hardwire/io/batches.hpp>
#include <hardwire/io/csv_parser.hpp>
#include <hardwire/io/input_file.hpp>

#include <fmt/format.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <vector>

namespace hardwire::io {

/// Calls `visit` with the row-major input codes of a file with one input word a line, a few
/// thousand words at a time.
inline void for_each_input_words(std::filesystem::path const& path, circuit const& c,
                                 std::function<void(std::span<std::uint16_t const>)> const& visit) {
  detail::input_file file(path);
  file.skip_byte_order_mark();
  std::size_t const batch = c.inputs * detail::batch_rows(c.inputs + c.outputs.size());
  std::vector<std::uint16_t> codes;
  // No text holds the zero byte, so each line is one cell.
  detail::row_splitter lines(file.name(), '\0', [&](detail::csv_row const& line) {
    codes.resize(codes.size() + c.inputs);
    try {
      unpack_inputs(c, line[0], &codes[codes.size() - c.inputs]);
    } catch (hex_error const& e) {
      throw error(fmt::format("{}:{}:{}: {}", file.name(), line.line, e.column, e.what()));
    }
    if (codes.size() < batch) return;
    visit(codes);
    codes.clear();
  });
  lines.feed_rest(file);
  if (!codes.empty()) visit(codes);
}

/// Likewise, all at once.
inline std::vector<std::uint16_t> read_input_words(std::filesystem::path const& path,
                                                   circuit const& c) {
  std::vector<std::uint16_t> codes;
  for_each_input_words(path, c, [&](std::span<std::uint16_t const> more) {
    if (codes.size() + more.size() > max_cells)
      throw error(path.string() + ": the file is past the limit of 1,073,741,824 codes; split it");
    codes.insert(codes.end(), more.begin(), more.end());
  });
  return codes;
}

}  // namespace hardwire::io
