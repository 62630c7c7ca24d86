#pragma once

#include "classify_rows.hpp"
#include "plot/svg.hpp"
#include "predict_rows.hpp"

#include <hardwire/analysis/html.hpp>
#include <hardwire/circuit/luts/estimate.hpp>
#include <hardwire/data/regression_metrics.hpp>
#include <hardwire/io/split_record.hpp>

#include <optional>
#include <string>
#include <utility>
#include <vector>

// All that `report` measures of one model, and what its sections share.
namespace hardwire::tools::reporting {

namespace html = analysis::html;

struct subject {
  std::string path;
  saved_model model;
  figures record;  ///< Its trainer's.
  luts::estimate estimate;
  dataset rows;  ///< Empty where the model cannot be scored.
  bool is_training_file = false;
  bool are_held_out = false;
  std::optional<bool> includes_training_rows;
  std::optional<analysis::classification> classes;
  std::vector<float> values;  ///< Of a regression or an autoencoder, row-major.
  figures scores = figures::object();

  /// Takes the test share of the model's training file, and every row of any other.
  subject(std::string file, saved_model loaded, std::string const& data, std::uint32_t positive)
      : path(std::move(file)),
        model(std::move(loaded)),
        record(figures::parse(model.training)),
        estimate(luts::estimate_of(model.core.view())) {
    if (model.encoder.inputs.empty() || (!gives_values(model) && !decides())) return;
    auto const split = io::recorded_split(model, data);
    auto held_out = split ? io::held_out_rows(model, *split) : std::nullopt;
    is_training_file = split.has_value();
    are_held_out = held_out.has_value();
    rows = held_out ? std::move(*held_out) : read_rows_for(model, data);
    includes_training_rows =
        is_training_file ? std::optional(!are_held_out) : io::includes_training_rows(model, rows);
    if (rows.rows() == 0) throw error(data + ": every test row repeats a training row");
    if (gives_values(model))
      score_values(data);
    else
      score_classes(data, positive);
  }

  bool decides() const { return model.core.view().decision != no_field; }
  bool is_flattered() const { return includes_training_rows.value_or(false); }
  std::vector<float> const& truth() const {
    return model.decoder.rebuilds_input ? rows.values : rows.targets;
  }
  /// What its trainer scored on rows that it held out.
  figures recorded_scores() const { return record.value("held_out", figures::object()); }

 private:
  void score_classes(std::string const& data, std::uint32_t positive) {
    require_labels(model, rows, data);
    report_unseen(model, rows);
    auto const& measured = classes.emplace(classify_rows(model, rows, positive));
    scores = {{"samples", rows.rows()},
              {"accuracy", measured.confusion.total().accuracy()},
              {"macro_f1", or_null(measured.confusion.macro().f1)},
              {"roc_area", or_null(measured.roc_area())}};
  }

  void score_values(std::string const& data) {
    if (truth().empty())
      throw error(fmt::format("{}: there are no targets, such as a column \"{}\", to score against",
                              data, printable(value_names_of(model)[0])));
    for_each_values(model, rows, [&](std::span<float const> batch) {
      values.insert(values.end(), batch.begin(), batch.end());
    });
    auto const errors = regression_errors(values, truth(), decoded_width(model.decoder));
    scores = {
        {"samples", rows.rows()}, {"rmse", errors.rmse}, {"mae", errors.mae}, {"r2", errors.r2}};
  }
};

inline std::string shown(figures const& value, bool as_percent = false) {
  if (!value.is_number() || std::isnan(value.get<double>())) return "n/a";
  if (as_percent) return fmt::format("{:.2f}%", 100 * value.get<double>());
  return value.is_number_float() ? fmt::format("{:#.4g}", value.get<double>()) : value.dump();
}

/// The caption and the text of each of the scores that are there.
inline std::vector<std::pair<std::string, std::string>> captioned(figures const& scores) {
  std::vector<std::pair<std::string, std::string>> all;
  for (auto const& [key, caption] : {std::pair("accuracy", "Accuracy"),
                                     {"standard_error", "Standard error"},
                                     {"macro_f1", "Macro F1"},
                                     {"roc_area", "ROC area"},
                                     {"rmse", "RMSE"},
                                     {"mae", "MAE"},
                                     {"r2", "R²"}})
    if (std::string const name = key; scores.contains(name))
      all.emplace_back(caption,
                       shown(scores[name], name == "accuracy" || name == "standard_error"));
  return all;
}

/// Draws the charts of one page.
class plotter {
 public:
  std::string operator()(analysis::chart const& c) {
    return fmt::format("<div class=\"scroll\"><div style=\"width:{}px\">{}</div></div>\n", c.width,
                       html::inline_svg(plot::svg(c), fmt::format("plot{}_", ++count_)));
  }

 private:
  std::size_t count_ = 0;
};

}  // namespace hardwire::tools::reporting
