//! Saving a run now and then, and taking it up again.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, ensure};
use troop_backend::{Backend, Request};
use troop_bus::Bus;
use troop_fields::is_same_file;
use troop_object::{Program, Service};
use troop_runtime::{Checkpoint, Machine};
use troop_tao::Handover;

use crate::{
    Job, Role, Source, Usage, extension,
    files::Files,
    label::Label,
    paths::spelt,
    source::{Built, Kind},
};

/// Unless told otherwise, a run is saved after a quarter of its age, within these bounds.
const SOONEST: Duration = Duration::from_secs(1);
const LATEST: Duration = Duration::from_secs(60);
/// In any case it works this many times as long as the last saving took.
const THRIFT: u32 = 20;

pub(crate) struct Checkpointer {
    pub path: PathBuf,
    label: Label,
    /// Whether the file is of this run.
    is_own: bool,
    every: Option<Duration>,
    begun: Instant,
    saved: Instant,
    took: Duration,
}

/// The checkpoint that a job goes on from.
pub(crate) struct Resumed {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub label: Label,
    /// What could not be checked.
    pub warnings: Vec<String>,
    /// What the job's program takes from the checkpoint's, if it is an extension of that.
    pub handover: Option<Handover>,
}

impl Resumed {
    /// The machine that goes on with `program`, from the `seed` of its label.
    pub fn machine(
        &self,
        program: Program,
        seed: u64,
        station: impl Fn(&Program) -> Result<Box<dyn Bus>>,
    ) -> Result<Machine<Box<dyn Bus>>> {
        let checkpoint = Checkpoint::from_bytes(&self.bytes)?;
        let mut earlier = Machine::restore(station(checkpoint.program())?, checkpoint)?;
        earlier.provenances = self.label.provenances();
        let Some(handover) = &self.handover else { return Ok(earlier) };
        let mut machine = Machine::load(station(&program)?, program, seed)?;
        extension::hand_over(handover, &mut earlier, &mut machine).map(|()| machine)
    }
}

fn check_vacant(path: &Path) -> Result<()> {
    let (is_taken, shown) = (fs::metadata(path).is_ok_and(|it| it.len() > 0), path.display());
    ensure!(
        !is_taken,
        "{shown} exists: go on from it by adding --resume {shown}, or remove it, or save to another file"
    );
    Ok(())
}

impl Checkpointer {
    /// The run that `label` describes starts now.
    pub fn start(self, label: Label) -> Self {
        let now = Instant::now();
        Self { label, begun: now, saved: now, ..self }
    }

    pub fn is_due(&self) -> bool {
        let usual =
            || ((self.saved - self.begun) / 4).clamp(SOONEST, LATEST).max(self.took * THRIFT);
        self.saved.elapsed() >= self.every.unwrap_or_else(usual)
    }

    pub fn save(&mut self, machine: &mut Machine<impl Bus>, files: &Files) -> Result<()> {
        self.label.note(&files.read, &machine.provenances);
        let (start, bytes) = (Instant::now(), machine.checkpoint(&self.label.to_string())?);
        // Another run may have started at the same time, with the same name.
        let written = if self.is_own { Ok(()) } else { check_vacant(&self.path) }
            .and_then(|()| Ok(troop_fields::write_atomically(&self.path, &bytes)?));
        (self.saved, self.took) = (Instant::now(), start.elapsed());
        self.is_own |= written.is_ok();
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }
}

fn need_model(backend: &Backend) -> Result<()> {
    ensure!(*backend == Backend::Model, Usage("checkpoints need --on model".into()));
    Ok(())
}

impl Job {
    /// Takes up a checkpoint of `source`, which may be the checkpoint itself. It goes on with the compiled
    /// program that it holds. The mesh and the compiler's options may be left out, but must not differ. Only
    /// a run that has ended takes other constants, which make it longer.
    pub fn resume(
        source: &Source,
        path: &Path,
        backend: &Backend,
        request: Request,
    ) -> Result<Self> {
        need_model(backend)?;
        let shown = path.display();
        let bytes = fs::read(path).with_context(|| format!("cannot read {shown}"))?;
        let checkpoint = Checkpoint::from_bytes(&bytes).with_context(|| shown.to_string())?;
        let mut label: Label = checkpoint.label().parse().with_context(|| shown.to_string())?;
        let (program, mut source) = (checkpoint.program().clone(), source.clone());
        let mut read = BTreeSet::new();
        if !is_same_file(&source.path, path) {
            let is_text = !matches!(source.kind(), Kind::Built(_));
            source.text = is_text.then(|| source.read()).transpose()?;
            label.check_files(&source).and_then(|()| label.check_loads(&program)).map_err(|why| {
                anyhow!("{shown} {why:#}; `troop run {shown} --on model` goes on with the program that it holds")
            })?;
            read.extend(source.includes(&program).iter().map(|it| it.display().to_string()));
            read.extend(program.services.iter().filter_map(|service| match service {
                Service::Load(_, name) => Some(spelt(name, "*")),
                _ => None,
            }));
        }
        let grows = checkpoint.has_ended() && label.has_other_constants(&source);
        let mut compared = source.clone();
        compared.constants.retain(|_| !grows);
        label.check_options(&compared, &program).map_err(|why| {
            match label.has_other_constants(&compared) {
                true => anyhow!(
                    "{shown} {why}; it has to end before other constants can take it further"
                ),
                false => anyhow!("{shown} {why}"),
            }
        })?;
        let unknown = read.iter().filter(|_| label.rest.is_none()).map(|file| {
            format!("{shown} goes on with what it had read of {file}; version 0.1.0 kept no checksum of it")
        });
        let mut warnings = Vec::from_iter(unknown);
        let (built, handover) = if grows {
            ensure!(
                !source.is_checkpoint(),
                Usage(format!(
                    "other constants need the source: name that, and add --resume {shown}"
                ))
            );
            let (built, handover) = extension::compile(&source, &mut label, &program)?;
            (built, Some(handover))
        } else {
            warnings.extend(checkpoint.has_ended().then(|| {
                format!("{shown} is of a run that has ended; to take it further, raise its number of passes with --set")
            }));
            (Built::plain(program), None)
        };
        // Its lines are shown only if they are known to be the same.
        source.text.take_if(|_| label.rest.is_none());

        let mut job = Self::of(built, source, backend, request)?;
        job.paths.add(Role::Input, [path])?;
        job.paths.add(Role::Input, label.includes(&job.source).into_iter().map(|it| it.0))?;
        job.resumed = Some(Resumed { path: path.into(), bytes, label, warnings, handover });
        Ok(job)
    }

    /// Has the run saved at intervals, when it is cut short, and at its end. It needs the model. The only file that it
    /// replaces is the checkpoint that it goes on from.
    pub fn keep_checkpoints(&mut self, path: PathBuf, every: Option<Duration>) -> Result<()> {
        need_model(&self.backend)?;
        let is_own = self.resumed.as_ref().is_some_and(|it| is_same_file(&it.path, &path));
        if is_own {
            troop_fields::check_writable(&path)
                .with_context(|| format!("cannot write {}", path.display()))?;
        } else {
            self.paths.add(Role::Output, [&path])?;
            check_vacant(&path)?;
        }
        let (label, now, took) = (Label::default(), Instant::now(), Duration::ZERO);
        self.hashes_files = true;
        self.checkpointer =
            Some(Checkpointer { path, label, is_own, every, begun: now, saved: now, took });
        Ok(())
    }
}
