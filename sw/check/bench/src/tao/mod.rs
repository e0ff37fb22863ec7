//! What the compiler gets out of the machine: cycles counted on the Verilog, and flops counted from the
//! mathematics. The peer is the same compiler at `-O1`.

mod compiling;

use std::fmt;

use anyhow::{Result, ensure};
use serde::Serialize;
use troop_backend::{Backend, Request};
use troop_runtime::{Machine, Stop};
use troop_tao::{Level, Options};

use compiling::Compiling;

/// A program, whose sizes are its constants.
pub(crate) struct Kernel {
    pub name: &'static str,
    pub source: &'static str,
    /// Those of one node.
    sites: u32,
    /// Those of one site, and the fewest MAD operations that do them.
    pub flops: u32,
    operations: u32,
}

pub(crate) const PRODUCTS: Kernel = Kernel {
    name: "SU(3) products",
    source: include_str!("products.tao"),
    sites: 256,
    flops: 198,
    operations: 108,
};
const HOPPING: Kernel = Kernel {
    name: "Wilson-Dirac",
    source: include_str!("hopping.tao"),
    sites: 256,
    flops: 1320,
    operations: 840,
};
const STENCIL: Kernel = Kernel {
    name: "7-point stencil",
    source: include_str!("stencil.tao"),
    sites: 4096,
    flops: 8,
    operations: 7,
};

const MESH: &str = "2x2x2";

/// Whole runs on a small mesh, and the time that compiling takes.
#[derive(Debug, Serialize)]
pub struct Tao {
    kernels: Vec<Row>,
    compiling: Vec<Compiling>,
}

#[derive(Debug, Serialize)]
struct Row {
    name: &'static str,
    program_words: usize,
    cycles: u64,
    clocks_per_site: f64,
    efficiency: f64,
    ceiling: f64,
    efficiency_at_o1: f64,
}

impl Tao {
    /// Measures it, and gives `notify` a line if the simulator must first be built.
    pub fn measure(notify: fn(&str)) -> Result<Self> {
        let row = |kernel: &Kernel| {
            let share = |clocks: f64| f64::from(kernel.flops) / (2.0 * clocks);
            let each = |cycles: u64| cycles as f64 / f64::from(kernel.sites);
            let (program_words, cycles) = run(kernel, None, notify)?;
            Ok(Row {
                name: kernel.name,
                program_words,
                cycles,
                clocks_per_site: each(cycles),
                efficiency: share(each(cycles)),
                ceiling: share(kernel.operations.into()),
                efficiency_at_o1: share(each(run(kernel, Some(Level::Small), notify)?.1)),
            })
        };
        let kernels = [PRODUCTS, HOPPING, STENCIL].iter().map(row).collect::<Result<_>>()?;
        Ok(Self { kernels, compiling: compiling::measure(&Options::new(MESH.parse()?))? })
    }
}

/// The words of the program, and the cycles that it takes.
fn run(kernel: &Kernel, level: Option<Level>, notify: fn(&str)) -> Result<(usize, u64)> {
    let options = Options::new(MESH.parse()?).at(level);
    let program = troop_tao::compile(kernel.source, kernel.name.as_ref(), &options)?.program;
    let mut request = Request::new(troop_backend::config_for(&program, &Backend::Verilator)?);
    request.notify = Some(notify);
    let station = troop_backend::open(&Backend::Verilator, &request)?.swap_remove(0);
    let mut machine = Machine::load(station, program, 0)?;
    ensure!(machine.resume(u64::MAX)? == Stop::Exit, "{} does not end well", kernel.name);
    Ok((machine.program().words.len(), machine.counters().cycles))
}

impl fmt::Display for Tao {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "tao: whole runs on the Verilog of a {MESH} mesh")?;
        writeln!(f, "kernel           words    cycles  clocks a site  of peak  ceiling  at -O1")?;
        for row in &self.kernels {
            let Row { name, program_words, cycles, clocks_per_site, .. } = row;
            let [ours, ceiling, plain] =
                [row.efficiency, row.ceiling, row.efficiency_at_o1].map(|share| 100.0 * share);
            writeln!(
                f,
                "{name:16}{program_words:6}{cycles:10}{clocks_per_site:15.2}{ours:8.1}%{ceiling:8.1}%{plain:7.1}%"
            )?;
        }
        writeln!(f, "example     seconds to compile  at -O3  ten copies at -O3")?;
        for Compiling { example, seconds, once_seconds, tenfold_seconds } in &self.compiling {
            writeln!(f, "{example:12}{seconds:18.2}{once_seconds:8.2}{tenfold_seconds:19.2}")?;
        }
        Ok(())
    }
}
