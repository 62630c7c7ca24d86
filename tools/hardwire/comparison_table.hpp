#pragma once

#include "driver/command_line.hpp"
#include "text_cells.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <vector>

// The figures of `compare`, as Markdown for people and as CSV for programs.
namespace hardwire::tools {
namespace detail {

inline std::string if_known(figures const& value, fmt::format_string<double> format,
                            double scale = 1) {
  return value.is_null() ? "n/a" : fmt::format(format, value.get<double>() * scale);
}

inline std::string markdown_row(figures const& model) {
  auto const kib = [&](char const* key) { return if_known(model[key], "{:.2f}", 1.0 / 1024); };
  bool const is_counted = !model["luts"].is_null();
  return fmt::format("| {} | {} ± {} | {} | {} | {} | {} | {} | {} | {} |\n",
                     markdown_text(model["name"]), if_known(model["accuracy"], "{:.2f}", 100),
                     if_known(model["standard_error"], "{:.2f}", 100),
                     if_known(model["macro_f1"], "{:.3f}"), if_known(model["roc_area"], "{:.3f}"),
                     kib("parameter_bytes"), kib("table_bytes"),
                     is_counted ? model["luts"].dump() : "at most " + model["lut_bound"].dump(),
                     if_known(model["ffs"], "{:.0f}"), model["latency"].dump());
}

}  // namespace detail

inline std::string comparison_markdown(figures const& all) {
  std::string text =
      "| Model | Accuracy, % | Macro F1 | ROC area | Parameters, KiB | Tables, KiB | LUTs | "
      "Flip-flops | Latency, cycles |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|\n";
  std::string tool;
  bool has_bound = false;
  for (figures const& model : all["models"]) {
    text += detail::markdown_row(model);
    if (model["tool"].is_null())
      has_bound = true;
    else
      tool = model["tool"];
  }
  text +=
      fmt::format("\nScored on {} rows of {}, with one standard error. {}\n", all["samples"].dump(),
                  markdown_text(all["data"]), markdown_text(all["split"]));
  if (all.contains("note")) text += fmt::format("Note: {}\n", markdown_text(all["note"]));
  text += "LUTs include sums and the decision, and not the encoder.\n";
  if (!tool.empty())
    text += fmt::format("Counts are by {}, for UltraScale+, and are not Vivado's.\n",
                        markdown_text(tool));
  if (has_bound)
    text +=
        "\"At most\" is a bound from the circuit's shape, without synthesis; a count is often "
        "far lower.\n";
  return text;
}

/// A line a model. Each says what it was scored on, so that no figure travels without that.
inline std::string comparison_csv(figures const& all) {
  std::string text;
  for (figures line : all["models"]) {
    for (auto const& item : all.items())
      if (!item.value().is_structured()) line[item.key()] = item.value();
    std::vector<std::string> keys;
    std::vector<std::string> cells;
    for (auto const& item : line.items()) {
      figures const& value = item.value();
      keys.push_back(item.key());
      cells.push_back(value.is_string() ? csv_cell(value) : value.is_null() ? "" : value.dump());
    }
    if (text.empty()) text = fmt::format("{}\n", fmt::join(keys, ","));
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

}  // namespace hardwire::tools
