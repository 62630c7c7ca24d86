#pragma once

#include "driver/command_line.hpp"
#include "predict_rows.hpp"

#include <hardwire/analysis/classification.hpp>
#include <hardwire/circuit/decision.hpp>
#include <hardwire/data/positive_class.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

// From labelled rows to a classifier's metrics, for `eval` and `compare`.
namespace hardwire::tools {

/// ROC curves keep every score of every row, and a confusion matrix is printed in full.
inline constexpr std::size_t max_detailed_classes = 256;

template <class T>
figures or_null(std::optional<T> const& value) {
  return value ? figures(*value) : figures();
}

inline void require_labels(saved_model const& model, dataset const& data, std::string const& path) {
  if (data.labels.empty())
    throw error(fmt::format(
        "{}: there are no labels{} to score against; add them, or use predict", path,
        model.label_name.empty() ? "" : " in a column \"" + printable(model.label_name) + '"'));
}

/// Says on standard error how many rows are of a class that the model never saw, and returns that.
inline std::size_t report_unseen(saved_model const& model, dataset const& data) {
  std::size_t const known = class_names_of(model).size();
  auto const unseen =
      std::ranges::count_if(data.labels, [&](auto label) { return label >= known; });
  if (unseen > 0)
    fmt::print(stderr, "{} rows count as wrong: the model never saw their class, such as \"{}\"\n",
               unseen, printable(data.class_names[known]));
  return static_cast<std::size_t>(unseen);
}

/// The class that is named, else the one that the models record, else the usual one or the second.
inline std::uint32_t positive_of(std::span<saved_model const> models, std::string const& name) {
  auto const known = positive_class(class_names_of(models[0]), name);
  if (!name.empty()) return known.value_or(1);
  std::optional<std::uint32_t> recorded;
  for (saved_model const& model : models) {
    auto const training =
        nlohmann::json::parse(model.training, nullptr, /*allow_exceptions=*/false);
    if (!training.contains("positive")) continue;
    std::uint32_t const own = training["positive"] == 0 ? 0 : 1;
    if (recorded.value_or(own) != own)
      throw error("the models record different positive classes; choose one with --positive");
    recorded = own;
  }
  return recorded.value_or(known.value_or(1));
}

inline analysis::classification classify_rows(saved_model const& model, dataset const& data,
                                              std::uint32_t positive) {
  circuit const scoring = scoring_circuit(model.core.view());
  std::size_t const classes = scoring.outputs.size();
  std::vector<std::int32_t> scores;
  if (classes >= 2 && classes <= max_detailed_classes) {
    simd_engine const engine(scoring);
    scores.resize(data.rows() * classes);
    std::size_t first = 0;
    for_each_batch(model, data, [&](auto const& codes, std::size_t rows) {
      require_ok(engine.evaluate(codes, std::span(scores).subspan(first, rows * classes)));
      first += rows * classes;
    });
  }
  auto measured = analysis::classification_of(predict_rows(model, data), scores, data.labels);
  measured.positive = positive;
  return measured;
}

inline void require_scores(saved_model const& model) {
  std::size_t const classes = decision_rule_of(model.core.view()).scores.size();
  if (classes < 2 || classes > max_detailed_classes)
    throw error(fmt::format("a ROC plot needs scores for 2 to {} classes, and {} has {}",
                            max_detailed_classes, printable(model.name), classes));
}

}  // namespace hardwire::tools
