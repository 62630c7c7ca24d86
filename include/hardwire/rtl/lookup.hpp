#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/table.hpp>
#include <hardwire/rtl/netlist.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>
#include <vector>

namespace hardwire::rtl::detail {

/// Address bits of one FPGA LUT. Up to here their order costs nothing.
inline constexpr std::size_t lut_inputs = 6;
/// Past this many bits a table is a ROM of rows of this width. Verilator would build a wider
/// constant anew on every clock, and Yosys's time for one grows faster than its size.
inline constexpr std::uint32_t word_bits = 64;
/// Past this many rows a ROM is a memory, which the tools read far quicker than as many wires.
inline constexpr std::size_t max_wire_rows = 64;
/// Past this many rows, longer rows keep the tools' time to read a ROM down.
inline constexpr std::size_t max_word_rows = 1024;

struct truth_table {
  std::vector<std::uint32_t> wires;  ///< The first is address bit 0.
  std::vector<std::uint32_t> entries;

  /// The same function of other wires, each named once. A wire left out reads as 0.
  truth_table over(std::vector<std::uint32_t> const& others) const {
    std::vector<std::uint32_t> addresses{0};
    for (std::uint32_t const other : others) {
      std::uint32_t pins = 0;
      for (std::size_t i = 0; i < wires.size(); ++i) pins |= wires[i] == other ? 1U << i : 0;
      for (std::size_t a = 0, half = addresses.size(); a < half; ++a)
        addresses.push_back(addresses[a] | pins);
    }
    for (std::uint32_t& address : addresses) address = entries[address];
    return {others, std::move(addresses)};
  }

  /// How far, over all addresses, one address bit moves the value.
  std::int64_t influence(std::size_t pin) const {
    std::int64_t total = 0;
    for (std::size_t a = 0; a < entries.size(); ++a)
      total += std::abs(std::int64_t{entries[a]} - entries[a ^ std::size_t{1} << pin]);
    return total;
  }
};

/// A field's table without repeated or ignored wires, the most influential last. Synthesis turns
/// an indexed constant into a tree of multiplexers and merges equal branches, which is a decision
/// diagram; this order keeps it small, and costs a simulator nothing.
inline truth_table reduced_table(circuit const& c, field const& f) {
  auto const operands = c.operands_of(f);
  truth_table table{{operands.begin(), operands.end()}, {}};
  for (std::uint32_t a = 0; a < 1U << f.operand_count; ++a)
    table.entries.push_back(table_entry(c.words_of(f).data(), f.bits, a));

  std::vector<std::uint32_t> wires;
  for (std::uint32_t const w : operands)
    if (std::ranges::find(wires, w) == wires.end()) wires.push_back(w);
  table = table.over(wires);

  std::vector<std::pair<std::int64_t, std::uint32_t>> ranked;
  for (std::size_t pin = 0; pin < wires.size(); ++pin)
    if (auto const weight = table.influence(pin); weight != 0)
      ranked.emplace_back(weight, wires[pin]);
  if (ranked.size() > lut_inputs) std::ranges::sort(ranked);
  wires.clear();
  for (auto const& pin : ranked) wires.push_back(pin.second);
  return table.over(wires);
}

/// A sized literal of 2^address_bits entries, laid out as in table.hpp.
inline std::string table_literal(std::uint32_t const* entries, std::size_t address_bits,
                                 std::uint32_t value_bits) {
  auto const address = static_cast<std::uint32_t>(address_bits);
  std::vector<std::uint64_t> words(table_words(address, value_bits));
  pack_table(entries, address, value_bits, words.data());
  std::uint32_t const bits = entry_bits(value_bits) << address;
  std::string text = fmt::format("{}'h", bits);
  for (std::size_t w = words.size(); w-- > 0;)
    put(text, "{:0{}x}{}", words[w], std::min((bits + 3) / 4, 16U), w > 0 ? "_" : "");
  return text;
}

/// The part-select of the entry that these wires address.
inline std::string entry_select(netlist& nets, std::span<std::uint32_t const> wires,
                                std::uint32_t value_bits) {
  std::vector<std::string> parts;
  for (std::size_t end = wires.size(), low = end; end > 0; end = low) {
    for (--low; low > 0 && wires[low - 1] + 1 == wires[low];) --low;
    parts.push_back(nets.operand(field_of(wires[low]))
                        .slice(bit_of(wires[low]), static_cast<std::uint32_t>(end - low)));
  }
  if (value_bits == 1) return fmt::format("[{{{}}}]", comma_list(parts));
  parts.push_back(fmt::format("{}'d0", std::countr_zero(entry_bits(value_bits))));
  return fmt::format("[{{{}}} +: {}]", comma_list(parts), value_bits);
}

/// The weaker wires choose a row, and the strongest an entry in it.
inline std::string write_rom(netlist& nets, truth_table const& table, std::uint32_t value_bits,
                             std::string const& name) {
  std::span<std::uint32_t const> const wires = table.wires;
  std::size_t const per_word = word_bits / entry_bits(value_bits);
  auto const entry_wires = table.entries.size() / per_word > max_word_rows
                               ? lut_inputs
                               : static_cast<std::size_t>(std::countr_zero(per_word));
  std::size_t const row_wires = wires.size() - entry_wires;
  std::size_t const rows = std::size_t{1} << row_wires;
  std::uint32_t const row_bits = entry_bits(value_bits) << entry_wires;
  // Yosys moves the registers before a memory into it, at a cost in LUTs; wires stay logic.
  bool const is_memory = rows > max_wire_rows;
  put(nets.logic(), "  {} [{}:0] {}_ROM [0:{}];\n", is_memory ? "reg" : "wire", row_bits - 1, name,
      rows - 1);
  std::vector<std::uint32_t> row(std::size_t{1} << entry_wires);
  for (std::size_t r = 0; r < rows; ++r) {
    for (std::size_t i = 0; i < row.size(); ++i) row[i] = table.entries[i * rows + r];
    put(nets.logic(), "  {} {}_ROM[{}] = {};\n", is_memory ? "initial" : "assign", name, r,
        table_literal(row.data(), entry_wires, value_bits));
  }
  return name + "_ROM" + entry_select(nets, wires.first(row_wires), 1) +
         entry_select(nets, wires.last(entry_wires), value_bits);
}

inline net& write_lookup(netlist& nets, circuit const& c, field const& f, std::string const& name) {
  truth_table const table = reduced_table(c, f);
  if (table.wires.empty())
    return nets.add_wire(name, f.bits, fmt::format("{}'d{}", f.bits, table.entries[0]));
  std::size_t const bits = table.entries.size() * entry_bits(f.bits);
  if (bits > word_bits) return nets.add_wire(name, f.bits, write_rom(nets, table, f.bits, name));
  put(nets.logic(), "  localparam [{}:0] {}_TABLE = {};\n", bits - 1, name,
      table_literal(table.entries.data(), table.wires.size(), f.bits));
  return nets.add_wire(name, f.bits, name + "_TABLE" + entry_select(nets, table.wires, f.bits));
}

}  // namespace hardwire::rtl::detail
