#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/io/classes.hpp>
#include <hardwire/io/csv_checks.hpp>
#include <hardwire/io/csv_columns.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

// Signs that the column taken for a training file's label is not one of classes.
namespace hardwire::io::detail {

/// Why a column that nobody named is plainly not one of classes; empty where it may be.
inline std::string doubt_about_classes(dataset const& data) {
  for (std::string const& name : data.class_names)
    if (is_fraction(name)) return fmt::format("it holds fractions such as {}", name);
  std::size_t const count = data.class_names.size();
  if (count > 256 || (count > 10 && 4 * count > data.rows()))
    return fmt::format("it has {} values in {} rows", count, data.rows());
  return {};
}

/// Whether the first row alone has its class while all other classes are common, as where a header
/// of numbers is read as data.
inline bool first_row_stands_out(dataset const& data) {
  std::vector<std::size_t> counts(data.class_names.size());
  for (std::uint32_t const label : data.labels) ++counts[label];
  return counts[0] == 1 && !parse_number(data.class_names[0]) &&
         std::all_of(counts.begin() + 1, counts.end(), [](std::size_t n) { return n >= 5; });
}

inline void check_classes(std::string const& file, csv_layout const& layout, std::size_t label,
                          bool is_guess, dataset const& data) {
  std::string const column = column_in_words(layout, label);
  std::string const doubt = data.class_names.size() < 2 ? "it has one value in every row"
                            : is_guess                  ? doubt_about_classes(data)
                                                        : "";
  if (!doubt.empty())
    throw error(
        fmt::format("{}: {} does not look like classes: {}; name the class column with --label",
                    file, column, doubt));
  if (is_guess && layout.names.empty() && first_row_stands_out(data))
    throw error(fmt::format(
        "{}:{}: only this row has the class {}; if it is a header give --label that name, and if "
        "it is data, --label {}",
        file, layout.first_line, in_quotes(data.class_names[0]), label + 1));
  bool const is_named = !layout.names.empty() &&
                        (is_label_name(layout.names[label]) || folded(layout.names[label]) == "y");
  if (is_guess && !is_named && first_feature_is_likelier_label(data))
    throw error(
        fmt::format("{}: {} has one value in nearly every row, while {} looks like classes; give "
                    "--label first or --label last",
                    file, column, column_in_words(layout, layout.margin)));
  if (auto const text = data.categories.find(0);
      is_guess && !is_named && text != data.categories.end() && text->second.size() > 1 &&
      text->second.size() <= 256 && 4 * text->second.size() <= data.rows())
    throw error(
        fmt::format("{}: either {} or {} could be the classes; give --label first or "
                    "--label last",
                    file, column_in_words(layout, layout.margin), column));
  std::map<std::string, std::string_view> spellings;
  for (std::string const& name : data.class_names)
    if (auto const [other, is_new] = spellings.emplace(class_key(name), name); !is_new)
      throw error(fmt::format(
          "{}: {} holds both {} and {}; spell them alike if they are one class, or rename one",
          file, column, in_quotes(other->second), in_quotes(name)));
}

}  // namespace hardwire::io::detail
