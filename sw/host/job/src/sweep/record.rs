//! All that one run has said.

use std::{
    collections::BTreeMap,
    fs::File,
    path::{Path, PathBuf},
};

use crate::Watcher;
use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use troop_fields::is_same_file;
use troop_runtime::{Access, Line, Written};

/// The most numbers and texts of one run.
const MAX_WRITTEN: usize = 10_000_000;

/// The hash of a file's contents, unless it is absent or can be read only once.
pub(super) type Digest = Option<[u8; blake3::OUT_LEN]>;

pub(super) fn digest(path: &Path) -> Digest {
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    Some(blake3::Hasher::new().update_reader(file).ok()?.finalize().into())
}

/// The result of a task. Journals keep it in `postcard`'s encoding.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Record {
    /// None if the program draws no random numbers.
    pub seed: Option<u64>,
    /// In the order in which they were written.
    pub numbers: Vec<Number>,
    /// The words that no number follows.
    pub texts: Vec<String>,
    pub warnings: Vec<String>,
    pub failure: Option<String>,
    pub files: Files,
}

/// A number that a run has written.
#[derive(Serialize, Deserialize)]
pub(super) struct Number {
    /// The words before its name on its line, which tell it from others of that name.
    pub heading: String,
    pub name: String,
    pub text: String,
}

/// The files that a run has used.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Files {
    /// What it has included, or loaded without having saved it.
    pub read: BTreeMap<PathBuf, Digest>,
    /// What it has saved, as it has left it.
    pub saved: BTreeMap<PathBuf, Digest>,
}

impl Files {
    /// Each file as the run has left it: what it has loaded and then replaced counts as saved.
    pub fn left(&self) -> impl Iterator<Item = (&PathBuf, &Digest)> {
        let is_replaced = |path: &Path| {
            self.saved.contains_key(path) || self.saved.keys().any(|it| is_same_file(it, path))
        };
        self.read.iter().filter(move |(path, _)| !is_replaced(path)).chain(&self.saved)
    }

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
        let (mut said, mut heading) = (Vec::<String>::new(), String::new());
        for item in line {
            let numbers = match item {
                Written::Text(text) => {
                    words.extend(text.split_whitespace().map(Into::into));
                    continue;
                }
                Written::Value(numbers) => numbers,
            };
            let before = std::mem::take(&mut words).join(" ");
            let before = before.trim_end_matches([':', '=', ' ']);
            let (prefix, own) = before.rsplit_once(": ").unwrap_or(("", before));
            said.extend((!prefix.is_empty()).then(|| prefix.into()));
            count += 1;
            let name = if own.contains(char::is_alphanumeric) {
                (head, count) = (own.into(), 1);
                heading = said.rsplit(|it| it == own).next().unwrap_or_default().join(" ");
                said.push(head.clone());
                head.clone()
            } else if own.is_empty() {
                format!("{head} {count}")
            } else {
                format!("{head} {own}")
            };
            self.numbers.extend(numbers.into_iter().map(|(place, text)| Number {
                heading: heading.clone(),
                name: name.clone() + &place,
                text,
            }));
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
