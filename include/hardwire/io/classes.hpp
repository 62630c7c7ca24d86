#pragma once

#include <hardwire/data/dataset.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/io/encodings.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace hardwire::io::detail {

/// One spelling a number, so that 1, 1.0 and 1.00E+00 are one class. Numbers too long for a double
/// to tell apart stay as they are.
inline std::string class_name(std::string_view cell) {
  auto const number = parse_number(cell);
  if (!number || std::abs(*number) >= 1e15) return std::string(cell);
  return fmt::format("{}", *number == 0 ? 0.0 : *number);
}

/// What two spellings of one class share. Single letters keep their case: "a" and "A" are two
/// classes of a character set.
inline std::string class_key(std::string_view name) {
  return name.size() > 1 ? folded(class_name(name)) : std::string(name);
}

/// Adds labels to a data set, numbering classes as they first appear.
class class_collector {
 public:
  explicit class_collector(dataset& data) : data_(data) {}

  void add(std::string_view cell) {
    auto found = by_spelling_.find(cell);
    if (found == by_spelling_.end()) {
      auto const next = static_cast<std::uint32_t>(data_.class_names.size());
      auto const [named, is_new] = by_name_.emplace(class_name(cell), next);
      if (is_new) {
        data_.class_names.push_back(named->first);
        first_spellings_.emplace_back(cell);
      }
      found = by_spelling_.emplace(cell, named->second).first;
    }
    data_.labels.push_back(found->second);
  }

  /// How the class of the latest label was first written.
  std::string const& first_spelling() const { return first_spellings_[data_.labels.back()]; }

 private:
  dataset& data_;
  std::map<std::string, std::uint32_t, std::less<>> by_spelling_;
  std::map<std::string, std::uint32_t> by_name_;
  std::vector<std::string> first_spellings_;
};

/// Numbers classes as `known` does. Others are added to it, where no prediction can match.
class class_aligner {
 public:
  explicit class_aligner(std::vector<std::string>& known) : known_(known) {
    for (std::uint32_t i = 0; i < known.size(); ++i) {
      exact_.emplace(known[i], i);
      for (std::string const& name : spellings_of(known[i])) loose_.emplace(class_key(name), i);
    }
  }

  std::vector<std::uint32_t> renumbered(dataset const& data) {
    std::vector<std::uint32_t> numbers(data.class_names.size());
    std::ranges::transform(data.class_names, numbers.begin(),
                           [&](std::string const& name) { return number_of(name); });
    std::vector<std::uint32_t> labels = data.labels;
    for (std::uint32_t& label : labels) label = numbers[label];
    return labels;
  }

 private:
  std::uint32_t number_of(std::string const& name) {
    auto const [place, is_new] = exact_.try_emplace(name, known_.size());
    if (!is_new) return place->second;
    if (auto const alike = loose_.find(class_key(name)); alike != loose_.end())
      place->second = alike->second;
    else
      known_.push_back(name);
    return place->second;
  }

  std::vector<std::string>& known_;
  std::map<std::string, std::uint32_t> exact_;
  std::map<std::string, std::uint32_t> loose_;
};

inline void align_classes(dataset& data, std::vector<std::string> known) {
  data.labels = class_aligner(known).renumbered(data);
  data.class_names = std::move(known);
}

/// Leaves the classes that rows have, in the order that they first appear.
inline void forget_absent_classes(dataset& data) {
  std::vector<std::string> names;
  std::map<std::uint32_t, std::uint32_t> renumbered;
  for (std::uint32_t& label : data.labels) {
    auto const [place, is_new] = renumbered.try_emplace(label, names.size());
    if (is_new) names.push_back(data.class_names[label]);
    label = place->second;
  }
  data.class_names = std::move(names);
}

/// Numbers first and by value, then text by bytes: the order of the rows plays no part.
inline void sort_classes(dataset& data) {
  std::vector<std::string> names = data.class_names;
  std::ranges::sort(names, {}, [](std::string const& name) {
    return std::pair(parse_number(name).value_or(std::numeric_limits<double>::infinity()),
                     std::string_view(name));
  });
  align_classes(data, std::move(names));
}

}  // namespace hardwire::io::detail
