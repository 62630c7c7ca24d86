#include "commands.hpp"
#include "data_codes.hpp"
#include "driver/core_options.hpp"
#include "eda/ice40.hpp"
#include "eda/merit.hpp"
#include "eda/yosys.hpp"
#include "encoder_option.hpp"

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

figures xcup_figures(circuit const& c, rtl::emit_params const& params) {
  auto const counted = eda::synthesise(c, announce_tool, params);
  figures all = counted_figures(counted, params);
  if (params.clock_mhz != 0) add_merit(all, counted, params.clock_mhz, "given");
  return all;
}

figures ice40_figures(circuit const& c, rtl::emit_params params, std::string const& device_name) {
  auto const& device =
      *std::ranges::find(eda::ice40_devices, device_name, &eda::ice40_device::name);
  std::uint32_t const bus_bits = eda::fitting_bus_bits(c, params, device);
  if (bus_bits != params.bus_bits)
    fmt::print(stderr, "the core has {} port bits and the {} has {} pins: using --bus-bits {}\n",
               eda::pins_of(c, params), device.package, device.pins, bus_bits);
  params.bus_bits = bus_bits;
  auto const placed = eda::place_and_route(c, params, device, announce_tool);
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
  rtl::detail::check_request(c, options.core);
  // First, so that a bad file is refused before the tools take their minutes.
  std::optional<double> toggles;
  if (options.data) {
    dataset const data = read_rows_for(model, *options.data, {.unlabelled = true});
    toggles = luts::toggles_per_row(
        c, first_codes(model, data, std::min(data.rows(), luts::max_toggle_rows)),
        options.core.plan());
  }
  auto const figures_of = [&](circuit const& core) {
    return options.target == "ice40" ? ice40_figures(core, options.core, options.device)
                                     : xcup_figures(core, options.core);
  };
  figures all = figures_of(c);
  add_encoder_cost(all, options.model, options.encoder_bits, figures_of);
  if (toggles) {
    all["toggles"] = *toggles;
    if (all.contains("throughput"))
      all["toggles_over_throughput"] = *toggles / all["throughput"].get<double>();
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
  command
      .add_option("--data", options->data,
                  "Rows on which to count toggles, a stand-in for dynamic energy")
      ->type_name("PATH");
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
