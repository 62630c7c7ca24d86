#pragma once

#include <hardwire/data/accuracy.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace hardwire {

/// Each is from 0 to 1, and unset where it would be 0 / 0.
struct class_scores {
  std::optional<double> precision;
  std::optional<double> recall;
  std::optional<double> f1;
};

struct class_counts {
  std::size_t samples = 0;    ///< Rows of the class.
  std::size_t predicted = 0;  ///< Rows that were given it.
  std::size_t correct = 0;

  bool occurs() const { return samples + predicted > 0; }

  class_scores scores() const {
    auto const ratio = [](std::size_t above, std::size_t below) -> std::optional<double> {
      if (below == 0) return std::nullopt;
      return static_cast<double>(above) / static_cast<double>(below);
    };
    return {ratio(correct, predicted), ratio(correct, samples),
            ratio(2 * correct, samples + predicted)};
  }
};

/// Rows counted by true and by predicted class. It is sparse, since classes can be many.
class confusion_matrix {
 public:
  confusion_matrix() = default;
  confusion_matrix(std::span<std::uint32_t const> predicted,
                   std::span<std::uint32_t const> labels) {
    for (std::size_t row = 0; row < labels.size(); ++row) add(labels[row], predicted[row]);
  }

  void add(std::uint32_t truth, std::uint32_t given) {
    ++cells_[{truth, given}];
    classes_.resize(std::max(classes_.size(), std::size_t{std::max(truth, given)} + 1));
    ++classes_[truth].samples;
    ++classes_[given].predicted;
    if (truth == given) ++classes_[truth].correct;
  }

  std::size_t count(std::uint32_t truth, std::uint32_t predicted) const {
    auto const cell = cells_.find({truth, predicted});
    return cell == cells_.end() ? 0 : cell->second;
  }

  class_counts of_class(std::size_t index) const {
    return index < classes_.size() ? classes_[index] : class_counts{};
  }

  tally total() const {
    tally all;
    for (class_counts const& c : classes_) all += {c.correct, c.samples};
    return all;
  }

  /// Plain means over the classes that occur or are predicted. An undefined score counts as 0, so
  /// that never predicting a class does not raise the mean.
  class_scores macro() const {
    auto const classes =
        static_cast<double>(std::ranges::count_if(classes_, &class_counts::occurs));
    if (classes == 0) return {};
    auto const mean = [&](std::optional<double> class_scores::* score) {
      double sum = 0;
      for (class_counts const& c : classes_) sum += (c.scores().*score).value_or(0);
      return sum / classes;
    };
    return {mean(&class_scores::precision), mean(&class_scores::recall), mean(&class_scores::f1)};
  }

 private:
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> cells_;
  std::vector<class_counts> classes_;
};

}  // namespace hardwire
