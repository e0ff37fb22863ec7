// A station answers every request once and within 32 clocks, whatever its core is running, and through resets.
module bus_proof (input clock, reset, wb_cyc, wb_stb, wb_we, input [29:0] wb_adr, input [31:0] wb_dat_w,
                  input [3:0] sense_0_lines, input [7:0] sense_0_bus);
  wire wb_ack, running;
  station dut (.wb_dat_r(), .faulted(), .drive_0_pulls(), .drive_0_speaks(), .drive_0_byte(), .*);

  wire asks = wb_cyc && wb_stb;
  reg [5:0] waited = 0;
  reg [62:0] request;
  always @(posedge clock) begin
    waited <= asks && !wb_ack ? waited + 1 : 0;
    request <= {wb_we, wb_adr, wb_dat_w};
  end

  always @* begin
    if (waited > 0) assume (asks && request == {wb_we, wb_adr, wb_dat_w});
    assert (waited < 32);
    if (wb_ack) assert (waited > 0);

    cover (wb_ack && waited > 8);
    cover (wb_ack && running);
  end
endmodule
