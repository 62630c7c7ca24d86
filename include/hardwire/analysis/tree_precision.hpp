#pragma once

#include <hardwire/analysis/chart.hpp>
#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/owned_circuit.hpp>
#include <hardwire/cpu/loaded.hpp>
#include <hardwire/data/accuracy.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/model/lower.hpp>
#include <hardwire/train/tree_quantise.hpp>
#include <hardwire/train/tree_state.hpp>

#include <cstdint>
#include <string>
#include <vector>

// What a tree tensor network loses to shorter words.
namespace hardwire::analysis {

inline std::vector<std::uint32_t> classes_of(circuit const& core, coded_rows const& rows) {
  std::vector<std::uint32_t> classes(rows.rows());
  if (cpu::loaded(core).predict(rows.codes, classes) != cpu::status::ok)
    throw error("the rows do not have one code for each input of the model");
  return classes;
}

struct word_length {
  std::uint32_t bits = 0;
  std::uint32_t fraction_bits = 0;
  double accuracy = 0;   ///< Of the circuit.
  double agreement = 0;  ///< The share of rows that get the same class as in float64.
};

struct precision_study {
  double float_accuracy = 0;
  std::vector<word_length> lengths;  ///< Rising.
};

/// Quantises the state on `calibration` to each word length, with all but two bits fractional, and
/// runs each circuit on `rows`.
inline precision_study study_precision(train::tree_state const& state,
                                       coded_rows const& calibration, coded_rows const& rows) {
  auto const exact = train::classes_of(state, rows);
  precision_study study{count_matches(exact, rows.labels).accuracy()};
  for (std::uint32_t bits = 3; bits <= max_contract_bits; ++bits) {
    topology const t = train::topology_of(state, {.bits = bits, .fraction_bits = bits - 2});
    owned_weights const weights = train::quantise_tree(t, state, calibration);
    owned_circuit const core = lower(t, weights.view());
    auto const classes = classes_of(core.view(), rows);
    study.lengths.push_back({bits, bits - 2, count_matches(classes, rows.labels).accuracy(),
                             count_matches(classes, exact).accuracy()});
  }
  return study;
}

inline chart precision_chart(precision_study const& study, std::string const& model) {
  chart c{.title = "Accuracy of " + model + " by word length",
          .x = {.label = "Bits, of which all but two are fractional"},
          .y = {.label = "Accuracy (%)"},
          .series = {{.name = "fixed point"},
                     {.name = "float64", .mark = mark::dashed_line, .colour = grey}}};
  for (word_length const& length : study.lengths) {
    auto const bits = static_cast<double>(length.bits);
    c.x.ticks.push_back({bits, std::to_string(length.bits)});
    c.series[0].points.push_back({bits, 100 * length.accuracy});
    c.series[1].points.push_back({bits, 100 * study.float_accuracy});
  }
  return c;
}

}  // namespace hardwire::analysis
