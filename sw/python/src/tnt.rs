//! `troop.tnt`.

use std::{ffi::OsString, time::Duration};

use anyhow::{Context, Result};
use pyo3::{
    prelude::*,
    pybacked::PyBackedBytes,
    types::{PyByteArray, PyBytes},
};
use troop_tnt::{
    Client, Farm, Journal, Server, TaskId,
    nearest::{self, Problem},
};

use crate::exception;

/// The [kind](Server::open) of jobs whose common data and tasks are pickles.
const KIND: &str = "python";
const TICK: Duration = Duration::from_millis(100);

/// Whether these options, or the default ones, name a journal.
#[pyfunction]
pub fn has_journal(py: Python, options: Vec<OsString>) -> PyResult<bool> {
    let farm = Farm::from_words(options).map_err(|error| exception(py, error.into()))?;
    Ok(farm.journal.is_some())
}

fn journal(options: Vec<OsString>, common: &[u8]) -> Result<Journal> {
    let path = Farm::from_words(options)?.journal.context("there is no journal")?;
    Ok(Journal::open(&path, KIND, common)?)
}

/// The results that the journal has for these tasks, each with its number.
#[pyfunction]
pub fn recall(
    py: Python,
    options: Vec<OsString>,
    common: &[u8],
    tasks: Vec<PyBackedBytes>,
) -> PyResult<Vec<(TaskId, Vec<u8>)>> {
    let journal = journal(options, common).map_err(|error| exception(py, error))?;
    Ok((0..).zip(tasks).filter_map(|(id, task)| Some((id, journal.recall(id, &task)?))).collect())
}

/// Adds the results that the journal lacks, each after its task's number and bytes.
#[pyfunction]
pub fn record(
    py: Python,
    options: Vec<OsString>,
    common: &[u8],
    results: Vec<(TaskId, PyBackedBytes, PyBackedBytes)>,
) -> PyResult<()> {
    let run = || -> Result<()> {
        let mut journal = journal(options, common)?;
        for (id, task, result) in results {
            if journal.recall(id, &task).is_none() {
                journal.record(id, &task, &result)?;
            }
        }
        Ok(())
    };
    run().map_err(|error| exception(py, error))
}

/// Hands `take` lists of results, which may be empty, until there are no more. Each is a task's number, with
/// bytes or else the text of an error. `is_current` is asked about each result in the journal.
#[pyfunction]
pub fn farm(
    py: Python,
    options: Vec<OsString>,
    command: Vec<OsString>,
    common: Vec<u8>,
    tasks: Vec<PyBackedBytes>,
    is_current: Py<PyAny>,
    take: Py<PyAny>,
) -> PyResult<()> {
    let run = || -> Result<()> {
        let farm = Farm::from_words(options)?;
        let server = Server::open(&farm, KIND, common)?;
        for task in tasks {
            let mut answer = Ok(false);
            server.add_checked(task.to_vec(), |result| {
                answer = Python::attach(|py| is_current.call1(py, (result,))?.is_truthy(py));
                matches!(answer, Ok(true))
            })?;
            answer?;
        }
        server.start_clients(&farm, &command)?;
        while let Some(results) = server.results(TICK)? {
            let results = results.into_iter().map(|(id, outcome)| {
                (id, outcome.as_ref().err().cloned(), outcome.unwrap_or_default())
            });
            Python::attach(|py| {
                py.check_signals().and_then(|()| take.call1(py, (Vec::from_iter(results),)))
            })?;
        }
        Ok(())
    };
    py.detach(run).map_err(|error| exception(py, error))
}

/// `points` are doubles, and then perhaps as many [rests](Problem::with_rests). It gives 64-bit integers and
/// doubles, and tells `watch` how many points are done.
#[pyfunction]
pub fn search<'py>(
    py: Python<'py>,
    options: Vec<OsString>,
    command: Vec<OsString>,
    points: &[u8],
    sizes: [usize; 3],
    metric: &str,
    watch: Py<PyAny>,
) -> PyResult<[Bound<'py, PyByteArray>; 2]> {
    let [n, dimensions, m] = sizes;
    let run = || -> Result<_> {
        let points: Vec<_> = points.as_chunks().0.iter().copied().map(f64::from_ne_bytes).collect();
        let (points, rests) = points.split_at(n * dimensions);
        let problem = Problem::new(points, dimensions, m, metric.parse()?)?;
        let problem = if rests.is_empty() { problem } else { problem.with_rests(rests)? };
        let (mut indices, mut distances) = (Vec::new(), Vec::new());
        indices
            .try_reserve_exact(problem.points() * m)
            .and(distances.try_reserve_exact(problem.points() * m))?;
        indices.resize(problem.points() * m, 0);
        distances.resize(problem.points() * m, 0.0);
        let watch = |done| {
            Python::attach(|py| {
                anyhow::Ok(py.check_signals().and_then(|()| watch.call1(py, (done,)).map(drop))?)
            })
        };
        problem.solve(
            &Farm::from_words(options)?,
            &command,
            (&mut indices, &mut distances),
            watch,
        )?;
        Ok((indices, distances))
    };
    let (indices, distances) = py.detach(run).map_err(|error| exception(py, error))?;
    let first = PyByteArray::new(py, bytemuck::cast_slice(&indices));
    drop(indices);
    Ok([first, PyByteArray::new(py, bytemuck::cast_slice(&distances))])
}

/// Is a client. `prepare` is given the common data, and gives the function that does a task; that gives bytes,
/// or else the text of an error.
#[pyfunction]
pub fn work(py: Python, prepare: Bound<PyAny>) -> PyResult<()> {
    let run = || -> Result<()> {
        let mut client = Client::from_env()?;
        if client.kind() == nearest::KIND {
            let problem = Problem::from_bytes(client.common())?;
            return Ok(client.serve(|task| problem.work(task))?);
        }
        let function = prepare.call1((PyBytes::new(py, client.common()),))?;
        while let Some((_, task)) = py.detach(|| client.next_task())? {
            let answer = function.call1((task,))?;
            client.answer(answer.extract::<&[u8]>().map(Vec::from).map_err(|_| answer.to_string()));
        }
        Ok(())
    };
    run().map_err(|error| exception(py, error))
}
