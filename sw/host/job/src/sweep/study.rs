//! A sweep as its clients see it. A task is a value for each axis and a seed, and its result is a [`Record`].

use std::{collections::BTreeMap, fs, num::NonZero, path::PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use troop_backend::Settings;
use troop_runtime::Written;
use troop_tnt::Outcome;

use super::{Sweep, axis::Point, record::Record};
use crate::{
    Backend, Job, Request, Role, Source,
    files::{Digest, digest},
    source::{Kind, Level},
};

/// The [kind](troop_tnt::Server::open) of these jobs.
pub const KIND: &str = "sweep";

/// The source, the options and the inputs. A journal's keys are made of its encoding.
#[derive(Serialize, Deserialize)]
pub(super) struct Recipe {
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
    pub on_boards: bool,
}

/// The common data. With it a client needs no files but those that the program includes or loads.
#[derive(Serialize, Deserialize)]
pub struct Study {
    pub(super) recipe: Recipe,
    pub(super) max_cycles: Option<u64>,
    /// What the first run includes, as the server has found it.
    pub(super) includes: BTreeMap<PathBuf, Digest>,
    /// The sweep's other files, which no run may replace.
    pub(super) protected: Vec<PathBuf>,
}

impl Recipe {
    pub fn new(Sweep { source, inputs, backend, .. }: &Sweep) -> Result<Self> {
        ensure!(
            source.kind() == Kind::Tao,
            "a sweep compiles for each value, and so needs a TAO source"
        );
        ensure!(!matches!(backend, Backend::VerilatorBoard(_)), troop_backend::Error::OneStation);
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
        })
    }

    pub fn source(&self, point: &Point) -> Result<Source> {
        let mut source = Source::new(&self.path);
        (source.text, source.mesh) =
            (Some(self.text.clone()), self.mesh.as_deref().map(str::parse).transpose()?);
        source.constants = [&self.constants[..], point].concat();
        (source.strict, source.unchecked, source.program_words) =
            (self.strict, self.unchecked, self.program_words);
        source.exchanged = Some(self.inputs.iter().map(|(name, _)| name.clone()).collect());
        source.level = self.level.and_then(|it| Level::ALL.get(usize::from(it)).copied());
        Ok(source)
    }

    pub fn set_inputs(&self, job: &mut Job) -> Result<()> {
        self.inputs.iter().try_for_each(|(name, file)| {
            job.set_from_bytes(name, file).with_context(|| format!("the input `{name}`"))
        })
    }
}

impl Study {
    /// What a client makes of the common data.
    pub fn from_bytes(common: &[u8]) -> Result<Self> {
        Ok(postcard::from_bytes(common)?)
    }

    /// Does one task, on this client's own `board` if it has one.
    pub fn work(&self, task: &[u8], board: Option<&Backend>) -> Outcome {
        let mut record = Record::default();
        record.failure = self.run(task, board, &mut record).err().map(|error| format!("{error:#}"));
        postcard::to_stdvec(&record).map_err(|error| error.to_string())
    }

    fn run(&self, task: &[u8], board: Option<&Backend>, record: &mut Record) -> Result<()> {
        let (point, seed): (Point, u64) = postcard::from_bytes(task)?;
        let Recipe { on_model, on_boards, .. } = self.recipe;
        ensure!(
            on_boards == board.is_some(),
            "a client takes --board just if the sweep is on boards"
        );
        let usual = if on_model { Backend::Model } else { Backend::Verilator };
        let mut request = Request::default();
        // There is a client for each core already.
        request.model.insert(Settings::from_env()?).threads.get_or_insert(NonZero::<usize>::MIN);
        let source = self.recipe.source(&point)?;
        let mut job = Job::new(&source, board.unwrap_or(&usual), request)?;

        job.built.printed.lines().for_each(|line| record.take(vec![Written::Text(line.into())]));
        record.warnings.extend(job.built.warnings.iter().map(|warning| match &warning.location {
            Some(at) => format!("{}:{}:{}: {}", at.file, at.line, at.column, warning.message),
            None => warning.message.clone(),
        }));
        for path in source.includes(&job.built.program) {
            let found = digest(&path);
            ensure!(
                self.includes.get(&path).is_none_or(|&first| first == found),
                "{} is not as it was when the sweep began",
                path.display()
            );
            record.files.read.insert(path, found);
        }
        job.paths.add(Role::Input, &self.protected)?;
        self.recipe.set_inputs(&mut job)?;

        job.hashes_files = true;
        let mut run = job.load(seed)?;
        *run.files.lock() = std::mem::take(&mut record.files);
        (record.seed, run.max_cycles) = (run.seed(), self.max_cycles);
        let ending = run.finish(record);
        record.files = std::mem::take(&mut run.files.lock());
        record.files.saved.iter_mut().for_each(|(path, left)| *left = digest(path));
        ending
    }
}
