module top (input clk, input rst_n, input [0:3] x, output [5:0] y);
  localparam HALF = (3 + 1) / 2 * 1;
  reg [3:0] held;
  reg [2:0] r;
  reg last;
  always @(posedge clk or negedge rst_n)
    if (rst_n == 1'b0) held <= {4{1'b0}}; else held <= {x[0 +: HALF], x[3 -: 2]};
  always @(*) /* rows may be missing */
    case ({1'b1, held[2:0]})
      4'h8, 4'd9: r = 3'o5;
      12: begin r = 3'b1x1; end
      default: r = 3'bxxx;
    endcase
  always @(posedge clk) case (x[1]) 0: last <= 1; 1: last <= 0; endcase
  assign y = {last, 1'b1, held[3], r};
endmodule

module bench; initial $display("module %d", 1); endmodule
