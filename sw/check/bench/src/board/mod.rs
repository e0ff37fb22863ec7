//! What the boards sustain from their SDRAM: clocks counted on the Verilog, stalls and all, and flops
//! counted from the mathematics. The peers are the peak, and the ceiling that the SDRAM's pins set.

use std::fmt;

use anyhow::{Result, ensure};
use serde::Serialize;
use troop_backend::{Backend, Request};
use troop_boards::{Choices, Plan};
use troop_runtime::{Machine, Stop};
use troop_spec::{Mesh, cache::Layout};
use troop_tao::Options;

use crate::tao::PRODUCTS;

/// A program that does the same at each of its sites.
struct Kernel {
    name: &'static str,
    source: &'static str,
    constants: &'static [(&'static str, &'static str)],
    /// Those of all nodes.
    sites: fn(u32) -> u32,
    /// Those of one site, and the words that it has to move if each moves once.
    flops: u32,
    words: u32,
}

const KERNELS: [Kernel; 4] = [
    Kernel {
        name: "Wilson on 8^4",
        source: include_str!("wilson.tao"),
        constants: &[],
        sites: |_| 4096,
        flops: 1320,
        words: 72 + 2 * 24,
    },
    Kernel {
        name: "SU(3) products",
        source: PRODUCTS.source,
        constants: &[("sites", "512")],
        sites: |nodes| 512 * nodes,
        flops: PRODUCTS.flops,
        words: 3 * 18,
    },
    Kernel {
        name: "streaming triad",
        source: include_str!("triad.tao"),
        constants: &[("length", "8192")],
        sites: |nodes| 8192 * nodes,
        flops: 2,
        words: 3,
    },
    Kernel {
        name: "products on chip",
        source: PRODUCTS.source,
        constants: &[("sites", "24"), ("repeats", "40")],
        sites: |nodes| 24 * 40 * nodes,
        flops: PRODUCTS.flops,
        words: 0,
    },
];

/// The boards whose default profiles have SDRAM.
#[derive(Debug, Serialize)]
pub struct Boards {
    boards: Vec<Board>,
}

#[derive(Debug, Serialize)]
struct Board {
    name: String,
    nodes: u32,
    clock_mhz: f64,
    peak_gflops: f64,
    kernels: Vec<Row>,
}

#[derive(Debug, Serialize)]
struct Row {
    name: &'static str,
    cycles: u64,
    stall_cycles: u64,
    sustained_gflops: f64,
    /// The peak, if the pins allow it.
    ceiling_gflops: f64,
    /// The share of the clocks on which the pins carry a word that has to move.
    pin_share: f64,
}

impl Boards {
    /// Measures those that have SDRAM, and gives `notify` a line if a simulator must first be built.
    pub fn measure(notify: fn(&str)) -> Result<Self> {
        let mut boards = Vec::new();
        for board in troop_boards::Board::shipped() {
            let station = Plan::new(board.clone(), &Choices::default())?.config.station;
            let Some((core, sdram)) = station.ape.zip(station.sdram) else { continue };
            let (nodes, gigahertz) = (core.mesh.nodes(), f64::from(station.clock_hz) / 1e9);
            let (peak_gflops, row_beats) =
                (2.0 * f64::from(nodes) * gigahertz, Layout::new(&core, sdram.chip)?.row_beats);
            let row = |kernel: &Kernel| {
                let (cycles, stall_cycles) = run(kernel, &board.name, core.mesh, notify)?;
                let (sites, clocks) = ((kernel.sites)(nodes), (cycles + stall_cycles) as f64);
                let gflops = |clocks: f64| f64::from(sites * kernel.flops) * gigahertz / clocks;
                let beats = f64::from(sites / nodes * kernel.words * row_beats);
                Ok(Row {
                    name: kernel.name,
                    cycles,
                    stall_cycles,
                    sustained_gflops: gflops(clocks),
                    ceiling_gflops: gflops(beats).min(peak_gflops),
                    pin_share: beats / clocks,
                })
            };
            let kernels = KERNELS.iter().map(row).collect::<Result<_>>()?;
            let clock_mhz = f64::from(station.clock_hz) / 1e6;
            boards.push(Board { name: board.name, nodes, clock_mhz, peak_gflops, kernels });
        }
        Ok(Self { boards })
    }
}

/// The cycles and the stalls of a whole run, once it is loaded.
fn run(kernel: &Kernel, board: &str, mesh: Mesh, notify: fn(&str)) -> Result<(u64, u64)> {
    let (mut options, mut request) = (Options::new(mesh), Request::default());
    options.constants =
        kernel.constants.iter().map(|&(name, to)| (name.into(), to.into())).collect();
    request.notify = Some(notify);
    let program = troop_tao::compile(kernel.source, kernel.name.as_ref(), &options)?.program;
    let mut stations = troop_backend::open(&Backend::VerilatorBoard(board.into()), &request)?;
    let mut machine = Machine::load(stations.swap_remove(0), program, 0)?;
    ensure!(machine.resume(u64::MAX)? == Stop::Exit, "{} does not end well", kernel.name);
    Ok((machine.counters().cycles, machine.counters().stall_cycles))
}

impl fmt::Display for Boards {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Board { name, nodes, clock_mhz, peak_gflops, kernels } in &self.boards {
            writeln!(
                f,
                "board: {name} on the Verilog, {nodes} nodes at {clock_mhz} MHz, a peak of {peak_gflops:.1} GFLOP/s"
            )?;
            writeln!(
                f,
                "kernel              cycles    stalls  sustained GFLOP/s  ceiling  of the pins' rate"
            )?;
            for Row { name, cycles, stall_cycles, sustained_gflops, ceiling_gflops, pin_share } in
                kernels
            {
                let share = 100.0 * pin_share;
                writeln!(
                    f,
                    "{name:16}{cycles:10}{stall_cycles:10}{sustained_gflops:19.3}{ceiling_gflops:9.3}{share:18.1}%"
                )?;
            }
        }
        Ok(())
    }
}
