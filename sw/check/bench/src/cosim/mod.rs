//! What it costs to drive Verilator from Rust: the clocks a second of a station behind its `Bus`,
//! beside the same Verilog in a bare C++ loop and under Icarus Verilog.

mod players;
mod workload;

use std::{fmt, time::Instant};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use troop_hdl::emit::emit;
use troop_sim::{Options, Tool, Wishbone};
use troop_spec::Mesh;

use self::{players::Player, workload::PASS_CLOCKS};
use crate::timing::{cpu_seconds, median};

/// Many short turns, so that a change in the machine's load meets both players alike.
const ROUNDS: usize = 15;
/// The passes of one turn, shared out among the nodes.
const PASSES: u32 = 10_000;
const ICARUS_PASSES: u32 = 160;

/// The speed of simulation on each mesh.
#[derive(Debug, Serialize)]
pub struct Cosim(Vec<Speeds>);

#[derive(Debug, Serialize)]
struct Speeds {
    mesh: String,
    rust_clocks_per_second: f64,
    cpp_clocks_per_second: f64,
    /// The median, over the rounds, of the first speed divided by the second.
    ratio: f64,
    /// Absent if Icarus Verilog is.
    icarus_clocks_per_second: Option<f64>,
    /// The wall time to find a station in the cache and power it up.
    start_seconds: f64,
}

impl Cosim {
    /// Measures each of `meshes`, and gives `notify` a line before each thing that takes a while.
    pub fn measure(meshes: &[Mesh], notify: fn(&str)) -> Result<Self> {
        let icarus = Tool::ICARUS.version().inspect_err(|why| notify(&why.to_string())).is_ok();
        meshes.iter().map(|&mesh| speeds(mesh, icarus, notify)).collect::<Result<_>>().map(Self)
    }
}

fn speeds(mesh: Mesh, icarus: bool, notify: fn(&str)) -> Result<Speeds> {
    let config = troop_backend::config(mesh);
    let mut request = troop_backend::Request::new(config);
    request.notify = Some(notify);
    troop_backend::open(&troop_backend::Backend::Verilator, &request)?;
    let start = Instant::now();
    let station = Wishbone::station(&config, &Options::default())?;
    let start_seconds = start.elapsed().as_secs_f64();
    drop(station);

    notify(&format!("timing a {mesh} mesh"));
    let design = emit(troop_hdl::Station::new(&config), "station");
    let rust = Player::Troop(config);
    let cpp = Player::Bare(troop_sim::build_program(&design, include_str!("bare.cpp"))?);
    let turn = |player: &Player, passes: u32| rate(player, mesh, passes.div_ceil(mesh.nodes()));
    let rounds = (0..ROUNDS).map(|_| Ok([turn(&rust, PASSES)?, turn(&cpp, PASSES)?]));
    let rounds = rounds.collect::<Result<Vec<_>>>()?;
    let icarus = icarus.then(|| turn(&Player::icarus(&design)?, ICARUS_PASSES)).transpose();
    Ok(Speeds {
        mesh: mesh.to_string(),
        rust_clocks_per_second: median(rounds.iter().map(|[rust, _]| *rust)),
        cpp_clocks_per_second: median(rounds.iter().map(|[_, cpp]| *cpp)),
        ratio: median(rounds.iter().map(|[rust, cpp]| rust / cpp)),
        icarus_clocks_per_second: icarus.context("under Icarus Verilog")?,
        start_seconds,
    })
}

/// Clocks a second of CPU time. Starting and loading are left out, by taking away a run of no passes.
fn rate(player: &Player, mesh: Mesh, passes: u32) -> Result<f64> {
    let seconds = |passes| {
        let (script, start) = (workload::script(mesh, passes), cpu_seconds()?);
        let words = player.play(&script)?;
        let seconds = cpu_seconds()? - start;
        ensure!(words == workload::answer(mesh, passes), "a simulator gave a wrong answer");
        Ok(seconds)
    };
    Ok(f64::from(passes * PASS_CLOCKS) / (seconds(passes)? - seconds(0)?))
}

impl fmt::Display for Cosim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "cosim: clocks a second of CPU time, with a multiply-add in every clock")?;
        let mut row = |[mesh, rust, cpp, ratio, icarus, start]: [&str; 6]| {
            writeln!(f, "{mesh:<8}{rust:>12}{cpp:>12}{ratio:>10}{icarus:>10}{start:>12}")
        };
        row(["mesh", "from Rust", "bare C++", "Rust/C++", "Icarus", "warm start"])?;
        self.0.iter().try_for_each(|speeds| {
            row([
                &speeds.mesh,
                &format!("{:.0}", speeds.rust_clocks_per_second),
                &format!("{:.0}", speeds.cpp_clocks_per_second),
                &format!("{:.2}", speeds.ratio),
                &speeds.icarus_clocks_per_second.map_or("-".into(), |rate| format!("{rate:.0}")),
                &format!("{:.0} ms", 1e3 * speeds.start_seconds),
            ])
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Icarus Verilog has four states, so this also shows that nothing depends on an unset register.
    #[test]
    fn verilator_and_icarus_give_the_hosts_answer() -> Result<()> {
        let (mesh, passes) = (Mesh::SINGLE, 3);
        let config = troop_backend::config(mesh);
        let icarus = Player::icarus(&emit(troop_hdl::Station::new(&config), "station"))?;
        for player in [Player::Troop(config), icarus] {
            let words = player.play(&workload::script(mesh, passes))?;
            assert_eq!(words, workload::answer(mesh, passes));
        }
        Ok(())
    }
}
