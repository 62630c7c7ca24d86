#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/io/csv_checks.hpp>
#include <hardwire/io/csv_layout.hpp>
#include <hardwire/io/encodings.hpp>
#include <hardwire/io/schema.hpp>

#include <fmt/format.h>

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

// Decides what each column of a CSV file is for.
namespace hardwire::io::detail {

/// Positions in the file. A column that is in no member is not read.
struct column_plan {
  std::vector<std::size_t> features;
  std::optional<std::size_t> label;
  std::optional<std::size_t>
      presumed_label;  ///< Known by position alone: checked even if not read.
  std::vector<std::size_t> targets;
  bool may_start_with_index = false;  ///< A row index would pass for a feature, by the width alone.
  std::optional<std::size_t> weights{};
  std::vector<std::size_t> one_hot{};  ///< Where the label is a column for each class.
  std::vector<std::string> one_hot_classes{};
};

inline std::string column_in_words(csv_layout const& layout, std::size_t column) {
  if (column >= layout.names.size()) return fmt::format("column {}", column + 1);
  return fmt::format("column {} ({})", column + 1, in_quotes(layout.names[column]));
}

inline column_plan all_columns_but(csv_layout const& layout, std::optional<std::size_t> label) {
  column_plan plan{.label = label};
  for (std::size_t c = layout.margin; c < layout.width; ++c)
    if (c != label) plan.features.push_back(c);
  return plan;
}

/// The only column whose name passes a test, if there is one.
std::optional<std::size_t> only_column(std::string const& file, csv_layout const& layout,
                                       std::predicate<std::string const&> auto test) {
  std::optional<std::size_t> found;
  for (std::size_t c = 0; c < layout.names.size(); ++c) {
    if (!test(layout.names[c])) continue;
    if (found)
      throw error(
          fmt::format("{}: either {} or {} could be the label; in training, choose with --label",
                      file, column_in_words(layout, *found), column_in_words(layout, c)));
    found = c;
  }
  return found;
}

/// A name such as "# of rooms" loses its mark in the first column alone.
inline std::string name_key(std::string_view name) { return folded(without_comment_mark(name)); }

inline std::optional<std::size_t> column_named(std::string const& file, csv_layout const& layout,
                                               std::string const& name) {
  if (name.empty()) return std::nullopt;
  if (auto const exact = only_column(file, layout, [&](auto const& n) { return n == name; }))
    return exact;
  return only_column(file, layout, [&](auto const& n) { return name_key(n) == name_key(name); });
}

/// The column that an option means: a name, a position from 1, "first" or "last".
inline std::size_t chosen_column(std::string const& file, csv_layout const& layout,
                                 std::string const& label, std::string_view option = "--label") {
  if (auto const named = column_named(file, layout, label)) return *named;
  if (folded(label) == "first") return layout.margin;
  if (folded(label) == "last") return layout.width - 1;
  if (auto const position = parse_count(label); position >= 1U && position <= layout.width)
    return *position - 1;
  throw error(fmt::format("{}: there is no column {}; give {} {}a position from 1 to {}{}", file,
                          in_quotes(label), option,
                          layout.names.empty() ? "" : "a name in the header or ", layout.width,
                          option == "--label" ? "" : ", or none"));
}

inline std::size_t default_label(std::string const& file, csv_layout const& layout) {
  if (auto const named = only_column(file, layout, is_label_name)) return *named;
  // Beside an x, a y is a coordinate.
  if (auto const y = column_named(file, layout, "y"); y && !column_named(file, layout, "x"))
    return *y;
  return layout.width - 1;
}

/// Hands out a header's columns by name, each once. Names that repeat are matched in order.
class header_names {
 public:
  explicit header_names(csv_layout const& layout) : layout_(layout) {
    for (std::size_t c = layout.margin; c < layout.width; ++c)
      unused_.emplace(name_key(layout.names[c]), c);
  }

  std::optional<std::size_t> claim(std::string const& name) {
    for (std::string const& spelling : spellings_of(name)) {
      auto const [first, last] = unused_.equal_range(name_key(spelling));
      if (first == last) continue;
      auto const exact = std::find_if(
          first, last, [&](auto const& e) { return layout_.names[e.second] == spelling; });
      return unused_.extract(exact == last ? first : exact).mapped();
    }
    return std::nullopt;
  }

