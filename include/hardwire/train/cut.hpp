#pragma once

#include <hardwire/circuit/decision.hpp>
#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/fault.hpp>
#include <hardwire/circuit/owned_circuit.hpp>
#include <hardwire/cpu/loaded.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/data/positive_class.hpp>
#include <hardwire/data/roc.hpp>
#include <hardwire/model/saved_model.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// For two classes, a decision by a chosen false-positive rate.
namespace hardwire::train {

struct cut_stats {
  std::int32_t cut = 0;            ///< The class is 1 where score 1 less score 0 is at least this.
  double false_positive_rate = 0;  ///< Reached on the validation rows.
  double recall = 0;               ///< Likewise.
};

/// Throws unless a cut can be asked for. For a trainer to call before the long work.
inline void check_cut(std::size_t classes, double false_positive_rate) {
  if (classes != 2)
    throw error(
        fmt::format("a false-positive rate needs a classifier of two classes, not of {}", classes));
  if (std::isnan(false_positive_rate) || false_positive_rate <= 0 || false_positive_rate >= 1)
    throw error(fmt::format(
        "a false-positive rate lies between 0 and 1, such as 0.01 for 1%, and {} does not",
        false_positive_rate));
}

/// `positive_class`, which a cut cannot do without: a guess could limit the wrong kind of error.
inline std::optional<std::uint32_t> checked_positive(std::span<std::string const> classes,
                                                     std::string_view name, bool has_cut) {
  auto const positive = positive_class(classes, name);
  if (has_cut && !positive && classes.size() == 2)
    throw error(fmt::format(
        "a false-positive rate needs to know which class is the one to detect; give --positive "
        "{:?} or --positive {:?}",
        classes[0], classes[1]));
  return positive;
}

/// Notes the positive class's number in the model's `training`, for later scoring to follow.
inline void record_positive(saved_model& model, std::uint32_t positive) {
  auto training = nlohmann::json::parse(model.training);
  training["positive"] = positive;
  model.training = training.dump();
}

/// Throws unless validation rows with these counts can show such a rate.
inline void check_cut_rows(std::size_t negatives, std::size_t positives,
                           double false_positive_rate) {
  if (negatives == 0 || 1 / static_cast<double>(negatives) > false_positive_rate)
    throw error(fmt::format(
        "a false-positive rate of {} needs at least {} validation rows of the negative class, "
        "and there are {}; raise the rate, or set more rows aside for validation",
        false_positive_rate, std::ceil(1 / false_positive_rate), negatives));
  if (positives == 0)
    throw error("a cut needs validation rows of the positive class, and there are none");
}

namespace detail {

inline cut_stats best_cut(roc_curve const& curve, double false_positive_rate) {
  auto const& points = curve.points;
  auto const too_many = std::ranges::partition_point(points, [&](roc_point const& p) {
    return curve.false_positive_rate(p) <= false_positive_rate;
  });
  // Of the points with the best recall, the first has the fewest false positives.
  auto const best = std::ranges::lower_bound(points, std::prev(too_many)->true_positives, {},
                                             &roc_point::true_positives);
  if (best->true_positives == 0)
    throw error(fmt::format(
        "at a false-positive rate of {} the model finds no positive validation row; the least rate "
        "at which it finds one is {:.3g}. Raise the rate, or give the scores more bits",
        false_positive_rate,
        curve.false_positive_rate(
            *std::ranges::upper_bound(points, 0U, {}, &roc_point::true_positives))));
  // Any cut down to the next margin treats these rows alike, so take the middle.
  return {static_cast<std::int32_t>(std::midpoint(best->cut, std::next(best)->cut + 1)),
          curve.false_positive_rate(*best), curve.recall(*best)};
}

/// The circuit with a difference and a comparison in place of its argmax or its earlier cut.
inline owned_circuit with_cut(circuit const& c, std::int32_t cut) {
  decision_rule const rule = decision_rule_of(c);
  std::size_t const replaced = rule.cut ? 2 : 1;
  std::uint32_t const first = c.stages[c.stages.size() - replaced].first_field;
  auto const is_lost = [&](std::uint32_t output) {
    return output >= first && output != c.decision;
  };
  if (first + replaced != c.fields.size() || c.decision + 1 != c.fields.size() ||
      rule.scores.data() != c.operands_of(c.fields[first]).data() ||
      std::ranges::any_of(c.outputs, is_lost))
    throw error("a cut needs a circuit whose decision stands alone in its last stage");

  owned_circuit built({c.inputs,
                       c.fields.first(first),
                       c.stages.first(c.stages.size() - replaced),
                       c.operands.first(c.fields[first].first_operand),
                       c.words.first(c.fields[first].first_word),
                       {}});
  stage const& last = c.stages.back();
  built.begin_stage(stage_kind::sum, "score_difference", last.layer);
  std::uint32_t const difference = built.add_sum(rule.scores, std::array{-1, 1}, 0);
  built.begin_stage(stage_kind::compare, last.label(), last.layer);
  std::uint32_t const decision = built.add_compare(difference, {&cut, 1});
  for (std::uint32_t const output : c.outputs)
    built.add_output(output == c.decision ? decision : output);
  built.set_decision(decision);
  if (fault const found = find_fault(built.view()))
    throw error(fmt::format("cannot build a cut into this circuit: {}", found.message));
  return built;
}

}  // namespace detail

/// Finds the cut with the best recall at or under the rate on `validation`, where each row counts
/// once, and builds it into the circuit. Ports, scores and latency stay as they are. If this
/// throws, the model is unchanged. `positive` is the number of the class to detect.
inline cut_stats set_cut(saved_model& model, coded_rows const& validation,
                         double false_positive_rate, std::uint32_t positive = 1) {
  circuit const scoring = scoring_circuit(model.core.view());
  check_cut(scoring.outputs.size(), false_positive_rate);
  auto const positives = static_cast<std::size_t>(std::ranges::count(validation.labels, positive));
  check_cut_rows(validation.rows() - positives, positives, false_positive_rate);

  std::vector<std::int32_t> scores(2 * validation.rows());
  if (cpu::loaded(scoring).evaluate(validation.codes, scores) != cpu::status::ok)
    throw error("the validation rows do not have one code for each input of the model");
  roc_curve const curve = roc_of({scores, 2}, validation.labels, positive);
  cut_stats found = detail::best_cut(curve, false_positive_rate);
  // The circuit asks whether the class is 1, which is where class 0 leads by less than its cut.
  if (positive == 0) found.cut = 1 - found.cut;

  owned_circuit core = detail::with_cut(model.core.view(), found.cut);
  auto training = nlohmann::json::parse(model.training);
  training["cut"] = {{"score_difference", found.cut},
                     {"false_positive_rate", false_positive_rate},
                     {"validation_false_positive_rate", found.false_positive_rate},
                     {"validation_recall", found.recall},
                     {"validation_negatives", curve.negatives()}};
  model.training = training.dump();
  record_positive(model, positive);
  model.core = std::move(core);
  return found;
}

}  // namespace hardwire::train
