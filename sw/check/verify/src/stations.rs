//! From source text to a loaded machine, the way `troop run` goes.

use std::path::Path;

use anyhow::{Result, anyhow};
use troop_backend::{Backend, Request, Settings};
use troop_bus::Bus;
use troop_object::Program;
use troop_runtime::Machine;
use troop_spec::isa::Flags;

/// The flags that a run warns of.
pub const WARNED: Flags = Flags(Flags::INVALID.0 | Flags::DIVIDE_BY_ZERO.0 | Flags::OVERFLOW.0);

pub fn compile(source: &str, options: &troop_tao::Options) -> Result<Program> {
    let compiled = troop_tao::compile(source, Path::new("case.tao"), options);
    Ok(compiled.map_err(|failure| anyhow!("the compiler refuses it\n{failure}"))?.program)
}

/// The same, by way of a module.
pub fn compile_and_link(source: &str, options: &troop_tao::Options) -> Result<Program> {
    let compiled = troop_tao::compile_module(source, Path::new("case.tao"), options);
    let module = compiled.map_err(|failure| anyhow!("the compiler refuses it\n{failure}"))?.program;
    Ok(troop_object::link(&[("case.iar".into(), module)])?)
}

/// The model's vectors and tiles, as a seed chooses them.
pub fn settings(seed: u64) -> Settings {
    crate::pick(&mut crate::seeded(seed), &Settings::every())
}

/// Likewise with translated code, if this host has vectors for that.
pub fn translated(seed: u64) -> Settings {
    let paths = Settings::every_translated();
    paths.get(seed as usize % paths.len().max(1)).copied().unwrap_or_default()
}

pub fn load(
    backend: &Backend,
    settings: Settings,
    program: &Program,
    seed: u64,
) -> Result<Machine<Box<dyn Bus>>> {
    let mut request = Request::new(troop_backend::config_for(program, backend)?);
    request.model = Some(settings);
    let station = troop_backend::open(backend, &request)?.remove(0);
    Ok(Machine::load(station, program.clone(), seed)?)
}

/// Whether the trouble is with the tools that build a simulator, and so says nothing of a seed.
pub fn is_unbuilt(error: &anyhow::Error) -> bool {
    error.is::<troop_sim::Error>()
        || matches!(error.downcast_ref(), Some(troop_backend::Error::Simulator(_)))
}
