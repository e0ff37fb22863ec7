// Whatever comes in, a router never joins two inputs to one output.
module router_proof (input clock, crossbars, input [7:0] seed, input [71:0] forward, backward);
  wire [71:0] sent;
  `define PORT(n) \
    .inputs_``n``_forward(forward[9*n +: 9]), .outputs_``n``_forward(sent[9*n +: 9]), \
    .outputs_``n``_backward(backward[9*n +: 9])
  rn1 dut (.clock, .crossbars, .seed, `PORT(0), `PORT(1), `PORT(2), `PORT(3), `PORT(4), `PORT(5), `PORT(6), `PORT(7));

  // For each output, a bit for each input that it carries; and each input's symbol.
  wire [7:0] joined[0:7];
  wire [8:0] symbols[0:7];
  `include "crossbar.vh"

  for (genvar out = 0; out < 8; out++) begin
    always @* if (joined[out] == 0) assert (sent[9*out +: 9] == 0);
    for (genvar in = 0; in < 8; in++)
      always @* if (joined[out][in]) assert (joined[out] == 1 << in && sent[9*out +: 9] == symbols[in]);
  end

  always @* begin
    cover (joined[0] && joined[1] && joined[2] && joined[3] && joined[4] && joined[5] && joined[6] && joined[7]);
    cover (joined[2] == 8'h80);
  end
endmodule
