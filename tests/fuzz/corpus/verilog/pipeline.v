`timescale 1ns / 1ps
module stage #(parameter W = 1) (input [W-1:0] d, input wire clk, rst, output reg [W-1:0] q);
  always @(posedge clk) begin
    if (!rst) q <= d; else q <= 0;
  end
endmodule

module pair (input [1:0] a, output [1:0] y);
  (* rom_style = "distributed" *) reg [1:0] r;
  assign y = r;
  always @ (a) begin
    case (a)
      2'b00: r = 2'b01;
      2'b10: r = 2'b11;
      2'b01: r = 2'b10;
      2'b11: r = 2'b00;
    endcase
  end
endmodule

module top (x, clk, rst, y);
  input [3:0] x;
  input clk, rst;
  output [3:0] y;
  wire [3:0] held, mid;
  stage #(.W(4)) first (.d(x), .clk(clk), .rst(rst), .q(held));
  wire [1:0] picked = {held[0], held[3]};
  pair low (.a(picked), .y(mid[1:0]));
  pair high (held[2:1], mid[3:2]);
  assign y = mid;
endmodule
