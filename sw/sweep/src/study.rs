//! A sweep as its server and its clients see it. A task is a value for each axis, and its result is the lines
//! that the program has written.

use std::{ffi::OsString, fs, num::NonZero, path::PathBuf, time::Duration};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use troop_backend::Settings;
use troop_fields::Reader;
use troop_job::{
    Backend, Job, Request, Source,
    source::{Kind, Level},
};
use troop_runtime::Variable;
use troop_tnt::{Farm, Outcome, Server};

use crate::{Axis, Table, axis::MAX_RUNS};

/// The [kind](Server::open) of these jobs.
pub const KIND: &str = "sweep";

/// The common data. It holds the source and the inputs, so a client needs no files but those that are included.
#[derive(Serialize, Deserialize)]
pub struct Study {
    path: PathBuf,
    text: String,
    mesh: Option<String>,
    constants: Vec<(String, String)>,
    strict: bool,
    unchecked: bool,
    level: Option<u8>,
    program_words: Option<u32>,
    inputs: Vec<(String, Vec<u8>)>,
    on_model: bool,
    on_boards: bool,
    seed: u64,
    max_cycles: Option<u64>,
}

type Point = Vec<(String, String)>;

impl Study {
    /// `inputs` are variables with their files.
    pub fn new(
        source: &Source,
        inputs: &[(String, PathBuf)],
        backend: &Backend,
        seed: u64,
        max_cycles: Option<u64>,
    ) -> Result<Self> {
        ensure!(
            source.kind() == Kind::Tao,
            "a sweep compiles for each value, and so needs a TAO source"
        );
        let read = |(name, path): &(String, PathBuf)| {
            Ok((
                name.clone(),
                fs::read(path).with_context(|| format!("cannot read {}", path.display()))?,
            ))
        };
        Ok(Self {
            path: source.path.clone(),
            text: source.read()?,
            mesh: source.mesh.map(|it| it.to_string()),
            constants: source.constants.clone(),
            strict: source.strict,
            unchecked: source.unchecked,
            level: source.level.map(|it| it as u8),
            program_words: source.program_words,
            inputs: inputs.iter().map(read).collect::<Result<_>>()?,
            on_model: *backend == Backend::Model,
            on_boards: !backend.is_simulated(),
            seed,
            max_cycles,
        })
    }

    /// What a client makes of the common data.
    pub fn from_bytes(common: &[u8]) -> Result<Self> {
        Ok(postcard::from_bytes(common)?)
    }

    fn source(&self, point: &Point) -> Result<Source> {
        let mut source = Source::new(&self.path);
        (source.text, source.mesh) =
            (Some(self.text.clone()), self.mesh.as_deref().map(str::parse).transpose()?);
        source.constants = [&self.constants[..], point].concat();
        (source.strict, source.unchecked, source.program_words) =
            (self.strict, self.unchecked, self.program_words);
        source.level = self.level.and_then(|it| Level::ALL.get(usize::from(it)).copied());
        Ok(source)
    }

    /// Runs every combination of the axes' values. Each of the `crews` is a farm with its clients' command, and
    /// the first has the server's options. `progress` is given the runs done, and all.
    pub fn run(
        &self,
        axes: &[Axis],
        crews: &[(Farm, Vec<OsString>)],
        mut progress: impl FnMut(usize, usize),
    ) -> Result<Table> {
        ensure!(!axes.is_empty(), "a sweep needs a constant to vary");
        let (first, _) = crews.first().context("a sweep needs a crew")?;
        let runs = axes.iter().fold(1, |runs: usize, axis| runs.saturating_mul(axis.values.len()));
        ensure!(runs <= MAX_RUNS, "a sweep has at most {MAX_RUNS} runs");
        let mut points = vec![Point::new()];
        for Axis { name, values } in axes {
            ensure!(
                points[0].iter().all(|(other, _)| other != name),
                "--over names `{name}` twice"
            );
            let longer = |point: &Point| {
                Vec::from_iter(
                    values.iter().map(|it| [&point[..], &[(name.clone(), it.clone())]].concat()),
                )
            };
            points = points.iter().flat_map(longer).collect();
        }
        // A wrong source or name is better heard of once. With a board, even the mesh is yet to be known.
        if !self.on_boards {
            self.source(&points[0])?.program()?;
        }

        let server = Server::open(first, KIND, postcard::to_stdvec(self)?)?;
        for point in &points {
            server.add(postcard::to_stdvec(point)?)?;
        }
        crews.iter().try_for_each(|(farm, command)| server.hire(farm, command))?;
        let (mut outcomes, mut done) =
            (vec![Err("the sweep has quit before it".to_owned()); runs], 0);
        while let Some(results) = server.results(Duration::from_millis(100))? {
            done += results.len();
            for (task, outcome) in results {
                outcomes[task as usize] =
                    outcome.map(|lines| String::from_utf8_lossy(&lines).into_owned());
            }
            progress(done, runs);
        }
        Ok(Table::new(points, outcomes))
    }

    /// Does one task, on this client's own `board` if it has one.
    pub fn work(&self, task: &[u8], board: Option<&Backend>) -> Outcome {
        let run = || {
            let usual = if self.on_model { Backend::Model } else { Backend::Verilator };
            let mut request = Request::default();
            // There is a client for each core already.
            request
                .model
                .insert(Settings::from_env()?)
                .threads
                .get_or_insert(NonZero::<usize>::MIN);
            let mut run = Job::new(
                &self.source(&postcard::from_bytes(task)?)?,
                board.unwrap_or(&usual),
                request,
            )?
            .load(self.seed)?;
            for (name, file) in &self.inputs {
                let kind = Variable::find(run.machine.program(), name)?.kind();
                run.machine.write(name, &Reader::new(&file[..])?.read(kind)?)?;
            }
            let mut lines = Vec::new();
            run.max_cycles = self.max_cycles;
            run.finish(&mut lines).map(|()| lines.join("\n").into_bytes())
        };
        run().map_err(|error| format!("{error:#}"))
    }
}