  std::size_t claim_feature(std::string const& file, schema const& wanted, std::size_t feature) {
    if (auto const column = claim(wanted.column_names[feature])) return *column;
    throw error(fmt::format("{}: the header has no column {}, one of the {} that the model reads",
                            file, in_quotes(wanted.column_names[feature]), wanted.columns));
  }

  /// The one column left, if it is called label or the like.
  std::optional<std::size_t> leftover_label() const {
    if (unused_.size() != 1 || !is_label_name(unused_.begin()->first)) return std::nullopt;
    return unused_.begin()->second;
  }

 private:
  csv_layout const& layout_;
  std::multimap<std::string, std::size_t> unused_;
};

inline column_plan match_by_name(std::string const& file, csv_layout const& layout,
                                 schema const& wanted) {
  header_names names(layout);
  column_plan plan;
  for (std::size_t f = 0; f <= wanted.columns; ++f) {
    if (f == wanted.label_position.value_or(wanted.columns))
      plan.label = names.claim(wanted.label_name);
    if (f < wanted.columns) plan.features.push_back(names.claim_feature(file, wanted, f));
  }
  if (!plan.label) plan.label = names.leftover_label();
  return plan;
}

inline error wrong_width(std::string const& file, std::size_t found, std::size_t wanted) {
  return error(fmt::format("{}: rows have {} columns, but the model reads {} ({} with the label)",
                           file, found, wanted, wanted + 1));
}

/// Whether most filled cells at the top of a column are classes of the model.
inline bool holds_classes(csv_layout const& layout, std::size_t column, schema const& wanted) {
  label_watch watch(wanted.class_names);
  for (csv_row const& row : layout.sample) watch.add(row[column]);
  return !watch.is_mostly_strange();
}

/// The columns of a file that is matched by position, less those that training left out. It has
/// all of those or none. `answers` are the rising places of the label or targets among the rest.
inline std::vector<std::size_t> unskipped_columns(std::string const& file, csv_layout const& layout,
                                                  schema const& wanted,
                                                  std::vector<std::size_t> const& answers) {
  std::vector<std::size_t> columns = all_columns_but(layout, {}).features;
  auto const& skipped = wanted.skipped_columns;
  std::size_t const whole = wanted.columns + answers.size() + skipped.size();
  bool const has_answers = columns.size() == whole;
  if (skipped.empty() || (!has_answers && columns.size() != whole - answers.size())) return columns;
  if (!has_answers && skipped.size() == answers.size()) {
    if (only_column(file, layout, is_label_name)) return columns;
    if (wanted.class_names.empty() || holds_classes(layout, columns[answers[0]], wanted))
      throw error(fmt::format(
          "{}: rows of {} columns could lack the answers, or the columns that training left out; "
          "give all {} columns of the training file, or only the model's {}",
          file, columns.size(), whole, wanted.columns));
  }
  std::vector<std::size_t> kept;
  auto next = columns.begin();
  for (std::size_t place = 0, among_read = 0; place < whole && next != columns.end(); ++place) {
    if (std::ranges::binary_search(skipped, place))
      ++next;
    else if (!std::ranges::binary_search(answers, among_read++) || has_answers)
      kept.push_back(*next++);
  }
  return kept;
}

inline column_plan match_columns(std::string const& file, csv_layout const& layout,
                                 schema const& wanted) {
  if (!layout.names.empty() && !wanted.column_names.empty())
    return match_by_name(file, layout, wanted);
  std::vector<std::size_t> answers;
  if (!wanted.class_names.empty() || wanted.label_position)
    answers.push_back(wanted.label_position.value_or(wanted.columns));
  std::vector<std::size_t> columns = unskipped_columns(file, layout, wanted, answers);
  std::size_t const width = columns.size();
  std::optional<std::size_t> label = only_column(file, layout, is_label_name);
  if (!label && width != wanted.columns && answers.empty())
    throw error(fmt::format("{}: rows have {} columns, but the model reads {} and has no label",
                            file, width, wanted.columns));
  bool const is_presumed = !label && width == wanted.columns + 1;
  if (is_presumed) label = columns[answers[0]];
  std::erase(columns, label);
  column_plan plan{.features = std::move(columns), .label = label};
  if (is_presumed && !wanted.class_names.empty()) plan.presumed_label = label;
  if (plan.features.size() != wanted.columns)
    throw label
        ? error(fmt::format("{}: rows have {} columns beside the label, but the model reads {}",
                            file, plan.features.size(), wanted.columns))
        : wrong_width(file, width, wanted.columns);
  return plan;
}

}  // namespace hardwire::io::detail
