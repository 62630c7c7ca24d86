#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/schedule.hpp>
#include <hardwire/rtl/text.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// The AXI-Stream half of the bus wrapper. It knows a core by its ports and its timing alone.
namespace hardwire::rtl::detail {

/// A word of `bits` on a stream: `beats` transfers of `width` bits, the lowest first.
struct stream_word {
  std::uint32_t bits;
  std::uint32_t width;
  std::uint32_t beats;

  constexpr stream_word(std::size_t word_bits, std::uint32_t bus_bits)
      : bits(static_cast<std::uint32_t>(word_bits)),
        width(std::min((bits + 7) / 8 * 8, bus_bits == 0 ? ~0U : bus_bits)),
        beats((bits + width - 1) / width) {}

  constexpr std::uint32_t padding() const { return width * beats - bits; }
};

struct stream_shape {
  stream_word in;
  stream_word out;
  timing core;

  constexpr stream_shape(circuit const& c, timing const& time, std::uint32_t bus_bits)
      : in(in_bits(c), bus_bits), out(out_bits(c), bus_bits), core(time) {}

  constexpr bool gathers() const { return in.beats > 1; }
  /// Cycles from one row to the next, without stalls.
  constexpr std::uint32_t interval() const {
    return std::max({core.interval, in.beats, out.beats});
  }
  /// Cycles from a row's first beat to its answer's last, through an idle wrapper.
  constexpr std::uint32_t latency() const {
    return (gathers() ? in.beats : 0) + core.latency + out.beats;
  }
  /// The bits that number the output FIFO's places. At full rate a row holds its place through the
  /// core, its answer's beats, and a cycle in which its credit returns.
  constexpr std::uint32_t place_bits() const {
    return index_bits((core.latency + out.beats + 1 + interval() - 1) / interval());
  }
};

inline std::string stream_comment(stream_shape const& s) {
  return fmt::format(
      R"(// s_axis   A row is the core's in_data, in {in_beats} beat(s), lowest bits first. Padding is ignored.
{short_rows}// m_axis   An answer is the core's out_data, in {out_beats} beat(s), lowest bits first, padded with 0.
//          Answers keep their order. The last beat has the tlast of the row.
// Without stalls a row is taken every {interval} cycle(s). Its answer's last beat can be taken {latency} cycle(s)
// after its own first. The FIFO holds {places} answers. No input but rst reaches an output within a cycle.
)",
      fmt::arg("in_beats", s.in.beats), fmt::arg("out_beats", s.out.beats),
      fmt::arg("short_rows", s.gathers() ? "//          An early tlast ends the row: the rest is "
                                           "0, and its answer has m_axis_tuser set.\n"
                                         : ""),
      fmt::arg("interval", s.interval()), fmt::arg("latency", s.latency()),
      fmt::arg("places", 1U << s.place_bits()));
}

inline std::string stream_ports(stream_shape const& s) {
  return fmt::format(R"(  input  wire [{}:0] s_axis_tdata,
  input  wire s_axis_tlast,
  input  wire s_axis_tvalid,
  output wire s_axis_tready,

  output wire [{}:0] m_axis_tdata,
  output wire m_axis_tlast,{}
  output wire m_axis_tvalid,
  input  wire m_axis_tready)",
                     s.in.width - 1, s.out.width - 1,
                     s.gathers() ? "\n  output wire m_axis_tuser," : "");
}

inline constexpr std::string_view whole_row_text = R"(
  wire [{padded_high}:0] row = s_axis_tdata;
  wire row_last = s_axis_tlast;
  assign s_axis_tready = !rst && may_enter;
  assign in_valid = s_axis_tvalid && s_axis_tready;
)";

inline constexpr std::string_view gathered_row_text = R"(
  // A row is gathered in place. Each part follows the bus until its beat has come, so that no
  // handshake drives more than a beat's worth of registers.
  localparam IN_BEATS = {beats};
  localparam IN_WIDTH = {width};
  reg [IN_BEATS-1:0] in_beat;  // One-hot: the part that comes next.
  reg [{padded_high}:0] row;
  reg row_full, row_last, row_short;
  reg filling;  // tlast came early, and zeros stand in for the beats left.
  reg shorts [0:PLACES-1];

  wire row_free = !row_full || may_enter;
  wire in_step = filling || (s_axis_tvalid && row_free);
  assign s_axis_tready = !rst && !filling && row_free;
  assign in_valid = row_full && may_enter;
  assign m_axis_tuser = shorts[delivered[PLACE_BITS-1:0]];

  genvar part;
  generate
    for (part = 0; part < IN_BEATS; part = part + 1) begin : gather
      always @(posedge clk)
        if (in_beat[part] && (part != 0 || row_free))
          row[IN_WIDTH*part +: IN_WIDTH] <= filling ? {width}'d0 : s_axis_tdata;
    end
  endgenerate

  always @(posedge clk) begin
    if (in_beat[IN_BEATS-1]) begin
      row_last <= filling || s_axis_tlast;
      row_short <= filling;
    end
    if (in_step) begin
      in_beat <= {{in_beat[IN_BEATS-2:0], in_beat[IN_BEATS-1]}};
      filling <= (filling || s_axis_tlast) && !in_beat[IN_BEATS-1];
    end
    row_full <= !row_free || (in_beat[IN_BEATS-1] && (filling || s_axis_tvalid));
    if (in_valid) shorts[accepted[PLACE_BITS-1:0]] <= row_short;
    if (rst) begin
      in_beat <= 1;
      filling <= 1'b0;
      row_full <= 1'b0;
    end
  end
)";

