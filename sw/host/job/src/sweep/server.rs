//! A sweep as its server sees it.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    ffi::OsString,
    num::NonZero,
    path::PathBuf,
    time::Duration,
};

use anyhow::{Result, ensure};
use troop_object::Program;
use troop_tnt::{Farm, Server};

use super::{
    Axis, KIND, Study, Table,
    axis::{Point, points},
    first_journals,
    journal::Journal,
    record::Record,
    replicas,
    runs::{Runs, refuse_sharing},
    study::Recipe,
};
use crate::{Backend, Job, Paths, Request, Role, Source, Usage, files::digest, fresh_seed};

/// How often the observer is asked.
const TICK: Duration = Duration::from_millis(100);

/// What to run.
pub struct Sweep {
    /// The program.
    pub source: Source,
    /// It runs for every combination of their values.
    pub axes: Vec<Axis>,
    /// It runs so many times for each, and the table has the means.
    pub replicas: Option<NonZero<u32>>,
    /// Where.
    pub backend: Backend,
    /// Variables with their files.
    pub inputs: Vec<(String, PathBuf)>,
    /// Where the caller will put the table and the plot.
    pub outputs: Vec<PathBuf>,
    /// It chooses the seed of each run. Without it there is the journal's, or a fresh one.
    pub seed: Option<u64>,
    /// A run fails if it needs more.
    pub max_cycles: Option<u64>,
}

/// Whoever is told of a sweep while it goes on.
pub trait Observer {
    /// Takes a line for the user.
    fn note(&mut self, line: String);

    /// Is given the runs done and all, a few times a second, and says whether the sweep is to be interrupted.
    fn interrupts(&mut self, done: usize, all: usize) -> Result<bool>;
}

impl Sweep {
    /// The clients run `worker`, with `--board PATH` after it if the sweep is on boards. A sweep that is cut
    /// short still gives a table, of the runs that it has finished.
    pub fn run(
        &self,
        farm: &Farm,
        worker: &[OsString],
        observer: &mut impl Observer,
    ) -> Result<Table> {
        let farms = self.farms(farm, worker)?;
        let farm = farms.first().map_or(farm, |(first, _)| first);
        let points = points(&self.all_axes()?)?;
        let mut given = points.clone();
        let (study, first) = match self.prepare(&points, &given, farm) {
            Err(error) if self.replicas.is_some() && replicas::is_undeclared(&error) => {
                given = replicas::unnumbered(&points);
                let (study, first) = self.prepare(&points, &given, farm)?;
                replicas::doubt(&first).inspect(|it| observer.note(format!("warning: {it}")));
                (study, first)
            }
            prepared => prepared?,
        };
        let (mut older, mut doubtful, mut journal) = (HashMap::new(), HashSet::new(), None);
        if let Some(path) = &farm.journal {
            // Those runs all had one seed.
            if self.replicas.is_none() {
                (older, doubtful) = first_journals::recall(path, self, &study, &first)?;
            }
            journal = Some(Journal::open(path, &study, &first)?);
        }
        let seed = self.seed.or_else(|| journal.as_ref()?.seed()).map_or_else(fresh_seed, Ok)?;
        journal.iter_mut().try_for_each(|journal| journal.keep_seed(seed))?;
        if self.seed.is_none() && troop_runtime::draws_random(&first) && older.is_empty() {
            observer.note(format!("seed {seed}; replay it with --seed {seed}"));
        }

        let mut runs = Runs::new(points, &given, seed, journal)?;
        let (mut left, all) = (runs.recall(older)?, runs.tasks.len());
        // A sweep that is cut short then has about as many replicas of each point.
        left.sort_by_key(|run| run % self.each());
        if runs.done > 0 {
            observer.note(format!("the journal has {} of the {all} runs", runs.done));
        }
        let again = left.iter().filter(|run| doubtful.contains(run)).count();
        if again > 0 {
            observer.note(format!(
                "{again} of the journal's runs are done again: version 0.1.0 kept no checksums of included \
                 and loaded files, and took some reals for integers"
            ));
        }
        if left.is_empty() {
            return Ok(self.summary(runs.table(None)));
        }

        let mut farm = farm.clone();
        farm.journal = None;
        let server = Server::open(&farm, KIND, postcard::to_stdvec(&study)?)?;
        left.iter().try_for_each(|&run| server.add(runs.tasks[run].clone()).map(drop))?;
        farms.iter().try_for_each(|(farm, command)| server.start_clients(farm, command))?;
        let mut cause = None;
        while cause.is_none() {
            let is_interrupted = observer.interrupts(runs.done, all)?;
            let results = server.results(if is_interrupted { Duration::ZERO } else { TICK });
            cause = is_interrupted.then(|| "it was interrupted".to_owned());
            let results = results.unwrap_or_else(|error| {
                cause = Some(error.to_string());
                None
            });
            let Some(results) = results else { break };
            for (task, outcome) in results {
                let run = left[task as usize];
                let record = match outcome {
                    Ok(bytes) => postcard::from_bytes(&bytes)?,
                    Err(why) => Record { failure: Some(why), ..Record::default() },
                };
                runs.take(run, record)?;
                cause = cause.or(runs.keep(run).err().map(|error| error.to_string()));
            }
        }
        Ok(self.summary(runs.table(cause)))
    }

