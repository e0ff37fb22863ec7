//! `troop.tnt`.

use std::{ffi::OsString, time::Duration};

use anyhow::Result;
use pyo3::{
    prelude::*,
    pybacked::PyBackedBytes,
    types::{PyByteArray, PyBytes},
};
use troop_tnt::{
    Client, Farm, Server,
    nearest::{self, Problem},
};

use crate::exception;

/// The [kind](Server::open) of jobs whose common data and tasks are pickles.
const KIND: &str = "python";
const TICK: Duration = Duration::from_millis(100);

/// Hands `take` lists of results, which may be empty, until there are no more. Each is a task's number, with
/// bytes or else the text of an error.
#[pyfunction]
pub fn farm(
    py: Python,
    options: Vec<OsString>,
    command: Vec<OsString>,
    common: Vec<u8>,
    tasks: Vec<PyBackedBytes>,
    take: Py<PyAny>,
) -> PyResult<()> {
    let run = || -> Result<()> {
        let farm = Farm::from_words(options)?;
        let server = Server::open(&farm, KIND, common)?;
        tasks.into_iter().try_for_each(|task| server.add(task.to_vec()).map(drop))?;
        server.hire(&farm, &command)?;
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

/// `points` are doubles. It gives 64-bit integers and doubles, and tells `watch` how many points are done.
#[pyfunction]
pub fn search<'py>(
    py: Python<'py>,
    options: Vec<OsString>,
    command: Vec<OsString>,
    points: &[u8],
    sizes: [usize; 2],
    metric: &str,
    watch: Py<PyAny>,
) -> PyResult<[Bound<'py, PyByteArray>; 2]> {
    let [dimensions, m] = sizes;
    let run = || -> Result<_> {
        let points: Vec<_> = points.as_chunks().0.iter().copied().map(f64::from_ne_bytes).collect();
        let problem = Problem::new(&points, dimensions, m, metric.parse()?)?;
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
        let mut client = Client::hired()?;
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
