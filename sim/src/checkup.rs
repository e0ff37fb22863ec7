//! What this computer has of all that Troop uses.

use std::{fmt, fs};

use crate::{Error, Result, Tool, cache_folder, error::at};

const SIMULATION: &str = "simulation";
const SYNTHESIS: &str = "troop synth";

/// How a tool is looked for.
type Search = fn(Tool) -> Result<String>;

const USES: [(Tool, &str, Search); 10] = [
    (Tool::VERILATOR, SIMULATION, Tool::version),
    (Tool::CXX, SIMULATION, Tool::version),
    (Tool::CARGO, SIMULATION, Tool::version),
    (Tool::ICARUS, "troop bench", Tool::version),
    (Tool::YOSYS, SYNTHESIS, native_or_yowasp),
    (Tool::nextpnr("nextpnr-ecp5"), SYNTHESIS, native_or_yowasp),
    (Tool::nextpnr("nextpnr-ice40"), SYNTHESIS, native_or_yowasp),
    (Tool::nextpnr("nextpnr-himbaechel-gowin"), SYNTHESIS, native_or_yowasp),
    (Tool::PYTHON, SYNTHESIS, with_venv),
    (Tool::LOADER, "troop flash", Tool::version),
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
    let tools = USES.map(|(tool, purpose, search)| Finding {
        name: tool.name,
        purpose,
        state: search(tool),
    });
    let cache = Finding { name: "cache", purpose: SIMULATION, state: try_cache() };
    tools.into_iter().chain([cache]).collect()
}

/// YoWASP's builds, on `PATH` or in the cache, are not run: their first start takes a minute.
fn native_or_yowasp(tool: Tool) -> Result<String> {
    let package = format!("yowasp-{}", tool.program);
    let fetched = || {
        let mut folders = fs::read_dir(cache_folder().ok()?.join("yowasp")).ok()?.flatten();
        let found = folders.find(|folder| {
            folder.file_name().to_string_lossy().starts_with(&package)
                && folder.path().join("complete").exists()
        });
        found.map(|folder| folder.path())
    };
    tool.version().or_else(|why| {
        let place = which::which(&package).ok().or_else(fetched).ok_or(why)?;
        Ok(format!("from YoWASP, in {}", place.display()))
    })
}

/// Debian packages Python's `venv` apart.
fn with_venv(python: Tool) -> Result<String> {
    let version = python.version()?;
    let tried = python.run(python.command()?.args(["-c", "import ensurepip, venv"]));
    tried
        .map(|_| version)
        .map_err(|_| Error::Tool(format!("Python has no venv: {}", python.advice)))
}

fn try_cache() -> Result<String> {
    let folder = cache_folder()?;
    fs::create_dir_all(&folder)
        .and_then(|()| tempfile::tempfile_in(&folder))
        .map_err(|cause| Error::Cache(at(&folder)(cause).to_string()))?;
    Ok(folder.display().to_string())
}