    /// The runs of each point.
    fn each(&self) -> usize {
        self.replicas.map_or(1, |it| it.get() as usize)
    }

    fn summary(&self, runs: Table) -> Table {
        if self.replicas.is_some() { runs.means() } else { runs }
    }

    /// Where clients start, each with its command.
    fn farms(&self, farm: &Farm, worker: &[OsString]) -> Result<Vec<(Farm, Vec<OsString>)>> {
        let Backend::Serial(boards) = &self.backend else {
            return Ok(vec![(farm.clone(), worker.into())]);
        };
        let is_placed = farm.workers.is_some() || farm.hosts.is_some() || farm.launcher.is_some();
        ensure!(!is_placed, Usage("each board has one client, on this host".into()));
        let own = |(at, path): (usize, &PathBuf)| {
            let mut own = farm.clone();
            (own.workers, own.console) = (Some(1), farm.console && at == 0);
            (own, [worker, &["--board".into(), path.into()]].concat())
        };
        Ok(boards.iter().enumerate().map(own).collect())
    }

    /// Finds what is wrong with the source, the inputs or the paths before any run does. Gives the first run's
    /// program too.
    fn prepare(&self, points: &[Point], given: &[Point], farm: &Farm) -> Result<(Study, Program)> {
        let recipe = Recipe::new(self)?;
        let backend = match &self.backend {
            Backend::Serial(boards) => Backend::Serial(boards.iter().take(1).cloned().collect()),
            other => other.clone(),
        };
        // A job holds its board, so none outlasts this.
        let build = |point, with_inputs: bool| -> Result<(Program, Paths)> {
            let mut job = Job::new(&recipe.source(point)?, &backend, Request::default())?;
            with_inputs.then(|| recipe.set_inputs(&mut job)).transpose()?;
            Ok((job.built.program, job.paths))
        };
        let (first, mut paths) = build(&given[0], true)?;
        let inputs = self.inputs.iter().map(|(_, path)| path).chain(&farm.hosts);
        let outputs = self.outputs.iter().chain(&farm.journal);
        paths.add(Role::Input, inputs.clone())?;
        paths.add(Role::Output, outputs.clone())?;
        // The first run's neighbours: its next replica, and the next point.
        let saves = paths.with(Role::Saved).next().is_some();
        for other in
            BTreeSet::from([1, self.each()]).into_iter().filter(|&it| saves && it < points.len())
        {
            let Ok((_, theirs)) = build(&given[other], false) else { continue };
            let is_shared = |path: &&PathBuf| theirs.check(Role::Input, path).is_err();
            let shared = paths.with(Role::Saved).find(is_shared);
            shared.map_or(Ok(()), |path| refuse_sharing(path, &points[0], &points[other]))?;
        }

        let includes = recipe.source(&given[0])?.includes(&first);
        let includes = includes.into_iter().map(|path| (path.clone(), digest(&path))).collect();
        let protected = inputs.chain(outputs).cloned().collect();
        Ok((Study { recipe, max_cycles: self.max_cycles, includes, protected }, first))
    }
}
