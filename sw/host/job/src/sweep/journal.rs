//! A sweep's journal, which gives a record back only if every file that its run has read or saved is as that left it.
//!
//! It is [TNT's](troop_tnt::Journal). Its tasks all have the number 0, so a run keeps its record wherever it
//! stands in the sweep, and the empty task has the sweep's seed as its result.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use anyhow::Result;
use troop_object::Program;

use super::{Study, record::Record};
use crate::files::{Digest, digest};

const KIND: &str = "sweep 3";

pub(super) struct Journal {
    file: troop_tnt::Journal,
    /// The files as they are.
    digests: HashMap<PathBuf, Digest>,
}

impl Journal {
    /// `first` is the program of the first run; on boards, nothing else tells the mesh.
    pub fn open(path: &Path, study: &Study, first: &Program) -> Result<Self> {
        let board = study.recipe.on_boards.then(|| first.mesh.extents());
        let job = postcard::to_stdvec(&(&study.recipe, study.max_cycles, board))?;
        Ok(Self { file: troop_tnt::Journal::open(path, KIND, &job)?, digests: HashMap::new() })
    }

    pub fn seed(&self) -> Option<u64> {
        postcard::from_bytes(&self.file.recall(0, &[])?).ok()
    }

    pub fn keep_seed(&mut self, seed: u64) -> Result<()> {
        Ok(self.file.record(0, &[], &postcard::to_stdvec(&seed)?)?)
    }

    pub fn recall(&mut self, task: &[u8]) -> Option<Record> {
        let record: Record = postcard::from_bytes(&self.file.recall(0, task)?).ok()?;
        let is_unchanged = record.files.read.values().all(Option::is_some)
            && record.files.left().all(|(path, then)| {
                then == self.digests.entry(path.clone()).or_insert_with(|| digest(path))
            });
        is_unchanged.then_some(record)
    }

    /// An empty record makes it forget the task.
    pub fn keep(&mut self, task: &[u8], record: &[u8]) -> Result<()> {
        Ok(self.file.record(0, task, record)?)
    }
}
