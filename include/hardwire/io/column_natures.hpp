#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/data/leaks.hpp>
#include <hardwire/data/select.hpp>
#include <hardwire/io/answer_columns.hpp>
#include <hardwire/io/csv.hpp>
#include <hardwire/io/csv_labels.hpp>
#include <hardwire/io/preparation_report.hpp>
#include <hardwire/model/topology.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <set>
#include <string>
#include <vector>

// Judges a training file's feature columns by what they hold.
namespace hardwire::io::detail {

inline std::string name_of_column(csv_layout const& layout, std::size_t column) {
  return layout.names.empty() ? std::string() : layout.names[column];
}

/// Numbers the categories of text columns. Words in the others make their rows malformed.
inline std::vector<column_kind> settle_words(csv_content& content, column_plan const& plan,
                                             std::set<std::size_t> const& dropped, bool cull) {
  dataset& data = content.data;
  std::vector<column_kind> kinds(data.columns, column_kind::numbers);
  std::vector<bool> is_malformed(data.rows());
  column_words const* first = nullptr;
  for (auto const& [feature, words] : content.words) {
    column_kind const kind = kinds[feature] = words.kind(data, feature);
    if (kind == column_kind::categories || kind == column_kind::free_text)
      words.number_categories(data, feature);
    if (kind != column_kind::numbers || dropped.contains(plan.features[feature])) continue;
    words.mark_rows(is_malformed);
    if (first == nullptr || words.first_line() < first->first_line()) first = &words;
  }
  if (first == nullptr) return kinds;
  if (!cull) throw error(first->complaint());
  row_list sound = all_rows(data);
  std::erase_if(sound, [&](std::uint32_t row) { return is_malformed[row]; });
  content.cull(data.rows() - sound.size(), first->first_line(), first->complaint());
  data = select_rows(data, sound);
  content.require_most_sound();
  forget_absent_classes(data);
  return kinds;
}

/// What a column is, before it is set against the answers.
inline column_fate form_of(csv_content const& content, csv_layout const& layout,
                           column_plan const& plan, std::size_t feature, column_kind kind,
                           row_list const& distinct) {
  dataset const& data = content.data;
  if (kind == column_kind::free_text || kind == column_kind::too_much_text)
    return column_fate::free_text;
  std::size_t row = 0;
  while (row < data.rows() && std::isnan(data.row(row)[feature])) ++row;
  if (row == data.rows()) return column_fate::empty;
  if (is_row_number(data, feature, distinct,
                    is_identifier_name(name_of_column(layout, plan.features[feature]))))
    return column_fate::row_number;
  if (kind == column_kind::numbers && content.spreads[plan.features[feature]].is_lost())
    return column_fate::too_fine;
  return kind == column_kind::numbers ? column_fate::numbers : column_fate::categories;
}

/// What each column is, whatever the options say.
inline std::vector<column_fate> natures_of(csv_content const& content, csv_layout const& layout,
                                           column_plan const& plan,
                                           std::vector<column_kind> const& kinds, task goal) {
  dataset const& data = content.data;
  std::vector<std::size_t> features(data.columns);
  std::iota(features.begin(), features.end(), std::size_t{0});
  row_list distinct = distinct_rows(data, features);
  std::vector<column_fate> natures(data.columns);
  for (std::size_t const f : features)
    natures[f] = form_of(content, layout, plan, f, kinds[f], distinct);
  // Copies of a row may have row numbers or names of their own.
  if (std::erase_if(features, [&](std::size_t f) { return !is_used(natures[f]); }) > 0)
    distinct = distinct_rows(data, features);
  for (std::size_t const f : features) {
    if (natures[f] == column_fate::empty) continue;
    telling const tells = gives_answer_away(data, f, distinct);
    if (tells == telling::surely) natures[f] = column_fate::gives_answer;
    if (tells == telling::perhaps) natures[f] = column_fate::parts_classes;
  }
  for (std::size_t const f : features) {
    if (!is_used(natures[f]) || goal == task::autoencode) continue;
    if (is_label_name(name_of_column(layout, plan.features[f])))
      natures[f] = column_fate::other_label;
    else if (follows_from_class(data, f, distinct))
      natures[f] = column_fate::follows_class;
  }
  for (std::size_t const f : further_one_hot(data, plan))
    if (kinds[f] == column_kind::numbers) natures[f] = column_fate::other_class;
  return natures;
}

}  // namespace hardwire::io::detail
