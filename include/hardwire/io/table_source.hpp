#pragma once

#include <hardwire/io/csv_parser.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hardwire::io::detail {

enum class cell_use : std::uint8_t { none, text, number };

/// A file that states its own columns. It gives its rows as those of a CSV file, so that one reader
/// decides what the cells of every format mean.
class table_source {
 public:
  virtual ~table_source() = default;

  /// False at the end. A cell used as a number may come in `numbers`, which is then resized to
  /// `width`, and is NaN wherever the cell's text is to be read.
  virtual bool next_row(std::span<cell_use const> uses, csv_row& row,
                        std::vector<double>& numbers) = 0;

  /// Some rows from the top, if they can be had without moving past them.
  virtual std::vector<csv_row> sample() { return {}; }

  std::size_t width = 0;
  std::vector<std::string> names;  ///< `width` of them, or none.
  std::size_t answers = 0;         ///< The last columns, where the file keeps its labels apart.
  bool has_test_split = false;
  bool has_order = true;  ///< False for the datasets of an HDF5 file, which come sorted by name.
};

inline void start_row(csv_row& row, std::size_t line) {
  row.line = line;
  row.text.clear();
  row.ends.clear();
}

/// Makes a cell of the text that was added since the last.
inline void end_cell(csv_row& row) {
  row.ends.push_back(static_cast<std::uint32_t>(row.text.size()));
  row.text += ' ';
}

inline void add_cell(csv_row& row, std::string_view cell) {
  row.text += cell;
  end_cell(row);
}

}  // namespace hardwire::io::detail
