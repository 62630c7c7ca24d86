#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/luts/core_plan.hpp>
#include <hardwire/circuit/schedule.hpp>
#include <hardwire/rtl/argmax.hpp>
#include <hardwire/rtl/compare.hpp>
#include <hardwire/rtl/contract.hpp>
#include <hardwire/rtl/lookup.hpp>
#include <hardwire/rtl/mapped.hpp>
#include <hardwire/rtl/netlist.hpp>
#include <hardwire/rtl/params.hpp>
#include <hardwire/rtl/parity.hpp>
#include <hardwire/rtl/rescale.hpp>
#include <hardwire/rtl/sum.hpp>
#include <hardwire/rtl/weight_bank.hpp>

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace hardwire::rtl::detail {

inline net& write_field(netlist& nets, circuit const& c, stage const& s, std::uint32_t index) {
  std::string const name = field_name(s.label(), index - s.first_field);
  switch (s.kind) {
    case stage_kind::lookup:
      return write_lookup(nets, c, c.fields[index], name);
    case stage_kind::sum:
      return write_sum(nets, c, c.fields[index], name);
    case stage_kind::compare:
      return write_compare(nets, c, c.fields[index], name);
    case stage_kind::parity:
      return write_parity(nets, c, c.fields[index], name);
    case stage_kind::rescale:
      return write_rescale(nets, c, c.fields[index], name);
    case stage_kind::contract:  // Written by node, not by field.
      break;
    case stage_kind::argmax:
      return write_argmax(nets, c, c.fields[index], name);
  }
  throw error(fmt::format("stage {} is of a kind that has no Verilog", s.label()));
}

/// `valid_q[n]` says that a row was taken n + 1 cycles ago.
inline std::string control_logic(timing const& time, bool clock_enable) {
  if (time.latency == 0) return "  assign in_ready = 1'b1;\n  assign out_valid = in_valid;\n";
  char const* const enable = clock_enable ? "if (ce || rst) " : "";
  std::string text = fmt::format("  reg [{}:0] valid_q;\n", time.latency - 1);
  std::string const taken = time.interval == 1 ? "in_valid" : "in_taken";
  if (time.interval > 1)
    put(text,
        "  reg busy_q;\n"
        "  wire in_taken = in_valid && !busy_q;\n"
        "  always @(posedge clk) {}busy_q <= !rst && (in_taken || (busy_q && !valid_q[{}]));\n",
        enable, time.interval - 2);
  put(text,
      "  always @(posedge clk) {}valid_q <= rst ? {}'d0 : {};\n"
      "  assign in_ready = {};\n"
      "  assign out_valid = valid_q[{}];\n",
      enable, time.latency,
      time.latency == 1 ? taken : fmt::format("{{valid_q[{}:0], {}}}", time.latency - 2, taken),
      time.interval == 1 ? "1'b1" : "!busy_q", time.latency - 1);
  return text;
}

inline std::string weight_ports(circuit const& c) {
  return fmt::format(R"(,
  input  wire weight_write,
  input  wire [{}:0] weight_address,
  input  wire [31:0] weight_data,
  output reg  [31:0] weight_value)",
                     weight_address_bits(c) - 1);
}

/// Stages as the circuit has them.
inline void write_stages(netlist& nets, luts::core_plan const& plan, std::span<stage const> stages,
                         emit_params const& params) {
  circuit const c = plan.view();
  for (stage const& s : stages) {
    put(nets.logic(), "\n  // Stage {}, in layer {}\n", s.label(), s.layer);
    if (s.kind == stage_kind::contract) {
      write_contract_stage(nets, c, s, plan.live(), params);
      continue;
    }
    for (std::uint32_t i = s.first_field; i < s.end_field(); ++i)
      if (plan.live()[i] != 0) nets.define(i, write_field(nets, c, s, i));
  }
}

/// The core's module, then those of its LUTs. All bear its name, so two cores share none.
inline std::string core_modules(luts::core_plan const& plan, std::string const& top,
                                emit_params const& params) {
  circuit const c = plan.view();
  netlist nets(plan, params.clock_enable);
  if (!plan.has_registers()) {
    if (!params.weight_registers) nets.adopt("clk", 1);
    nets.adopt("rst", 1);
    if (params.clock_enable) nets.adopt("ce", 1);
  }
  if (params.weight_registers) write_weight_bank(nets, c);
  std::set<std::uint32_t> lut_sizes;
  std::uint32_t layer = 0;
  for (luts::section const& s : plan.sections()) {
    nets.enter_layer(layer++);
    if (s.logic)
      section_writer(nets, c, s, *s.logic, top, lut_sizes).write();
    else
      write_stages(nets, plan, s.stages, params);
  }

  nets.enter_layer(layer);
  std::vector<std::string> outputs;
  for (std::size_t i = c.outputs.size(); i-- > 0;)
    outputs.push_back(nets.operand(c.outputs[i]).whole());

  return fmt::format(
      R"(module {top} (
  input  wire clk,
  input  wire rst,{ce_port}
  input  wire in_valid,
  output wire in_ready,
  input  wire [{in_high}:0] in_data,
  output wire out_valid,
  output wire [{out_high}:0] out_data{weight_ports}
);
  // Control
{control}
  // Inputs
{body}
  assign out_data = {{{outputs}}};
endmodule
{lut_modules})",
      fmt::arg("top", top), fmt::arg("in_high", in_bits(c) - 1),
      fmt::arg("out_high", out_bits(c) - 1),
      fmt::arg("weight_ports", params.weight_registers ? weight_ports(c) : ""),
      fmt::arg("ce_port", params.clock_enable ? "\n  input  wire ce," : ""),
      fmt::arg("lut_modules", lut_modules(top, lut_sizes)),
      fmt::arg("control", control_logic(plan.time(), params.clock_enable)),
      fmt::arg("body", std::move(nets).finish()), fmt::arg("outputs", comma_list(outputs)));
}

}  // namespace hardwire::rtl::detail
