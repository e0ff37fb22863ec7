// The FIFO loses and reorders nothing. The solver picks any one place in the order of writing; when that
// place's turn comes to be read, the word that was written there stands at the output.
module fifo_proof (input clock, reset, retransmit, write, read, input [31:0] write_data);
  wire [31:0] read_data;
  wire [8:0] count, written, readable, taken;
  wire empty, half_full, full;
  fifo dut (.*);

  // The words that have gone in and come out since the reset, modulo 512.
  reg [8:0] ins = 0, outs = 0;
  reg just_in = 0, overwritten = 0;
  wire [8:0] held = ins - outs, place = reset ? 9'd0 : ins;
  wire goes_in = write && (reset || held != 256);

  (* anyconst *) reg [8:0] watched;
  reg [31:0] word;
  wire [8:0] ahead = watched - outs;

  always @(posedge clock) begin
    ins <= place + goes_in;
    outs <= reset || retransmit ? 9'd0 : outs + (read && !empty);
    just_in <= goes_in;
    overwritten <= !reset && (overwritten || goes_in && ins == 256);
    if (goes_in && place == watched) word <= write_data;
  end

  always @* begin
    assume (!(retransmit && (overwritten || write && ins == 256)));
    assert (count == held && held <= 256 && full == (held == 256) && half_full == (held > 128));
    assert (empty == (held == just_in));
    if (!empty && outs == watched) assert (read_data == word);

    cover (!empty && outs == watched && watched == 3 && word == 32'hc0ffee);
    cover (retransmit && outs == 2);
  end

  // What induction needs to know of the inside.
  (* hierconn *) wire [7:0] \dut.cells.peek_at = watched[7:0];
  (* hierconn *) wire [31:0] \dut.cells.peek ;
  always @* begin
    assert (written == ins && taken == outs && readable == 9'(ins - just_in));
    assert (held >= just_in && (overwritten || outs <= ins && ins <= 256));
    if (ahead < held || !overwritten && watched < ins) assert (\dut.cells.peek == word);
  end
endmodule
