//! `troop reg`.

use anyhow::{Result, ensure};
use troop_backend::Backend;
use troop_bus::{Bus, identify};
use troop_spec::{
    Mesh,
    map::{
        Place,
        net::net_out::{NO_CONFIG, NO_STATUS, config},
    },
    net::Status,
};

use crate::{
    console::{self, Usage},
    request,
    values::word,
};

/// Reads or writes one register, by its name in `troop regs`
#[derive(clap::Subcommand)]
pub enum Command {
    /// Prints a register, and explains its fields
    Read(Target),
    /// Sets a register
    Write {
        #[command(flatten)]
        target: Target,
        /// In decimal, or after 0x, 0b or Verilog's 32'h
        #[arg(value_parser = word)]
        value: u32,
    },
}

#[derive(clap::Args)]
pub struct Target {
    /// Such as ape.status or ape_status; or a word of a window, such as station_memory[3]
    #[arg(value_name = "NAME")]
    place: Place,
    /// The back end: serial:PATH; or verilator, verilator:BOARD or model, for a station that is just powered up
    #[arg(long = "on", value_name = "B")]
    backend: Backend,
    /// Which of a board's stations
    #[arg(long, value_name = "N", default_value_t = 0)]
    station: usize,
}

impl Target {
    fn open(&self, writing: bool) -> Result<Box<dyn Bus>> {
        let (name, other) = (&self.place.name, if writing { "read" } else { "written" });
        ensure!(self.place.allows(writing), Usage(format!("{name} can only be {other}")));
        let mut request = request::new(&self.backend, None)?;
        request.config = troop_backend::config(Mesh::of::<2, 2, 2>());
        let mut stations = troop_backend::open(&self.backend, &request)?;
        let last = stations.len() - 1;
        ensure!(self.station <= last, Usage(format!("the last station here is {last}")));
        let mut station = stations.swap_remove(self.station);
        let config = identify(&mut station)?;
        ensure!(self.place.is_on(&config), "this station has no {name}");
        Ok(station)
    }
}

pub fn execute(command: Command) -> Result<()> {
    let target = match command {
        Command::Write { target, value } => {
            return Ok(target.open(true)?.set(target.place.register, value)?);
        }
        Command::Read(target) => target,
    };
    let (mut station, place) = (target.open(false)?, &target.place);
    let word = station.get(place.register)?;
    console::println(format_args!("{} = {word:#010x} ({word})", place.name))?;
    if place.register.fields.is_empty() {
        console::println(format_args!("  {}", place.register.doc))?;
    }
    for &field in place.register.fields {
        console::println(format_args!(
            "  {:14}{:>6}  {}",
            field.name,
            field.get(word),
            place.meaning(field, word)
        ))?;
    }
    if place.register == NO_STATUS && word != 0 {
        let (stages, topology) =
            (config::STAGES.get(station.get(NO_CONFIG)?), identify(&mut station)?.net);
        console::println(Status(word).explain_on(stages, topology))?;
    }
    Ok(())
}
