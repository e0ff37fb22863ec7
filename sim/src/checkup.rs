//! What this computer has of all that Troop uses.

use std::{fmt, fs};

use crate::{Error, Result, Tool, cache_folder, error::at};

const SIMULATION: &str = "simulation";

const USES: [(Tool, &str); 7] = [
    (Tool::VERILATOR, SIMULATION),
    (Tool::CXX, SIMULATION),
    (Tool::CARGO, SIMULATION),
    (Tool::ICARUS, "troop bench"),
    (Tool::YOSYS, "troop synth"),
    (Tool::PYTHON, "troop synth"),
    (Tool::LOADER, "troop flash"),
];

/// The state of one tool, or of the cache. It prints as one line.
#[derive(Debug)]
pub struct Finding {
    name: &'static str,
    purpose: &'static str,
    state: Result<String>,
}

impl Finding {
    /// Whether nothing can be simulated until this is put right.
    pub fn stops_simulation(&self) -> bool {
        self.purpose == SIMULATION && self.state.is_err()
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.state {
            Ok(found) => write!(f, "ok        {} {found}", self.name),
            Err(why) if self.stops_simulation() => write!(f, "MISSING   {why}"),
            Err(why) => write!(f, "optional  for `{}`: {why}", self.purpose),
        }
    }
}

/// Looks for every tool, and tries the cache.
pub fn checkup() -> Vec<Finding> {
    let tools =
        USES.map(|(tool, purpose)| Finding { name: tool.name, purpose, state: tool.version() });
    let cache = Finding { name: "cache", purpose: SIMULATION, state: try_cache() };
    tools.into_iter().chain([cache]).collect()
}

fn try_cache() -> Result<String> {
    let folder = cache_folder()?;
    fs::create_dir_all(&folder)
        .and_then(|()| tempfile::tempfile_in(&folder))
        .map_err(|cause| Error::Cache(at(&folder)(cause).to_string()))?;
    Ok(folder.display().to_string())
}
