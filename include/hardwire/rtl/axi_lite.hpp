#pragma once

#include <hardwire/rtl/register_map.hpp>
#include <hardwire/rtl/text.hpp>

#include <cstdint>
#include <string>

// The AXI-Lite half of the bus wrapper. It reads the stream half's counts, and pauses its input.
namespace hardwire::rtl::detail {

inline std::string lite_comment(std::string const& top) {
  return fmt::format(
      R"(// s_axil   The registers listed in {0}_registers.json and {0}_registers.h.
//          A write to a weight pauses s_axis and waits for the rows in the core, which finish with
//          the old value. Set CONTROL's hold bit while loading a model, so that no row sees half
//          of it. Offsets outside the map, and writes to read-only registers, get SLVERR.
)",
      top);
}

inline std::string lite_ports(register_map const& map) {
  return fmt::format(R"(  input  wire [{0}:0] s_axil_awaddr,
  input  wire [2:0] s_axil_awprot,
  input  wire s_axil_awvalid,
  output wire s_axil_awready,
  input  wire [31:0] s_axil_wdata,
  input  wire [3:0] s_axil_wstrb,
  input  wire s_axil_wvalid,
  output wire s_axil_wready,
  output reg  [1:0] s_axil_bresp,
  output wire s_axil_bvalid,
  input  wire s_axil_bready,
  input  wire [{0}:0] s_axil_araddr,
  input  wire [2:0] s_axil_arprot,
  input  wire s_axil_arvalid,
  output wire s_axil_arready,
  output reg  [31:0] s_axil_rdata,
  output reg  [1:0] s_axil_rresp,
  output wire s_axil_rvalid,
  input  wire s_axil_rready)",
                     map.address_bits() - 1);
}

/// Declares the core's weight signals, whose address has `weight_bits`.
inline std::string lite_logic(register_map const& map, std::uint32_t weight_bits) {
  std::uint32_t const word_bits = map.address_bits() - 2;
  auto const word = [&](std::uint32_t offset) {
    return fmt::format("{}'d{}", word_bits, offset / 4);
  };
  return fmt::format(
      R"(  // Registers, numbered in words
  localparam [{high}:0] LAYOUT = {layout};
  localparam [{high}:0] STATUS = {status};
  localparam [{high}:0] CONTROL = {control};
  localparam [{high}:0] COUNT = {count};
  localparam [{high}:0] WEIGHTS = {weights};
  localparam [{high}:0] MAP_END = {end};
  localparam [1:0] OKAY = 2'b00, SLVERR = 2'b10;
  localparam [1:0] IDLE = 2'd0, READ = 2'd1, MERGE = 2'd2, WRITE = 2'd3;

  // Each channel holds one transfer, so address and data may come in either order.
  reg aw_held, w_held, b_held, ar_held, r_held;
  reg [{high}:0] aw_word, ar_word;
  reg [31:0] w_data;
  reg [3:0] w_strobes;
  assign s_axil_awready = !rst && !aw_held;
  assign s_axil_wready = !rst && !w_held;
  assign s_axil_bvalid = !rst && b_held;
  assign s_axil_arready = !rst && !ar_held;
  assign s_axil_rvalid = !rst && r_held;
  wire unused_lite = |{{s_axil_awprot, s_axil_arprot, s_axil_awaddr[1:0], s_axil_araddr[1:0]}};

  // One access is served at a time. A response blocks its own kind, so neither starves the other.
  reg [1:0] state;
  reg [{high}:0] word;
  reg hold;
  reg [{weight_high}:0] weight_address;
  wire [31:0] weight_data = w_data;
  wire [31:0] weight_value;
  wire may_read = ar_held && !r_held;
  wire may_write = aw_held && w_held && !b_held;
  wire [{high}:0] next_word = may_read ? ar_word : aw_word;
  wire is_weight = word >= WEIGHTS && word < MAP_END;
  wire core_empty = accepted == answered;
  wire drained = accepted == delivered;
  wire [31:0] value = is_weight ? weight_value
                    : word == LAYOUT ? 32'h{layout_id:08x}
                    : word == STATUS ? {{30'd0, drained, core_empty}}
                    : word == CONTROL ? {{31'd0, hold}}
                    : word == COUNT ? 32'd{weight_count}
                    : 32'd0;

  // The core empties whatever m_axis does, since every row in it has a place in the FIFO.
  wire weight_pending = state == WRITE && is_weight;
  wire weight_write = !rst && weight_pending && core_empty;
  assign input_paused = hold || weight_pending;

  integer lane;
  always @(posedge clk) begin
    if (s_axil_awvalid && s_axil_awready) begin
      aw_held <= 1'b1;
      aw_word <= s_axil_awaddr[{address_high}:2];
    end
    if (s_axil_wvalid && s_axil_wready) begin
      w_held <= 1'b1;
      w_data <= s_axil_wdata;
      w_strobes <= s_axil_wstrb;
    end
    if (s_axil_arvalid && s_axil_arready) begin
      ar_held <= 1'b1;
      ar_word <= s_axil_araddr[{address_high}:2];
    end
    if (s_axil_bready) b_held <= 1'b0;
    if (s_axil_rready) r_held <= 1'b0;

    case (state)
      IDLE: if (may_read || may_write) begin
        word <= next_word;
        weight_address <= next_word[{weight_high}:0] - WEIGHTS[{weight_high}:0];
        state <= may_read ? READ : MERGE;
      end
      READ: begin
        s_axil_rdata <= value;
        s_axil_rresp <= word < MAP_END ? OKAY : SLVERR;
        r_held <= 1'b1;
        ar_held <= 1'b0;
        state <= IDLE;
      end
      MERGE: begin  // Bytes without a strobe keep their value.
        for (lane = 0; lane < 4; lane = lane + 1)
          if (!w_strobes[lane]) w_data[8*lane +: 8] <= value[8*lane +: 8];
        state <= WRITE;
      end
      WRITE: if (!is_weight || core_empty) begin
        if (word == CONTROL) hold <= w_data[0];
        s_axil_bresp <= is_weight || word == CONTROL ? OKAY : SLVERR;
        b_held <= 1'b1;
        aw_held <= 1'b0;
        w_held <= 1'b0;
        state <= IDLE;
      end
    endcase

    if (rst) begin
      {{aw_held, w_held, b_held, ar_held, r_held, hold}} <= 6'd0;
      state <= IDLE;
    end
  end
)",
      fmt::arg("high", word_bits - 1), fmt::arg("address_high", map.address_bits() - 1),
      fmt::arg("weight_high", weight_bits - 1), fmt::arg("layout", word(map.layout_offset)),
      fmt::arg("status", word(map.status_offset)), fmt::arg("control", word(map.control_offset)),
      fmt::arg("count", word(map.count_offset)), fmt::arg("weights", word(map.weights_offset)),
      fmt::arg("end", word(map.end_offset())), fmt::arg("layout_id", map.layout),
      fmt::arg("weight_count", map.weights.size()));
}

}  // namespace hardwire::rtl::detail
