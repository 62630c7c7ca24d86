#pragma once

#include <hardwire/data/confusion.hpp>
#include <hardwire/data/roc.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace hardwire::analysis {

/// All that is measured of a classifier on labelled rows.
struct classification {
  confusion_matrix confusion;
  std::vector<roc_curve> curves;  ///< Each class against the rest; empty without scores.
  std::uint32_t positive = 1;     ///< Of two classes.

  /// The classes that the model's ROC is the mean of: of two, the positive; of more, all.
  /// Those whose curve is undefined are left out.
  std::vector<std::size_t> roc_classes() const {
    std::vector<std::size_t> classes;
    for (std::size_t k = 0; k < curves.size(); ++k)
      if (curves[k].is_defined() && (curves.size() != 2 || k == positive)) classes.push_back(k);
    return classes;
  }

  std::optional<double> roc_area() const {
    auto const classes = roc_classes();
    if (classes.empty()) return std::nullopt;
    double sum = 0;
    for (std::size_t const k : classes) sum += curves[k].area().value_or(0);
    return sum / static_cast<double>(classes.size());
  }

  /// For two classes, the share of other rows that are given the positive one.
  std::optional<double> false_positive_rate() const {
    class_counts const counts = confusion.of_class(positive);
    std::size_t const negatives = confusion.total().samples - counts.samples;
    if (negatives == 0) return std::nullopt;
    return static_cast<double>(counts.predicted - counts.correct) / static_cast<double>(negatives);
  }
};

/// `scores` are row-major, one a class, or empty.
inline classification classification_of(std::span<std::uint32_t const> predicted,
                                        std::span<std::int32_t const> scores,
                                        std::span<std::uint32_t const> labels) {
  classification result{{predicted, labels}, {}};
  std::size_t const classes = labels.empty() ? 0 : scores.size() / labels.size();
  if (classes < 2) return result;
  class_margins const margins(scores, classes);
  for (std::uint32_t k = 0; k < classes; ++k) result.curves.push_back(roc_of(margins, labels, k));
  return result;
}

}  // namespace hardwire::analysis
