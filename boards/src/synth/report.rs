//! What came of a run: `report.json`, and the same for people.

use std::{collections::BTreeMap, fmt};

use serde::Serialize;

use super::{Arrival, Step};
use crate::Area;

/// The outcome of placing and routing a design.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of this format.
    pub version: u32,
    /// The board; none for a block, whose bitstream is not for loading.
    pub board: Option<String>,
    /// Its name in openFPGALoader.
    pub loader: Option<String>,
    /// What was built.
    pub design: String,
    /// The FPGA.
    pub device: String,
    /// The nodes of its mesh; 0 without one.
    pub nodes: u32,
    /// What it takes.
    #[serde(flatten)]
    pub area: Area,
    /// What the FPGA holds.
    pub capacity: Area,
    /// The primitives of the netlist, by type.
    pub cells: BTreeMap<String, u64>,
    /// What the bitstream runs at; for a block, what it was placed for.
    pub clock_mhz: f64,
    /// What it could run at, after routing.
    pub fmax_mhz: f64,
    /// Whether that is enough.
    pub timing_met: bool,
    /// The bitstream's name in the folder; there is none unless timing is met.
    pub bitstream: Option<&'static str>,
    /// nextpnr's seed.
    pub seed: u32,
    /// The version of each tool.
    pub tools: BTreeMap<&'static str, String>,
    /// The path that sets `fmax_mhz`.
    pub critical_path: Vec<Step>,
    /// The registers that are reached latest.
    pub slowest: Vec<Arrival>,
}

impl Report {
    /// The version that this software writes and reads.
    pub const VERSION: u32 = 1;
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} on the {}\n\nArea", self.design, self.device)?;
        for ((name, used), (_, held)) in
            self.area.amounts().into_iter().zip(self.capacity.amounts())
        {
            let percent = 100.0 * used as f64 / held as f64;
            writeln!(f, "  {name:<12}{used:>7} of {held:<7}{percent:>4.0}%")?;
        }

        writeln!(f, "\nCritical path, in ns\n     wire  logic  total     place")?;
        let mut total = 0.0;
        for Step { name, place: [x, y], wire_ns, logic_ns } in &self.critical_path {
            total += wire_ns + logic_ns;
            writeln!(f, "  {wire_ns:7.2}{logic_ns:7.2}{total:7.2}  {x:>4},{y:<3}  {name}")?;
        }
        writeln!(f, "\nLatest arrivals, in ns")?;
        for Arrival { name, ns } in &self.slowest {
            writeln!(f, "  {ns:7.2}  {name}")?;
        }

        let tools: Vec<_> = self.tools.iter().map(|(name, is)| format!("{name} {is}")).collect();
        writeln!(f, "\n{}; seed {}", tools.join(", "), self.seed)?;
        let verdict = if self.timing_met { "met" } else { "NOT met" };
        write!(f, "Timing {verdict}: {:.2} MHz, for a clock of {}", self.fmax_mhz, self.clock_mhz)?;
        if self.timing_met && self.nodes > 0 {
            let peak = 2e-3 * f64::from(self.nodes) * self.clock_mhz;
            write!(f, "; {peak:.2} GFLOP/s at peak")?;
        }
        Ok(())
    }
}
