#pragma once

#include "plot/svg.hpp"

#include <hardwire/analysis/chart.hpp>
#include <hardwire/circuit/write_file.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

namespace study {

/// The first row is the header. Cells are the study's own words, with no commas or bars.
using table = std::vector<std::vector<std::string>>;

/// Writes each table as CSV and each chart as SVG, and gathers them in study.md.
class report {
 public:
  explicit report(std::filesystem::path folder) : folder_(std::move(folder)) {}

  void add_text(std::string const& text) {
    markdown_ += text + "\n\n";
    hardwire::write_file(folder_ / "study.md", markdown_);
  }

  void add_table(std::string const& name, std::string const& caption, table rows) {
    if (rows.size() < 2) return;
    std::string csv;
    for (auto const& row : rows) csv += fmt::format("{}\n", fmt::join(row, ","));
    hardwire::write_file(folder_ / (name + ".csv"), csv);
    rows.emplace(rows.begin() + 1, rows[0].size(), "---");
    std::string text = caption + "\n";
    for (auto const& row : rows) text += fmt::format("\n| {} |", fmt::join(row, " | "));
    add_text(text);
  }

  void add_chart(std::string const& name, hardwire::analysis::chart const& c) {
    if (std::ranges::all_of(c.series, [](auto const& s) { return s.points.empty(); })) return;
    hardwire::write_file(folder_ / (name + ".svg"), hardwire::plot::svg(c));
    add_text(fmt::format("![{}]({}.svg)", c.title, name));
  }

 private:
  std::filesystem::path folder_;
  std::string markdown_;
};

}  // namespace study
