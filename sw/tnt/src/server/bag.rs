//! The tasks, and which of them are waiting.
//!
//! Nobody knows which task of a bag has killed its client. All of them become *suspects*, which go out
//! alone; a suspect that keeps killing is then given up.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use serde_bytes::ByteBuf;

use crate::{
    Outcome, TaskId,
    wire::{BAG_BYTES, Tasks},
};

/// How many clients a task may take with it, while it is the only one that they have.
const MAX_DEATHS: u32 = 4;

/// Where a task is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// In the bag.
    Waiting,
    /// With a client.
    Running,
    /// It has a result or an error.
    Done,
}

struct Task {
    data: Vec<u8>,
    is_suspect: bool,
    deaths: u32,
}

#[derive(Default)]
pub struct Bag {
    /// Those that are waiting or running.
    tasks: HashMap<TaskId, Task>,
    waiting: BTreeSet<TaskId>,
    removed: HashSet<TaskId>,
    /// What the application has yet to take.
    pub results: VecDeque<(TaskId, Outcome)>,
    pub added: u64,
}

impl Bag {
    pub fn add(&mut self, data: Vec<u8>) -> TaskId {
        self.tasks.insert(self.added, Task { data, is_suspect: false, deaths: 0 });
        self.waiting.insert(self.added);
        self.added += 1;
        self.added - 1
    }

    pub fn remove(&mut self, id: TaskId) -> bool {
        self.waiting.remove(&id) && self.tasks.remove(&id).is_some() && self.removed.insert(id)
    }

    pub fn find(&self, id: TaskId) -> Option<Status> {
        match (self.waiting.contains(&id), self.tasks.contains_key(&id)) {
            (true, _) => Some(Status::Waiting),
            (_, true) => Some(Status::Running),
            _ => (id < self.added && !self.removed.contains(&id)).then_some(Status::Done),
        }
    }

    /// How many are waiting, running and done.
    pub fn counts(&self) -> [usize; 3] {
        let done = self.added as usize - self.removed.len() - self.tasks.len();
        [self.waiting.len(), self.tasks.len() - self.waiting.len(), done]
    }

    /// The oldest tasks, which are then running.
    pub fn take(&mut self, most: usize) -> Tasks {
        let (mut taken, mut bytes) = (Tasks::new(), 0);
        while let Some(&id) =
            self.waiting.first().filter(|_| taken.len() < most && bytes < BAG_BYTES)
        {
            let task = &self.tasks[&id];
            if task.is_suspect && !taken.is_empty() {
                break;
            }
            bytes += if task.is_suspect { BAG_BYTES } else { task.data.len() };
            taken.push((id, ByteBuf::from(task.data.clone())));
            self.waiting.remove(&id);
        }
        taken
    }

    pub fn put_back(&mut self, id: TaskId) {
        self.waiting.insert(id);
    }

    pub fn data(&self, id: TaskId) -> &[u8] {
        &self.tasks[&id].data
    }

    pub fn finish(&mut self, id: TaskId, outcome: Outcome) {
        self.waiting.remove(&id);
        self.tasks.remove(&id);
        self.results.push_back((id, outcome));
    }

    /// Takes back the tasks of a client that is lost in the way that `fate` says.
    pub fn reclaim(&mut self, held: &BTreeSet<TaskId>, fate: &str) {
        for &id in held {
            let Some(task) = self.tasks.get_mut(&id) else { continue };
            (task.is_suspect, task.deaths) = (true, task.deaths + u32::from(held.len() == 1));
            match task.deaths {
                MAX_DEATHS => self.finish(
                    id,
                    Err(format!(
                        "{MAX_DEATHS} clients were lost while they ran it; the last {fate}"
                    )),
                ),
                _ => self.put_back(id),
            }
        }
    }
}
