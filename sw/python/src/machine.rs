//! `troop.Machine`.

use std::sync::{Mutex, MutexGuard, TryLockError};

use anyhow::{Context, Result};
use pyo3::prelude::*;
use troop_fields::{Array, Kind, npy};
use troop_job::{Job, Live, Passed, Request};
use troop_runtime::Variable;

use crate::{
    Error,
    run::{Callbacks, Input, Order},
};

/// The numbers spare the usual call the making and parsing of a file.
#[derive(FromPyObject)]
enum Value {
    Integer(i32),
    Real(f32),
    Other(Input),
}

impl Value {
    fn read(&self, variable: Variable) -> Result<Array> {
        Ok(match *self {
            Self::Integer(number) => Array::new(Kind::Integer, Vec::new(), vec![number as u32]),
            Self::Real(number) => Array::new(Kind::Real, Vec::new(), vec![number.to_bits()]),
            Self::Other(ref input) => input.read(variable)?,
        })
    }
}

/// A variable's name, its kind, its shape in a file, and its own.
type Description = (String, String, Vec<usize>, Vec<usize>);

fn describe(variable: Variable) -> Description {
    let kind = format!("{:?}", variable.kind()).to_lowercase();
    (variable.name().into(), kind, variable.shape(), variable.common_shape())
}

/// It is empty once it is closed. Its wrapper has threads wait their turn.
#[pyclass(frozen)]
pub struct Machine(Mutex<Option<Live>>);

impl Machine {
    fn lock(&self) -> PyResult<MutexGuard<'_, Option<Live>>> {
        self.0.try_lock().or_else(|error| match error {
            TryLockError::Poisoned(error) => Ok(error.into_inner()),
            TryLockError::WouldBlock => {
                Err(Error::new_err("the machine is running; use it once that has returned"))
            }
        })
    }

    /// Lets other threads run meanwhile.
    fn with<T: Send>(
        &self,
        py: Python,
        job: impl FnOnce(&mut Live) -> Result<T> + Send,
    ) -> PyResult<T> {
        let mut guard = self.lock()?;
        let live = guard.as_mut().ok_or_else(|| Error::new_err("the machine is closed"))?;
        py.detach(|| job(live)).map_err(|error| crate::exception(py, error))
    }
}

#[pymethods]
impl Machine {
    #[new]
    fn new(py: Python, order: Order, mut callbacks: Callbacks) -> PyResult<Self> {
        let live = py.detach(|| {
            let job = order
                .job(&mut callbacks, |source, on| Job::live(&source, on, Request::default()))?;
            let mut live = Live::load(job, order.seed)?;
            live.max_cycles = order.max_cycles;
            Ok(live)
        });
        live.map(|it| Self(Mutex::new(Some(it)))).map_err(|error| crate::exception(py, error))
    }

    fn close(&self, py: Python) -> PyResult<()> {
        let live = self.lock()?.take();
        py.detach(|| drop(live));
        Ok(())
    }

    fn state(&self) -> String {
        self.lock().map_or("running".into(), |it| {
            it.as_ref().map_or("closed".into(), |live| live.state().to_string())
        })
    }

    /// As JSON.
    fn stats(&self, py: Python) -> PyResult<String> {
        self.with(py, |live| Ok(serde_json::to_string(&live.stats())?))
    }

    fn variables(&self, py: Python) -> PyResult<Vec<Description>> {
        self.with(py, |live| {
            let program = live.program();
            Ok(program.symbols.iter().map(|it| describe(Variable::unnamed(program, it))).collect())
        })
    }

    /// Gives a `.npy` file.
    fn read(&self, py: Python, name: &str, is_common: bool) -> PyResult<Vec<u8>> {
        self.with(py, |live| {
            Ok(npy::encode(&if is_common { live.read_common(name) } else { live.read(name) }?))
        })
    }

    fn write(&self, py: Python, name: &str, input: Input) -> PyResult<()> {
        let read = |variable: Variable| {
            input.read(variable).with_context(|| format!("cannot set `{name}`"))
        };
        self.with(py, |live| live.write(name, read))
    }

    fn restart(&self, py: Python) -> PyResult<()> {
        self.with(py, Live::restart)
    }

    fn run(&self, py: Python, mut callbacks: Callbacks) -> PyResult<bool> {
        self.with(py, |live| {
            live.run(&mut callbacks).map_err(|error| callbacks.explain(error, live.seed()))
        })
    }

    /// An argument is a name, or `None` for a value. Gives the call's number, and where its values go, each
    /// with whether the call changes it.
    fn prepare(
        &self,
        py: Python,
        name: &str,
        arguments: Vec<Option<String>>,
    ) -> PyResult<(usize, Vec<(Description, bool)>)> {
        let passed = arguments.into_iter().map(|it| it.map_or(Passed::Value, Passed::Name));
        self.with(py, |live| {
            let id = live.prepare(name, &Vec::from_iter(passed))?;
            Ok((id, live.parameters(id).map(|(it, changes)| (describe(it), changes)).collect()))
        })
    }

    fn call(
        &self,
        py: Python,
        id: usize,
        values: Vec<Value>,
        mut callbacks: Callbacks,
    ) -> PyResult<()> {
        self.with(py, |live| {
            let read = |((variable, _), value): ((Variable, bool), &Value)| {
                value.read(variable).with_context(|| format!("the argument `{}`", variable.name()))
            };
            let arrays: Vec<_> =
                live.parameters(id).zip(&values).map(read).collect::<Result<_>>()?;
            live.call(id, &arrays, &mut callbacks)
                .map_err(|error| callbacks.explain(error, live.seed()))
        })
    }

    /// Gives a `.npy` file.
    fn result(&self, py: Python, id: usize, value: usize, is_common: bool) -> PyResult<Vec<u8>> {
        self.with(py, |live| Ok(npy::encode(&live.result(id, value, is_common)?)))
    }
}
