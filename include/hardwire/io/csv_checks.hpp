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

/// Whether a cell would start a spreadsheet's row of totals.
inline bool is_total_name(std::string_view cell) {
  return !cell.empty() && cell[0] > '9' &&
         is_one_of(cell, {"total", "totals", "total:", "grand total", "subtotal", "sum"});
}

inline bool is_nearly_all(std::size_t part, std::size_t whole) { return 10 * part >= 9 * whole; }

/// Follows one feature down the rows, in bounded memory.
class feature_watch {
 public:
  void add(float value) {
    if (rows_++ == 0)
      first_ = value;
    else if (value - last_ != 1)
      counts_rows_ = false;
    last_ = value;
    if (rows_ > 1 && counts_.empty()) return;
    if (!std::isnan(value)) ++counts_[value];
    if (std::isnan(value) || counts_.size() > 256) counts_.clear();
  }

  std::size_t rows() const { return rows_; }
  bool counts_rows() const { return counts_rows_; }
  bool is_index() const { return rows_ >= 4 && (first_ == 0 || first_ == 1) && counts_rows_; }
  /// The rows of each value; empty where there is a gap, or too many values to be classes.
  std::map<float, std::size_t> const& few_values() const { return counts_; }

 private:
  std::size_t rows_ = 0;
  float first_ = 0;
  float last_ = 0;
  bool counts_rows_ = true;
  std::map<float, std::size_t> counts_;
};

/// Whether the first feature holds well-spread class numbers, while the labels are one number and
/// some strays. A rare class with rows enough to learn from is no stray.
inline bool first_feature_is_likelier_label(dataset const& data) {
  if (!std::ranges::all_of(data.class_names, [](auto& n) { return parse_number(n).has_value(); }))
    return false;
  std::vector<std::size_t> counts(data.class_names.size());
  for (std::size_t const label : data.labels) ++counts[label];
  auto const [rarest, commonest] = std::ranges::minmax(counts);
  if (!is_nearly_all(commonest, data.rows())) return false;
  feature_watch watch;
  for (std::size_t r = 0; r < data.rows(); ++r) watch.add(data.row(r)[0]);
  auto const& first = watch.few_values();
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
      for (std::string const& spelling : spellings_of(name)) rows_.emplace(class_key(spelling), 0);
      if (auto const number = parse_number(name)) numbers_.insert(*number);
    }
  }

  void add(std::string_view cell) {
    // A column of classes repeats a few spellings, whose keys are slow to make.
    auto seen = by_spelling_.find(cell);
    std::size_t* count = seen == by_spelling_.end() ? nullptr : seen->second;
    if (count == nullptr) {
      if (is_missing(cell)) return;
      if (auto const known = rows_.find(class_key(cell)); known != rows_.end())
        count = &known->second;
      if (count != nullptr && by_spelling_.size() < 1024) by_spelling_.emplace(cell, count);
    }
    ++cells_;
    if (count != nullptr)
      commonest_ = std::max(commonest_, ++*count);
    else
      ++strangers_;
  }

  bool is_mostly_strange() const { return 2 * strangers_ > cells_; }

  /// What makes `feature` the likelier extra column; empty where nothing does.
  std::string_view rival_claim(feature_watch const& feature) const {
    if (cells_ < 4) return {};
    bool const is_flat = is_nearly_all(commonest_, cells_);
    if ((is_flat || strangers_ > 0) && feature.counts_rows()) return "counts the rows";
    if (!is_flat) return {};
    auto const& values = feature.few_values();
    for (auto const& [value, rows] : values)
      if (!numbers_.contains(value) || is_nearly_all(rows, feature.rows())) return {};
    // A rare class beside a yes-or-no feature is ordinary.
    bool const is_ordinary = values.size() == 2 && strangers_ == 0 && commonest_ < cells_;
    return values.empty() || is_ordinary ? "" : "holds the model's classes";
  }

 private:
  std::map<std::string, std::size_t> rows_;
  word_map<std::size_t*> by_spelling_;
  std::set<double> numbers_;
  std::size_t cells_ = 0;
  std::size_t strangers_ = 0;
  std::size_t commonest_ = 0;
};

}  // namespace hardwire::io::detail
