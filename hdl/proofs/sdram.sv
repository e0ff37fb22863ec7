// The SDRAM's controller keeps the data sheets' rules at 100 MHz, whatever it is asked and whenever a refresh is put
// off, falls due, or sets the mode.
module sdram_proof (
    input clock, request_valid, request_write, initialise, hold,
    input [23:0] request_address, input [6:0] request_beats, input [12:0] mode
);
  wire [2:0] order_command;
  wire [1:0] order_bank;
  wire [12:0] order_address;
  wire order_writes, order_reads, settled;
  sdram_controller dut (.request_write_data(32'd0), .accept(), .refreshing(), .*);

  wire read = order_command == 2, write = order_command == 3, activate = order_command == 4;
  wire precharge = order_command == 5, refresh = order_command == 6, set_mode = order_command == 7;
  wire [3:0] chosen = 4'd1 << order_bank;
  wire [3:0] closing = !precharge ? 4'd0 : order_address[10] ? 4'hf : chosen;

  // Bit n of each history says that the thing happened n clocks ago.
  reg [6:1] any_activate = 0, any_precharge = 0, refreshed = 0, mode_set = 0, any_read = 0, any_write = 0;
  reg [3:0] open = 4'hf;
  reg has_mode = 0;
  always @(posedge clock) begin
    any_activate <= {any_activate, activate};
    any_precharge <= {any_precharge, precharge};
    refreshed <= {refreshed, refresh};
    mode_set <= {mode_set, set_mode};
    any_read <= {any_read, read};
    any_write <= {any_write, write};
    open <= open & ~closing | (activate ? chosen : 4'd0);
    has_mode <= has_mode || set_mode;
  end

  for (genvar bank = 0; bank < 4; bank++) begin : banks
    reg [6:1] activated = 0, precharged = 0, written = 0, was_read = 0;
    always @(posedge clock) begin
      activated <= {activated, activate && chosen[bank]};
      precharged <= {precharged, closing[bank]};
      written <= {written, write && chosen[bank]};
      was_read <= {was_read, read && chosen[bank]};
    end
    always @* begin
      // tRP and tRC; tRCD; then tRAS, tWR, and a burst that is not cut short.
      if (activate && chosen[bank]) assert (!open[bank] && precharged[2:1] == 0 && activated == 0);
      if ((read || write) && chosen[bank]) assert (open[bank] && activated[2:1] == 0 && !order_address[10]);
      if (closing[bank]) assert (activated[4:1] == 0 && written[2:1] == 0 && !was_read[1]);
    end
  end

  always @* begin
    assume (has_mode || !request_valid);
    // tRFC and tMRD; tRRD; tRP.
    if (order_command != 0) assert (order_command != 1 && refreshed == 0 && !mode_set[1]);
    if (activate) assert (has_mode && !any_activate[1]);
    if (refresh || set_mode) assert (open == 0 && any_precharge[2:1] == 0);
    // Each burst has its two clocks on the data lines, and a clock passes after the chip's last beat.
    if (read || write) assert (!any_read[1] && !any_write[1]);
    if (write) assert (any_read[5:1] == 0);
    assert (order_writes == (write || any_write[1]) && order_reads == (read || any_read[1]));

`ifdef COVER
    // The solver would spend minutes on the ways through the start-up, so it is given one.
    if (!has_mode) assume (initialise == $initstate && {hold, request_write, request_address, request_beats, mode} == 0);
`endif
    cover (activate && any_write[1]);
    cover (write && any_read[6]);
    cover (precharge && !order_address[10]);
    cover (refresh && has_mode);
  end
endmodule
