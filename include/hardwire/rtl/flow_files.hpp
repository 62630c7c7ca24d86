#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/schedule.hpp>
#include <hardwire/circuit/write_file.hpp>
#include <hardwire/rtl/axi.hpp>
#include <hardwire/rtl/params.hpp>
#include <hardwire/rtl/port_list.hpp>
#include <hardwire/rtl/text.hpp>
#include <hardwire/rtl/vhdl.hpp>
#include <hardwire/rtl/vivado.hpp>

#include <filesystem>
#include <string>

// The files that take a core into a user's design and tools.
namespace hardwire::rtl::detail {

inline void check_flows(emit_params const& params) {
  check_bus(params);
  check_clock(params.clock_mhz);
  if (params.vhdl) check_vhdl_name(module_name(params.top));
}

inline void write_flow_files(circuit const& c, std::filesystem::path const& dir,
                             std::string const& top, emit_params const& params,
                             timing const& time) {
  auto const ports = port_list(c, params);
  write_file(dir / (top + ".xdc"), vivado_constraints(top, ports, time, params.clock_mhz));
  write_file(dir / (top + "_vivado.tcl"), vivado_script(top));
  if (params.vhdl) write_file(dir / (top + "_pkg.vhd"), vhdl_package(top, ports, time));
}

}  // namespace hardwire::rtl::detail
