#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/rtl/emit.hpp>

#include "eda/netlist.hpp"
#include "eda/process.hpp"
#include "eda/simulate.hpp"

#include <nlohmann/json.hpp>

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace hardwire::eda {

inline constexpr std::uint32_t max_latency = 1U << 20;

/// Copies the sources that a folder's core.json lists, if its ports are this circuit's. `params`
/// learns how that core was built.
inline rtl::emit_stats copy_core(circuit const& c, std::filesystem::path const& from,
                                 std::filesystem::path const& to, rtl::emit_params& params) {
  auto const manifest = from / "core.json";
  try {
    auto const core = nlohmann::json::parse(read_text(manifest));
    if (core.at("in_bits") != in_bits(c) || core.at("out_bits") != out_bits(c))
      throw error(fmt::format("{}: this core is another model's, whose ports have other widths",
                              manifest.string()));
    params.contraction = {rtl::architecture_named(core.at("architecture").get<std::string>()),
                          core.at("multiplier_latency")};
    params.weight_registers = core.at("weight_registers") != 0;
    params.optimise = false;  // Nothing is known of its logic.
    params.clock_enable = core.value("clock_enable", false);
    rtl::check_request(c, params);
    rtl::emit_stats copy{.top = core.at("top"), .time = {core.at("latency"), core.at("interval")}};
    if (copy.time.latency > max_latency || copy.time.interval == 0 ||
        copy.time.interval > max_latency)
      throw error(fmt::format("{}: no core has such a latency or interval", manifest.string()));
    // Under names of ours, so that none can be taken for a tool's option.
    for (std::string const& file : core.at("files").get<std::vector<std::string>>()) {
      copy.files.push_back(fmt::format("source{}.v", copy.files.size()));
      write_file(to / copy.files.back(), read_text(from / file));
    }
    return copy;
  } catch (nlohmann::json::exception const& e) {
    throw error(fmt::format("{}: {}", manifest.string(), e.what()));
  }
}

/// The width of a raw column where a folder's core has its encoder inside, or else 0.
inline std::uint32_t encoder_bits_of(std::filesystem::path const& core_dir) {
  auto const manifest = core_dir / "core.json";
  try {
    auto const core = nlohmann::json::parse(read_text(manifest));
    nlohmann::json::json_pointer const first("/in_fields/0");
    return core.contains(first / "fraction_bits") ? core.at(first / "bits").get<std::uint32_t>()
                                                  : 0;
  } catch (nlohmann::json::exception const& e) {
    throw error(fmt::format("{}: {}", manifest.string(), e.what()));
  }
}

enum class core_form { source, netlist };

/// Simulates a circuit's core on row-major codes, against the outputs given. The core is the one
/// in `core_dir`, or if that is empty a fresh one, built as `params` says. Where it fails, its
/// folder and log are kept.
inline verdict verify(circuit const& c, std::span<std::uint16_t const> codes,
                      std::span<std::int32_t const> outputs, simulator which,
                      std::filesystem::path const& core_dir = {}, rtl::emit_params params = {},
                      core_form form = core_form::source) {
  work_folder work;
  auto const core = core_dir.empty() ? rtl::emit(c, work.path(), params)
                                     : copy_core(c, core_dir, work.path(), params);
  rtl::write_test_bench(c, work.path(), core.top, codes, outputs, params, core.time);
  bool const is_netlist = form == core_form::netlist;
  auto const files = is_netlist ? write_netlist(c, work.path(), core) : core.files;
  verdict v = simulate(which, work.path(), core.top, files, is_netlist);
  if (v.samples != codes.size() / c.inputs)
    throw error(fmt::format("{} skipped samples; its log is {}", name_of(which), v.log.string()));
  if (!v.passed()) work.keep();
  return v;
}

}  // namespace hardwire::eda
