#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/luts/estimate.hpp>
#include <hardwire/circuit/write_file.hpp>
#include <hardwire/rtl/emit.hpp>
#include <hardwire/rtl/outer_module.hpp>

#include "eda/process.hpp"
#include "eda/yosys.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace hardwire::eda {

struct ice40_device {
  std::string_view name;
  std::string_view package;
  std::size_t pins;
  std::size_t logic_cells;
};

inline constexpr std::array ice40_devices{ice40_device{"hx8k", "ct256", 206, 7680},
                                          ice40_device{"hx1k", "tq144", 96, 1280},
                                          ice40_device{"up5k", "sg48", 39, 5280}};

inline constexpr double default_ice40_mhz = 100;

/// The bus that `params` ask for; else none if the core's ports fit the package; else the widest
/// usual one that fits.
inline std::uint32_t fitting_bus_bits(circuit const& c, rtl::emit_params params,
                                      ice40_device const& device) {
  auto const fits = [&] { return rtl::pins_of(c, params) <= device.pins; };
  if (params.bus_bits == 0)
    for (std::uint32_t const bits : {32U, 16U, 8U})
      if (!fits()) params.bus_bits = bits;
  if (!fits())
    throw error(fmt::format(
        "the design does not fit the {}: with a bus of {} bits it needs {} pins, and the {} has {}",
        device.name, params.bus_bits, rtl::pins_of(c, params), device.package, device.pins));
  return params.bus_bits;
}

struct placement {
  resources counted;
  std::size_t logic_cells = 0;
  double clock_mhz = 0;
  double pin_delay_ns = 0;  ///< The slowest path that starts or ends at a pin.
  std::string command;
};

/// From nextpnr's `--report`. nextpnr's own figure leaves out the paths at pins. Where the core's
/// logic lies on them, they count towards the clock too.
inline placement read_placement(nlohmann::json const& report, bool logic_at_pins) {
  placement p{.logic_cells = report.at("utilization").at("ICESTORM_LC").at("used")};
  for (auto const& path : report.at("critical_paths")) {
    if (path.at("from") != "<async>" && path.at("to") != "<async>") continue;
    double delay = 0;
    for (auto const& step : path.at("path")) delay += step.at("delay").get<double>();
    p.pin_delay_ns = std::max(p.pin_delay_ns, delay);
  }
  double period = logic_at_pins ? p.pin_delay_ns : 0;
  for (auto const& clock : report.at("fmax"))
    period = std::max(period, 1000 / clock.at("achieved").get<double>());
  if (period == 0) throw error("it timed no path");
  p.clock_mhz = 1000 / period;
  return p;
}

/// Throws if nextpnr's log has a line such as "Info: ICESTORM_LC: 9000/ 7680 117%".
inline void require_fit(tool_run const& nextpnr, ice40_device const& device) {
  std::istringstream log(read_text(nextpnr.log));
  for (std::string line; std::getline(log, line);) {
    std::array<char, 32> kind{};
    std::size_t used = 0;
    std::size_t available = 0;
    if (std::sscanf(line.c_str(), "Info: %31[A-Z0-9_]: %zu/ %zu", kind.data(), &used, &available) ==
            3 &&
        used > available)
      nextpnr.fail(
          fmt::format("finds that the design does not fit: it needs {} {} cells, and the "
                      "{} has {}",
                      used, kind.data(), device.name, available));
  }
}

/// Yosys would take minutes to find this out. It keeps the LUTs of a mapped core as they are.
inline void require_room(rtl::planned_core const& core, ice40_device const& device) {
  if (!core.params.optimise || has_contractions(core.source)) return;
  if (auto const needed = luts::estimate_of(core.plan).luts; needed > device.logic_cells)
    throw error(
        fmt::format("the design does not fit: its core is {} LUTs, and the {} has {}. "
                    "Tables with fewer address bits take far fewer",
                    needed, device.name, device.logic_cells));
}

/// Rules for Yosys's techmap that turn the LUTs of the core `top` straight into the device's. That
/// takes seconds, where finding each in its multiplexers takes minutes.
inline std::string ice40_lut_rules(std::string const& top) {
  std::string rules;
  for (std::uint32_t inputs = 1; inputs <= 4; ++inputs)
    rules += fmt::format(R"(module {0}_lut{1} (output y, input [{2}:0] t{1}, input [{3}:0] a);
  parameter [15:0] _TECHMAP_CONSTVAL_t{1}_ = 0;
  wire [3:0] pins = a;
  SB_LUT4 #(.LUT_INIT(_TECHMAP_CONSTVAL_t{1}_)) _TECHMAP_REPLACE_ (
    .O(y), .I0(pins[0]), .I1(pins[1]), .I2(pins[2]), .I3(pins[3]));
endmodule
)",
                         top, inputs, (1U << inputs) - 1, inputs - 1);
  return rules;
}

/// Synthesises, places and routes, with the pins left to the placer. Missing the clock that
/// the params aim at is no failure.
inline placement place_and_route(rtl::planned_core const& core,
                                 ice40_device const& device = ice40_devices.front(),
                                 progress const& starting = {}) {
  rtl::emit_params const& params = core.params;
  std::string const placer = "nextpnr-ice40";
  find_program(placer);  // Before Yosys takes its minutes.
  work_folder const work;
  auto const design = emit_design(core, work.path());
  require_room(core, device);
  std::string const synthesis = device.name == "up5k" ? "synth_ice40 -dsp" : "synth_ice40";
  if (starting) starting(synthesis);
  write_file(work.path() / "lut-rules.v", ice40_lut_rules(rtl::module_name(params.top)));
  resources counted = run_yosys(
      work.path(), design,
      fmt::format("hierarchy -top {}; techmap -map lut-rules.v; {}", design.top, synthesis),
      "ice40", netlist_format::json);
  counted.command = synthesis;

  std::vector<std::string> arguments{
      fmt::format("--{}", device.name),
      "--package",
      std::string(device.package),
      "--freq",
      fmt::to_string(params.clock_mhz == 0 ? default_ice40_mhz : params.clock_mhz),
      "--seed",
      "1",
      "--timing-allow-fail"};
  std::string const command = fmt::format("{} {}", placer, fmt::join(arguments, " "));
  if (starting) starting(command);
  arguments.insert(arguments.end(), {"--json", "ice40_netlist.json", "--report", "report.json"});
  auto const nextpnr = run(placer, arguments, work.path());
  require_fit(nextpnr, device);
  nextpnr.require_success();
  try {
    placement p = read_placement(nlohmann::json::parse(read_text(work.path() / "report.json")),
                                 !rtl::gathers_rows(core.source, params));
    p.counted = counted;
    p.command = command;
    return p;
  } catch (std::exception const& e) {
    nextpnr.fail(fmt::format("left no timing report ({})", e.what()));
  }
}

}  // namespace hardwire::eda
