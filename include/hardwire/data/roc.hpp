#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

namespace hardwire {

/// The rows that are called positive when a margin of `cut` is enough.
struct roc_point {
  std::int64_t cut = std::numeric_limits<std::int64_t>::max();
  std::size_t false_positives = 0;
  std::size_t true_positives = 0;

  bool operator==(roc_point const&) const = default;
};

struct roc_curve {
  /// The origin, then a point for each distinct margin, from the highest down.
  std::vector<roc_point> points{roc_point{}};

  std::size_t negatives() const { return points.back().false_positives; }
  std::size_t positives() const { return points.back().true_positives; }
  /// Rates need rows on both sides.
  bool is_defined() const { return negatives() > 0 && positives() > 0; }

  double false_positive_rate(roc_point const& p) const {
    return static_cast<double>(p.false_positives) / static_cast<double>(negatives());
  }
  double recall(roc_point const& p) const {
    return static_cast<double>(p.true_positives) / static_cast<double>(positives());
  }

  /// The chance that a positive row has a higher margin than a negative one, a tie counting half.
  std::optional<double> area() const {
    if (!is_defined()) return std::nullopt;
    double twice = 0;
    for (std::size_t i = 1; i < points.size(); ++i)
      twice += static_cast<double>(points[i].false_positives - points[i - 1].false_positives) *
               static_cast<double>(points[i].true_positives + points[i - 1].true_positives);
    return twice / 2 / static_cast<double>(negatives()) / static_cast<double>(positives());
  }
};

/// Each row's lead of a class over the best of the others: for two classes, the scores' difference.
/// Raw scores would not do, since all of a row's may be high or low together.
class class_margins {
 public:
  /// `scores` are row-major, for two or more classes, and must outlive this object.
  class_margins(std::span<std::int32_t const> scores, std::size_t classes)
      : scores_(scores), classes_(classes), best_(scores.size() / classes) {
    for (std::size_t row = 0; row < best_.size(); ++row)
      std::ranges::partial_sort_copy(scores.subspan(row * classes, classes), best_[row].two,
                                     std::greater{});
  }

  std::int64_t operator()(std::size_t row, std::size_t of_class) const {
    std::int64_t const own = scores_[row * classes_ + of_class];
    return own - best_[row].two[own == best_[row].two[0] ? 1 : 0];
  }

 private:
  struct best {
    std::int32_t two[2];
  };

  std::span<std::int32_t const> scores_;
  std::size_t classes_;
  std::vector<best> best_;
};

/// Rows counted by their margin for one class, which is all that its curve needs.
class margin_histogram {
 public:
  void add(class_margins const& margins, std::span<std::uint32_t const> labels,
           std::uint32_t positive) {
    for (std::size_t row = 0; row < labels.size(); ++row)
      ++rows_[margins(row, positive)][labels[row] == positive ? 1 : 0];
  }

  roc_curve curve() const {
    roc_curve curve;
    curve.points.reserve(rows_.size() + 1);
    for (auto const& [margin, rows] : rows_) curve.points.push_back({margin, rows[0], rows[1]});
    std::ranges::sort(curve.points, std::greater{}, &roc_point::cut);
    for (std::size_t i = 1; i < curve.points.size(); ++i) {
      curve.points[i].false_positives += curve.points[i - 1].false_positives;
      curve.points[i].true_positives += curve.points[i - 1].true_positives;
    }
    return curve;
  }

 private:
  std::unordered_map<std::int64_t, std::array<std::size_t, 2>> rows_;
};

/// The curve of one class against the rest.
inline roc_curve roc_of(class_margins const& margins, std::span<std::uint32_t const> labels,
                        std::uint32_t positive) {
  margin_histogram histogram;
  histogram.add(margins, labels, positive);
  return histogram.curve();
}

}  // namespace hardwire
