//! From Verilog to a bitstream: Yosys, nextpnr and the packer.

mod area;
mod cells;
mod floorplan;
mod harness;
mod pins;
mod recipe;
mod report;
mod timing;
mod tools;

use std::{collections::BTreeMap, fs, io, path::Path};

use serde::de::DeserializeOwned;
use serde_json::Value;
use troop_hdl::emit::Design;

use self::{
    area::Statistics,
    recipe::{Recipe, file},
    timing::Routed,
    tools::Tool,
};
pub(crate) use self::{
    pins::{contradiction, is_placed},
    recipe::file::REPORT as REPORT_FILE,
};
pub use self::{
    report::Report,
    timing::{Arrival, Step},
    tools::Tools,
};
use crate::{Area, Chip, Error, Family, Result, error::on, fit};

/// The part of the flow that is under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Finding or installing the tools.
    Tools,
    /// Yosys.
    Synthesis,
    /// nextpnr, until it has placed every cell.
    Placement,
    /// The rest of nextpnr.
    Routing,
    /// The packer.
    Packing,
}

/// Hears of each stage, and of what happens within it.
pub type Progress<'a> = &'a mut dyn FnMut(Stage, &str);

/// Something to place and route.
#[derive(Clone, Debug)]
pub struct Job {
    pub(crate) title: String,
    /// None for a block, which gets a harness.
    pub(crate) board: Option<String>,
    pub(crate) loader: Option<String>,
    pub(crate) chip: Chip,
    pub(crate) design: Design,
    /// The pins, in the form of the family's file; a block has none.
    pub(crate) constraints: Option<String>,
    /// The nodes to report.
    pub(crate) nodes: u32,
    pub(crate) clock_mhz: f64,
    pub(crate) seed: u32,
}

impl Job {
    /// One block by itself, between registers, to learn its area and speed. `seed` is nextpnr's.
    pub fn block(block: Design, chip: Chip, clock_mhz: f64, seed: u32) -> Self {
        Self {
            title: format!("Block {}", block.top),
            board: None,
            loader: None,
            chip,
            design: block,
            constraints: None,
            nodes: 0,
            clock_mhz,
            seed,
        }
    }

    /// Runs the whole flow in the folder `output`, and leaves there the bitstream, `report.json`, and
    /// every tool's input and log. A design that fails timing gets its report, which says so, but no
    /// bitstream.
    pub fn run(&self, output: &Path, tools: &mut Tools, progress: Progress) -> Result<Report> {
        let recipe = Recipe::of(self.chip.family);
        self.prepare(output)?;
        let yosys = tools.yosys(progress)?;
        let [nextpnr, packer] = tools.back_end(recipe, progress)?;

        self.synthesise(&yosys, "", output, progress)?;
        let statistics: Statistics = read_json(&output.join(file::CELLS))?;
        let cells = statistics.cells(&self.design.top);
        let least = area::of(&cells);
        if let Some(why) = fit::excess(&least, &self.chip) {
            return Err(Error::Design(format!("{why}; take a smaller mesh or less memory")));
        }

        self.lay_out(output)?;
        let routed = self.place_and_route(&nextpnr, output, progress)?;
        let fmax_mhz = routed.fmax_mhz().ok_or_else(|| {
            Error::Design("nextpnr found no path from one register to another".into())
        })?;
        let timing_met = routed.meets_constraints() && fmax_mhz >= self.clock_mhz;
        if timing_met {
            progress(Stage::Packing, recipe.bitstream);
            let device = Vec::from_iter(self.chip.packer.iter().map(String::as_str));
            let arguments = [&device, recipe.packing, &[recipe.bitstream]].concat();
            packer.run(&arguments, output, &mut |_| {})?;
        }

        // On the iCE40 a flip-flop of the harness takes up the table beside it.
        let borrowed = match self.chip.family {
            Family::Ice40 => area::of(&statistics.cells(harness::TOP)).ff,
            Family::Ecp5 | Family::Gowin => 0,
        };
        let report = Report {
            version: Report::VERSION,
            board: self.board.clone(),
            loader: self.loader.clone(),
            design: self.title.clone(),
            device: self.chip.name.clone(),
            nodes: self.nodes,
            area: Area { lut4: routed.used(recipe.lut_site).saturating_sub(borrowed), ..least },
            capacity: self.chip.capacity,
            cells,
            clock_mhz: self.clock_mhz,
            fmax_mhz,
            timing_met,
            bitstream: timing_met.then_some(recipe.bitstream),
            seed: self.seed,
            tools: BTreeMap::from([yosys, nextpnr].map(|tool| (tool.name, tool.version))),
            critical_path: routed.critical_path(),
            slowest: routed.slowest(),
        };
        let path = output.join(file::REPORT);
        let json = serde_json::to_string_pretty(&report).map_err(io::Error::from);
        json.and_then(|json| fs::write(&path, json + "\n")).map_err(on(&path))?;
        Ok(report)
    }

