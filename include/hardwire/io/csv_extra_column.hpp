#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/csv_checks.hpp>
#include <hardwire/io/csv_columns.hpp>

#include <fmt/format.h>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hardwire::io::detail {

/// Where answers are known by their position alone, refuses a file whose extra column seems to be
/// another one, such as a row index.
class extra_column_watch {
 public:
  extra_column_watch(std::string const& file, csv_layout const& layout, column_plan const& plan,
                     std::vector<std::string> const& classes)
      : file_(file),
        layout_(layout),
        plan_(plan),
        label_(classes),
        rival_(plan.presumed_label == layout.margin ? plan.features.size() - 1 : 0) {}

  void add(csv_row const& row, std::span<float const> features) {
    if (plan_.presumed_label) label_.add(row[*plan_.presumed_label]);
    if ((plan_.presumed_label || plan_.may_start_with_index) && !features.empty())
      feature_.add(features[rival_]);
  }

  void finish() const {
    if (plan_.presumed_label) check_label(*plan_.presumed_label);
    // Any number may be a target, so only the index itself can show.
    if (plan_.may_start_with_index && feature_.is_index())
      throw error(
          fmt::format("{}: {} counts the rows, so it may be an index and not a feature; keep only "
                      "the model's {} columns",
                      file_, column_in_words(layout_, plan_.features[0]), plan_.features.size()));
  }

 private:
  void check_label(std::size_t column) const {
    auto const refusal = [&](std::string_view doubt) {
      return error(
          fmt::format("{}: {} stands where the label did in training, but {}; keep only the "
                      "model's {} columns, or call the class column \"label\" in a header",
                      file_, column_in_words(layout_, column), doubt, plan_.features.size()));
    };
    if (label_.is_mostly_strange()) throw refusal("most of its cells are not the model's classes");
    if (plan_.features.empty()) return;
    if (auto const claim = label_.rival_claim(feature_); !claim.empty())
      throw refusal(fmt::format("{} {} and is more likely the extra one",
                                column_in_words(layout_, plan_.features[rival_]), claim));
  }

  std::string const& file_;
  csv_layout const& layout_;
  column_plan const& plan_;
  label_watch label_;
  std::size_t rival_;  ///< The feature at the row's other end.
  feature_watch feature_;
};

}  // namespace hardwire::io::detail
