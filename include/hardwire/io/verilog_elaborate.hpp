#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/table.hpp>
#include <hardwire/io/verilog_library.hpp>
#include <hardwire/io/verilog_netlist.hpp>
#include <hardwire/io/verilog_scope.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

namespace hardwire::io::verilog {

/// Flattens a top module into a netlist.
class elaborator {
 public:
  explicit elaborator(library& modules) : modules_(modules) {}

  netlist flatten(module_text const& top) && {
    scope const outside(design_);
    scope const inside = build(top, {.type = top.name}, outside, 0);
    design_.top = top.name;
    for (token const& name : top.ports) {
      net const& port = design_.ports.emplace_back(inside.find(name));
      if (port.port != direction::input) continue;
      for (std::uint32_t const bit : inside.bits(port, name.at))
        design_.drive(bit, {driver::input, 0, bit}, name.at);
    }
    return std::move(design_);
  }

 private:
  /// For each of `names`, the expression bound to it, or null.
  std::vector<expression const*> bind(std::vector<binding> const& given,
                                      std::vector<token> const& names, char const* what) {
    std::map<std::string_view, std::size_t> positions;
    for (token const& name : names)
      if (!positions.emplace(name.text, positions.size()).second)
        refuse(name.at, "{} is declared twice", name.shown());
    std::vector<expression const*> bound(names.size());
    for (std::size_t i = 0; i < given.size(); ++i) {
      auto const& [name, value] = given[i];
      design_.spend_bits(1, name.at);
      auto const named = positions.find(name.text);
      if (name.text.empty() ? i >= names.size() : named == positions.end())
        refuse(name.at, "the module has no such {}", what);
      expression const*& slot = bound[name.text.empty() ? i : named->second];
      if (slot != nullptr) refuse(name.at, "this {} is given twice", what);
      if (value) slot = &*value;
    }
    return bound;
  }

  scope build(module_text const& m, instance const& made, scope const& outside,
              std::uint32_t depth) {
    design_.spend_bits(scope::overhead * (1 + m.blocks.size()), made.type.at);
    scope inside(design_);
    std::vector<token> settable;
    for (parameter const& p : m.parameters)
      if (!p.is_local) settable.push_back(p.name);
    auto const values = bind(made.parameters, settable, "parameter");
    for (std::size_t i = 0; parameter const& p : m.parameters) {
      expression const* const given = p.is_local ? nullptr : values[i++];
      inside.define(p.name, given != nullptr ? outside.number(*given) : inside.number(p.value));
    }
    for (declaration const& d : m.declarations) inside.declare(d);

    auto const connections = bind(made.ports, m.ports, "port");
    for (std::size_t i = 0; i < m.ports.size(); ++i) {
      net const& port = inside.find(m.ports[i]);
      if (port.port == direction::none)
        refuse(m.ports[i].at, "the port {} is neither input nor output", m.ports[i].shown());
      if (connections[i] == nullptr) continue;
      place const at = connections[i]->head.at;
      bit_list const inner = inside.bits(port, at);
      bit_list const outer = outside.bits(*connections[i], inner.size());
      bool const is_input = port.port == direction::input;
      connect(is_input ? inner : outer, is_input ? outer : inner, driver::copy, at);
    }
    for (auto const& [target, value] : m.assignments) {
      bit_list const bits = inside.bits(target);
      connect(bits, inside.bits(value, bits.size()), driver::copy, target.head.at);
    }
    for (always_block const& block : m.blocks)
      block.edges.empty() ? add_logic(block, inside) : add_registers(block, inside);
    for (instance const& child : m.instances)
      build(modules_.find(child.type), child, inside, deeper(depth, child.type.at));
    return inside;
  }

  void connect(bit_list const& to, bit_list const& from, driver kind, place at) {
    for (std::size_t i = 0; i < to.size(); ++i) design_.drive(to[i], {kind, 0, from[i]}, at);
  }

  void add_logic(always_block const& block, scope const& names) {
    std::set<std::uint32_t> watched;
    for (expression const& level : block.levels)
      for (std::uint32_t const bit : names.bits(level)) watched.insert(bit);
    // The order of statements could matter if one read another's result.
    if (block.actions.size() != 1 || !block.actions[0].table)
      refuse(block.at, "an always block with no clock must hold one case and nothing else");
    case_table const& rows = *block.actions[0].table;
    bit_list const& address = add_table(rows, names, names.bits(*rows.target));
    for (std::uint32_t const bit : address)
      if (bit >= 2 && !watched.empty() && !watched.contains(bit))
        refuse(block.at, "the sensitivity list lacks {}", design_.name_of(bit));
  }

