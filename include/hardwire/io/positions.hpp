#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/data/emd.hpp>
#include <hardwire/io/csv.hpp>

#include <fmt/format.h>

#include <cmath>
#include <cstddef>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace hardwire::io {
namespace detail {

using numbered_cells = std::map<std::size_t, cell_position>;

inline column_plan position_columns(std::string const& file, csv_layout const& layout) {
  if (layout.names.empty() && layout.width != 3)
    throw error(fmt::format("{}:{}: rows have {} columns, where cell, x and y are needed", file,
                            layout.first_line, layout.width));
  if (layout.names.empty()) return {.features = {0, 1, 2}};
  header_names names(layout);
  column_plan plan;
  for (char const* const name : {"cell", "x", "y"}) {
    auto const column = names.claim(name);
    if (!column || names.claim(name))
      throw error(
          fmt::format("{}: the header must have one column \"{}\", as in cell,x,y", file, name));
    plan.features.push_back(*column);
  }
  if (names.claim("z"))
    throw error(file + ": positions lie in a plane; remove the column z if it plays no part");
  return plan;
}

inline numbered_cells read_cells(input_file& file) {
  csv_layout const layout = find_layout(file, {.columns = 3, .column_names = {"cell", "x", "y"}});
  column_plan const plan = position_columns(file.name(), layout);
  csv_params const params{.text_advice = "correct the cell"};
  csv_content table{{.columns = 3}};
  row_converter converter(file.name(), layout, plan, params, table);
  numbered_cells cells;
  row_splitter splitter(file.name(), layout.separator, [&](csv_row const& row) {
    if (row.line < layout.first_line) return;
    converter.add(row);
    auto const values = table.data.row(cells.size());
    auto const refusal = [&](std::size_t which, std::string_view why) {
      return error(converter.about(row, plan.features[which], why));
    };
    for (std::size_t i = 0; i < values.size(); ++i)
      if (is_nan(values[i])) throw refusal(i, "but every cell needs its number, x and y");
    if (values[0] < 0 || values[0] >= 0x1p24F || values[0] != std::floor(values[0]))
      throw refusal(0, "but a cell's number is a whole number from 0 to 16,777,215");
    if (cells.size() == max_emd_cells) throw refusal(0, "a cell past the limit of 4,096");
    if (!cells.emplace(static_cast<std::size_t>(values[0]), cell_position{values[1], values[2]})
             .second)
      throw refusal(0, "as an earlier row does; give each cell once");
  });
  splitter.feed_rest(file);
  converter.finish();
  return cells;
}

/// Empty unless each name ends in the number of a cell of its own, as CALQ_17 does.
inline std::vector<cell_position> in_order_of(std::span<std::string const> names,
                                              numbered_cells cells) {
  std::vector<cell_position> positions;
  for (std::string const& name : names) {
    auto const number = parse_count(name.substr(name.find_last_not_of("0123456789") + 1));
    auto const cell = number ? cells.find(*number) : cells.end();
    if (cell == cells.end()) return {};
    positions.push_back(cells.extract(cell).mapped());
  }
  return positions;
}

}  // namespace detail

/// Reads a CSV file of `cell,x,y`, whose rows may come in any order. Where each of `column_names`
/// ends in a cell's number, the result has a position for each name. Otherwise it is in the order
/// of the cells' numbers, which must then run without a gap from 0 or 1.
inline std::vector<cell_position> read_positions(std::filesystem::path const& path,
                                                 std::span<std::string const> column_names = {}) {
  detail::input_file file(path);
  detail::numbered_cells const cells = detail::read_cells(file);
  std::vector<cell_position> positions = detail::in_order_of(column_names, cells);
  if (!positions.empty()) return positions;
  for (std::size_t next = cells.contains(0) ? 0 : 1; auto const& [number, position] : cells) {
    if (number != next)
      throw error(fmt::format("{}: there is no cell {}; number the cells from 0 or 1 without a gap",
                              file.name(), next));
    positions.push_back(position);
    ++next;
  }
  return positions;
}

}  // namespace hardwire::io
