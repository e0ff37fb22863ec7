// Plays the script named by +script= on a station. bare.cpp describes its lines.
module player;
  reg clock = 0, standing = 0;
  reg [31:0] kind = 0, address = 0, value = 0;
  wire [31:0] word;
  wire ack;

  station station (
    .clock(clock), .reset(1'b0),
    .wb_cyc(standing), .wb_stb(standing), .wb_we(kind == 0), .wb_adr(address[31:2]),
    .wb_dat_w(value), .wb_dat_r(word), .wb_ack(ack)
  );

  task tick;
    begin
      #1 clock = 1;
      #1 clock = 0;
    end
  endtask

  string path;
  integer script;
  initial begin
    if ($value$plusargs("script=%s", path)) script = $fopen(path, "r");
    while ($fscanf(script, "%h %h %h", kind, address, value) == 3)
      if (kind == 2) repeat (value) tick;
      else begin
        standing = 1;
        tick;
        while (ack === 1'b0) tick;
        if (kind == 1) $display("%h", word);
        tick;
        standing = 0;
      end
  end
endmodule
