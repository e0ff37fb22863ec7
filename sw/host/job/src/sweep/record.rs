//! All that one run has said.

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use troop_runtime::{Line, Written};

use crate::{Watcher, files::Files};

/// The most numbers and texts of one run.
const MAX_WRITTEN: usize = 10_000_000;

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
