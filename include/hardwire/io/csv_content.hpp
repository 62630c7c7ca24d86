#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/io/batches.hpp>
#include <hardwire/io/csv_checks.hpp>
#include <hardwire/io/csv_text.hpp>
#include <hardwire/io/preparation_report.hpp>

#include <fmt/format.h>

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// What the CSV reader is asked for, and what it gives.
namespace hardwire::io::detail {

struct csv_params {
  std::string_view text_advice;  ///< Ends the message about text in a feature column.
  bool is_training = false;      ///< Gathers words and spreads, for the caller to judge.
  bool cull = false;
  std::set<std::size_t> unchecked{};         ///< Columns whose numbers may be written in any way.
  std::vector<std::string> model_classes{};  ///< What a presumed label column should hold.
  category_map model_categories{};
  batch_sink deliver{};  ///< If set, takes the rows as they come, and none are kept.
};

struct csv_content {
  dataset data;
  std::map<std::size_t, column_words> words{};  ///< By feature. In `data` they are missing cells.
  std::vector<spread_watch> spreads{};          ///< By column of the file.
  reading_report report{};
  std::size_t first_culled_line = 0;
  std::size_t delivered_rows = 0;

  void hand_over(batch_sink const& deliver) {
    deliver(data);
    delivered_rows += data.rows();
    data.values.clear();
    data.labels.clear();
    data.targets.clear();
  }

  void cull(std::size_t rows, std::size_t line, std::string const& cause) {
    if (report.culled == 0 || line < first_culled_line) {
      report.first_culled = cause;
      first_culled_line = line;
    }
    report.culled += rows;
  }

  /// So many bad rows mean that the file is misread, or that a column is not what it seems.
  void require_most_sound() const {
    if (report.culled > delivered_rows + data.rows())
      throw error(fmt::format("{} (most rows are malformed, which is too many to cull)",
                              report.first_culled));
  }
};

}  // namespace hardwire::io::detail
