#include "commands.hpp"
#include "driver/core_options.hpp"
#include "eda/ice40.hpp"
#include "eda/merit.hpp"
#include "eda/yosys.hpp"
#include "encoder_option.hpp"
#include "toggle_option.hpp"

#include <hardwire/circuit/luts/toggles.hpp>
#include <hardwire/io/model_file.hpp>

#include <algorithm>
#include <memory>
#include <optional>

namespace hardwire::tools {
namespace {

/// The levels of logic between registers that suit `eda::default_ice40_mhz`.
constexpr std::uint32_t ice40_levels = 3;

struct synth_options {
  std::string model;
  std::uint32_t encoder_bits = 0;
  std::string target = "xcup";
  std::string device{eda::ice40_devices.front().name};
  std::optional<std::string> data;
  rtl::emit_params core;
  bool json = false;
};

void announce_tool(std::string_view command) {
  fmt::print(stderr, "running {}{}\n", command.starts_with("synth_") ? "Yosys: " : "", command);
}

figures counted_figures(eda::resources const& counted, rtl::emit_params const& params) {
  return {{"luts", counted.luts},
          {"ffs", counted.ffs},
          {"dsps", counted.dsps},
          {"rams", counted.rams},
          {"encoder_counted", false},
          {"bus_bits", params.bus_bits},
          {"pipeline", rtl::name_of(params.pipeline)},
          {"latency", counted.time.latency},
          {"interval", counted.time.interval},
          {"tool", counted.tool},
          {"command", counted.command}};
}

void add_merit(figures& all, eda::resources const& counted, double clock_mhz, char const* source) {
  auto const merit = eda::merit_of(counted.luts, counted.time, clock_mhz);
  all.update({{"clock_mhz", clock_mhz},
              {"clock_source", source},
              {"latency_ns", merit.latency_ns},
              {"throughput", merit.throughput},
              {"luts_times_latency", merit.luts_times_latency},
              {"luts_over_throughput", merit.luts_over_throughput}});
}

figures xcup_figures(rtl::planned_core const& core) {
  auto const counted = eda::synthesise(core, announce_tool);
  figures all = counted_figures(counted, core.params);
  if (core.params.clock_mhz != 0) add_merit(all, counted, core.params.clock_mhz, "given");
  return all;
}

eda::ice40_device const& device_of(synth_options const& options) {
  return *std::ranges::find(eda::ice40_devices, options.device, &eda::ice40_device::name);
}

/// On an iCE40 with too few pins, behind a bus.
rtl::planned_core plan_for_target(circuit const& c, synth_options const& options) {
  rtl::emit_params params = options.core;
  if (options.target == "ice40") {
    auto const& device = device_of(options);
    params.bus_bits = eda::fitting_bus_bits(c, params, device);
    if (params.bus_bits != options.core.bus_bits)
      fmt::print(stderr, "the core has {} port bits and the {} has {} pins: using --bus-bits {}\n",
                 rtl::pins_of(c, options.core), device.package, device.pins, params.bus_bits);
  }
  return rtl::planned_core(c, params);
}

figures ice40_figures(rtl::planned_core const& core, eda::ice40_device const& device) {
  rtl::emit_params const& params = core.params;
  auto const placed = eda::place_and_route(core, device, announce_tool);
  figures all = counted_figures(placed.counted, params);
  all.update({{"placer_command", placed.command},
              {"logic_cells", placed.logic_cells},
              {"pin_delay_ns", placed.pin_delay_ns}});
  add_merit(all, placed.counted, placed.clock_mhz, "nextpnr");
  if (placed.clock_mhz < params.clock_mhz)
    fmt::print(stderr, "the design misses {} MHz; fewer levels (--pipeline N) may reach it\n",
               params.clock_mhz);
  return all;
}

void run_synth(synth_options const& options) {
  saved_model const model = load_model(options.model, options.encoder_bits);
  circuit const c = model.core.view();
  rtl::check_request(c, options.core);
  // First, so that a bad file is refused before the tools take their minutes.
  auto const codes = toggle_codes(model, options.data);
  auto const figures_of = [&](rtl::planned_core const& core) {
    return options.target == "ice40" ? ice40_figures(core, device_of(options)) : xcup_figures(core);
  };
  rtl::planned_core const core = plan_for_target(c, options);
  figures all = figures_of(core);
  add_encoder_cost(all, options.model, options.encoder_bits, [&](circuit const& plain) {
    return figures_of(plan_for_target(plain, options));
  });
  if (options.data) {
    double const toggles = luts::toggles_per_row(core.plan, codes);
    all["toggles"] = toggles;
    if (all.contains("throughput"))
      all["toggles_over_throughput"] = toggles / all["throughput"].get<double>();
    all["toggles_are"] = "a stand-in for dynamic energy";
  }
  print_figures(all, options.json);
}

}  // namespace

void add_synth(CLI::App& app) {
  auto const options = std::make_shared<synth_options>();
  CLI::App& command = *app.add_subcommand(
      "synth", "Count the core's cells with Yosys, and on an iCE40 find its clock with nextpnr");
  add_model_argument(command, options->model);
  add_encoder_option(command, options->encoder_bits);
  command.add_option("--target", options->target, "UltraScale+ (the default) or iCE40")
      ->check(CLI::IsMember({"xcup", "ice40"}));
  std::vector<std::string> devices(eda::ice40_devices.size());
  std::ranges::transform(eda::ice40_devices, devices.begin(), &eda::ice40_device::name);
  command.add_option("--device", options->device, "Which iCE40; by default hx8k")
      ->check(CLI::IsMember(devices));
  add_toggle_option(command, options->data);
  add_core_options(command, options->core);
  add_flow_options(command, options->core,
                   "The clock for latency and throughput; for an iCE40, the one to aim at (100)");
  add_json_flag(command, options->json);
  command.callback([options, &command] {
    if (options->target == "ice40") {
      if (command.count("--lut-inputs") == 0) options->core.lut_inputs = 4;
      if (command.count("--pipeline") == 0 && options->core.optimise)
        options->core.pipeline = {registers::by_levels, ice40_levels};
    } else if (command.count("--device") != 0) {
      throw CLI::ValidationError("--device", "it names an iCE40, so add --target ice40");
    }
    run_synth(*options);
  });
}

}  // namespace hardwire::tools
