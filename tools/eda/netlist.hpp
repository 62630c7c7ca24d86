#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/write_file.hpp>
#include <hardwire/rtl/emit.hpp>

#include "eda/process.hpp"
#include "eda/yosys.hpp"

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace hardwire::eda {

/// Yosys has no model of this cell, and uses it in one way only. Any other use gives unknowns.
inline constexpr std::string_view dsp_model = R"(module DSP48E2 #(
  parameter ACASCREG = 1, ADREG = 1, ALUMODEREG = 1, AREG = 1, BCASCREG = 1, BREG = 1,
  parameter CARRYINREG = 1, CARRYINSELREG = 1, CREG = 1, DREG = 1, INMODEREG = 1, MREG = 1,
  parameter OPMODEREG = 1, PREG = 1, A_INPUT = "DIRECT", B_INPUT = "DIRECT", AMULTSEL = "A",
  parameter BMULTSEL = "B", USE_MULT = "MULTIPLY", USE_SIMD = "ONE48"
) (
  input [29:0] A, ACIN, input [17:0] B, BCIN, input [47:0] C, PCIN, input [26:0] D,
  input [4:0] INMODE, input [3:0] ALUMODE, input [8:0] OPMODE, input [2:0] CARRYINSEL,
  input CARRYIN, output [47:0] P
);
  wire signed [47:0] product = $signed(A[26:0]) * $signed(B);
  wire multiplies = AREG + BREG + MREG + PREG == 0 && OPMODE == 9'd5 &&
                    {INMODE, ALUMODE, CARRYINSEL, CARRYIN} == 0;
  assign P = multiplies ? product : 48'bx;
endmodule
)";

/// Synthesises the core in `dir` as `synthesise` does. Returns the files there that simulate the
/// netlist that it would count.
inline std::vector<std::string> write_netlist(circuit const& c, std::filesystem::path const& dir,
                                              rtl::emit_stats const& core) {
  resources const r = map_to_xcup(c, dir, core, {}, netlist_format::verilog);
  auto const prefix = std::filesystem::canonical(find_program("yosys")).parent_path().parent_path();
  std::string cells = read_text(prefix / "share/yosys/xilinx/cells_sim.v");
  if (cells.find("module DSP48E2") == std::string::npos) cells += dsp_model;
  write_file(dir / "cells_sim.v", cells);
  return {r.stem + "_netlist.v", "cells_sim.v"};
}

}  // namespace hardwire::eda
