//! What `troop run` and `troop debug` share: a program on a station, with its inputs in place.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use troop_backend::{Backend, Request};
use troop_bus::Bus;
use troop_runtime::{Error, Machine};

use super::files;
use crate::{request, source, targets};

#[derive(clap::Args)]
#[group(id = "load")]
pub struct Args {
    #[command(flatten)]
    pub source: source::Args,
    /// The back end: verilator, model or serial:PATH
    #[arg(long = "on", value_name = "B", default_value_t)]
    pub backend: Backend,
    #[command(flatten)]
    pub files: files::Args,
    /// Chooses the numbers that random() gives
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
}

impl Args {
    /// Gives the program's source too, if that has been read. `others` are files yet to be written.
    pub fn load(
        &mut self,
        vcd: Option<PathBuf>,
        others: &[PathBuf],
    ) -> Result<(Machine<Box<dyn Bus>>, Option<String>)> {
        let Self { source, backend, files, seed } = self;
        let mut request = request::new(backend, vcd)?;
        targets::check(files.targets().chain(others).chain(&request.vcd), Some(&source.path))?;
        // A board says what to compile for; a simulator is built for what has been compiled.
        let mut board = (!backend.is_simulated()).then(|| open(backend, &request)).transpose()?;
        if let Some(board) = &mut board {
            let core = troop_bus::identify(board)?.ape.ok_or(Error::NoMesh)?;
            let (mesh, wanted) = (core.mesh, *source.mesh.get_or_insert(core.mesh));
            ensure!(
                wanted == mesh,
                "the board's mesh is {mesh}, not {wanted}; leave --mesh out, or synthesise the board with it"
            );
            source.program_words.get_or_insert(core.program_words);
        }
        let source::Built { program, text, .. } = source.program()?;
        let inputs = files.read(&program)?;
        let station = match board {
            Some(board) => board,
            None => {
                request.config = troop_backend::config_for(&program)?;
                open(backend, &request)?
            }
        };
        let mut machine = Machine::load(station, program, *seed)?;
        inputs.iter().try_for_each(|(name, array)| machine.write(name, array))?;
        Ok((machine, text))
    }
}

/// A program runs on the first station.
fn open(backend: &Backend, request: &Request) -> Result<Box<dyn Bus>> {
    Ok(troop_backend::open(backend, request)?.swap_remove(0))
}
