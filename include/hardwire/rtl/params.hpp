#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/luts/core_plan.hpp>
#include <hardwire/circuit/schedule.hpp>

#include <charconv>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hardwire::rtl {

/// Names from any range of strings: a model file and an exported header hold different kinds.
struct name_list {
  std::vector<std::string> items;

  name_list() = default;
  name_list(std::initializer_list<std::string> names) : items(names) {}
  template <std::input_iterator Iterator>
  name_list(Iterator first, Iterator last) : items(first, last) {}
  template <std::ranges::input_range Range>
    requires std::convertible_to<std::ranges::range_reference_t<Range const>, std::string_view>
  name_list(Range const& names) {
    for (std::string_view const name : names) items.emplace_back(name);
  }
};

/// From "none", "layer" or a count of levels, as `name_of` writes them.
inline pipeline pipeline_named(std::string_view name) {
  if (name == "none") return {registers::none};
  if (name == "layer") return {};
  pipeline how{registers::by_levels};
  char const* const end = std::to_address(name.end());
  if (std::from_chars(std::to_address(name.begin()), end, how.levels).ptr != end || how.levels == 0)
    throw error("a pipeline is none, layer, or the most levels of LUTs between registers, from 1");
  return how;
}

inline std::string name_of(pipeline how) {
  if (how.registers == registers::by_levels) return std::to_string(how.levels);
  return how.registers == registers::none ? "none" : "layer";
}
using hardwire::name_of;

constexpr architecture architecture_named(std::string_view name) {
  for (architecture const a : {architecture::full_parallel, architecture::partial_parallel})
    if (name == name_of(a)) return a;
  throw error("an architecture is full or partial");
}

struct emit_params {
  /// The module's name, and the stem of its files. It passes through `module_name`.
  std::string top = "hardwire_core";
  /// With these three, the header comment and core.json say how raw columns become the input word
  /// and what each class is called. None changes the logic.
  hardwire::encoder encoder = {};
  name_list column_names = {};
  name_list class_names = {};
  /// The test bench's rows, as row-major codes. Seeded random rows if empty.
  std::span<std::uint16_t const> test_codes = {};
  contract_params contraction = {};
  /// Keeps the contractions' weights and shifts in registers, which the weight ports write and
  /// read.
  bool weight_registers = false;
  /// Also writes a wrapper with AXI-Stream ports.
  bool axi_stream = false;
  /// The most bits of a row that the wrapper takes in one beat. 0 takes a whole row.
  std::uint32_t bus_bits = 0;
  /// Maps the logic to LUTs and carry chains after the lossless passes. Without it, the core holds
  /// the circuit's own tables, sums and comparisons.
  bool optimise = luts::plan_params{}.optimise;
  /// Of the device's LUTs, from 4 to 6.
  std::uint32_t lut_inputs = luts::plan_params{}.lut_inputs;
  hardwire::pipeline pipeline = {};
  /// Adds the port `ce`. While it is 0, every register holds and nothing is taken.
  bool clock_enable = false;
  /// Also writes a VHDL package that declares the core as a component.
  bool vhdl = false;
  /// The clock that the constraints ask for. 0 leaves it to their default.
  double clock_mhz = 0;

  /// These are members here, and not a base, since designated initialisers cannot name a base's.
  luts::plan_params plan() const {
    return {.optimise = optimise,
            .lut_inputs = lut_inputs,
            .pipeline = pipeline,
            .contraction = contraction};
  }
};

}  // namespace hardwire::rtl
