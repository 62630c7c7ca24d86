#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/hex.hpp>
#include <hardwire/io/csv_parser.hpp>
#include <hardwire/io/input_file.hpp>

#include <fmt/format.h>

#include <cstdint>
#include <filesystem>
#include <vector>

namespace hardwire::io {

/// The row-major input codes of a file with one input word a line.
inline std::vector<std::uint16_t> read_input_words(std::filesystem::path const& path,
                                                   circuit const& c) {
  detail::input_file file(path);
  file.skip_byte_order_mark();
  std::vector<std::uint16_t> codes;
  // No text holds the zero byte, so each line is one cell.
  detail::row_splitter lines(file.name(), '\0', [&](detail::csv_row const& line) {
    if (codes.size() + c.inputs > max_cells)
      throw error(fmt::format("{}:{}: the file is past the limit of 1,073,741,824 codes; split it",
                              file.name(), line.line));
    codes.resize(codes.size() + c.inputs);
    try {
      unpack_inputs(c, line.text, &codes[codes.size() - c.inputs]);
    } catch (hex_error const& e) {
      throw error(fmt::format("{}:{}:{}: {}", file.name(), line.line, e.column, e.what()));
    }
  });
  lines.feed_rest(file);
  return codes;
}

}  // namespace hardwire::io
