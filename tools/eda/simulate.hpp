#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/liveness.hpp>
#include <hardwire/circuit/schedule.hpp>

#include "eda/process.hpp"

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

namespace hardwire::eda {

enum class simulator { icarus, verilator };

constexpr char const* name_of(simulator s) {
  return s == simulator::icarus ? "icarus" : "verilator";
}

/// Icarus starts at once and is slow a sample; Verilator first spends seconds on a C++ build.
/// The rates are rough: near the crossing either will do.
inline simulator quicker_simulator(circuit const& c, std::size_t samples) {
  auto const live = live_bits(c);
  double pins = 0;
  for (std::size_t i = 0; i < c.fields.size(); ++i)
    if (live[i] != 0) pins += 1 + c.fields[i].operand_count;
  // A product, with its registers and its adder, is as much work as many pins.
  auto const products = static_cast<double>(timing_of(c).multipliers);
  double const icarus_seconds = (7e-8 * pins + 8e-6 * products) * static_cast<double>(samples);
  double const verilator_seconds = 2 + 3e-4 * pins + 3e-3 * products;
  if (!is_installed("verilator")) return simulator::icarus;
  return is_installed("iverilog") && icarus_seconds < verilator_seconds ? simulator::icarus
                                                                        : simulator::verilator;
}

struct verdict {
  std::size_t samples = 0;
  std::size_t mismatches = 0;
  std::size_t control_errors = 0;  ///< Cycles with a wrong out_valid or in_ready.
  std::filesystem::path log;

  bool passed() const { return mismatches == 0 && control_errors == 0; }
};

/// Runs the test bench of the core `top`, which lies in `dir` with the core's `files`. A run that
/// does not reach the bench's own summary throws. A netlist and its cells are not held to
/// Verilator's warnings.
inline verdict simulate(simulator which, std::filesystem::path const& dir, std::string const& top,
                        std::vector<std::string> const& files, bool is_netlist = false) {
  std::string const bench = top + "_tb";
  auto const with_sources = [&](std::vector<std::string> arguments) {
    arguments.push_back(bench + ".v");
    arguments.insert(arguments.end(), files.begin(), files.end());
    return arguments;
  };
  tool_run simulation;
  if (which == simulator::icarus) {
    run("iverilog", with_sources({"-g2005", "-s", bench, "-o", "sim.vvp"}), dir).require_success();
    simulation = run("vvp", {"-n", "sim.vvp"}, dir);
  } else {
    // Compiling the model takes far longer than running it, so it is not optimised.
    run("verilator",
        with_sources({"--binary", is_netlist ? "-Wno-fatal" : "-Wno-style", "-j", "0",
                      "--top-module", bench, "--prefix", "Vbench", "-o", "sim", "-MAKEFLAGS",
                      "OPT_FAST=-O0 OPT_GLOBAL=-O0 VM_PARALLEL_BUILDS=0"}),
        dir)
        .require_success();
    simulation = run(std::filesystem::absolute(dir / "obj_dir" / "sim"), {}, dir);
  }

  std::string const log = '\n' + read_text(simulation.log);
  std::string const opening = '\n' + top + ": ";
  auto const summary = log.rfind(opening);
  verdict v{.log = simulation.log};
  if (summary == std::string::npos ||
      std::sscanf(&log[summary + opening.size()], "%zu samples, %zu mismatches, %zu control",
                  &v.samples, &v.mismatches, &v.control_errors) != 3)
    simulation.fail("stopped before the test bench ended");
  if (v.passed()) simulation.require_success();
  return v;
}

}  // namespace hardwire::eda
