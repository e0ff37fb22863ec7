// Troop's multiply-add inside a plain Verilog design: 2x² + 3x + 1 of a new x in every clock.
//
//   troop emit fma -o out && iverilog -o horner examples/verilog/horner.v out/fma.v && ./horner

`timescale 1ns / 1ps

module horner (input wire clock, input wire [31:0] x, output wire [31:0] y);
  localparam LATENCY = 10, ONE = 32'h3f800000, TWO = 32'h40000000, THREE = 32'h40400000;

  // The second multiply-add needs x when the first has finished with it.
  reg [32*LATENCY-1:0] delay = 0;
  always @(posedge clock) delay <= {delay, x};

  wire [31:0] inner;
  fma first (.clock(clock), .a(TWO), .b(x), .c(THREE), .negate_b(1'b0), .negate_c(1'b0), .result(inner), .flags());
  fma second (.clock(clock), .a(inner), .b(delay[32*LATENCY-1-:32]), .c(ONE), .negate_b(1'b0), .negate_c(1'b0),
              .result(y), .flags());
endmodule

// Prints the bits of y for x = 2, 2.5, 3 and 3.5.
module bench;
  reg clock = 0;
  reg [31:0] x;
  wire [31:0] y;
  horner horner (.clock(clock), .x(x), .y(y));

  integer n;
  initial for (n = 0; n < 2 * horner.LATENCY + 4; n = n + 1) begin
    if (n >= 2 * horner.LATENCY) $display("%h", y);
    x = 32'h40000000 + (n << 21);
    #1 clock = 1;
    #1 clock = 0;
  end
endmodule
