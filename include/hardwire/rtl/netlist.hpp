#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/luts/core_plan.hpp>
#include <hardwire/rtl/text.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <utility>
#include <vector>

namespace hardwire::rtl::detail {

/// A declared vector that remembers which of its bits were read, so that the core can name exactly
/// those that it ignores.
class net {
 public:
  net(std::string name, std::uint32_t bits) : name_(std::move(name)), bits_(bits) {}

  std::string const& name() const { return name_; }
  std::uint32_t bits() const { return bits_; }

  std::string slice(std::uint32_t low, std::uint32_t count) {
    read_ |= ((std::uint64_t{1} << count) - 1) << low;
    if (count == bits_) return name_;
    return count == 1 ? fmt::format("{}[{}]", name_, low)
                      : fmt::format("{}[{}:{}]", name_, low + count - 1, low);
  }
  std::string whole() { return slice(0, bits_); }

  /// Every width is spelt out, so no expression leans on Verilog's rules for mixing them.
  std::string extended(std::uint32_t to_bits, bool is_signed = false) {
    if (to_bits == bits_) return whole();
    if (!is_signed) return fmt::format("{{{}'d0, {}}}", to_bits - bits_, whole());
    return fmt::format("{{{{{}{{{}}}}}, {}}}", to_bits - bits_, slice(bits_ - 1, 1), whole());
  }

  void list_unread(std::vector<std::string>& unread) {
    if (read_ == 0) unread.push_back(whole());
    for (std::uint32_t bit = 0; bit < bits_; ++bit)
      if ((read_ >> bit & 1) == 0) unread.push_back(slice(bit, 1));
  }

 private:
  std::string name_;
  std::uint32_t bits_;
  std::uint64_t read_ = 0;
};

/// A core's body as it is written, and the one place that knows where registers stand. A stage's
/// writer asks for its operands and gets them delayed to its own layer. Here a layer is a section
/// of the plan.
///
/// Stage names hold no capitals, so the "_N" and "_F" of these names keep them all distinct.
class netlist {
 public:
  netlist(luts::core_plan const& plan, bool clock_enable)
      : values_(plan.view().fields.size()),
        interval_(plan.time().interval),
        has_registers_(plan.has_registers()) {
    circuit const c = plan.view();
    for (std::uint32_t cycle = 0; luts::section const& s : plan.sections()) {
      layers_.push_back({.first_cycle = cycle, .last_cycle = cycle + s.time.latency - 1});
      cycle += s.time.latency;
    }
    // Step counters are among the registers, and must hear a reset.
    if (clock_enable) enable_ = has_contractions(c) ? "if (ce || rst) " : "if (ce) ";
    std::size_t low = 0;
    for (std::uint32_t i = 0; i < c.inputs; ++i) {
      std::uint32_t const bits = c.fields[i].bits;
      define(i, add_wire(fmt::format("in_F{}", i), bits,
                         fmt::format("in_data[{}:{}]", low + bits - 1, low)));
      low += bits;
    }
  }

  /// What follows is in this layer. The outputs stand in the one after the last.
  void enter_layer(std::uint32_t layer) { layer_ = layer; }

  std::string& logic() { return layers_[layer_].logic; }

  /// A net that is declared elsewhere.
  net& adopt(std::string name, std::uint32_t bits) {
    return nets_.emplace_back(std::move(name), bits);
  }

  net& add_wire(std::string name, std::uint32_t bits, std::string const& expression) {
    put(logic(), "  wire [{}:0] {} = {};\n", bits - 1, name, expression);
    return adopt(std::move(name), bits);
  }

  /// A register inside this layer, which `update` feeds on every clock.
  net& add_register(std::string name, std::uint32_t bits) {
    put(logic(), "  reg [{}:0] {};\n", bits - 1, name);
    return adopt(std::move(name), bits);
  }

  void update(net const& target, std::string const& expression) {
    put(layers_[layer_].updates, "    {} <= {};\n", target.name(), expression);
  }

  net& delayed(net& value, std::uint32_t cycles) {
    if (cycles == 0 || !has_registers_) return value;
    net& next = add_register(value.name() + "_d", value.bits());
    update(next, value.whole());
    return delayed(next, cycles - 1);
  }

