#pragma once

#include "driver/command_line.hpp"
#include "predict_rows.hpp"

#include <hardwire/analysis/classification.hpp>
#include <hardwire/circuit/decision.hpp>
#include <hardwire/data/positive_class.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

// From labelled rows to a classifier's metrics, for `eval` and `compare`.
namespace hardwire::tools {

/// Each ROC curve keeps a histogram, and a confusion matrix is printed in full.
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
inline std::size_t report_unseen(std::size_t rows, std::span<std::string const> unseen_names) {
  if (rows > 0)
    fmt::print(stderr, "{} rows count as wrong: the model never saw their class, such as \"{}\"\n",
               rows, printable(unseen_names[0]));
  return rows;
}

inline std::size_t report_unseen(saved_model const& model, dataset const& data) {
  std::size_t const known = class_names_of(model).size();
  auto const rows = std::ranges::count_if(data.labels, [&](auto label) { return label >= known; });
  if (rows == 0) return 0;
  return report_unseen(static_cast<std::size_t>(rows), std::span(data.class_names).subspan(known));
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

/// Counts a classifier's answers to labelled rows, given in any number of parts.
class class_tally {
 public:
  explicit class_tally(saved_model const& model)
      : model_(model),
        outputs_(outputs_of(model.core.view())),
        engine_(circuit_for_outputs()),
        histograms_(outputs_.size() - 1) {}

  void add(dataset const& data) {
    std::size_t const classes = histograms_.size();
    std::span<std::uint32_t const> rest = data.labels;
    for_each_batch(model_, data, [&](auto const& codes, std::size_t rows) {
      auto const labels = rest.first(rows);
      rest = rest.subspan(rows);
      std::vector<std::int32_t> outputs(rows * outputs_.size());
      require_ok(engine_.evaluate(codes, outputs));
      std::vector<std::int32_t> scores(rows * classes);
      for (std::size_t row = 0; row < rows; ++row) {
        std::int32_t const* const own = &outputs[row * outputs_.size()];
        std::copy_n(own, classes, scores.data() + row * classes);
        confusion_.add(labels[row], static_cast<std::uint32_t>(own[classes]));
      }
      if (classes == 0) return;
      class_margins const margins(scores, classes);
      for (std::uint32_t k = 0; k < classes; ++k) histograms_[k].add(margins, labels, k);
    });
  }

  analysis::classification measured(std::uint32_t positive) const {
    analysis::classification result{confusion_, {}, positive};
    result.curves.reserve(histograms_.size());
    for (margin_histogram const& histogram : histograms_)
      result.curves.push_back(histogram.curve());
    return result;
  }

 private:
  /// The scores that curves are drawn from, if any, and then the class: one pass gives both.
  static std::vector<std::uint32_t> outputs_of(circuit const& c) {
    auto scores = decision_rule_of(c).scores;
    if (scores.size() < 2 || scores.size() > max_detailed_classes) scores = {};
    std::vector<std::uint32_t> outputs(scores.begin(), scores.end());
    outputs.push_back(c.decision);
    return outputs;
  }

  circuit circuit_for_outputs() const {
    circuit c = model_.core.view();
    c.outputs = outputs_;
    return c;
  }

  saved_model const& model_;
  std::vector<std::uint32_t> outputs_;
  simd_engine engine_;
  confusion_matrix confusion_;
  std::vector<margin_histogram> histograms_;
};

inline analysis::classification classify_rows(saved_model const& model, dataset const& data,
                                              std::uint32_t positive) {
  class_tally counts(model);
  counts.add(data);
  return counts.measured(positive);
}

inline void require_scores(saved_model const& model) {
  std::size_t const classes = decision_rule_of(model.core.view()).scores.size();
  if (classes < 2 || classes > max_detailed_classes)
    throw error(fmt::format("a ROC plot needs scores for 2 to {} classes, and {} has {}",
                            max_detailed_classes, printable(model.name), classes));
}

}  // namespace hardwire::tools
