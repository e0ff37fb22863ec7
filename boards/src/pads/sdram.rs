//! An ECP5's pads for SDRAM. Every signal passes through a register in its own pad, so that the
//! delays to the chip are alike, and owe nothing to placement.

use troop_hdl::emit::Direction;
use troop_spec::sdram::Chip;

use super::Pads;
use crate::synth::is_placed;

/// The top inside has a [`troop_hdl::sdram::Pins`] of this name, the station's clock and the late one.
const PINS: &str = "sdram_0_";
const CLOCK: &str = "pad_clock_0";
const LATE_CLOCK: &str = "late_clock_0";
/// The pins that keep one level, if the board does not tie them.
const LEVELS: [(&str, u8); 6] = [
    ("sdram_cke", 1),
    ("sdram_cs_n", 0),
    ("sdram_dqm_0", 0),
    ("sdram_dqm_1", 0),
    ("sdram_dqm_2", 0),
    ("sdram_dqm_3", 0),
];

/// A register that is high at power-up, which is NOP, and no driver. `keep` stops Yosys from sharing
/// one among the data pins.
fn register(pads: &mut Pads, cell: &str, name: &str, from: &str, to: &str) {
    pads.line(&format!(
        "(* keep *) {cell} {name} (.SCLK({CLOCK}), .SP(1'b1), .PD(1'b0), .D({from}), .Q({to}));"
    ));
}

fn output(pads: &mut Pads, pin: &str, from: &str) {
    pads.port(pin, Direction::Output);
    register(pads, "OFS1P3BX", &format!("{pin}_out"), from, pin);
}

pub(super) fn add(pads: &mut Pads, chip: Chip, pins: &str, phases: u32) {
    [PINS, CLOCK, LATE_CLOCK].into_iter().for_each(|prefix| pads.hide(prefix));
    pads.line(&format!("assign {PINS}phases = {phases};"));
    pads.line(&format!("assign {PINS}brief = 1'b0;"));
    pads.port("sdram_clk", Direction::Output);
    pads.line(&format!(
        "ODDRX1F sdram_clk_out (.SCLK({LATE_CLOCK}), .RST(1'b0), .D0(1'b1), .D1(1'b0), .Q(sdram_clk));"
    ));
    for (pin, level) in LEVELS.into_iter().filter(|it| is_placed(it.0, pins)) {
        pads.port(pin, Direction::Output);
        pads.line(&format!("assign {pin} = 1'b{level};"));
    }

    for (bit, name) in ["we", "cas", "ras"].into_iter().enumerate() {
        output(pads, &format!("sdram_{name}_n"), &format!("~{PINS}command[{bit}]"));
    }
    for (name, signal, bits) in [("ba", "bank", 2), ("a", "address", chip.row_bits)] {
        for bit in 0..bits {
            output(pads, &format!("sdram_{name}_{bit}"), &format!("{PINS}{signal}[{bit}]"));
        }
    }
    for bit in 0..32 {
        let (pin, sampled) = (format!("sdram_dq_{bit}"), format!("{PINS}sampled[{bit}]"));
        if bit >= chip.data_bits {
            pads.line(&format!("assign {sampled} = 1'b0;"));
            continue;
        }
        let [said, off, heard] = ["said", "off", "heard"].map(|net| format!("{pin}_{net}"));
        pads.port(&pin, Direction::Inout);
        pads.line(&format!("wire {said}, {off}, {heard};"));
        pads.line(&format!("BB {pin}_pad (.B({pin}), .I({said}), .T({off}), .O({heard}));"));
        register(pads, "OFS1P3BX", &format!("{pin}_out"), &format!("{PINS}written[{bit}]"), &said);
        register(pads, "OFS1P3BX", &format!("{pin}_gate"), &format!("~{PINS}drive"), &off);
        register(pads, "IFS1P3BX", &format!("{pin}_in"), &heard, &sampled);
    }
}
