// No station leaves a barrier before all have arrived. Three ports share a wire, which each may see rise as late
// as it likes. All begin by holding the first barrier line; then each host gives any orders at any time.
module barrier_proof (input clock, input [2:0] orders, input [29:0] kinds, input [95:0] operands,
                      input [11:0] late, input [23:0] buses);
  wire [3:0] pulls[0:2];
  wire [3:0] lines = ~(pulls[0] | pulls[1] | pulls[2]);
  wire [2:0] busy, ack;
  wire [2:0] arrivals[0:2];

  reg [3:0] age = 0;
  always @(posedge clock) age <= {age[2:0], 1'b1};

  for (genvar i = 0; i < 3; i++) begin : station
    wire first = !age[0], asks = first || age[3] && orders[i];
    wapers port (
      .clock, .reset(1'b0), .wb_cyc(asks), .wb_stb(asks), .wb_we(1'b1), .wb_ack(ack[i]),
      .wb_adr(first ? 30'd2 : {1'b1, kinds[10*i +: 10]}), .wb_dat_w(first ? 32'h26 : operands[32*i +: 32]),
      .drive_pulls(pulls[i]), .sense_lines(lines & ~late[4*i +: 4]), .sense_bus(buses[8*i +: 8]), .busy(busy[i])
    );

    // A station arrives by moving on to hold the next line, as a bare order does at once.
    reg [2:0] held = 3'b001, count = 0;
    reg bare = 0;
    wire arrives = age[0] && pulls[i][3:1] != held;
    assign arrivals[i] = count + arrives;
    always @(posedge clock) begin
      if (age[0]) held <= pulls[i][3:1];
      count <= arrivals[i];
      bare <= !first && asks && !ack[i] && !busy[i] && kinds[10*i +: 10] == 0;
    end
    always @* if (bare) assert (arrives && busy[i]);

    for (genvar j = 0; j < 3; j++) begin : other
      wire signed [2:0] lead = arrivals[i] - arrivals[j];
      always @* assert (lead <= 0 || lead == 1 && busy[i]);
    end
  end

  always @* begin
    cover (busy == 0 && arrivals[0] == 4);
    cover (arrivals[0] == 2 && arrivals[1] == 1 && !busy[1]);
  end
endmodule
