//! `troop.run`, and what `troop.Machine` shares with it.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use pyo3::{prelude::*, pybacked::PyBackedBytes};
use troop_fields::{Array, npy};
use troop_job::{Backend, Job, Request, Source, Watcher, source::Level};
use troop_runtime::Variable;

#[derive(FromPyObject)]
pub enum Input {
    Npy(PyBackedBytes),
    File(PathBuf),
}

impl Input {
    pub fn read(&self, variable: Variable) -> Result<Array> {
        Ok(match self {
            Self::Npy(bytes) => variable.read_bytes(bytes)?,
            Self::File(path) => variable.read_file(path)?,
        })
    }
}

/// What to compile, and where to load it.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Order {
    path: PathBuf,
    text: Option<String>,
    mesh: Option<String>,
    on: String,
    constants: Vec<(String, String)>,
    strict: bool,
    unchecked: bool,
    level: Option<usize>,
    pub seed: Option<u64>,
    pub max_cycles: Option<u64>,
}

/// What goes into a whole run, and what comes out.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Exchange {
    inputs: Vec<(String, Input)>,
    outputs: Vec<String>,
    checkpoint: Option<PathBuf>,
    resume: Option<PathBuf>,
}

pub struct Callbacks {
    write: Py<PyAny>,
    warn: Py<PyAny>,
    /// What a signal's handler has raised.
    raised: Option<PyErr>,
}

impl FromPyObject<'_, '_> for Callbacks {
    type Error = PyErr;

    fn extract(pair: Borrowed<PyAny>) -> PyResult<Self> {
        pair.extract().map(|(write, warn)| Self { write, warn, raised: None })
    }
}

impl Callbacks {
    /// The error to raise for one that has ended a run.
    pub fn explain(&mut self, error: anyhow::Error, seed: Option<u64>) -> anyhow::Error {
        match (self.raised.take(), seed) {
            (Some(raised), _) => raised.into(),
            (_, Some(seed)) if !error.is::<PyErr>() => {
                anyhow!("{error:#}\nreplay it with seed={seed}")
            }
            _ => error,
        }
    }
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
    /// Has `make` compile it, and passes on what the compiler has said.
    pub fn job(
        &self,
        callbacks: &mut Callbacks,
        make: impl FnOnce(Source, &Backend) -> Result<Job>,
    ) -> Result<Job> {
        let (mut source, backend) = (Source::new(&self.path), self.on.parse::<Backend>()?);
        (source.text, source.constants) = (self.text.clone(), self.constants.clone());
        source.mesh = self.mesh.as_deref().map(str::parse).transpose()?;
        (source.strict, source.unchecked) = (self.strict, self.unchecked);
        source.level = self
            .level
            .map(|it| Level::ALL.get(it).copied().context("`level` is from 0 to 3"))
            .transpose()?;
        let job = make(source, &backend)?;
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
        Ok(job)
    }
}

impl Exchange {
    fn job(&self, mut source: Source, backend: &Backend) -> Result<Job> {
        source.exchanged =
            Some(self.inputs.iter().map(|(name, _)| name).chain(&self.outputs).cloned().collect());
        ensure!(
            *backend == Backend::Model || self.checkpoint.is_none() && self.resume.is_none(),
            "checkpoints need on=\"model\""
        );
        match &self.resume {
            Some(path) => Job::resume(&source, path, backend, Request::default()),
            None => Job::new(&source, backend, Request::default()),
        }
    }

    fn run(&self, order: &Order, callbacks: &mut Callbacks) -> Result<(Vec<Vec<u8>>, String)> {
        let mut job = order.job(callbacks, |source, backend| self.job(source, backend))?;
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

        let mut run = job.load(order.seed)?;
        run.max_cycles = order.max_cycles;
        run.finish(callbacks).map_err(|error| callbacks.explain(error, run.seed()))?;
        let files = self.outputs.iter().map(|name| Ok(npy::encode(&run.machine.read(name)?)));
        Ok((files.collect::<Result<_>>()?, serde_json::to_string(&run.stats())?))
    }
}

/// Gives each output as a `.npy` file, and the statistics as JSON.
#[pyfunction]
pub fn run(
    py: Python,
    order: Order,
    exchange: Exchange,
    mut callbacks: Callbacks,
) -> PyResult<(Vec<Vec<u8>>, String)> {
    py.detach(|| exchange.run(&order, &mut callbacks)).map_err(|error| crate::exception(py, error))
}
