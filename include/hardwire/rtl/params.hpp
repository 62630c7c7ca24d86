#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/schedule.hpp>

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <iterator>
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
};

}  // namespace hardwire::rtl
