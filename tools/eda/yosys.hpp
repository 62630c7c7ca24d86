#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/rtl/emit.hpp>
#include <hardwire/rtl/outer_module.hpp>

#include "eda/process.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <cstddef>
#include <filesystem>
#include <functional>
#include <future>
#include <string>
#include <string_view>

namespace hardwire::eda {

/// Hears of each tool's command as it starts.
using progress = std::function<void(std::string_view)>;

struct resources {
  std::size_t luts = 0;
  std::size_t ffs = 0;
  std::size_t dsps = 0;
  std::size_t rams = 0;  ///< Memory cells, which a wrapper's FIFO may become.
  std::string tool;
  std::string command;
  std::string stem;  ///< Of the run's files.
  timing time;       ///< Of what was synthesised.
};

/// From the output of Yosys's `stat -json`. LUT1 to LUT6, LUT6_2 and INV count as one LUT each.
inline resources count_cells(nlohmann::json const& report) {
  resources r{.tool = report.at("creator")};
  for (auto const& [cell, count] : report.at("design").at("num_cells_by_type").items()) {
    auto const n = count.get<std::size_t>();
    if (cell.starts_with("LUT") || cell == "INV" || cell == "SB_LUT4") r.luts += n;
    if (cell.starts_with("FD") || cell.starts_with("SB_DFF")) r.ffs += n;
    if (cell.starts_with("DSP") || cell == "SB_MAC16") r.dsps += n;
    if (cell.starts_with("RAM") || cell.starts_with("SB_RAM")) r.rams += n;
  }
  return r;
}

inline rtl::emit_stats emit_design(rtl::planned_core const& core,
                                   std::filesystem::path const& dir) {
  return rtl::outer_module(rtl::emit(core, dir), core.source, core.params);
}

enum class netlist_format { none, verilog, json };

/// Leaves the count in <stem>.json, and the netlist in <stem>_netlist.v or .json.
inline resources run_yosys(std::filesystem::path const& dir, rtl::emit_stats const& core,
                           std::string const& command, std::string const& stem = "cells",
                           netlist_format format = netlist_format::none) {
  std::filesystem::remove(dir / (stem + ".json"));
  // The modules that kept Yosys from mapping the logic anew have done their job by the count.
  std::string script = fmt::format(
      "read_verilog {0}; {1} -top {2}; setattr -mod -unset keep_hierarchy; "
      "setattr -unset keep_hierarchy; flatten; hierarchy -top {2}; "
      "tee -q -o {3}.json stat -json -top {2}",
      fmt::join(core.files, " "), command, core.top, stem);
  // An event-driven simulator wakes every reader of a vector when one bit changes.
  if (format == netlist_format::verilog)
    script +=
        fmt::format("; splitnets; opt_clean -purge; write_verilog -noattr {}_netlist.v", stem);
  if (format == netlist_format::json)
    script += fmt::format("; opt_clean -purge; write_json {}_netlist.json", stem);
  auto const yosys = run("yosys", {"-q", "-p", script}, dir, "yosys_" + stem);
  yosys.require_success();
  try {
    resources r = count_cells(nlohmann::json::parse(read_text(dir / (stem + ".json"))));
    r.command = command;
    r.stem = stem;
    r.time = core.time;
    return r;
  } catch (std::exception const& e) {
    yosys.fail(fmt::format("left no count of cells ({})", e.what()));
  }
}

/// Maps to UltraScale+ with and without wide multiplexers, side by side, and gives the run with
/// fewer LUTs. Only contractions may use DSP blocks.
inline resources map_to_xcup(circuit const& c, std::filesystem::path const& dir,
                             rtl::emit_stats const& design, progress const& starting = {},
                             netlist_format format = netlist_format::none) {
  auto const start = [&](std::string const& command, char const* stem) {
    if (starting) starting(command);
    return std::async(std::launch::async,
                      [=] { return run_yosys(dir, design, command, stem, format); });
  };
  std::string const command =
      fmt::format("synth_xilinx -family xcup -flatten -noiopad -noclkbuf -nobram{} -nosrl",
                  has_contractions(c) ? "" : " -nodsp");
  auto narrow_run = start(command + " -nowidelut", "narrow");
  // Yosys leaves a mapped core's LUTs apart, so -nowidelut then changes nothing.
  if (design.is_fully_mapped) return narrow_run.get();
  resources const wide = start(command, "wide").get();
  resources const narrow = narrow_run.get();
  return narrow.luts < wide.luts ? narrow : wide;
}

inline resources synthesise(rtl::planned_core const& core, progress const& starting = {}) {
  work_folder const work;
  return map_to_xcup(core.source, work.path(), emit_design(core, work.path()), starting);
}

inline resources synthesise(circuit const& c, progress const& starting = {},
                            rtl::emit_params const& params = {}) {
  return synthesise(rtl::planned_core(c, params), starting);
}

}  // namespace hardwire::eda
