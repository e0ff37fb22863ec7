//! `troop.run`.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use pyo3::{prelude::*, pybacked::PyBackedBytes};
use troop_fields::npy;
use troop_job::{Backend, Job, Request, Run, Source, Watcher, source::Level};
use troop_runtime::Variable;

#[derive(FromPyObject)]
enum Input {
    Npy(PyBackedBytes),
    File(PathBuf),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Order {
    path: PathBuf,
    text: Option<String>,
    mesh: Option<String>,
    on: String,
    constants: Vec<(String, String)>,
    inputs: Vec<(String, Input)>,
    outputs: Vec<String>,
    strict: bool,
    unchecked: bool,
    level: Option<usize>,
    seed: Option<u64>,
    max_cycles: Option<u64>,
    checkpoint: Option<PathBuf>,
    resume: Option<PathBuf>,
}

struct Callbacks {
    write: Py<PyAny>,
    warn: Py<PyAny>,
    /// What a signal's handler has raised.
    raised: Option<PyErr>,
}

impl Watcher for Callbacks {
    fn line(&mut self, line: String) -> Result<()> {
        Ok(Python::attach(|py| self.write.call1(py, (line,)).map(drop))?)
    }

    fn warning(&mut self, warning: String) -> Result<()> {
        Ok(Python::attach(|py| self.warn.call1(py, (warning,)).map(drop))?)
    }

    fn interrupts(&mut self, _: u64) -> Result<bool> {
        self.raised = Python::attach(|py| py.check_signals().err());
        Ok(self.raised.is_some())
    }
}

impl Order {
    fn load(&self, callbacks: &mut Callbacks) -> Result<Run> {
        let (mut source, backend) = (Source::new(&self.path), self.on.parse::<Backend>()?);
        (source.text, source.constants) = (self.text.clone(), self.constants.clone());
        source.mesh = self.mesh.as_deref().map(str::parse).transpose()?;
        source.exchanged =
            Some(self.inputs.iter().map(|(name, _)| name).chain(&self.outputs).cloned().collect());
        (source.strict, source.unchecked) = (self.strict, self.unchecked);
        source.level = self
            .level
            .map(|it| Level::ALL.get(it).copied().context("`level` is from 0 to 3"))
            .transpose()?;
        ensure!(
            backend == Backend::Model || self.checkpoint.is_none() && self.resume.is_none(),
            "checkpoints need on=\"model\""
        );
        let mut job = match &self.resume {
            Some(path) => Job::resume(&source, path, &backend, Request::default())?,
            None => Job::new(&source, &backend, Request::default())?,
        };
        // A journal of `troop.tnt` listens for the code that its tasks run.
        Python::attach(|py| {
            let (sys, files) =
                (py.import("sys")?, job.built.program.files.iter().map(PathBuf::from));
            let mut files = files.chain([self.path.clone()]);
            files.try_for_each(|it| sys.call_method1("audit", ("troop.source", it)).map(drop))
        })?;
        job.built.printed.lines().try_for_each(|line| callbacks.line(line.into()))?;
        job.built.warnings.iter().try_for_each(|it| {
            callbacks.warning(it.to_string().trim_start_matches("warning: ").into())
        })?;
        for (name, input) in &self.inputs {
            let set = match input {
                Input::File(path) => job.set_from(name, path),
                Input::Npy(bytes) => job.set_from_bytes(name, bytes),
            };
            set.with_context(|| format!("the input `{name}`"))?;
        }
        self.outputs
            .iter()
            .try_for_each(|name| Variable::find(&job.built.program, name).map(drop))?;
        self.checkpoint.iter().try_for_each(|path| job.keep_checkpoints(path.clone(), None))?;
        job.load(self.seed)
    }

    fn run(&self, callbacks: &mut Callbacks) -> Result<(Vec<Vec<u8>>, String)> {
        let mut run = self.load(callbacks)?;
        run.max_cycles = self.max_cycles;
        run.finish(callbacks).map_err(|error| match run.seed() {
            Some(seed) if !error.is::<PyErr>() => anyhow!("{error:#}\nreplay it with seed={seed}"),
            _ => error,
        })?;
        let files = self.outputs.iter().map(|name| Ok(npy::encode(&run.machine.read(name)?)));
        Ok((files.collect::<Result<_>>()?, serde_json::to_string(&run.stats())?))
    }
}

/// Gives each output as a `.npy` file, and the statistics as JSON.
#[pyfunction]
pub fn run(
    py: Python,
    order: Order,
    write: Py<PyAny>,
    warn: Py<PyAny>,
) -> PyResult<(Vec<Vec<u8>>, String)> {
    let mut callbacks = Callbacks { write, warn, raised: None };
    let outcome = py.detach(|| order.run(&mut callbacks));
    outcome.map_err(|error| callbacks.raised.unwrap_or_else(|| crate::exception(py, error)))
}
