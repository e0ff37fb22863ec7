//! A program that has been built for its back end, and is yet to be loaded.

use anyhow::{Result, ensure};
use troop_backend::{Backend, Request};
use troop_bus::Bus;
use troop_object::Program;
use troop_runtime::{Error, Machine};

use crate::{Run, Source, source::Built};

/// Between making it and loading it, inputs can be checked before a simulator is built.
pub struct Job {
    /// The program.
    pub built: Built,
    source: Source,
    backend: Backend,
    request: Request,
    board: Option<Box<dyn Bus>>,
}

impl Job {
    /// A board says what to compile for; a simulator will be built for what has been compiled.
    pub fn new(source: &Source, backend: &Backend, request: Request) -> Result<Self> {
        let mut board =
            (!backend.is_simulated()).then(|| first_station(backend, &request)).transpose()?;
        let mut source = source.clone();
        if let Some(board) = &mut board {
            let core = troop_bus::identify(board)?.ape.ok_or(Error::NoMesh)?;
            let (mesh, wanted) = (core.mesh, *source.mesh.get_or_insert(core.mesh));
            ensure!(
                wanted == mesh,
                "the board's mesh is {mesh}, not {wanted}; leave --mesh out, or synthesise the board with it"
            );
            source.program_words.get_or_insert(core.program_words);
        }
        Ok(Self { built: source.program()?, source, backend: backend.clone(), request, board })
    }

    /// Puts it on a station, with its variables at zero and its random numbers chosen by `seed`.
    pub fn load(self, seed: u64) -> Result<Run> {
        let Self { built: Built { program, text, .. }, source, backend, request, board } = self;
        let station = board.map_or_else(|| simulated(&program, &backend, request), Ok)?;
        Ok(Run::new(Machine::load(station, program, seed)?, Source { text, ..source }, backend))
    }
}

pub(crate) fn simulated(
    program: &Program,
    backend: &Backend,
    mut request: Request,
) -> Result<Box<dyn Bus>> {
    request.config = troop_backend::config_for(program, backend)?;
    first_station(backend, &request)
}

fn first_station(backend: &Backend, request: &Request) -> Result<Box<dyn Bus>> {
    Ok(troop_backend::open(backend, request)?.swap_remove(0))
}
