#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/rtl/emit.hpp>

#include "eda/process.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace hardwire::eda {

struct resources {
  std::size_t luts = 0;
  std::size_t ffs = 0;
  std::size_t dsps = 0;
  std::string tool;
  std::string command;
};

/// From the output of Yosys's `stat -json`. LUT1 to LUT6, LUT6_2 and INV count as one LUT each.
inline resources count_cells(nlohmann::json const& report) {
  resources r{.tool = report.at("creator")};
  for (auto const& [cell, count] : report.at("design").at("num_cells_by_type").items()) {
    if (cell.starts_with("LUT") || cell == "INV") r.luts += count.get<std::size_t>();
    if (cell.starts_with("FD")) r.ffs += count.get<std::size_t>();
    if (cell.starts_with("DSP")) r.dsps += count.get<std::size_t>();
  }
  return r;
}

inline resources run_yosys(std::filesystem::path const& dir, rtl::emit_stats const& core,
                           std::string const& command) {
  std::filesystem::remove(dir / "cells.json");
  auto const yosys =
      run("yosys",
          {"-q", "-p",
           fmt::format("read_verilog {0}; {1} -top {2}; tee -q -o cells.json stat -json -top {2}",
                       fmt::join(core.files, " "), command, core.top)},
          dir);
  yosys.require_success();
  try {
    resources r = count_cells(nlohmann::json::parse(read_text(dir / "cells.json")));
    r.command = command;
    return r;
  } catch (std::exception const& e) {
    yosys.fail(fmt::format("left no count of cells ({})", e.what()));
  }
}

/// Maps the core to UltraScale+ with and without wide multiplexers, and gives the run with fewer
/// LUTs. `starting` hears of each run's command. Only contractions may use DSP blocks.
inline resources synthesise(circuit const& c,
                            std::function<void(std::string_view)> const& starting = {},
                            rtl::emit_params const& params = {}) {
  work_folder const work;
  auto const core = rtl::emit(c, work.path(), params);
  auto const attempt = [&](std::string const& command) {
    if (starting) starting(command);
    return run_yosys(work.path(), core, command);
  };
  std::string const command =
      fmt::format("synth_xilinx -family xcup -flatten -noiopad -noclkbuf -nobram{} -nosrl",
                  has_contractions(c) ? "" : " -nodsp");
  resources const wide = attempt(command);
  resources const narrow = attempt(command + " -nowidelut");
  return narrow.luts < wide.luts ? narrow : wide;
}

}  // namespace hardwire::eda
