//! Verilog models of the cells that Yosys has none of, in the modes that it uses for Troop's designs.

use std::fmt::Display;

use crate::Family;

const BLOCK_RAM: &str = include_str!("block_ram.v");

/// The models to go before those of `yosys`, and then those. Of two modules with one name, Verilator takes
/// the first.
pub(super) fn models(family: Family, yosys: &str) -> String {
    match family {
        Family::Ecp5 => {
            format!("{BLOCK_RAM}{}{}`define NO_INCLUDES\n{yosys}", dp16kd(), mult18x18d())
        }
        Family::Gowin => format!("{BLOCK_RAM}{}{yosys}", gowin()),
        // Verilator has no default values for ports, and a netlist leaves none open.
        Family::Ice40 => {
            let yosys = yosys.replace("module SB_RAM40_4K ", "module SB_RAM40_4K_QUIET ");
            format!("{}`define NO_ICE40_DEFAULT_ASSIGNMENTS\n{yosys}", sb_ram40_4k())
        }
    }
}

/// One item for each number below `count`, from the highest, with commas between them.
fn list<T: Display>(count: usize, item: impl Fn(usize) -> T) -> String {
    Vec::from_iter((0..count).rev().map(|at| item(at).to_string())).join(", ")
}

/// The ECP5's cells have a port for each bit.
fn bits(name: &str, count: usize) -> String {
    list(count, |at| format!("{name}{at}"))
}

