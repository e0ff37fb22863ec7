// A block RAM of 2,048 bytes of nine bits, as the ECP5 and Gowin's chips have it, in the modes that Yosys
// chooses for Troop: one clock, no reset, and no register at the output.
//
// An address counts bits of data, eight to a byte. A port of two or four bytes has no use for the low
// bits of its address, which instead say which of those bytes it writes.
module troop_block_ram #(
    parameter WIDTH_A = 18,
    parameter WIDTH_B = 18,
    parameter [18431:0] CONTENTS = 0
) (
    input clock,
    input enable_a, write_a, enable_b, write_b,
    input [13:0] address_a, address_b,
    input [35:0] in_a, in_b,
    output reg [35:0] out_a, out_b
);
    reg [8:0] bytes [0:2047];
    reg [18431:0] rest;
    integer i;
    initial begin
        rest = CONTENTS;
        for (i = 0; i < 2048; i = i + 1) begin
            bytes[i] = rest[8:0];
            rest = rest >> 9;
        end
        out_a = 0;
        out_b = 0;
    end

    // Of the four bytes that an address lies in: the first bit of a port's word, and the bits that it writes.
    function [5:0] first(input integer width, input [13:0] address);
        first = width == 36 ? 0 : width == 18 ? 18 * address[4]
            : 9 * address[4:3] + (width == 9 ? 0 : address[2:0] & ~(width - 1));
    endfunction

    function [35:0] whole(input integer width, input [13:0] address);
        whole = ~(~36'd0 << width) << first(width, address);
    endfunction

    function [35:0] written(input integer width, input [13:0] address);
        written = whole(width, address) & (width <= 9 ? ~36'd0
            : {{9{address[3]}}, {9{address[2]}}, {9{address[1]}}, {9{address[0]}}} << first(width, address));
    endfunction

    wire [8:0] row_a = address_a[13:5], row_b = address_b[13:5];
    wire [35:0] mask_a = enable_a && write_a ? written(WIDTH_A, address_a) : 0;
    wire [35:0] mask_b = enable_b && write_b ? written(WIDTH_B, address_b) : 0;

    // The data sheets leave a bit undefined that is read while it is written.
    function [35:0] read(input integer width, input [13:0] address);
        reg [35:0] row, changing;
        begin
            row = {bytes[{address[13:5], 2'd3}], bytes[{address[13:5], 2'd2}],
                bytes[{address[13:5], 2'd1}], bytes[{address[13:5], 2'd0}]};
            changing = (row_a == address[13:5] ? mask_a : 0) | (row_b == address[13:5] ? mask_b : 0);
            row = row & ~changing | (row >> 1 ^ 36'h9e3779b97) & changing;
            read = (row & whole(width, address)) >> first(width, address);
        end
    endfunction

    wire [35:0] moved_a = in_a << first(WIDTH_A, address_a), moved_b = in_b << first(WIDTH_B, address_b);
    always @(posedge clock) begin
        if (enable_a) out_a <= read(WIDTH_A, address_a);
        if (enable_b) out_b <= read(WIDTH_B, address_b);
        for (i = 0; i < 4; i = i + 1) begin
            if (mask_a[9 * i +: 9] != 0) bytes[{row_a, i[1:0]}] <=
                bytes[{row_a, i[1:0]}] & ~mask_a[9 * i +: 9] | moved_a[9 * i +: 9] & mask_a[9 * i +: 9];
            if (mask_b[9 * i +: 9] != 0) bytes[{row_b, i[1:0]}] <=
                bytes[{row_b, i[1:0]}] & ~mask_b[9 * i +: 9] | moved_b[9 * i +: 9] & mask_b[9 * i +: 9];
        end
    end
endmodule
