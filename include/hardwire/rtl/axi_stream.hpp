#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/schedule.hpp>
#include <hardwire/rtl/text.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

// The AXI-Stream half of the bus wrapper. It knows a core by its ports and its timing alone.
namespace hardwire::rtl::detail {

/// The width of tdata for a word of `bits`.
constexpr std::size_t stream_bits(std::size_t bits) { return (bits + 7) / 8 * 8; }

/// The bits that number the output FIFO's places. At full rate a row holds its place through the
/// core, a cycle in the FIFO, and a cycle in which its credit returns.
constexpr std::uint32_t fifo_place_bits(timing const& t) {
  return index_bits((t.latency + 2 + t.interval - 1) / t.interval);
}

inline std::string stream_comment(circuit const& c, timing const& t) {
  return fmt::format(
      R"(// s_axis   A row a transfer. tdata[{in_high}:0] is the core's in_data; bits above are ignored.
// m_axis   An answer a transfer, in order. tdata[{out_high}:0] is the core's out_data; bits above
//          are 0. tlast is that of the row.
// Without stalls a row is taken every {interval} cycle(s), and its answer can be taken {latency} cycles
// later. At most {places} rows are held. No input but rst reaches an output within a cycle.
)",
      fmt::arg("in_high", in_bits(c) - 1), fmt::arg("out_high", out_bits(c) - 1),
      fmt::arg("interval", t.interval), fmt::arg("latency", t.latency + 1),
      fmt::arg("places", 1U << fifo_place_bits(t)));
}

inline std::string stream_ports(circuit const& c) {
  return fmt::format(R"(  input  wire [{}:0] s_axis_tdata,
  input  wire s_axis_tlast,
  input  wire s_axis_tvalid,
  output wire s_axis_tready,

  output wire [{}:0] m_axis_tdata,
  output wire m_axis_tlast,
  output wire m_axis_tvalid,
  input  wire m_axis_tready)",
                     stream_bits(in_bits(c)) - 1, stream_bits(out_bits(c)) - 1);
}

/// Declares the core's stream signals, and `input_paused` for the rest of the module to drive.
inline std::string stream_logic(circuit const& c, timing const& t) {
  std::size_t const in = in_bits(c);
  std::size_t const out = out_bits(c);
  std::string const answer = "answers[delivered[PLACE_BITS-1:0]]";
  return fmt::format(
      R"(  // The core cannot stall, so a row enters only when a place in the FIFO is free for its answer.
  localparam PLACE_BITS = {place_bits};
  localparam PLACES = 1 << PLACE_BITS;

  // Counts of rows, with a bit more than a place has, to tell full from empty.
  reg [PLACE_BITS:0] accepted;
  reg [PLACE_BITS:0] answered;
  reg [PLACE_BITS:0] delivered;
  reg [{out_high}:0] answers [0:PLACES-1];
  reg lasts [0:PLACES-1];

  wire input_paused;
  wire in_ready;
  wire in_valid = s_axis_tvalid && s_axis_tready;
  wire [{in_high}:0] in_data = s_axis_tdata[{in_high}:0];{padding}
  wire out_valid;
  wire [{out_high}:0] out_data;
  wire has_credit = accepted != {{~delivered[PLACE_BITS], delivered[PLACE_BITS-1:0]}};

  assign s_axis_tready = !rst && !input_paused && has_credit && in_ready;
  assign m_axis_tvalid = !rst && answered != delivered;
  assign m_axis_tdata = {answer};
  assign m_axis_tlast = lasts[delivered[PLACE_BITS-1:0]];

  always @(posedge clk) begin
    if (in_valid) begin
      lasts[accepted[PLACE_BITS-1:0]] <= s_axis_tlast;
      accepted <= accepted + 1'b1;
    end
    if (out_valid) begin
      answers[answered[PLACE_BITS-1:0]] <= out_data;
      answered <= answered + 1'b1;
    end
    if (m_axis_tvalid && m_axis_tready) delivered <= delivered + 1'b1;
    if (rst) begin
      accepted <= 0;
      answered <= 0;
      delivered <= 0;
    end
  end
)",
      fmt::arg("place_bits", fifo_place_bits(t)), fmt::arg("in_high", in - 1),
      fmt::arg("out_high", out - 1),
      fmt::arg("padding", stream_bits(in) == in
                              ? ""
                              : fmt::format("\n  wire unused_padding = |s_axis_tdata[{}:{}];",
                                            stream_bits(in) - 1, in)),
      fmt::arg("answer", stream_bits(out) == out
                             ? answer
                             : fmt::format("{{{}'d0, {}}}", stream_bits(out) - out, answer)));
}

}  // namespace hardwire::rtl::detail