/// A port of 36 bits takes the data pins of both. Each row of the contents has 16 words of 18 bits, 20 apart.
fn dp16kd() -> String {
    let [dia, dib, doa, dob] = ["DIA", "DIB", "DOA", "DOB"].map(|name| bits(name, 18));
    let [ada, adb] = ["ADA", "ADB"].map(|name| bits(name, 14));
    let rows = list(64, |row| format!("INITVAL_{row:02X} = 0"));
    let contents =
        list(1024, |word| format!("INITVAL_{:02X}[{} +: 18]", word / 16, 20 * (word % 16)));
    format!(
        "module DP16KD (
    input {dia}, {dib}, {ada}, {adb},
    input CEA, OCEA, CLKA, WEA, RSTA, CSA2, CSA1, CSA0, CEB, OCEB, CLKB, WEB, RSTB, CSB2, CSB1, CSB0,
    output {doa}, {dob}
);
    parameter DATA_WIDTH_A = 18, DATA_WIDTH_B = 18, REGMODE_A = 0, REGMODE_B = 0, RESETMODE = 0, GSR = 0;
    parameter ASYNC_RESET_RELEASE = 0, CSDECODE_A = 0, CSDECODE_B = 0, WRITEMODE_A = 0, WRITEMODE_B = 0;
    parameter CLKAMUX = 0, CLKBMUX = 0;
    parameter [319:0] {rows};
    wire [35:0] a, b;
    assign {{{dob}, {doa}}} = DATA_WIDTH_B == 36 ? b : {{b[17:0], a[17:0]}};
    troop_block_ram #(DATA_WIDTH_A, DATA_WIDTH_B, {{{contents}}}) ram (
        CLKA, CEA, WEA, CEB, WEB, {{{ada}}}, {{{adb}}}, {{{dib}, {dia}}}, {{18'd0, {dib}}}, a, b);
endmodule
"
    )
}

/// A product of `a` and `b`, each signed if its flag is high.
fn product([a, b]: [&str; 2], [a_signed, b_signed]: [&str; 2], top: usize) -> String {
    format!("$signed({{{a_signed} & {a}[{top}], {a}}}) * $signed({{{b_signed} & {b}[{top}], {b}}})")
}

fn mult18x18d() -> String {
    let ([a, b, c], p) = (["A", "B", "C"].map(|name| bits(name, 18)), bits("P", 36));
    let product = product(["a", "b"], ["SIGNEDA", "SIGNEDB"], 17);
    format!(
        "module MULT18X18D (input {a}, {b}, {c}, SIGNEDA, SIGNEDB, SOURCEA, SOURCEB, output {p});
    wire [17:0] a = {{{a}}}, b = {{{b}}};
    assign {{{p}}} = {product};
endmodule
"
    )
}

fn gowin() -> String {
    let rows = list(64, |row| format!("INIT_RAM_{row:02X} = 0"));
    let contents = list(64, |row| format!("INIT_RAM_{row:02X}"));
    let ram = |name, ports, widths, wiring| {
        format!(
            "module {name} ({ports});
    parameter BIT_WIDTH = 0, BIT_WIDTH_0 = 0, BIT_WIDTH_1 = 0, BLK_SEL = 0, BLK_SEL_0 = 0, BLK_SEL_1 = 0;
    parameter READ_MODE = 0, READ_MODE0 = 0, READ_MODE1 = 0, RESET_MODE = 0;
    parameter WRITE_MODE = 0, WRITE_MODE0 = 0, WRITE_MODE1 = 0;
    parameter [287:0] {rows};
    troop_block_ram #({widths}, {{{contents}}}) ram ({wiring});
endmodule
"
        )
    };
    let multiplier = |width: usize| {
        let (top, product) = (width - 1, product(["A", "B"], ["ASIGN", "BSIGN"], width - 1));
        format!(
            "module MULT{width}X{width} (input [{top}:0] A, B, SIA, SIB, input ASIGN, BSIGN, ASEL, BSEL, CE, CLK, RESET,
    output [{}:0] DOUT);
    assign DOUT = {product};
endmodule
",
            2 * width - 1
        )
    };
    let two = "input CLKA, CLKB, CEA, CEB, RESETA, RESETB, input [2:0] BLKSELA, BLKSELB, input [13:0] ADA, ADB";
    [
        ram(
            "SPX9",
            "input CLK, CE, OCE, RESET, WRE, input [2:0] BLKSEL, input [13:0] AD, input [35:0] DI, output [35:0] DO".into(),
            "BIT_WIDTH, BIT_WIDTH",
            "CLK, CE, WRE, 1'b0, 1'b0, AD, 14'd0, DI, 36'd0, DO, ",
        ),
        ram(
            "SDPX9B",
            format!("{two}, input OCE, input [35:0] DI, output [35:0] DO"),
            "BIT_WIDTH_0, BIT_WIDTH_1",
            "CLKA, CEA, 1'b1, CEB, 1'b0, ADA, ADB, DI, 36'd0, , DO",
        ),
        ram(
            "DPX9B",
            format!("{two}, input OCEA, OCEB, WREA, WREB, input [17:0] DIA, DIB, output [17:0] DOA, DOB"),
            "BIT_WIDTH_0, BIT_WIDTH_1",
            "CLKA, CEA, WREA, CEB, WREB, ADA, ADB, {18'd0, DIA}, {18'd0, DIB}, DOA, DOB",
        ),
        multiplier(9),
        multiplier(18),
    ]
    .concat()
}

/// Yosys's model gives the old word when that is read while it is written, and this gives noise.
fn sb_ram40_4k() -> String {
    let rows = list(16, |row| format!("INIT_{row:X} = 0"));
    let passed = list(16, |row| format!(".INIT_{row:X}(INIT_{row:X})"));
    format!(
        "module SB_RAM40_4K (output [15:0] RDATA, input RCLK, RCLKE, RE, WCLK, WCLKE, WE,
    input [10:0] RADDR, WADDR, input [15:0] MASK, WDATA);
    parameter WRITE_MODE = 0, READ_MODE = 0;
    parameter [255:0] {rows};
    wire [15:0] old;
    reg collided = 0;
    always @(posedge RCLK) if (RE && RCLKE) collided <= WE && WCLKE && RADDR == WADDR;
    assign RDATA = collided ? old >> 1 ^ 16'h9e37 : old;
    SB_RAM40_4K_QUIET #(.WRITE_MODE(WRITE_MODE), .READ_MODE(READ_MODE), {passed}) ram (
        .RDATA(old), .RCLK(RCLK), .RCLKE(RCLKE), .RE(RE), .RADDR(RADDR),
        .WCLK(WCLK), .WCLKE(WCLKE), .WE(WE), .WADDR(WADDR), .MASK(MASK), .WDATA(WDATA));
endmodule
"
    )
}