  /// True in this layer's first cycle.
  std::string row_arrives() const { return row_is_in(layers_[layer_].first_cycle); }

  /// `value` is the field's in this cycle of the layer.
  void define(std::uint32_t field, net& value, std::uint32_t cycle = 0) {
    values_[field] = {layer_, cycle, {&value}};
  }

  /// A value from an earlier layer stays for an interval, from this layer's first cycle.
  net& operand(std::uint32_t field) {
    auto& [born, ready, copies] = values_[field];
    if (!has_registers_) return *copies[0];
    while (born + copies.size() <= layer_) {
      std::size_t const after = born + copies.size() - 1;
      layer_text& layer = layers_[after];
      std::string const name = fmt::format("{}_q{}", copies[0]->name(), after);
      net* from = copies.back();
      for (std::uint32_t cycle = layer.first_cycle + (after == born ? ready : interval_ - 1);
           cycle < layer.last_cycle; cycle += interval_)
        from = &hold(layer, *from, cycle, fmt::format("{}_wait{}", name, cycle));
      copies.push_back(&hold(layer, *from, layer.last_cycle, name));
    }
    return *copies[layer_ - born];
  }

  std::string finish() && {
    std::string text;
    for (layer_text const& layer : layers_) {
      text += layer.logic;
      if (layer.updates.empty()) continue;
      put(text, "\n  // Registers\n{}  always @(posedge clk) {}begin\n{}  end\n", layer.registers,
          enable_, layer.updates);
    }
    std::vector<std::string> unread;
    for (net& n : nets_) n.list_unread(unread);
    if (!unread.empty())
      put(text,
          "\n  // No output depends on these bits, and synthesis removes them.\n"
          "  wire unused_bits = &{{1'b0, {}}};\n",
          comma_list(unread));
    return text;
  }

 private:
  struct layer_text {
    std::uint32_t first_cycle = 0;  ///< A row is taken in cycle 0.
    std::uint32_t last_cycle = 0;
    std::string logic = {};
    std::string registers = {};
    std::string updates = {};
  };
  struct value_history {
    std::uint32_t born = 0;
    std::uint32_t cycle = 0;   ///< Within that layer.
    std::vector<net*> copies;  ///< By how many layers it has passed.
  };

  static std::string row_is_in(std::uint32_t cycle) {
    return cycle == 0 ? "in_taken" : fmt::format("valid_q[{}]", cycle - 1);
  }

  /// A register that takes a row's value in this cycle, and holds it for an interval.
  net& hold(layer_text& layer, net& from, std::uint32_t cycle, std::string name) {
    net& to = adopt(std::move(name), from.bits());
    put(layer.registers, "  reg [{}:0] {};\n", to.bits() - 1, to.name());
    put(layer.updates, "    {}{} <= {};\n",
        interval_ == 1 ? "" : fmt::format("if ({}) ", row_is_in(cycle)), to.name(), from.whole());
    return to;
  }

  std::vector<layer_text> layers_;
  std::vector<value_history> values_;
  std::deque<net> nets_;
  std::uint32_t layer_ = 0;
  std::uint32_t interval_;
  bool has_registers_;
  char const* enable_ = "";
};

/// An operand of a comparison. Unsigned ones get a sign bit, or lint would object wherever a table
/// pruned to a constant settles the answer.
inline std::string as_signed(std::string const& value, bool is_signed) {
  return is_signed ? fmt::format("$signed({})", value)
                   : fmt::format("$signed({{1'b0, {}}})", value);
}

/// Joins neighbours, level by level, until one is left. `join` gets them in their first order.
template <class Node, class Join>
Node balanced_tree(std::vector<Node> nodes, Join join) {
  while (nodes.size() > 1) {
    std::vector<Node> above;
    for (std::size_t i = 0; i + 1 < nodes.size(); i += 2)
      above.push_back(join(nodes[i], nodes[i + 1], /*is_root=*/nodes.size() == 2));
    if (nodes.size() % 2 == 1) above.push_back(nodes.back());
    nodes = std::move(above);
  }
  return nodes.front();
}

}  // namespace hardwire::rtl::detail
