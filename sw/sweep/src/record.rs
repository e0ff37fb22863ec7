//! All that one run has said.

use std::{
    collections::BTreeMap,
    fs::File,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use troop_job::Watcher;
use troop_runtime::{Access, Line, Written};

/// The most numbers and texts of one run.
const MAX_WRITTEN: usize = 10_000_000;

/// The hash of a file's contents, unless it is absent or can be read only once.
pub(crate) type Digest = Option<[u8; blake3::OUT_LEN]>;

pub(crate) fn digest(path: &Path) -> Digest {
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    Some(blake3::Hasher::new().update_reader(file).ok()?.finalize().into())
}

/// The result of a task. Journals keep it in `postcard`'s encoding.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Record {
    /// None if the program draws no random numbers.
    pub seed: Option<u64>,
    /// Each number with its name, as they were written.
    pub numbers: Vec<(String, String)>,
    /// The words that no number follows.
    pub texts: Vec<String>,
    pub warnings: Vec<String>,
    pub failure: Option<String>,
    pub files: Files,
}

/// The files that a run has used.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Files {
    /// What it has included, or loaded without having saved it.
    pub read: BTreeMap<PathBuf, Digest>,
    /// What it has saved, as it has left it.
    pub saved: BTreeMap<PathBuf, Digest>,
}

impl Files {
    pub fn note(&mut self, access: Access, path: &Path) {
        if access == Access::Save {
            self.saved.insert(path.into(), None);
        } else if !self.saved.contains_key(path) {
            self.read.entry(path.into()).or_insert_with(|| digest(path));
        }
    }
}

impl Record {
    /// A value is named by the words before it, back to the last value or colon. If they are no more than
    /// signs, as `+-` is, or none, it is named after the last value that had words.
    pub fn take(&mut self, line: Vec<Written>) {
        let (mut words, mut head, mut count) = (Vec::<String>::new(), "value".to_owned(), 0);
        for item in line {
            let numbers = match item {
                Written::Text(text) => {
                    words.extend(text.split_whitespace().map(Into::into));
                    continue;
                }
                Written::Value(numbers) => numbers,
            };
            let before = std::mem::take(&mut words).join(" ");
            let own =
                before.trim_end_matches([':', '=', ' ']).rsplit(": ").next().unwrap_or_default();
            count += 1;
            let name = if own.contains(char::is_alphanumeric) {
                (head, count) = (own.into(), 1);
                head.clone()
            } else if own.is_empty() {
                format!("{head} {count}")
            } else {
                format!("{head} {own}")
            };
            self.numbers.extend(numbers.into_iter().map(|(place, it)| (name.clone() + &place, it)));
        }
        self.texts.extend((!words.is_empty()).then(|| words.join(" ")));
    }
}

impl Watcher for Record {
    fn line(&mut self, _: String) -> Result<()> {
        Ok(())
    }

    fn items(&mut self, line: &Line) -> Result<()> {
        self.take(line.items());
        if self.numbers.len() + self.texts.len() > MAX_WRITTEN {
            (self.numbers, self.texts) = Default::default();
            bail!("a run of a sweep may write at most {MAX_WRITTEN} numbers and texts");
        }
        Ok(())
    }

    fn warning(&mut self, warning: String) -> Result<()> {
        self.warnings.push(warning);
        Ok(())
    }
}
