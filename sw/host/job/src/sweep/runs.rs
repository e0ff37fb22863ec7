//! The runs of a sweep, and those of their records that have come.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use crate::seed::SEED_BITS;
use anyhow::{Result, bail};

use crate::sweep::{
    Table,
    axis::{Point, show},
    journal::Journal,
    record::Record,
    replicas::REPLICA,
};

pub(super) struct Runs {
    pub tasks: Vec<Vec<u8>>,
    pub done: usize,
    points: Vec<Point>,
    records: Vec<Option<Record>>,
    journal: Option<Journal>,
    /// For each file, the first run that has used it, and whether that has saved it.
    users: HashMap<PathBuf, (usize, bool)>,
}

/// Each point's seed follows from the sweep's and from its own constants, so it stays the same in a longer sweep.
/// That holds for a point's repeats too, which is what replicas are.
fn tasks(points: &[Point], seed: u64) -> Result<Vec<Vec<u8>>> {
    let mut repeats = HashMap::<_, u32>::new();
    let task = |point| {
        let repeat = *repeats.entry(point).and_modify(|it| *it += 1).or_default();
        let hash = blake3::hash(&postcard::to_stdvec(&(seed, point, repeat))?);
        let own = u64::from_le_bytes(hash.as_bytes().as_chunks().0[0]) >> (u64::BITS - SEED_BITS);
        Ok(postcard::to_stdvec(&(point, own))?)
    };
    points.iter().map(task).collect()
}

pub(super) fn refuse_sharing(path: &Path, one: &Point, other: &Point) -> Result<()> {
    let mut differences = one.iter().zip(other).filter(|(a, b)| a != b);
    let (how, name) = match differences.next() {
        Some(((name, _), _)) if name == REPLICA => ("`constant replica = 1`", REPLICA),
        _ => ("a swept integer", "n"),
    };
    bail!(
        "the runs with {} and {} both use {}, which is saved to; give each a file of its own, with {how} \
         in the name, as in `save u to \"u\", {name}, \".npy\"`",
        show(one),
        show(other),
        path.display()
    )
}

impl Runs {
    /// Each run is known by one of the `points`, and is compiled with the constants that are `given` for it.
    pub fn new(
        points: Vec<Point>,
        given: &[Point],
        seed: u64,
        journal: Option<Journal>,
    ) -> Result<Self> {
        let (tasks, records) = (tasks(given, seed)?, points.iter().map(|_| None).collect());
        Ok(Self { tasks, done: 0, points, records, journal, users: HashMap::new() })
    }

    /// Takes the journal's records, or else the `older` ones. Gives the runs that have neither.
    pub fn recall(&mut self, mut older: HashMap<usize, Record>) -> Result<Vec<usize>> {
        let mut left = Vec::new();
        for run in 0..self.tasks.len() {
            let kept = self.journal.as_mut().and_then(|it| it.recall(&self.tasks[run]));
            match kept.or_else(|| older.remove(&run)) {
                Some(record) => self.take(run, record)?,
                None => left.push(run),
            }
        }
        Ok(left)
    }

    /// Refuses a record if its run and another may have seen each other's files.
    pub fn take(&mut self, run: usize, record: Record) -> Result<()> {
        let saved = record.files.saved.keys().map(|path| (path, true));
        for (path, saves) in saved.chain(record.files.read.keys().map(|path| (path, false))) {
            let file = troop_fields::destination(path).unwrap_or_else(|_| path.clone());
            let (first, has_saved) = *self.users.entry(file).or_insert((run, saves));
            if first != run && (saves || has_saved) && troop_fields::can_be_replaced(path) {
                self.journal.iter_mut().try_for_each(|it| it.keep(&self.tasks[first], &[]))?;
                return refuse_sharing(path, &self.points[first], &self.points[run]);
            }
        }
        (self.records[run], self.done) = (Some(record), self.done + 1);
        Ok(())
    }

    /// Puts a run that has ended well in the journal.
    pub fn keep(&mut self, run: usize) -> Result<()> {
        match (&mut self.journal, &self.records[run]) {
            (Some(journal), Some(record @ Record { failure: None, .. })) => {
                journal.keep(&self.tasks[run], &postcard::to_stdvec(record)?)
            }
            _ => Ok(()),
        }
    }

    pub fn table(self, cause: Option<String>) -> Table {
        Table::new(self.points, self.records, cause)
    }
}
