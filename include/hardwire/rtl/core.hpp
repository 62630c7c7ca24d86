#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/liveness.hpp>
#include <hardwire/circuit/schedule.hpp>
#include <hardwire/rtl/argmax.hpp>
#include <hardwire/rtl/compare.hpp>
#include <hardwire/rtl/contract.hpp>
#include <hardwire/rtl/lookup.hpp>
#include <hardwire/rtl/netlist.hpp>
#include <hardwire/rtl/params.hpp>
#include <hardwire/rtl/parity.hpp>
#include <hardwire/rtl/rescale.hpp>
#include <hardwire/rtl/sum.hpp>
#include <hardwire/rtl/weight_bank.hpp>

#include <cstdint>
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
inline std::string control_logic(timing const& time) {
  std::string text = fmt::format("  reg [{}:0] valid_q;\n", time.latency - 1);
  std::string const taken = time.interval == 1 ? "in_valid" : "in_taken";
  if (time.interval > 1)
    put(text,
        "  reg busy_q;\n"
        "  wire in_taken = in_valid && !busy_q;\n"
        "  always @(posedge clk) busy_q <= !rst && (in_taken || (busy_q && !valid_q[{}]));\n",
        time.interval - 2);
  put(text,
      "  always @(posedge clk) valid_q <= rst ? {}'d0 : {};\n"
      "  assign in_ready = {};\n"
      "  assign out_valid = valid_q[{}];\n",
      time.latency,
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

/// The module: one flat pipeline, so that it shares no name with another core.
inline std::string core_module(circuit const& c, std::string const& top,
                               emit_params const& params) {
  netlist nets(c, params.contraction);
  if (params.weight_registers) write_weight_bank(nets, c);
  auto const live = live_bits(c);
  for (stage const& s : c.stages) {
    nets.enter_layer(s.layer);
    put(nets.logic(), "\n  // Stage {}, in layer {}\n", s.label(), s.layer);
    if (s.kind == stage_kind::contract) {
      write_contract_stage(nets, c, s, live.span(), params);
      continue;
    }
    for (std::uint32_t i = s.first_field; i < s.end_field(); ++i)
      if (live[i] != 0) nets.define(i, write_field(nets, c, s, i));
  }

  nets.enter_layer(layer_count(c));
  std::vector<std::string> outputs;
  for (std::size_t i = c.outputs.size(); i-- > 0;)
    outputs.push_back(nets.operand(c.outputs[i]).whole());

  return fmt::format(
      R"(module {top} (
  input  wire clk,
  input  wire rst,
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
)",
      fmt::arg("top", top), fmt::arg("in_high", in_bits(c) - 1),
      fmt::arg("out_high", out_bits(c) - 1),
      fmt::arg("weight_ports", params.weight_registers ? weight_ports(c) : ""),
      fmt::arg("control", control_logic(timing_of(c, params.contraction))),
      fmt::arg("body", std::move(nets).finish()), fmt::arg("outputs", comma_list(outputs)));
}

}  // namespace hardwire::rtl::detail
