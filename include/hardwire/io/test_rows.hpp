#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/data/balance.hpp>
#include <hardwire/data/duplicates.hpp>
#include <hardwire/data/select.hpp>
#include <hardwire/data/split.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/io/csv_targets.hpp>
#include <hardwire/io/preparation_report.hpp>
#include <hardwire/model/preparation.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

// Removes duplicates, and sets the test rows apart.
namespace hardwire::io {

struct training_data {
  dataset train;
  /// A test file's rows, those held out, or the test split of a folder of idx files.
  std::optional<dataset> test;
  preparation_report report;
};

namespace detail {

inline void deduplicate(dataset& data, preparation_report& report) {
  row_list const distinct = without_duplicates(data);
  report.duplicates += data.rows() - distinct.size();
  if (distinct.size() < data.rows()) data = select_rows(data, distinct);
}

/// The test rows are chosen by `identities`, which are the same for every model. Where this model
/// cannot tell a training row from one of them, it is the training row that goes.
inline void hold_out_test(training_data& data, std::vector<std::uint64_t> const& identities,
                          preparation const& how) {
  dataset const& whole = data.train;
  row_list rows = all_rows(whole);
  auto const features = row_hashes(whole);
  if (how.deduplicate) {
    // A column that was kept against advice still tells rows apart.
    std::vector<std::uint64_t> both(rows.size());
    for (std::uint32_t const r : rows) both[r] = generator{identities[r]}.fork(features[r]).next();
    rows = without_duplicates(whole, std::move(rows), both);
    data.report.duplicates = whole.rows() - rows.size();
  }
  row_split split = stratified_split(whole, rows, identities, how.test_share, how.split_seed);
  if (split.held_out.empty())
    throw error(fmt::format("a test share of {} holds out none of the {} rows; raise --test-share",
                            how.test_share, rows.size()));
  std::unordered_set<std::uint64_t> tested;
  for (std::uint32_t const row : split.held_out) tested.insert(features[row]);
  data.report.repeats_of_test =
      std::erase_if(split.kept, [&](std::uint32_t row) { return tested.contains(features[row]); });
  if (data.report.repeats_of_test > split.kept.size())
    throw error(
        "in the columns that the model reads, most training rows repeat a test row; drop fewer "
        "columns, or give --test-share 0");
  data.test = select_rows(whole, split.held_out);
  data.train = select_rows(whole, split.kept);
}

inline std::vector<double> parse_ratio(std::string_view text, dataset const& train) {
  if (train.labels.empty()) throw error("only classes have a ratio; leave out --test-ratio");
  std::vector<double> ratio;
  for (std::string const& part : split_at(text, ':'))
    ratio.push_back(parse_number(part).value_or(0));
  if (ratio.size() != train.class_names.size() ||
      !std::ranges::all_of(ratio, [](double part) { return part >= 1e-9 && part <= 1e9; }))
    throw error(fmt::format(
        "the test ratio {} must have one positive number for each of the {} classes, from {} to "
        "{}, with colons between",
        in_quotes(text), train.class_names.size(), in_quotes(train.class_names.front()),
        in_quotes(train.class_names.back())));
  return ratio;
}

/// Rows that repeat a training row go first, as scoring would leave them out and spoil the ratio.
inline void balance_test(training_data& data, preparation const& how) {
  auto const ratio = parse_ratio(how.test_ratio, data.train);
  if (!data.test) throw error("a test ratio needs test rows; give --test-share or --test");
  dataset const& test = *data.test;
  row_list const unseen = unseen_rows(test, data.train);
  auto const classes = rows_by_class(test, unseen);
  for (std::size_t k = 0; k < classes.size(); ++k)
    if (k >= ratio.size() || classes[k].empty())
      throw error(
          fmt::format("the {} has no row of the class {}, so there is no ratio of {}; give "
                      "--test-ratio none",
                      k < ratio.size() ? "test set" : "training set",
                      in_quotes(test.class_names[k]), how.test_ratio));
  row_list const kept = cut_to_ratio(test, unseen, ratio, generator{how.split_seed}.fork(1));
  data.report.test_rows_cut = test.rows() - kept.size();
  data.test = select_rows(test, kept);
}

}  // namespace detail
}  // namespace hardwire::io
