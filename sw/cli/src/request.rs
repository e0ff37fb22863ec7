//! What `troop run` and `troop net traffic` ask of a back end.

use std::path::{Path, PathBuf};

use anyhow::Result;
use troop_backend::{Backend, Request};

use crate::{
    console::{self, Usage},
    targets,
};

/// A request that tells the user of long builds, and records to `vcd`. Its sizes are yet to be set.
pub fn new(backend: &Backend, vcd: Option<PathBuf>) -> Result<Request> {
    if vcd.is_some() && !matches!(backend, Backend::Verilator | Backend::VerilatorBoard(_)) {
        return Err(Usage("--vcd needs --on verilator".into()).into());
    }
    vcd.iter().try_for_each(|path| check_waveform(path))?;
    let mut request = Request::default();
    request.vcd = vcd;
    request.notify = Some(|line| console::note(line));
    Ok(request)
}

pub fn check_waveform(path: &Path) -> Result<()> {
    targets::check_extension(path, &["vcd", "fst"])
}
