#include "classify_rows.hpp"
#include "commands.hpp"
#include "driver/core_options.hpp"
#include "encoder_option.hpp"
#include "text_cells.hpp"
#include "toggle_option.hpp"

#include <hardwire/analysis/model_size.hpp>
#include <hardwire/circuit/cost.hpp>
#include <hardwire/circuit/decision.hpp>
#include <hardwire/circuit/luts/estimate.hpp>
#include <hardwire/circuit/luts/toggles.hpp>
#include <hardwire/io/model_file.hpp>
#include <hardwire/rtl/planned_core.hpp>

#include <memory>

namespace hardwire::tools {
namespace {

struct info_options {
  std::string model;
  std::uint32_t encoder_bits = 0;
  rtl::emit_params core;
  std::optional<std::string> data;
  bool json = false;
};

figures stage_figures(circuit const& c, stage const& s, std::uint64_t estimated_luts) {
  std::uint32_t operands = 0;
  std::uint32_t bits = 0;
  for (field const& f : c.fields.subspan(s.first_field, s.field_count)) {
    operands = std::max(operands, f.operand_count);
    bits = std::max(bits, f.bits);
  }
  auto const cost = cost_of(c, s);
  return {{"name", s.label()},
          {"kind", kind_in_words(s.kind)},
          {"layer", s.layer},
          {"fields", s.field_count},
          {"operands", operands},
          {"bits", bits},
          {"table_bits", cost.table_bits},
          {"lut_bound", cost.lut_bound},
          {"estimated_luts", estimated_luts}};
}

char const* activation_in_words(activation kind) {
  return kind == activation::relu ? "relu" : kind == activation::sigmoid ? "sigmoid" : "none";
}

char const* task_in_words(saved_model const& model) {
  if (model.decoder.rebuilds_input) return "autoencoder";
  if (!model.decoder.layers.empty()) return "regression";
  return model.core.view().decision == no_field ? "circuit" : "classification";
}

void run_info(info_options const& options) {
  saved_model const model = load_model(options.model, options.encoder_bits);
  circuit const c = model.core.view();
  auto const cost = cost_of(c);
  auto const size = analysis::size_of(model);
  rtl::check_request(c, options.core);
  luts::core_plan const plan = luts::sampled_plan(c, options.core.plan());
  auto estimate = luts::estimate_of(plan);
  timing const time = estimate.time;
  figures all{{"name", model.name},
              {"task", task_in_words(model)},
              {"columns", model.encoder.columns},
              {"row_scaling", name_of(model.encoder.scaling)},
              {"inputs", c.inputs},
              {"in_bits", in_bits(c)},
              {"outputs", c.outputs.size()},
              {"out_bits", out_bits(c)},
              {"latency", time.latency},
              {"interval", time.interval},
              {"multipliers", time.multipliers},
              {"parameters", or_null(size.parameters)},
              {"parameter_bytes", or_null(size.parameter_bytes)},
              {"tables", cost.tables},
              {"table_bits", cost.table_bits},
              {"table_bytes", size.table_bytes},
              {"lut_bound", cost.lut_bound},
              {"estimated_luts", estimate.luts},
              {"estimated_ffs", estimate.flip_flops},
              {"levels", estimate.levels},
              {"depth", estimate.depth}};
  add_encoder_cost(all, options.model, options.encoder_bits, [&](circuit const& plain) {
    auto const own = luts::estimate_of(plain, options.core.plan());
    return figures{{"estimated_luts", own.luts},
                   {"estimated_ffs", own.flip_flops},
                   {"latency", own.time.latency}};
  });
  if (options.data) {
    auto const codes = toggle_codes(model, options.data);
    // A plan of sampled tables cannot be simulated.
    all["toggles_per_inference"] = plan.params().sampling == 1
                                       ? luts::toggles_per_row(plan, codes)
                                       : luts::toggles_per_row(c, codes, options.core.plan());
  }
  if (options.json || c.decision != no_field) all["classes"] = class_names_of(model);
  if (auto const cut = decision_rule_of(c).cut) all["cut"] = *cut;
  if (!model.decoder.layers.empty() && !model.decoder.rebuilds_input)
    all["targets"] = value_names_of(model);
  if (options.json) {
    all["column_names"] = model.column_names;
    all["label_name"] = model.label_name;
  }
  for (stage const& s : c.stages)
    all["stages"].push_back(stage_figures(c, s, estimate.stage_luts[s.name]));
  for (dense_layer const& layer : model.decoder.layers)
    all["decoder"].push_back({{"inputs", layer.inputs},
                              {"outputs", layer.outputs},
                              {"activation", activation_in_words(layer.kind)}});
  print_figures(all, options.json);
}

}  // namespace

void add_info(CLI::App& app) {
  auto const options = std::make_shared<info_options>();
  CLI::App& command =
      *app.add_subcommand("info", "Print a model's shape, widths, latency and cost");
  add_model_argument(command, options->model);
  add_encoder_option(command, options->encoder_bits);
  add_logic_options(command, options->core);
  add_toggle_option(command, options->data);
  add_json_flag(command, options->json);
  command.callback([options] { run_info(*options); });
}

}  // namespace hardwire::tools
