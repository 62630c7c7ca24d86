#pragma once

#include <hardwire/circuit/schedule.hpp>
#include <hardwire/rtl/params.hpp>
#include <hardwire/rtl/vivado.hpp>

#include <CLI/CLI.hpp>

#include <cstdint>
#include <string>

// The options that choose how a core is built, for every program that builds or describes one.
namespace hardwire::tools {

inline void add_contraction_options(CLI::App& app, contract_params& how) {
  app.add_option_function<std::string>(
         "--architecture",
         [&how](std::string const& name) { how.architecture = rtl::architecture_named(name); },
         "A multiplier for each product of a contraction (the default), or shared ones")
      ->check(CLI::IsMember({"full", "partial"}));
  app.add_option("--multiplier-latency", how.multiplier_latency,
                 "Register stages in each multiplier; by default 1")
      ->type_name("N")
      ->check(CLI::Range(1U, max_multiplier_latency));
}

/// Those that change a core's cost or timing.
inline void add_logic_options(CLI::App& app, rtl::emit_params& params) {
  add_contraction_options(app, params.contraction);
  app.add_option_function<std::string>(
         "--pipeline",
         [&params](std::string const& name) {
           try {
             params.pipeline = rtl::pipeline_named(name);
           } catch (error const& e) {
             throw CLI::ValidationError("--pipeline", e.what());
           }
         },
         "Registers: none, after each layer (the default), or after at most N levels of LUTs")
      ->type_name("none|layer|N");
  app.add_option("--lut-inputs", params.lut_inputs, "Of the device's LUTs; by default 6")
      ->type_name("N")
      ->check(CLI::Range(luts::min_lut_inputs, luts::max_lut_inputs));
}

inline void add_core_options(CLI::App& app, rtl::emit_params& params) {
  add_logic_options(app, params);
  app.add_flag_callback(
      "--plain", [&params] { params.optimise = false; },
      "Write the circuit's own tables and sums, with no passes and no mapping to LUTs");
  app.add_flag("--clock-enable", params.clock_enable, "Add the port ce, which stalls the core");
  app.add_flag("--weight-registers", params.weight_registers,
               "Keep the contractions' weights in registers that can be written and read");
}

inline void add_flow_options(CLI::App& app, rtl::emit_params& params, char const* clock_help) {
  app.add_option_function<std::uint32_t>(
         "--bus-bits",
         [&params](std::uint32_t bits) {
           if (bits == 0 || bits % 8 != 0)
             throw CLI::ValidationError("--bus-bits", "give whole bytes: 8, 16, 24 and so on");
           params.bus_bits = bits;
         },
         "Put the core behind AXI-Stream ports of at most this many bits")
      ->type_name("N");
  app.add_option("--clock-mhz", params.clock_mhz, clock_help)
      ->type_name("MHZ")
      ->check(CLI::Range(rtl::min_clock_mhz, rtl::max_clock_mhz));
}

inline void add_emit_options(CLI::App& app, rtl::emit_params& params) {
  add_core_options(app, params);
  app.add_flag("--axi-stream", params.axi_stream, "Also write a wrapper with AXI-Stream ports");
  add_flow_options(app, params, "The clock of the Vivado constraints; by default 500");
  app.add_flag("--vhdl", params.vhdl, "Also write a VHDL package that declares the core");
}

}  // namespace hardwire::tools
