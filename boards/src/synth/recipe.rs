//! What each tool is told. Every flag of the flow is here.

use crate::{Chip, Family};

/// The files of a run, within its folder. YoWASP's tools see nothing outside it.
pub(crate) mod file {
    pub const VERILOG: &str = "design.v";
    pub const SCRIPT: &str = "design.ys";
    pub const CELLS: &str = "cells.json";
    pub const NETLIST: &str = "netlist.json";
    pub const GATES: &str = "netlist.v";
    pub const MODELS: &str = "models.v";
    pub const TIMING: &str = "timing.json";
    pub const ROUTED: &str = "routed.txt";
    pub const REPORT: &str = "report.json";
}

/// What differs between families.
pub(super) struct Recipe {
    pub synthesis: &'static str,
    /// Yosys's models of the family's cells.
    pub models: &'static [&'static str],
    /// The cell types of flip-flops, as a Yosys pattern.
    pub flip_flops: &'static str,
    pub nextpnr: &'static str,
    /// Its options beyond those that all families take.
    tuning: &'static [&'static str],
    /// What names the file of pins, and that file.
    pin_arguments: [&'static str; 2],
    pub constraints: &'static str,
    pub routed_flag: &'static str,
    pub packer: &'static str,
    /// Its arguments before the bitstream.
    pub packing: &'static [&'static str],
    pub bitstream: &'static str,
    /// nextpnr's name for the site of one LUT4.
    pub lut_site: &'static str,
}

const ECP5: Recipe = Recipe {
    // Block RAM decides how many nodes fit, so the bridge's queue goes into tables.
    // Wide tables cost a third more area.
    synthesis: "setattr -set ram_style \"distributed\" *_backlog/m:*\nsynth_ecp5 -nowidelut",
    models: &["+/ecp5/common_sim.vh", "+/ecp5/ccu2c_sim.vh"],
    flip_flops: "TRELLIS_FF",
    nextpnr: "nextpnr-ecp5",
    // Packed as tightly as the placer would like, a mesh cannot be routed.
    tuning: &["--placer-heap-beta", "0.7"],
    pin_arguments: ["--lpf", "design.lpf"],
    constraints: "design.lpf",
    routed_flag: "--textcfg",
    packer: "ecppack",
    packing: &["--compress", file::ROUTED],
    bitstream: "troop.bit",
    lut_site: "TRELLIS_COMB",
};

const ICE40: Recipe = Recipe {
    synthesis: "synth_ice40 -dsp",
    models: &["+/ice40/cells_sim.v"],
    flip_flops: "SB_DFF*",
    nextpnr: "nextpnr-ice40",
    tuning: &[],
    pin_arguments: ["--pcf", "design.pcf"],
    constraints: "design.pcf",
    routed_flag: "--asc",
    packer: "icepack",
    packing: &[file::ROUTED],
    bitstream: "troop.bin",
    lut_site: "ICESTORM_LC",
};

const GOWIN: Recipe = Recipe {
    synthesis: "setattr -set ram_style \"distributed\" *_backlog/m:*\nsynth_gowin -nowidelut",
    models: &["+/gowin/cells_sim.v"],
    flip_flops: "DFF*",
    nextpnr: "nextpnr-himbaechel-gowin",
    tuning: &[],
    pin_arguments: ["--vopt", "cst=design.cst"],
    constraints: "design.cst",
    routed_flag: "--write",
    packer: "gowin_pack",
    packing: &["--compress", file::ROUTED, "--output"],
    bitstream: "troop.fs",
    lut_site: "LUT4",
};

impl Recipe {
    pub const ALL: [Self; 3] = [ECP5, ICE40, GOWIN];

    pub fn of(family: Family) -> &'static Self {
        match family {
            Family::Ecp5 => &ECP5,
            Family::Ice40 => &ICE40,
            Family::Gowin => &GOWIN,
        }
    }

    /// The Yosys script. It synthesises a node once, however many there are. It stops short of the
    /// family's last step, whose `autoname` is slow and names cells after mere neighbours, and names
    /// each flip-flop after its own register instead.
    pub fn script(&self, chip: &Chip, top: &str) -> String {
        use file::*;
        let device = chip.yosys;
        let Self { synthesis, flip_flops, .. } = self;
        format!(
            "read_verilog {VERILOG}\n\
             setattr -mod -set keep_hierarchy 1 *_node\n\
             {synthesis} -top {top} -run :check {device}\n\
             setattr -mod -unset keep_hierarchy *_node\n\
             flatten -noscopeinfo\n\
             opt_clean\n\
             rename -wire t:{flip_flops}\n\
             hierarchy -check\n\
             check -noinit\n\
             blackbox =A:whitebox\n\
             tee -q -o {CELLS} stat -json\n\
             write_json {NETLIST}\n"
        )
    }

    /// What follows the script to write the netlist as Verilog, and the cells' models beside it.
    pub fn script_for_gates(&self) -> String {
        use file::*;
        let copy = |(at, models)| {
            format!("write_file {} {MODELS} {models}\n", if at > 0 { "-a" } else { "" })
        };
        let copies = String::from_iter(self.models.iter().enumerate().map(copy));
        format!("splitnets\nopt_clean -purge\nwrite_verilog -noattr {GATES}\n{copies}")
    }

    /// nextpnr's arguments. It always finishes, so that a design which fails timing is reported too.
    pub fn placement(&self, chip: &Chip, clock_mhz: f64, seed: u32, has_pins: bool) -> Vec<String> {
        let (clock, seed) = (clock_mhz.to_string(), seed.to_string());
        let mut arguments = Vec::from_iter(chip.nextpnr.iter().map(String::as_str));
        arguments.extend(self.tuning);
        arguments.extend(["--json", file::NETLIST, self.routed_flag, file::ROUTED]);
        arguments.extend(["--freq", &clock, "--seed", &seed, "--timing-allow-fail"]);
        arguments.extend(["--report", file::TIMING, "--detailed-timing-report"]);
        if has_pins {
            arguments.extend(self.pin_arguments);
        }
        arguments.into_iter().map(String::from).collect()
    }
}
