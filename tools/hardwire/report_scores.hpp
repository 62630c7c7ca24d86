#pragma once

#include "report_subject.hpp"

#include <hardwire/analysis/roc_chart.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

// The sections of a report that say how well a model answers.
namespace hardwire::tools::reporting {

/// The palette has no more colours.
inline constexpr std::size_t max_curves = 10;

inline std::string rows_remark(subject const& s, std::string const& data) {
  if (s.rows.rows() == 0)
    return html::element("p",
                         s.model.encoder.inputs.empty()
                             ? "It has no encoder for raw columns, so it is not scored."
                             : "It decides no class and decodes no value, so it is not scored.");
  if (s.are_held_out)
    return html::element("p", fmt::format("Scored on the {} test rows of {} that it held out.",
                                          s.rows.rows(), data));
  std::string const scored = fmt::format("Scored on all {} rows of {}.", s.rows.rows(), data);
  if (!s.is_flattered())
    return html::element("p", s.includes_training_rows
                                  ? scored
                                  : scored +
                                        " The model has no record of its training rows, so "
                                        "whether any are among them was not checked.");
  return html::warning(
      scored +
      " They include rows that the model was trained on, so the figures and plots "
      "that come from them flatter it. Give other rows, or train with --test-share.");
}

/// A flattered score is never the headline.
inline std::string score_cards(subject const& s) {
  std::string markup;
  if (s.is_flattered())
    for (auto const& [caption, text] : captioned(s.recorded_scores()))
      markup += html::card(caption + ", held out by its trainer", text);
  for (auto const& [caption, text] : captioned(s.scores))
    markup += html::card(s.is_flattered() ? caption + ", with training rows" : caption, text);
  return markup;
}

inline std::string commonest_mistakes(confusion_matrix const& confusion, html::cells const& names) {
  std::vector<std::array<std::size_t, 3>> mistakes;
  for (std::uint32_t truth = 0; truth < names.size(); ++truth)
    for (std::uint32_t given = 0; given < names.size(); ++given)
      if (std::size_t const count = confusion.count(truth, given); count > 0 && truth != given)
        mistakes.push_back({count, truth, given});
  std::ranges::stable_sort(mistakes, std::greater(), [](auto const& m) { return m[0]; });
  mistakes.resize(std::min<std::size_t>(mistakes.size(), 10));
  std::vector<html::cells> lines{{"Commonest mistakes", "Taken for", "Rows"}};
  for (auto const& [count, truth, given] : mistakes)
    lines.push_back({names[truth], names[given], std::to_string(count)});
  return mistakes.empty() ? "" : html::table(lines);
}

inline std::string confusion_section(subject const& s, confusion_matrix const& confusion) {
  html::cells const& names = s.rows.class_names;
  std::vector<html::cells> lines{{"Class", "Rows", "Precision", "Recall", "F1"}};
  for (std::size_t k = 0; k < names.size(); ++k) {
    class_counts const counts = confusion.of_class(k);
    class_scores const own = counts.scores();
    lines.push_back({names[k], std::to_string(counts.samples), shown(or_null(own.precision), true),
                     shown(or_null(own.recall), true), shown(or_null(own.f1), true)});
  }
  std::string const by_class = names.size() > 20
                                   ? html::folded("Scores of each class", html::table(lines))
                                   : html::table(lines);
  std::string const heading = html::element("h3", "Confusion matrix");
  if (names.size() > max_detailed_classes)
    return heading + html::element("p", "There are too many classes to draw it.") + by_class;
  std::string const matrix =
      html::heat_map(names, class_names_of(s.model), [&](std::size_t truth, std::size_t given) {
        std::size_t const count =
            confusion.count(static_cast<std::uint32_t>(truth), static_cast<std::uint32_t>(given));
        if (count == 0) return html::heat_cell{};
        return html::heat_cell{
            count,
            static_cast<double>(count) / static_cast<double>(confusion.of_class(truth).samples),
            fmt::format("{} as {}: {}", names[truth], names[given], count)};
      });
  return heading +
         html::element("p",
                       "A row is a true class and a column a predicted one. The shade is the "
                       "share of the row.") +
         html::side_by_side(
             matrix + (names.size() > 20 ? commonest_mistakes(confusion, names) : "") + by_class);
}

/// Of many classes, the mean curve and the worst few.
inline std::string roc_section(subject const& s, analysis::classification const& measured,
                               plotter& draw) {
  auto classes = measured.roc_classes();
  if (classes.empty())
    return html::element("h3", "ROC") +
           html::element("p",
                         "A curve needs scores for 2 to 256 classes, and rows of two of them.");
  html::cells const names = class_names_of(s.model);
  if (classes.size() <= max_curves)
    return html::element("h3", "ROC") + draw(analysis::roc_chart(measured, names, s.model.name));
  analysis::classification worst = measured;
  std::ranges::stable_sort(classes, {}, [&](std::size_t k) { return measured.curves[k].area(); });
  for (std::size_t const k : std::span(classes).subspan(5)) worst.curves[k] = {};
  auto chart = analysis::roc_chart(worst, names, "The five worst classes, and the mean of all");
  for (std::size_t i = 1; i < chart.series.size(); ++i) chart.series[i].colour = i - 1;
  analysis::add_roc(chart, measured, "mean of all", 6);
  return html::element("h3", "ROC") + draw(chart);
}

inline std::string errors_section(subject const& s, plotter& draw) {
  constexpr std::size_t most_points = 1500;
  html::cells const names = value_names_of(s.model);
  std::vector<html::cells> lines{{"Value", "RMSE", "MAE", "R²"}};
  std::vector<double> bars;
  // A regression's targets have units of their own; an autoencoder's cells share a plot.
  std::vector<analysis::series> clouds(s.model.decoder.rebuilds_input ? 1 : names.size(),
                                       {.mark = analysis::mark::points, .colour = 0});
  std::size_t const step = 1 + s.values.size() / clouds.size() / most_points;
  for (std::size_t v = 0; v < names.size(); ++v) {
    std::vector<float> given(s.rows.rows());
    std::vector<float> truth(s.rows.rows());
    for (std::size_t r = 0; r < truth.size(); ++r) {
      given[r] = s.values[r * names.size() + v];
      truth[r] = s.truth()[r * names.size() + v];
      if ((r + v) % step == 0 && std::isfinite(truth[r] + given[r]))
        clouds[v % clouds.size()].points.push_back({truth[r], given[r]});
    }
    auto const errors = regression_errors(given, truth, 1);
    lines.push_back({names[v], shown(errors.rmse), shown(errors.mae), shown(errors.r2)});
    bars.push_back(std::isfinite(errors.rmse) ? errors.rmse : 0);
  }
  std::string plots;
  for (std::size_t v = 0; v < std::min<std::size_t>(clouds.size(), 6); ++v) {
    if (clouds[v].points.empty()) continue;
    auto const [low, high] = std::ranges::minmax(clouds[v].points, {}, &analysis::point::x);
    plots +=
        draw({.title = s.model.decoder.rebuilds_input ? "All columns" : names[v],
              .x = {.label = "True"},
              .y = {.label = "Predicted"},
              .series = {clouds[v],
                         {"", analysis::mark::dashed_line, {{low.x, low.x}, {high.x, high.x}}, 1}},
              .width = 600});
  }
  std::string const table = html::table(lines, bars);
  return html::element("h3", "Errors") + html::side_by_side(plots) +
         (names.size() > 20 ? html::folded("Errors of each value", table) : table);
}

}  // namespace hardwire::tools::reporting