    /// Runs Yosys alone, and gives the netlist that the flow would place. Its text has a model of
    /// each cell after it, but for the PLL and an SDRAM's pads.
    pub fn netlist(&self, output: &Path, tools: &mut Tools, progress: Progress) -> Result<Design> {
        self.prepare(output)?;
        let yosys = tools.yosys(progress)?;
        let more = Recipe::of(self.chip.family).script_for_gates();
        self.synthesise(&yosys, &more, output, progress)?;
        let read = |name| {
            let path = output.join(name);
            fs::read_to_string(&path).map_err(on(&path))
        };
        let verilog = read(file::GATES)? + &cells::models(self.chip.family, &read(file::MODELS)?);
        Ok(Design { verilog, ..self.design.clone() })
    }

    /// Writes the sources, and removes an earlier run's results lest they pass for this one's.
    fn prepare(&self, output: &Path) -> Result<()> {
        fs::create_dir_all(output).map_err(on(output))?;
        let results = Recipe::ALL.map(|recipe| recipe.bitstream).into_iter().chain([file::REPORT]);
        for path in results.map(|name| output.join(name)).filter(|path| path.exists()) {
            fs::remove_file(&path).map_err(on(&path))?;
        }
        if let Some(constraints) = &self.constraints {
            // nextpnr knows neither a byte-order mark nor a lone carriage return.
            let constraints = constraints.trim_start_matches('\u{feff}');
            let constraints = &constraints.replace("\r\n", "\n").replace('\r', "\n");
            pins::check(&self.design.ports, constraints)?;
            write(output, Recipe::of(self.chip.family).constraints, constraints)?;
        }
        let harness = self.board.is_none().then(|| harness::around(&self.design));
        write(output, file::VERILOG, &(self.design.verilog.clone() + &harness.unwrap_or_default()))
    }

    fn synthesise(
        &self,
        yosys: &Tool,
        more: &str,
        output: &Path,
        progress: Progress,
    ) -> Result<()> {
        let top = if self.board.is_none() { harness::TOP } else { &self.design.top };
        write(
            output,
            file::SCRIPT,
            &(Recipe::of(self.chip.family).script(&self.chip, top) + more),
        )?;
        progress(Stage::Synthesis, "");
        yosys.run(&[file::SCRIPT], output, &mut |line| {
            if let Some((_, pass)) = line.split_once(". Executing ") {
                progress(Stage::Synthesis, pass.split(' ').next().unwrap_or(pass));
            }
        })
    }

    fn lay_out(&self, output: &Path) -> Result<()> {
        let mut netlist: Value = read_json(&output.join(file::NETLIST))?;
        if let Some(cells) = netlist["modules"][&self.design.top]["cells"].as_object_mut() {
            floorplan::apply(&self.chip, cells);
        }
        write(output, file::NETLIST, &netlist.to_string())
    }

    fn place_and_route(&self, nextpnr: &Tool, output: &Path, progress: Progress) -> Result<Routed> {
        let (recipe, has_pins) = (Recipe::of(self.chip.family), self.constraints.is_some());
        let arguments = recipe.placement(&self.chip, self.clock_mhz, self.seed, has_pins);
        let mut stage = Stage::Placement;
        progress(stage, "");
        nextpnr.run(&arguments, output, &mut |line| {
            let line = line.trim_start_matches("Info:").trim();
            let arcs = line.split('|').nth(3).and_then(|arcs| arcs.trim().parse::<u64>().ok());
            if line.starts_with("Routing") {
                stage = Stage::Routing;
            }
            match arcs {
                Some(arcs) => progress(stage, &format!("{arcs} wires to go")),
                None if line.starts_with("at ") || line.starts_with("Routing") => {
                    progress(stage, line.split([':', ',']).next().unwrap_or(line));
                }
                None => {}
            }
        })?;
        read_json(&output.join(file::TIMING))
    }
}

fn write(folder: &Path, name: &str, text: &str) -> Result<()> {
    let path = folder.join(name);
    fs::write(&path, text).map_err(on(&path))
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let parse = |bytes: Vec<u8>| Ok(serde_json::from_slice(&bytes)?);
    fs::read(path).and_then(parse).map_err(on(path))
}
