#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/write_file.hpp>
#include <hardwire/rtl/axi.hpp>
#include <hardwire/rtl/core.hpp>
#include <hardwire/rtl/flow_files.hpp>
#include <hardwire/rtl/params.hpp>
#include <hardwire/rtl/planned_core.hpp>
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
  bool is_fully_mapped = false;    ///< As `luts::core_plan` says.
};

/// Writes a pipelined Verilog-2005 core to `dir`, with its test bench, core.json, and the bus
/// wrapper if its params call for one.
inline emit_stats emit(planned_core const& planned, std::filesystem::path const& dir) {
  auto const& [c, params, plan] = planned;
  std::string const top = module_name(params.top);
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
  return {top, {top + ".v"}, time, plan.is_fully_mapped()};
}

inline emit_stats emit(circuit const& c, std::filesystem::path const& dir,
                       emit_params const& params = {}) {
  return emit(planned_core(c, params), dir);
}

}  // namespace hardwire::rtl
