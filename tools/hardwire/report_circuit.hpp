#pragma once

#include "report_scores.hpp"
#include "report_subject.hpp"
#include "text_cells.hpp"
#include "tree_input.hpp"

#include <hardwire/analysis/diversity_chart.hpp>
#include <hardwire/analysis/model_charts.hpp>
#include <hardwire/analysis/tree_charts.hpp>
#include <hardwire/circuit/cost.hpp>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

// The sections of a report that say what a model is made of.
namespace hardwire::tools::reporting {

/// A stage, or the like stages of all an ensemble's members.
struct stage_group {
  std::string name;
  stage_kind kind = stage_kind::lookup;
  std::uint32_t layer = 0;
  std::uint64_t fields = 0;
  std::uint32_t operands = 0;
  std::uint32_t bits = 0;
  std::uint64_t table_bits = 0;
  std::uint64_t luts = 0;
};

inline std::vector<stage_group> stage_groups(subject const& s) {
  circuit const c = s.model.core.view();
  std::vector<stage_group> groups;
  for (stage const& own : c.stages) {
    std::string name = own.name;
    if (auto const rest = name.find('_'); name.starts_with("member") && rest != name.npos)
      name = "members" + name.substr(rest);
    auto group = std::ranges::find(groups, name, &stage_group::name);
    if (group == groups.end()) group = groups.insert(group, {name, own.kind, own.layer});
    group->fields += own.field_count;
    for (field const& f : c.fields.subspan(own.first_field, own.field_count)) {
      group->operands = std::max(group->operands, f.operand_count);
      group->bits = std::max(group->bits, f.bits);
    }
    group->table_bits += cost_of(c, own).table_bits;
    if (auto const luts = s.estimate.stage_luts.find(own.name); luts != s.estimate.stage_luts.end())
      group->luts += luts->second;
  }
  return groups;
}

inline std::string shape_and_cost_sections(subject const& s) {
  circuit const c = s.model.core.view();
  std::string flow = html::card("in_data", fmt::format("{} inputs, {} bits", c.inputs, in_bits(c)));
  std::vector<html::cells> lines{{"Stage", "Kind", "Layer", "Operands", "Table bits", "LUTs"}};
  std::vector<double> bars;
  for (stage_group const& g : stage_groups(s)) {
    flow += html::card("→ " + g.name,
                       fmt::format("{} × {}-bit {}", g.fields, g.bits, kind_in_words(g.kind)));
    lines.push_back({g.name, kind_in_words(g.kind), std::to_string(g.layer),
                     std::to_string(g.operands), std::to_string(g.table_bits),
                     std::to_string(g.luts)});
    bars.push_back(static_cast<double>(g.luts));
  }
  flow += html::card("→ out_data", fmt::format("{} bits", out_bits(c)));
  for (dense_layer const& layer : s.model.decoder.layers)
    flow += html::card("→ decoder, on the CPU", fmt::format("{} floats", layer.outputs));
  return html::element("h3", "Shape") + html::side_by_side(flow) +
         html::element("h3", "Cost by stage") +
         html::element("p",
                       "Six-input LUTs by hardwire's own estimate, before synthesis. They "
                       "include sums and the decision, and not the encoder or a decoder.") +
         html::table(lines, bars);
}

inline std::string training_section(subject const& s, plotter& draw) {
  std::string plots;
  for (analysis::chart const& curve : analysis::training_charts(s.model)) plots += draw(curve);
  return html::element("h3", "Training curves") +
         (plots.empty()
              ? html::element("p", "None: the model was imported, or trained in one pass.")
              : html::side_by_side(plots));
}

inline html::cells input_names(saved_model const& model) {
  html::cells names = numbered_names("input", model.core.view().inputs);
  if (model.column_names.empty()) return names;
  for (std::size_t i = 0; i < std::min(names.size(), model.encoder.inputs.size()); ++i)
    names[i] = model.column_names.at(model.encoder.inputs[i].column);
  return names;
}

/// Many inputs are laid out in a square, which for a square image is the image.
inline std::string inputs_section(subject const& s) {
  auto const readers = analysis::readers_of_inputs(s.model.core.view());
  html::cells const names = input_names(s.model);
  std::string const heading =
      html::element("h3", "Inputs that are read") +
      html::element("p",
                    fmt::format("{} of {} inputs reach an output. Each is shown with the "
                                "count of tables that read it.",
                                std::ranges::count_if(readers, std::identity()), names.size()));
  if (readers.size() < 64) {
    std::vector<html::cells> lines{{"Input", "Readers"}};
    for (std::size_t i = 0; i < readers.size(); ++i)
      lines.push_back({names[i], std::to_string(readers[i])});
    return heading + html::table(lines, std::vector<double>(readers.begin(), readers.end()));
  }
  html::cells const side(static_cast<std::size_t>(std::ceil(std::sqrt(readers.size()))));
  auto const most = static_cast<double>(std::ranges::max(readers));
  return heading + html::heat_map(side, side, [&](std::size_t row, std::size_t column) {
           std::size_t const i = row * side.size() + column;
           if (i >= readers.size() || readers[i] == 0) return html::heat_cell{};
           return html::heat_cell{readers[i], static_cast<double>(readers[i]) / most,
                                  fmt::format("{}: {}", names[i], readers[i])};
         });
}

inline std::string diversity_section(subject const& s, plotter& draw) {
  auto const votes = analysis::votes_of(s.model, s.rows);
  auto const measured = analysis::diversity_of(votes, s.rows.labels);
  html::cells const names = class_names_of(s.model);
  bool const can_plot = names.size() <= analysis::max_charted_classes &&
                        std::ranges::min(s.rows.labels) < names.size();
  return html::element("h3", "Ensemble diversity") +
         html::side_by_side(html::card("Members", std::to_string(votes.members)) +
                            html::card("A member's error", shown(measured.error, true)) +
                            html::card("Disagreement", shown(measured.disagreement, true)) +
                            html::card("Disagreement over error", shown(or_null(measured.der)))) +
         (can_plot ? draw(analysis::diversity_chart(votes, s.rows.labels, names, s.model.name))
                   : "");
}

inline std::string entanglement_section(subject const& s, std::string const& data, plotter& draw) {
  constexpr std::uint32_t most_features = 64;
  constexpr std::uint32_t most_outputs = 6;
  std::string const heading = html::element("h3", "Entropy and correlations");
  train::tree_state state = train::tree_state_of(s.model);
  if (state.features > most_features)
    return heading + html::element("p",
                                   "There are too many features for this page; "
                                   "hardwire tree rank measures them.");
  if (s.is_training_file) state = train::weighted_by(state, tree_input({s.path, data}).training);
  std::uint32_t const outputs = state.nodes.back().shape.outputs;
  std::vector<analysis::entanglement> measured(std::min(outputs, most_outputs));
  html::cells const features = input_names(s.model);
  html::cells classes = class_names_of(s.model);
  if (outputs == 1) classes.erase(classes.begin());
  std::string maps;
  for (std::uint32_t k = 0; k < measured.size(); ++k) {
    measured[k] = analysis::entanglement_of(state, k);
    maps += draw(analysis::correlation_chart(measured[k], features, classes.at(k), s.model.name));
  }
  return heading +
         html::element("p",
                       fmt::format("{}{}",
                                   s.is_training_file
                                       ? "Weighted by the training rows."
                                       : "Of the plain state, as this is not its training file.",
                                   outputs > most_outputs ? " The first six classes." : "")) +
         draw(analysis::entropy_chart(analysis::branches_of(state), measured, features, classes,
                                      s.model.name)) +
         html::side_by_side(maps);
}

inline std::string family_sections(subject const& s, std::string const& data, plotter& draw) {
  circuit const c = s.model.core.view();
  if (s.model.arrays.contains("tree_tensors")) return entanglement_section(s, data, draw);
  if (auto const occupancy = analysis::occupancy_chart(c))
    return html::element("h3", "Filter occupancy") +
           html::element("p",
                         "A filter that is nearly empty or nearly full tells few rows apart.") +
           draw(*occupancy);
  bool const is_ensemble = s.classes && analysis::detail::deciding_stage(c, 0) != nullptr;
  return (is_ensemble ? diversity_section(s, draw) : "") + inputs_section(s);
}

}  // namespace hardwire::tools::reporting
