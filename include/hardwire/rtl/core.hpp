#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/liveness.hpp>
#include <hardwire/circuit/schedule.hpp>
#include <hardwire/rtl/argmax.hpp>
#include <hardwire/rtl/compare.hpp>
#include <hardwire/rtl/lookup.hpp>
#include <hardwire/rtl/netlist.hpp>
#include <hardwire/rtl/parity.hpp>
#include <hardwire/rtl/sum.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace hardwire::rtl::detail {

inline net& write_field(netlist& nets, circuit const& c, stage const& s, std::uint32_t index) {
  std::string const name = fmt::format("{}_N{}", s.label(), index - s.first_field);
  switch (s.kind) {
    case stage_kind::lookup:
      return write_lookup(nets, c, c.fields[index], name);
    case stage_kind::sum:
      return write_sum(nets, c, c.fields[index], name);
    case stage_kind::compare:
      return write_compare(nets, c, c.fields[index], name);
    case stage_kind::parity:
      return write_parity(nets, c, c.fields[index], name);
    case stage_kind::argmax:
      return write_argmax(nets, c, c.fields[index], name);
  }
  throw error(fmt::format("stage {} is of a kind that has no Verilog", s.label()));
}

/// The module: one flat pipeline, so that it shares no name with another core.
inline std::string core_module(circuit const& c, std::string const& top) {
  netlist nets(c);
  auto const live = live_bits(c);
  for (stage const& s : c.stages) {
    nets.enter_layer(s.layer);
    put(nets.logic(), "\n  // Stage {}, in layer {}\n", s.label(), s.layer);
    for (std::uint32_t i = s.first_field; i < s.end_field(); ++i)
      if (live[i] != 0) nets.define(i, write_field(nets, c, s, i));
  }

  std::uint32_t const latency = latency_of(c);
  nets.enter_layer(latency);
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
  output wire [{out_high}:0] out_data
);
  // Control
  reg [{last}:0] valid_q;
  always @(posedge clk) valid_q <= rst ? {latency}'d0 : {shifted};
  assign in_ready = 1'b1;
  assign out_valid = valid_q[{last}];

  // Inputs
{body}
  assign out_data = {{{outputs}}};
endmodule
)",
      fmt::arg("top", top), fmt::arg("in_high", in_bits(c) - 1),
      fmt::arg("out_high", out_bits(c) - 1), fmt::arg("latency", latency),
      fmt::arg("last", latency - 1),
      fmt::arg("shifted",
               latency == 1 ? "in_valid" : fmt::format("{{valid_q[{}:0], in_valid}}", latency - 2)),
      fmt::arg("body", std::move(nets).finish()), fmt::arg("outputs", comma_list(outputs)));
}

}  // namespace hardwire::rtl::detail
