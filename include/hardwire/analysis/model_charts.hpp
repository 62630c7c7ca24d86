#pragma once

#include <hardwire/analysis/chart.hpp>
#include <hardwire/circuit/liveness.hpp>
#include <hardwire/circuit/table.hpp>
#include <hardwire/model/saved_model.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// What a saved model shows of itself, without any rows.
namespace hardwire::analysis {

/// The curves that a trainer recorded, each with the epoch that was kept. One epoch is no curve.
inline std::vector<chart> training_charts(saved_model const& model) {
  using nlohmann::json;
  json const record = json::parse(model.training, nullptr, /*allow_exceptions=*/false);
  std::vector<chart> charts;
  if (!record.contains("curves") || !record["curves"].contains("epoch")) return charts;
  json const& epochs = record["curves"]["epoch"];
  for (auto const& [key, title] : {std::pair("loss", "Training loss"),
                                   {"validation_accuracy", "Validation accuracy"},
                                   {"validation_loss", "Validation loss"}}) {
    json const values = record["curves"].value(key, json::array());
    series line{.mark = mark::line, .colour = 0};
    series kept{.mark = mark::points, .colour = 1};
    for (std::size_t i = 0; i < std::min(epochs.size(), values.size()); ++i) {
      if (!values.at(i).is_number()) continue;
      point p{epochs.at(i), values.at(i)};
      line.points.push_back(p);
      p.label = "kept";
      if (epochs.at(i) == record.value("chosen_epoch", json())) kept.points.push_back(p);
    }
    if (line.points.size() < 2) continue;
    charts.push_back({.title = title,
                      .x = {.label = "Epoch", .range = {{0, 1.03 * line.points.back().x}}},
                      .series = {line, kept},
                      .width = 600,
                      .height = 340});
    // The usual margin of a flat line would take an accuracy past 0 and 1.
    if (auto const [low, high] = std::ranges::minmax(line.points, {}, &point::y); low.y == high.y)
      charts.back().y.range = {low.y - 0.01, low.y + 0.01};
  }
  return charts;
}

/// For each input, the fields that read it and that an output depends on.
inline std::vector<std::size_t> readers_of_inputs(circuit const& c) {
  auto const live = live_bits(c);
  std::vector<std::size_t> readers(c.inputs);
  std::vector<std::uint32_t> last_reader(c.inputs, no_field);
  for (stage const& s : c.stages)
    for (std::uint32_t i = s.first_field; i < s.end_field(); ++i) {
      if (live[i] == 0) continue;
      for (std::uint32_t const operand : c.operands_of(c.fields[i]))
        if (std::uint32_t const source = source_field(s.kind, operand);
            source < c.inputs && std::exchange(last_reader[source], i) != i)
          ++readers[source];
    }
  return readers;
}

/// A histogram of how full each class's filters are, by submodel. Nothing for other families.
inline std::optional<chart> occupancy_chart(circuit const& c) {
  constexpr std::size_t bins = 20;
  constexpr double bin_width = 100.0 / bins;
  auto const live = live_bits(c);
  chart histogram{.title = "Filter occupancy",
                  .x = {.label = "Entries that are set, %", .range = {{0, 100}}},
                  .y = {.label = "Filters"}};
  for (stage const& s : c.stages) {
    std::string_view const name = s.label();
    if (s.kind != stage_kind::lookup || !name.starts_with("submodel") || !name.ends_with("_tables"))
      continue;
    series counts{.name = std::string(name.substr(0, name.find('_')))};
    for (std::size_t bin = 0; bin < bins; ++bin)
      counts.points.push_back({(static_cast<double>(bin) + 0.5) * bin_width, 0});
    for (std::uint32_t i = s.first_field; i < s.end_field(); ++i) {
      field const& f = c.fields[i];
      for (std::uint32_t bit = 0; bit < f.bits; ++bit) {
        if ((live[i] >> bit & 1) == 0) continue;
        std::size_t set = 0;
        for (std::uint32_t address = 0; address < 1U << f.operand_count; ++address)
          set += table_entry(c.words_of(f).data(), f.bits, address) >> bit & 1;
        counts.points[std::min(bins - 1, set * bins >> f.operand_count)].y += 1;
      }
    }
    histogram.series.push_back(std::move(counts));
  }
  if (histogram.series.empty()) return std::nullopt;
  return histogram;
}

}  // namespace hardwire::analysis
