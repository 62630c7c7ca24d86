#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/verilog_elaborate.hpp>
#include <hardwire/io/verilog_files.hpp>
#include <hardwire/io/verilog_lower.hpp>
#include <hardwire/io/verilog_network.hpp>
#include <hardwire/model/saved_model.hpp>

#include <fmt/format.h>

#include <cstdint>
#include <filesystem>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

// Reads networks of case tables, as LogicNets and its descendants write them: docs/importing.md.
namespace hardwire::io {

struct imported_verilog {
  /// Named after the top module. Its encoder takes one column a feature, holding the code itself.
  saved_model model;
  std::uint32_t register_stages = 0;  ///< Of the source, from input to output.
  std::uint64_t dont_cares = 0;       ///< Table entries with an x, whose x bits became 0.
};

namespace verilog {

inline owned_encoder code_encoder(circuit const& c) {
  auto const highest = static_cast<std::uint32_t>(c.fields[0].highest());
  owned_encoder e{.columns = c.inputs, .thresholds = std::vector<float>(highest)};
  std::iota(e.thresholds.begin(), e.thresholds.end(), 1.0F);
  e.inputs.reserve(c.inputs);
  for (std::uint32_t i = 0; i < c.inputs; ++i) e.inputs.push_back({i, 0, highest});
  return e;
}

inline imported_verilog import_top(library& modules, bool is_file,
                                   verilog_params const& params) try {
  netlist const design = elaborator(modules).flatten(modules.top(params.top, is_file));
  network const net = tracer(design).trace();
  saved_model model{.name = std::string(design.top.text),
                    .core = lowering(net, params).lower(),
                    .class_names = params.class_names,
                    .training = R"({"imported":"verilog"})"};
  model.encoder = code_encoder(model.core.view());
  model.arrays[columns_are_codes] = {{}, std::vector<std::uint8_t>{1}};
  std::size_t const classes = class_count(model.core.view());
  auto const& names = params.class_names;
  if (!names.empty() &&
      (names.size() != classes || std::set(names.begin(), names.end()).size() != classes))
    throw error(fmt::format("--class-names must give {} different names", classes));
  if (classes == 0 && params.signed_scores)
    throw error("--signed needs --classes, --score-bits or --threshold");
  return {std::move(model), net.register_stages, design.dont_cares};
} catch (refusal const& why) {
  throw why.as_error();
}

}  // namespace verilog

/// From a folder, a folder above it, the top module's file, or one file with every module.
inline imported_verilog import_verilog(std::filesystem::path const& path,
                                       verilog_params const& params = {}) {
  verilog::library modules(path.string(), verilog::file_batches(path));
  return verilog::import_top(modules, !std::filesystem::is_directory(path), params);
}

/// From text that holds every module.
inline imported_verilog import_verilog_text(verilog_source const& source,
                                            verilog_params const& params = {}) {
  verilog::library modules(
      source.name, [left = std::vector{source}]() mutable { return std::exchange(left, {}); });
  return verilog::import_top(modules, true, params);
}

}  // namespace hardwire::io
