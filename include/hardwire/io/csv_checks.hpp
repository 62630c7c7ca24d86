#pragma once

#include <hardwire/data/dataset.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/io/classes.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// Signs that a well-formed table would be misread.
namespace hardwire::io::detail {

/// Finds a column that mostly varies by no more than a float's last two bits. It counts rows rather
/// than measuring the range, which one stray 0 among Unix times would widen.
class spread_watch {
 public:
  void add(double value) {
    double const distance = std::abs(value - offset_);
    double const size = std::abs(offset_);
    if (distance <= size * 0x1p-50) return;  // The same, but for a double's own rounding.
    ++changes_;
    if (distance < size * 0x1p-22 && !(fits_float(value) && fits_float(offset_))) ++lost_;
    if (std::abs(value) > 2 * size) offset_ = value;
    if (changes_ == 1 && size == 0) changes_ = 0;  // The first value is no change.
  }

  /// Probabilities crowd below 1 and still tell much, so small numbers must lose everything.
  bool is_lost() const {
    return std::abs(offset_) > 1 ? 2 * lost_ > changes_ : lost_ > 0 && lost_ == changes_;
  }
  double offset() const { return offset_; }

 private:
  static bool fits_float(double value) { return static_cast<float>(value) == value; }

  double offset_ = 0;
  std::size_t changes_ = 0;
  std::size_t lost_ = 0;
};

inline bool is_nearly_all(std::size_t part, std::size_t whole) { return 10 * part >= 9 * whole; }

/// The rows of each value of a feature; empty where it has a gap or too many values to be classes.
inline std::map<float, std::size_t> few_values(dataset const& data, std::size_t feature) {
  std::map<float, std::size_t> counts;
  for (std::size_t r = 0; r < data.rows(); ++r) {
    float const value = data.row(r)[feature];
    if (std::isnan(value)) return {};
    ++counts[value];
    if (counts.size() > 256) return {};
  }
  return counts;
}

inline bool counts_rows(dataset const& data, std::size_t feature) {
  for (std::size_t r = 1; r < data.rows(); ++r)
    if (data.row(r)[feature] - data.row(r - 1)[feature] != 1) return false;
  return true;
}

/// Whether the first feature holds well-spread class numbers, while the labels are one number and
/// some strays. A rare class with rows enough to learn from is no stray.
inline bool first_feature_is_likelier_label(dataset const& data) {
  if (!std::ranges::all_of(data.class_names, [](auto& n) { return parse_number(n).has_value(); }))
    return false;
  std::vector<std::size_t> counts(data.class_names.size());
  for (std::size_t const label : data.labels) ++counts[label];
  auto const [rarest, commonest] = std::ranges::minmax(counts);
  if (!is_nearly_all(commonest, data.rows())) return false;
  auto const first = few_values(data, 0);
  if (first.size() < 2 || std::abs(first.begin()->first) > 1) return false;
  for (auto const& [value, rows] : first)
    if (value != std::floor(value) || value > static_cast<float>(first.size()) || rows < 5 ||
        4 * rows > 3 * data.rows())
      return false;
  return rarest < 5 || (counts.size() > 2 && first.size() > 2);
}

/// Weighs the cells of a column that is taken for a model's label by its position alone.
class label_watch {
 public:
  explicit label_watch(std::vector<std::string> const& classes) {
    for (std::string const& name : classes) {
      rows_.emplace(class_key(name), 0);
      if (auto const number = parse_number(name)) numbers_.insert(*number);
    }
  }

  void add(std::string_view cell) {
    if (is_missing(cell)) return;
    ++cells_;
    if (auto const known = rows_.find(class_key(cell)); known != rows_.end())
      commonest_ = std::max(commonest_, ++known->second);
    else
      ++strangers_;
  }

  bool is_mostly_strange() const { return 2 * strangers_ > cells_; }

  /// What makes `feature` the likelier extra column; empty where nothing does.
  std::string_view rival_claim(dataset const& data, std::size_t feature) const {
    if (cells_ < 4) return {};
    bool const is_flat = is_nearly_all(commonest_, cells_);
    if ((is_flat || strangers_ > 0) && counts_rows(data, feature)) return "counts the rows";
    if (!is_flat) return {};
    auto const values = few_values(data, feature);
    for (auto const& [value, rows] : values)
      if (!numbers_.contains(value) || is_nearly_all(rows, data.rows())) return {};
    // A rare class beside a yes-or-no feature is ordinary.
    bool const is_ordinary = values.size() == 2 && strangers_ == 0 && commonest_ < cells_;
    return values.empty() || is_ordinary ? "" : "holds the model's classes";
  }

 private:
  std::map<std::string, std::size_t> rows_;
  std::set<double> numbers_;
  std::size_t cells_ = 0;
  std::size_t strangers_ = 0;
  std::size_t commonest_ = 0;
};

}  // namespace hardwire::io::detail
