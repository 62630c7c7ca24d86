// Many rows through a wrapper of 16-bit rows and answers, under random stalls. The source and the
// sink draw the same random rows and tlasts from a generator each, so any slip shows.
module long_run;
  localparam ROWS = 100000, BEATS = 16 / `WIDTH;

  reg [15:0] inputs [0:255];
  reg [15:0] outputs [0:255];
  reg clk = 0, rst = 1, s_valid = 0, m_ready = 0;
  integer source_seed = 1, sink_seed = 1, stall_seed = 2;
  integer sent = 0, received = 0, errors = 0, cycle = 0;
  reg [31:0] row, answer, dice;

  wire s_ready, m_valid, m_last;
  wire [`WIDTH-1:0] m_data;
  wire row_ends = sent % BEATS == BEATS - 1;
  wire answer_ends = received % BEATS == BEATS - 1;
  wire taken = s_valid && s_ready;

  `WRAPPER wrapper (
    .clk(clk), .rst(rst),
    .s_axis_tdata(inputs[row[23:16]][`WIDTH*(sent%BEATS) +: `WIDTH]),
    .s_axis_tlast(row_ends && row[24]), .s_axis_tvalid(s_valid), .s_axis_tready(s_ready),
    .m_axis_tdata(m_data), .m_axis_tlast(m_last), .m_axis_tvalid(m_valid), .m_axis_tready(m_ready));

  // The two sides take turns at being the slower, so that the FIFO both fills and empties.
  always @(posedge clk) begin
    dice = $random(stall_seed);
    cycle <= cycle + 1;
    rst <= 0;
    m_ready <= dice[27:24] < (cycle[6] ? 15 : 9);
    if (!s_valid || taken)
      s_valid <= sent + taken < ROWS * BEATS && dice[19:16] < (cycle[7] ? 15 : 9);
    if (taken) begin
      sent <= sent + 1;
      if (row_ends) row <= $random(source_seed);
    end
    if (m_valid && m_ready) begin
      if (m_data !== outputs[answer[23:16]][`WIDTH*(received%BEATS) +: `WIDTH] ||
          m_last !== (answer_ends && answer[24]) || ^m_data === 1'bx)
        errors <= errors + 1;
      received <= received + 1;
      if (answer_ends) answer <= $random(sink_seed);
    end
  end

  initial begin
    $readmemh({`FILES, "_inputs.hex"}, inputs);
    $readmemh({`FILES, "_outputs.hex"}, outputs);
    row = $random(source_seed);
    answer = $random(sink_seed);
    while (sent < ROWS * BEATS && cycle < 10 * ROWS) #1 clk = !clk;
    repeat (400) #1 clk = !clk;
    $display("%0d rows, %0d errors", received / BEATS, errors + received % BEATS);
  end
endmodule
