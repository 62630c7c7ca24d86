#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/array_data_cells.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/io/idx.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Decides, by names and shapes, which arrays of a file are the features and which the labels.
namespace hardwire::io::detail {

inline bool names_features(std::string_view word) {
  return is_one_of(word, {"x", "data", "features", "images", "inputs", "jets"});
}

/// As x_train, testX or train/data: what an array holds, and for which split.
struct array_role {
  std::string stem;
  std::optional<idx_split> split;

  explicit array_role(std::string_view name) : stem(folded(name)) {
    std::erase_if(stem, [](char c) { return c == '_' || c == '-' || c == '/' || c == ' '; });
    for (std::string_view const word : {"training", "train", "testing", "test"}) {
      if (!stem.starts_with(word) && !stem.ends_with(word)) continue;
      stem.erase(stem.find(word), word.size());
      split = word.starts_with("train") ? idx_split::train : idx_split::test;
      break;
    }
  }

  bool is_labels() const { return stem == "y" || is_label_name(stem); }
  bool is_names() const {
    return is_one_of(stem, {"featurenames", "columnnames", "columns", "names", "jetfeaturenames"});
  }
};

struct array_choice {
  std::vector<stored_array*> features;  ///< One table, or columns side by side.
  stored_array* labels = nullptr;
  stored_array* names = nullptr;
  bool has_test_split = false;
  bool has_order = true;
};

class array_chooser {
 public:
  array_chooser(std::string const& file, std::vector<stored_array>& arrays)
      : file_(file), arrays_(arrays) {}

  /// `listed` is a table, a table and its labels, or columns.
  array_choice by_list(std::vector<std::string> const& listed) const {
    array_choice choice;
    for (std::string const& name : listed) {
      auto const found = where([&](stored_array const& a) {
        return (a.name == name || "/" + a.name == name) &&
               std::ranges::count(choice.features, &a) == 0;
      });
      if (found.empty()) throw doubt(fmt::format("it has no array {}", in_quotes(name)));
      choice.features.push_back(found[0]);
    }
    if (listed.size() == 2 && choice.features[0]->is_table()) {
      choice.labels = choice.features[1];
      choice.features.pop_back();
    }
    return with_names(std::move(choice));
  }

  /// `needs_labels` where no option says which column they are.
  array_choice by_custom(idx_split split, bool needs_labels) const {
    auto const features_of = [&](std::optional<idx_split> wanted) {
      return where([&](stored_array const& a) {
        array_role const role(a.name);
        return a.is_table() && role.split == wanted && names_features(role.stem);
      });
    };
    auto tables = features_of(split);
    if (tables.empty()) tables = features_of(std::nullopt);
    if (tables.empty())
      tables = where(
          [](stored_array const& a) { return a.is_table() && !array_role(a.name).is_labels(); });
    if (arrays_.size() == 1) tables = {arrays_.data()};
    if (tables.empty()) return columns();
    if (tables.size() > 1) throw doubt("more than one array could be the features");

    stored_array* const table = tables[0];
    array_role const role(table->name);
    auto labels = where([&](stored_array const& a) {
      return &a != table && array_role(a.name).is_labels() &&
             array_role(a.name).split == role.split;
    });
    auto const others = where([&](stored_array const& a) {
      return &a != table && !array_role(a.name).is_names() && a.is_column() &&
             a.rows() == table->rows();
    });
    // numpy.savez(file, X, y) gives them these names.
    if (table->name == "arr_0" && arrays_.size() == 2 && others.size() == 1) labels = others;
    if (labels.size() > 1 || (labels.empty() && needs_labels && !others.empty()))
      throw doubt("it is not clear which array holds the labels");
    return with_names(
        {.features = tables,
         .labels = labels.empty() ? nullptr : labels[0],
         .has_test_split = role.split != idx_split::test && !features_of(idx_split::test).empty()});
  }

 private:
  std::vector<stored_array*> where(std::function<bool(stored_array const&)> const& test) const {
    std::vector<stored_array*> found;
    for (stored_array& array : arrays_)
      if (test(array)) found.push_back(&array);
    return found;
  }

  array_choice columns() const {
    auto const found = where([](stored_array const& a) { return !a.shape.empty(); });
    // One with a corrupt header may be a column too, so nothing is guessed round it.
    bool const has_unknown = std::ranges::any_of(
        arrays_, [](stored_array const& a) { return a.shape.empty() && !a.refusal.empty(); });
    if (has_unknown || found.empty() || std::ranges::any_of(found, [&](stored_array const* a) {
          return a->rows() != found[0]->rows() || a->items() != 1;
        }))
      throw doubt("it is not clear which arrays are the data");
    return {.features = found};
  }

  array_choice with_names(array_choice choice) const {
    if (choice.features.size() > 1 || choice.features[0]->has_records()) return choice;
    for (stored_array* const names : where(
             [](stored_array const& a) { return a.is_column() && array_role(a.name).is_names(); }))
      if (names->rows() == choice.features[0]->columns()) choice.names = names;
    return choice;
  }

  error doubt(std::string_view what) const {
    std::string list;
    for (std::size_t i = 0; i < std::min<std::size_t>(arrays_.size(), 20); ++i) {
      stored_array const& a = arrays_[i];
      list +=
          fmt::format("{}{} ({})", i == 0 ? "" : ", ", in_quotes(a.name),
                      a.shape.empty() ? a.refusal : fmt::format("{}", fmt::join(a.shape, " x ")));
    }
    return error(fmt::format("{}: {}; name them, as in --data {}:FEATURES,LABELS. It holds {}{}",
                             file_, what, file_, list, arrays_.size() > 20 ? " and more" : ""));
  }

  std::string const& file_;
  std::vector<stored_array>& arrays_;
};

/// The labels of X_train.npy are in y_train.npy, and those of test-images.npy in test-labels.npy.
inline std::optional<std::filesystem::path> npy_labels_beside(std::filesystem::path const& path) {
  std::string const name = path.filename().string();
  std::optional<std::filesystem::path> found;
  for (std::size_t first = 0, end = 0; first < name.size(); first = end + 1) {
    end = std::min(name.find_first_of("_-. ", first), name.size());
    if (!names_features(name.substr(first, end - first))) continue;
    for (char const* const word : {"y", "Y", "labels", "label", "targets", "target"}) {
      auto const other = path.parent_path() / std::string(name).replace(first, end - first, word);
      std::error_code code;
      if (!std::filesystem::is_regular_file(other, code)) continue;
      if (found && !std::filesystem::equivalent(*found, other, code))
        throw error(fmt::format("{}: either {} or {} could hold its labels; move one away",
                                path.string(), found->string(), other.string()));
      found = other;
    }
  }
  return found;
}

}  // namespace hardwire::io::detail
