#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/owned_circuit.hpp>
#include <hardwire/cpu/loaded.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/data/split.hpp>
#include <hardwire/model/saved_model.hpp>
#include <hardwire/model/stage_name.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

// How an ensemble's members differ, measured on the class that each would choose alone.
namespace hardwire::analysis {

struct member_votes {
  std::size_t members = 0;
  std::vector<std::uint32_t> chosen;  ///< Row-major: one class a member.

  std::size_t rows() const { return members == 0 ? 0 : chosen.size() / members; }
  std::span<std::uint32_t const> row(std::size_t index) const {
    return std::span(chosen).subspan(index * members, members);
  }
};

namespace detail {

/// AdaBoost's vote where there is one, or else the member's last stage, which holds its scores.
inline stage const* deciding_stage(circuit const& c, std::size_t member) {
  auto const prefix = hardwire::detail::member_prefix(member);
  stage const* last = nullptr;
  for (stage const& s : c.stages) {
    if (!s.label().starts_with(prefix.view())) continue;
    if (s.kind == stage_kind::argmax) return &s;
    last = &s;
  }
  return last;
}

}  // namespace detail

/// Throws unless the circuit is an ensemble of classifiers.
inline void check_votes(circuit const& c) {
  if (class_count(c) == 0) throw error("the model decides no class, so it casts no votes");
  if (detail::deciding_stage(c, 0) == nullptr)
    throw error("the model is not an ensemble; diversity compares an ensemble's members");
}

/// The ensemble's circuit, with each member's class for its outputs.
inline owned_circuit voting_circuit(circuit ensemble) {
  check_votes(ensemble);
  std::uint32_t const classes = class_count(ensemble);
  ensemble.outputs = {};
  ensemble.decision = no_field;
  owned_circuit voting(ensemble);
  voting.begin_stage(stage_kind::argmax, "member_votes", layer_count(ensemble));
  for (std::size_t m = 0; stage const* const s = detail::deciding_stage(ensemble, m); ++m) {
    std::vector<std::uint32_t> scores(s->field_count);
    std::iota(scores.begin(), scores.end(), s->first_field);
    if (s->kind == stage_kind::argmax) {
      auto const operands = ensemble.operands_of(ensemble.fields[s->first_field]);
      scores.assign(operands.begin(), operands.end());
    }
    if (scores.size() != classes)
      throw error("the stage " + std::string(s->label()) + " does not hold one score a class");
    voting.add_output(voting.add_argmax(scores));
  }
  return voting;
}

/// The members' votes on these rows of raw features.
inline member_votes votes_of(saved_model const& model, dataset const& data,
                             std::span<std::uint32_t const> rows) {
  owned_circuit const voting = voting_circuit(model.core.view());
  encoder const e = model.encoder.view();
  if (e.inputs.empty() || e.columns != data.columns)
    throw error("the model has no encoder for the columns of this data");
  cpu::loaded const engine(voting.view());
  member_votes votes{.members = voting.view().outputs.size()};
  votes.chosen.resize(rows.size() * votes.members);
  constexpr std::size_t batch = 4096;
  for (std::size_t first = 0; first < rows.size(); first += batch) {
    auto const part = rows.subspan(first, std::min(batch, rows.size() - first));
    auto const out =
        std::span(votes.chosen).subspan(first * votes.members, part.size() * votes.members);
    if (engine.evaluate(encode_rows(e, data, part).codes, out) != cpu::status::ok)
      throw error("the engine refused the model");
  }
  return votes;
}

inline member_votes votes_of(saved_model const& model, dataset const& data) {
  return votes_of(model, data, all_rows(data));
}

/// Every member counts equally, whatever its weight in the ensemble.
struct diversity {
  /// The share of rows that a member gets wrong, as a mean over members. Not the ensemble's error.
  double error = 0;
  /// The share of rows on which two members differ, as a mean over all M * M ordered pairs. As in
  /// the AmigoLUT paper's equation, that includes each member paired with itself.
  double disagreement = 0;
  /// The same without those pairs, so M / (M - 1) times as much. Undefined for one member.
  std::optional<double> distinct_disagreement;
  /// Each disagreement over the error. Undefined at zero error.
  std::optional<double> der;
  std::optional<double> distinct_der;
};

inline diversity diversity_of(member_votes const& votes, std::span<std::uint32_t const> labels) {
  if (labels.empty() || votes.rows() != labels.size())
    throw error("diversity needs at least one row of votes, and one label a row");
  std::size_t wrong = 0;
  std::size_t differing_pairs = 0;
  std::vector<std::uint32_t> sorted;
  for (std::size_t r = 0; r < labels.size(); ++r) {
    sorted.assign(votes.row(r).begin(), votes.row(r).end());
    std::sort(sorted.begin(), sorted.end());
    for (auto first = sorted.begin(); first != sorted.end();) {
      auto const last = std::upper_bound(first, sorted.end(), *first);
      auto const alike = static_cast<std::size_t>(last - first);
      differing_pairs += alike * (votes.members - alike);
      if (*first != labels[r]) wrong += alike;
      first = last;
    }
  }
  auto const ratio = [](std::size_t above, std::size_t below) -> std::optional<double> {
    if (below == 0) return std::nullopt;
    return static_cast<double>(above) / static_cast<double>(below);
  };
  std::size_t const m = votes.members;
  std::size_t const cast = m * labels.size();
  return {*ratio(wrong, cast), *ratio(differing_pairs, cast * m),
          ratio(differing_pairs, cast * (m - 1)), ratio(differing_pairs, wrong * m),
          ratio(differing_pairs, wrong * (m - 1))};
}

}  // namespace hardwire::analysis
