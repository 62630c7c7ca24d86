#pragma once

#include <hardwire/io/batches.hpp>
#include <hardwire/io/csv_content.hpp>
#include <hardwire/io/csv_parser.hpp>
#include <hardwire/io/csv_rows.hpp>
#include <hardwire/io/input_file.hpp>
#include <hardwire/model/saved_model.hpp>

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <vector>

namespace hardwire::io::detail {

inline std::vector<cell_use> uses_of(std::size_t width, column_plan const& plan,
                                     category_map const& categories) {
  std::vector<cell_use> uses(width);
  for (std::size_t f = 0; f < plan.features.size(); ++f)
    uses[plan.features[f]] = categories.contains(f) ? cell_use::text : cell_use::number;
  for (auto const* const columns : {&plan.targets, &plan.one_hot})
    for (std::size_t const column : *columns) uses[column] = cell_use::text;
  for (auto const column : {plan.label, plan.presumed_label, plan.weights})
    if (column) uses[*column] = cell_use::text;
  return uses;
}

/// Room for the rows that a file seems to have, going by its first ones: growing by steps would
/// touch twice the memory.
inline std::size_t likely_cells(input_file const& file, csv_layout const& layout,
                                std::size_t columns) {
  std::error_code code;
  auto const bytes = static_cast<std::size_t>(std::filesystem::file_size(file.name(), code));
  std::size_t sampled = 1;
  for (csv_row const& row : layout.sample) sampled += row.text.size();
  std::size_t const rows = code ? 0 : bytes * layout.sample.size() / sampled;
  return std::min<std::size_t>((rows + rows / 4) * columns, 1 << 25);
}

inline csv_content read_csv(input_file& file, csv_layout const& layout, column_plan const& plan,
                            csv_params const& params) {
  csv_content content{{.columns = plan.features.size(),
                       .target_names = numbered_names("target", plan.targets.size())}};
  row_converter converter(file.name(), layout, plan, params, content);
  std::size_t const batch = batch_rows(plan.features.size() + plan.targets.size());
  std::vector<double> numbers;
  auto const add = [&](csv_row const& row) {
    if (row.line >= layout.first_line) converter.add(row, numbers);
    if (params.deliver && content.data.rows() == batch) content.hand_over(params.deliver);
  };
  if (table_source* const table = file.table()) {
    std::vector<cell_use> const uses = uses_of(layout.width, plan, params.model_categories);
    for (csv_row row; table->next_row(uses, row, numbers);) add(row);
  } else {
    if (!params.deliver)
      content.data.values.reserve(likely_cells(file, layout, plan.features.size()));
    row_splitter(file.name(), layout.separator, add).feed_rest(file);
  }
  converter.finish();
  if (params.deliver) content.hand_over(params.deliver);
  return content;
}

}  // namespace hardwire::io::detail
