#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/fault.hpp>
#include <hardwire/circuit/write_file.hpp>
#include <hardwire/rtl/axi.hpp>
#include <hardwire/rtl/core.hpp>
#include <hardwire/rtl/flow_files.hpp>
#include <hardwire/rtl/params.hpp>
#include <hardwire/rtl/ports.hpp>
#include <hardwire/rtl/test_bench.hpp>
#include <hardwire/rtl/text.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace hardwire::rtl {

inline constexpr std::size_t default_test_rows = 256;

struct emit_stats {
  std::string top;                 ///< The module's name as written.
  std::vector<std::string> files;  ///< The core's own sources, within the folder.
  timing time = {};                ///< Of the core as written.
};

namespace detail {

inline void check_request(circuit const& c, emit_params const& params) {
  if (fault const f = find_fault(c)) throw error(fmt::format("bad circuit: {}", f.message));
  if (auto const depth = params.contraction.multiplier_latency;
      depth == 0 || depth > max_multiplier_latency)
    throw error(fmt::format("a multiplier's latency must be from 1 to {}, not {}",
                            max_multiplier_latency, depth));
  if (params.weight_registers && !has_contractions(c))
    throw error("only contractions have weight registers, and this circuit has none");
  if (params.lut_inputs < luts::min_lut_inputs || params.lut_inputs > luts::max_lut_inputs)
    throw error(fmt::format("a LUT must have 4 to 6 inputs, not {}", params.lut_inputs));
  if (params.pipeline.registers == registers::by_levels &&
      (params.pipeline.levels == 0 || !params.optimise))
    throw error(
        "a pipeline by levels needs one or more, and a core mapped to LUTs, not a plain one");
  if (params.pipeline.registers == registers::none && has_contractions(c) &&
      params.contraction.architecture == architecture::partial_parallel)
    throw error("multipliers that take turns need registers: choose the full architecture");
  check_flows(params);
  encoder const& e = params.encoder;
  if (!e.inputs.empty() && e.inputs.size() != c.inputs)
    throw error(fmt::format("the encoder gives {} codes, but the circuit takes {}", e.inputs.size(),
                            c.inputs));
  for (input_rule const& rule : e.inputs)
    if (rule.column >= e.columns ||
        std::size_t{rule.first_threshold} + rule.threshold_count > e.thresholds.size())
      throw error("the encoder reads a column or a threshold that it does not have");
  std::size_t const columns = e.inputs.empty() ? c.inputs : e.columns;
  if (std::size_t const names = params.column_names.items.size(); names != 0 && names != columns)
    throw error(fmt::format("there are {} column names for {} columns", names, columns));
  if (params.test_codes.size() % c.inputs != 0)
    throw error(fmt::format("test_codes must hold whole rows of {} codes", c.inputs));
}

}  // namespace detail

/// Writes a pipelined Verilog-2005 core to `dir`, with its test bench, core.json, and the bus
/// wrapper if `params` call for one.
inline emit_stats emit(circuit const& c, std::filesystem::path const& dir,
                       emit_params const& params = {}) {
  detail::check_request(c, params);
  std::string const top = module_name(params.top);
  luts::core_plan const plan(c, params.plan());
  timing const time = plan.time();
  std::string const core =
      detail::header_comment(c, top, params, time) + detail::core_modules(plan, top, params);
  auto const random = random_rows(c, params.test_codes.empty() ? default_test_rows : 0);
  std::span<std::uint16_t const> const codes = random.empty() ? params.test_codes : random;

  write_file(dir / (top + ".v"), core);
  write_test_bench(c, dir, top, codes, expected_outputs(c, codes), params, time);
  auto const bus = detail::write_bus_files(c, dir, top, params, time);
  detail::write_flow_files(c, dir, top, params, time);
  write_file(dir / "core.json", detail::manifest(c, top, params, time, bus));
  return {top, {top + ".v"}, time};
}

}  // namespace hardwire::rtl
