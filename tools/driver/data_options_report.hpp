#pragma once

#include "command_line.hpp"

#include <hardwire/io/cells.hpp>
#include <hardwire/io/preparation_report.hpp>

#include <fmt/format.h>

#include <concepts>
#include <cstdio>
#include <string>
#include <vector>

// Tells the user what preparation left out.
namespace hardwire::tools {

/// Names of the columns whose fate passes a test, or their positions where they have none.
std::vector<std::string> columns_where(io::preparation_report const& report,
                                       std::predicate<io::column_fate> auto test) {
  std::vector<std::string> names;
  for (io::column_report const& column : report.columns)
    if (test(column.fate))
      names.push_back(column.name.empty() ? fmt::format("column {}", column.position)
                                          : io::detail::in_quotes(column.name));
  return names;
}

inline std::string list_of(std::vector<std::string> names) {
  constexpr std::size_t most = 100;
  if (std::size_t const count = names.size(); count > most) {
    names.resize(most);
    names.push_back(fmt::format("and {} more", count - most));
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

inline void print_report(io::preparation_report const& report) {
  using enum io::column_fate;
  for (auto const fate :
       {listed, unlisted, other_class, weights, text, free_text, row_number, gives_answer,
        other_label, follows_class, too_fine, categories, empty, parts_classes}) {
    auto const names = columns_where(report, [&](io::column_fate f) { return f == fate; });
    if (names.empty()) continue;
    char const* const advice = fate >= free_text                        ? " (--keep would use it)"
                               : fate == empty || fate == parts_classes ? " (--drop would not)"
                                                                        : "";
    fmt::print(stderr, "{} {}: {}{}\n", is_used(fate) ? "using" : "dropped", list_of(names),
               explanation_of(fate), advice);
  }
  auto const count = [](std::size_t n, char const* before, std::string const& after) {
    if (n > 0) fmt::print(stderr, "{} {} {}\n", before, n, after);
  };
  for (io::reading_report const& file : {report.training_file, report.test_file})
    count(file.culled, "culled", "malformed rows; the first is " + file.first_culled);
  count(report.test_file.unseen_categories, "read",
        "test cells as missing, since training has not their category");
  count(report.duplicates, "removed", "duplicate rows");
  count(report.repeats_of_test, "removed",
        "training rows that repeat a test row in the columns that the model reads");
  count(report.test_rows_cut, "left out", "test rows to reach the test ratio");
}

inline figures figures_of(io::preparation_report const& report) {
  figures dropped = figures::array();
  figures encoded = figures::array();
  for (io::column_report const& column : report.columns) {
    figures entry{{"name", column.name}, {"position", column.position}};
    if (column.fate == io::column_fate::categories) encoded.push_back(entry);
    entry["reason"] = name_of(column.fate);
    if (!is_used(column.fate)) dropped.push_back(entry);
  }
  return {{"dropped", dropped},
          {"encoded", encoded},
          {"culled", report.training_file.culled + report.test_file.culled},
          {"duplicates", report.duplicates},
          {"repeats_of_test", report.repeats_of_test},
          {"test_rows_cut", report.test_rows_cut}};
}

}  // namespace hardwire::tools