/// Drives the core's input and `row_last`.
inline std::string row_logic(stream_word const& in) {
  std::uint32_t const padded_high = in.bits + in.padding() - 1;
  std::string text = in.beats == 1
                         ? fmt::format(whole_row_text, fmt::arg("padded_high", padded_high))
                         : fmt::format(gathered_row_text, fmt::arg("padded_high", padded_high),
                                       fmt::arg("beats", in.beats), fmt::arg("width", in.width));
  put(text, "  wire [{0}:0] in_data = row[{0}:0];\n", in.bits - 1);
  if (in.padding() != 0) put(text, "  wire unused_padding = |row[{}:{}];\n", padded_high, in.bits);
  return text;
}

/// Drives m_axis_tdata and `answer_ends`.
inline std::string answer_logic(stream_word const& out) {
  std::string answer = "answers[delivered[PLACE_BITS-1:0]]";
  if (out.padding() != 0) answer = fmt::format("{{{}'d0, {}}}", out.padding(), answer);
  if (out.beats == 1)
    return fmt::format("\n  wire answer_ends = 1'b1;\n  assign m_axis_tdata = {};\n", answer);
  return fmt::format(
      R"(
  wire [{padded_high}:0] answer = {answer};
  reg [{beat_high}:0] out_beat;
  reg answer_ends;
  assign m_axis_tdata = answer[{width}*out_beat +: {width}];

  always @(posedge clk)
    if (rst || (m_axis_tvalid && m_axis_tready)) begin
      out_beat <= rst || answer_ends ? {beat_bits}'d0 : out_beat + 1'b1;
      answer_ends <= !rst && out_beat == {beat_bits}'d{last_but_one};
    end
)",
      fmt::arg("padded_high", out.bits + out.padding() - 1), fmt::arg("answer", answer),
      fmt::arg("width", out.width), fmt::arg("beat_high", index_bits(out.beats) - 1),
      fmt::arg("beat_bits", index_bits(out.beats)), fmt::arg("last_but_one", out.beats - 2));
}

/// Declares the core's stream signals, and `input_paused` for the rest of the module to drive.
inline std::string stream_logic(stream_shape const& s) {
  return fmt::format(
      R"(  // The core cannot stall, so a row enters only when a place in the FIFO is free for its answer.
  localparam PLACE_BITS = {place_bits};
  localparam PLACES = 1 << PLACE_BITS;

  // Counts of rows, with a bit more than a place has, to tell full from empty.
  reg [PLACE_BITS:0] accepted;
  reg [PLACE_BITS:0] answered;
  reg [PLACE_BITS:0] delivered;
  // Free places and waiting answers, each less 1: the handshakes come straight from their signs.
  reg [PLACE_BITS:0] credits;
  reg [PLACE_BITS:0] waiting;
  reg [{out_high}:0] answers [0:PLACES-1];
  reg lasts [0:PLACES-1];

  wire input_paused;
  wire in_valid;
  wire in_ready;
  wire out_valid;
  wire [{out_high}:0] out_data;
  wire may_enter = !credits[PLACE_BITS] && in_ready && !input_paused;
{row}{answer}
  wire leaves = !waiting[PLACE_BITS] && m_axis_tready && answer_ends;
  assign m_axis_tvalid = !rst && !waiting[PLACE_BITS];
  assign m_axis_tlast = answer_ends && lasts[delivered[PLACE_BITS-1:0]];

  always @(posedge clk) begin
    if (in_valid) begin
      lasts[accepted[PLACE_BITS-1:0]] <= row_last;
      accepted <= accepted + 1'b1;
    end
    if (out_valid) begin
      answers[answered[PLACE_BITS-1:0]] <= out_data;
      answered <= answered + 1'b1;
    end
    if (leaves) delivered <= delivered + 1'b1;
    if (in_valid != leaves) credits <= leaves ? credits + 1'b1 : credits - 1'b1;
    if (out_valid != leaves) waiting <= leaves ? waiting - 1'b1 : waiting + 1'b1;
    if (rst) begin
      accepted <= 0;
      answered <= 0;
      delivered <= 0;
      credits <= {{1'b0, {{PLACE_BITS{{1'b1}}}}}};
      waiting <= {{1'b1, {{PLACE_BITS{{1'b1}}}}}};
    end
  end
)",
      fmt::arg("place_bits", s.place_bits()), fmt::arg("out_high", s.out.bits - 1),
      fmt::arg("row", row_logic(s.in)), fmt::arg("answer", answer_logic(s.out)));
}

}  // namespace hardwire::rtl::detail
