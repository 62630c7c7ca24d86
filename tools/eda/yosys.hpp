#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/rtl/emit.hpp>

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

/// The core, or with `bus_bits` its wrapper, whose timing runs from first beat to last.
inline rtl::emit_stats emit_design(circuit const& c, std::filesystem::path const& dir,
                                   rtl::emit_params const& params) {
  auto design = rtl::emit(c, dir, params);
  if (params.bus_bits == 0) return design;
  rtl::detail::stream_shape const streams(c, design.time, params.bus_bits);
  design.top += "_axi";
  design.files.push_back(design.top + ".v");
  design.time.latency = streams.latency();
  design.time.interval = streams.interval();
  return design;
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

/// Yosys leaves a mapped core's LUTs apart, so -nowidelut changes nothing unless one of them is
/// wide.
inline bool may_use_wide_luts(circuit const& c, rtl::emit_params const& params) {
  if (!params.optimise || params.bus_bits != 0) return true;
  luts::core_plan const plan(c, params.plan());
  for (luts::section const& s : plan.sections()) {
    if (!s.logic) return true;
    luts::network const& net = s.logic->net;
    for (luts::signal bit = 0; bit < net.size(); ++bit)
      if (s.when.live[bit] && net[bit].kind == luts::node_kind::lut &&
          net.function_of(bit).count > luts::max_lut_inputs)
        return true;
  }
  return false;
}

/// Maps to UltraScale+ with and without wide multiplexers, side by side, and gives the run with
/// fewer LUTs. Only contractions may use DSP blocks.
inline resources map_to_xcup(circuit const& c, std::filesystem::path const& dir,
                             rtl::emit_stats const& design, rtl::emit_params const& params,
                             progress const& starting = {},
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
  if (!may_use_wide_luts(c, params)) return narrow_run.get();
  resources const wide = start(command, "wide").get();
  resources const narrow = narrow_run.get();
  return narrow.luts < wide.luts ? narrow : wide;
}

inline resources synthesise(circuit const& c, progress const& starting = {},
                            rtl::emit_params const& params = {}) {
  work_folder const work;
  return map_to_xcup(c, work.path(), emit_design(c, work.path(), params), params, starting);
}

}  // namespace hardwire::eda