  /// Under an `if`, one branch is the reset: it assigns constants, to the same bits as the other.
  void add_registers(always_block const& block, scope const& names) {
    struct branch {
      control when;
      bit_list to;
      bit_list from;
    };
    std::map<std::size_t, std::array<branch, 2>> guarded;  // By the place of the condition.
    bool has_unguarded = false;
    for (action const& a : block.actions) {
      expression const& target = a.copy ? a.copy->target : *a.table->target;
      bit_list const to = names.bits(target);
      bit_list const from =
          a.copy ? names.bits(a.copy->value, to.size()) : fresh_bits(target, to.size());
      if (a.table) add_table(*a.table, names, from);
      if (!a.condition) {
        has_unguarded = true;
        connect(to, from, driver::flip_flop, target.head.at);
        continue;
      }
      branch& b = guarded[a.condition->head.at.offset][a.runs_when ? 1 : 0];
      b.when = {a.condition->head.at, names.bits(*a.condition, 1)[0], a.runs_when};
      b.to.insert(b.to.end(), to.begin(), to.end());
      b.from.insert(b.from.end(), from.begin(), from.end());
    }
    bit_list edges;
    edges.reserve(block.edges.size());
    for (expression const& edge : block.edges) edges.push_back(names.bits(edge, 1)[0]);
    for (auto const& [offset, branches] : guarded) {
      auto const is_constant = [](branch const& b) {
        return std::ranges::all_of(b.from, [](std::uint32_t bit) { return bit < 2; });
      };
      place const at{block.at.file, offset};
      if (is_constant(branches[0]) == is_constant(branches[1]) ||
          std::set(branches[0].to.begin(), branches[0].to.end()) !=
              std::set(branches[1].to.begin(), branches[1].to.end()))
        refuse(at, "this is no reset: one branch must give constants to the other's registers");
      branch const& data = branches[is_constant(branches[0]) ? 1 : 0];
      connect(data.to, data.from, driver::flip_flop, at);
      design_.resets.push_back(data.when);
      if (edges.size() == 2 && !has_unguarded) std::erase(edges, data.when.bit);
    }
    if (edges.size() != 1 || edges[0] != names.bits(block.edges[0], 1)[0])
      refuse(block.at, "a register may wait for its clock, then for its reset, and nothing else");
    design_.clocks.push_back({block.at, edges[0]});
  }

  bit_list fresh_bits(expression const& target, std::size_t width) {
    net const made{.name = target.head,
                   .first = static_cast<std::uint32_t>(design_.bits.size()),
                   .left = static_cast<std::int64_t>(width) - 1};
    design_.nets.push_back(made);
    design_.bits.resize(design_.bits.size() + width);
    return scope(design_).bits(made, target.head.at);
  }

  /// Returns the table's address.
  bit_list const& add_table(case_table const& rows, scope const& names, bit_list const& target) {
    flat_table table{rows.at, names.bits(rows.selector), static_cast<std::uint32_t>(target.size())};
    auto const address_bits = static_cast<std::uint32_t>(table.address.size());
    if (address_bits > max_address_bits || table.value_bits > max_field_bits)
      refuse(rows.at, "this table maps {} bits to {}; the limits are {} and {}", address_bits,
             table.value_bits, max_address_bits, max_field_bits);
    design_.spend_entries((std::uint64_t{1} << address_bits) + rows.rows.size(), rows.at);
    table.words.resize(table_words(address_bits, table.value_bits));
    pack_table(entries_of(rows, address_bits, table.value_bits).data(), address_bits,
               table.value_bits, table.words.data());
    auto const index = static_cast<std::uint32_t>(design_.tables.size());
    for (std::size_t i = 0; i < target.size(); ++i)
      design_.drive(target[i], {driver::table, static_cast<std::uint8_t>(i), index}, rows.at);
    return design_.tables.emplace_back(std::move(table)).address;
  }

  std::vector<std::uint32_t> entries_of(case_table const& rows, std::uint32_t address_bits,
                                        std::uint32_t value_bits) {
    auto const checked = [&](case_row const& row, literal const& number, std::uint32_t bits) {
      if ((number.width != 0 && number.width != bits) || number.value >> bits != 0)
        refuse({rows.at.file, row.offset},
               "widths differ: the case maps {} bits to {}, but not this row", address_bits,
               value_bits);
      return number.value;
    };
    constexpr std::uint32_t unset = ~0U;
    std::vector<std::uint32_t> entries(std::size_t{1} << address_bits, unset);
    auto const fill = [&](std::uint32_t& entry, case_row const& row) {
      // As in Verilog, the first row that matches wins.
      if (entry != unset) return;
      entry = checked(row, row.value, value_bits);
      if (row.value.has_x) ++design_.dont_cares;
    };
    for (case_row const& row : rows.rows) {
      if (row.label.has_x) refuse({rows.at.file, row.offset}, "a row's address cannot hold an x");
      fill(entries[checked(row, row.label, address_bits)], row);
    }
    if (rows.otherwise) {
      case_row rest = *rows.otherwise;
      if (rest.value.value == 0) rest.value.width = 0;  // 1'b0 and 1'bx serve for any width.
      for (std::uint32_t& entry : entries) fill(entry, rest);
    } else if (auto const gap = std::ranges::find(entries, unset); gap != entries.end()) {
      refuse(rows.at, "this case has no row {0}'b{1:0{0}b} and no default, so it is a latch",
             address_bits, gap - entries.begin());
    }
    return entries;
  }

  library& modules_;
  netlist design_;
};

}  // namespace hardwire::io::verilog
