//! Saving a run now and then, and taking it up again.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use troop_backend::{Backend, Request};
use troop_bus::Bus;
use troop_runtime::{Checkpoint, Machine};

use crate::{Run, Source, job::simulated, source::Kind};

/// Unless told otherwise, a run is saved after a quarter of its age, within these bounds.
const SOONEST: Duration = Duration::from_secs(1);
const LATEST: Duration = Duration::from_secs(60);
/// In any case it works this many times as long as the last saving took.
const THRIFT: u32 = 20;

pub(crate) struct Keeper {
    pub path: PathBuf,
    label: String,
    every: Option<Duration>,
    begun: Instant,
    saved: Instant,
    took: Duration,
}

/// A line for the file, and one for what the compiler is asked.
fn label(source: &Source) -> Result<String> {
    let bytes = if let Kind::Built(_) = source.kind() {
        source.bytes()?
    } else {
        source.read()?.into_bytes()
    };
    let constants: BTreeMap<_, _> =
        source.constants.iter().map(|(name, to)| (name.trim().to_lowercase(), to.trim())).collect();
    let mut options: Vec<_> =
        constants.iter().map(|(name, value)| format!("--set {name}={value}")).collect();
    options.extend(source.strict.then(|| "--strict".into()));
    options.extend(source.unchecked.then(|| "--unchecked".into()));
    options.extend(source.level.map(|level| format!("-O{}", level as u8)));
    Ok(format!("{:08x}\n{}", crc32fast::hash(&bytes), options.join(" ")))
}

impl Keeper {
    pub fn is_due(&self) -> bool {
        let usual =
            || ((self.saved - self.begun) / 4).clamp(SOONEST, LATEST).max(self.took * THRIFT);
        self.saved.elapsed() >= self.every.unwrap_or_else(usual)
    }

    pub fn save(&mut self, machine: &mut Machine<impl Bus>) -> Result<()> {
        let start = Instant::now();
        let written = troop_fields::write_atomically(&self.path, &machine.checkpoint(&self.label)?);
        (self.saved, self.took) = (Instant::now(), start.elapsed());
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }
}

impl Run {
    /// Takes up a checkpoint of `source` on the model. The mesh and the compiler's options may be left out, but
    /// must not differ.
    pub fn resume(source: &Source, path: &Path, request: Request) -> Result<Self> {
        let shown = path.display();
        let bytes = fs::read(path).with_context(|| format!("cannot read {shown}"))?;
        let checkpoint = Checkpoint::from_bytes(&bytes).with_context(|| shown.to_string())?;
        let (theirs, ours, mesh) =
            (checkpoint.label().to_owned(), label(source)?, checkpoint.program().mesh);
        let [(file, options), own] =
            [&theirs, &ours].map(|label| label.split_once('\n').unwrap_or_default());
        ensure!(
            file == own.0,
            "{shown} is of another program, or {} has changed",
            source.path.display()
        );
        let is_same =
            source.mesh.is_none_or(|it| it == mesh) && (!source.has_options() || options == own.1);
        ensure!(is_same, "{shown} is of a run with other options: --mesh {mesh} {options}");

        let station = simulated(checkpoint.program(), &Backend::Model, request)?;
        let is_text = !matches!(source.kind(), Kind::Built(_));
        let source = Source { text: is_text.then(|| source.read()).transpose()?, ..source.clone() };
        let machine = Machine::restore(station, checkpoint)?;
        Ok(Self { label: Some(theirs), ..Self::new(machine, source, Backend::Model) })
    }

    /// Has [`finish`](Self::finish) save the run at intervals, and when it is cut short. It needs the model.
    pub fn keep_checkpoints(&mut self, path: PathBuf, every: Option<Duration>) -> Result<()> {
        let (label, now) =
            (self.label.clone().map_or_else(|| label(&self.source), Ok)?, Instant::now());
        self.keeper =
            Some(Keeper { path, label, every, begun: now, saved: now, took: Duration::ZERO });
        Ok(())
    }
}
