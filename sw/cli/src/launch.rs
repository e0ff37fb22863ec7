//! `troop launch`.

use std::ffi::OsString;

use anyhow::Result;
use clap::value_parser;
use troop_backend::Backend;
use troop_launch::{Job, On};
use troop_net::Fault;
use troop_spec::Mesh;

use crate::{
    console::{self, Usage},
    signals, wiring,
};

/// Starts a program once for each station, and ends them all if one goes wrong
#[derive(clap::Args)]
pub struct Args {
    /// How many processes
    #[arg(short = 'n', value_name = "N", value_parser = value_parser!(u8).range(1..=64))]
    processes: u8,
    /// verilator, model, serial:PATH[,PATH…], shm or mpi
    #[arg(long, value_name = "B", default_value = "verilator")]
    on: On,
    /// The processes that toggle their ports' lines instead of using the engine, such as 0,3
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    toggling: Vec<usize>,
    /// Gives each simulated station a mesh, such as 2x2x2
    #[arg(long)]
    mesh: Option<Mesh>,
    /// In the simulated network: router:STAGE.INDEX, link:STATION.PORT, station:N or noise:RATE; may be repeated
    #[arg(long = "fault", value_name = "F")]
    faults: Vec<Fault>,
    #[command(flatten)]
    wiring: wiring::Args,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub fn execute(
    Args { processes, on, toggling, mesh, faults, wiring, mut command }: Args,
) -> Result<()> {
    let has_ports = matches!(on, On::Stations(_));
    let is_simulated = matches!(&on, On::Stations(it) if it.is_simulated());
    let simulating = [
        ("--five-wires", wiring.five_wires),
        ("--mesh", mesh.is_some()),
        ("--fault", !faults.is_empty()),
    ];
    let misuse = match toggling.iter().find(|&&process| process >= processes.into()) {
        Some(process) => {
            Some(format!("--toggling names process {process}, but the last is {}", processes - 1))
        }
        None if !toggling.is_empty() && !has_ports => Some("--toggling needs stations".into()),
        None if wiring.rise.is_some() && on != On::Stations(Backend::Verilator) => {
            Some("--rise needs --on verilator".into())
        }
        None => simulating
            .iter()
            .find(|(_, is_given)| *is_given && !is_simulated)
            .map(|(option, _)| format!("{option} needs --on verilator or --on model")),
    };
    misuse.map_or(Ok(()), |why| Err(Usage(why)))?;
    let mut job = Job::new(command.remove(0), processes.into(), on);
    (job.arguments, job.toggling) = (command, toggling);
    (job.five_wires, job.rise_ns) = (wiring.five_wires, wiring.rise);
    (job.mesh, job.faults) = (mesh, faults);
    job.notify = Some(|line| console::note(line));
    Ok(job.run(&*signals::stop()?)?)
}
