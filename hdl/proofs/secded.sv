// Node memory's code, for every word and every one or two of its 39 bits turned over.
module secded_proof (input clock);
  (* anyconst *) reg [31:0] data;
  (* anyconst *) reg [5:0] first, second;
  (* anyconst *) reg [1:0] errors;
  wire [38:0] stored, flips = 39'(errors > 0) << first | 39'(errors > 1) << second;
  wire [31:0] checked_data;
  wire checked_corrected, checked_lost;
  station_encoder encoder (.*);
  station_corrector corrector (.stored(stored ^ flips), .*);

  reg [1:0] filled = 0;
  always @(posedge clock) filled <= {filled[0], 1'b1};

  always @* begin
    assume (first < 39 && second < 39 && first != second && errors < 3);
    if (filled == 3) begin
      assert (checked_corrected == (errors == 1) && checked_lost == (errors == 2));
      if (errors < 2) assert (checked_data == data);

      cover (checked_corrected && first < 32);
      cover (checked_corrected && first >= 32);
      cover (checked_lost);
    end
  end
endmodule
