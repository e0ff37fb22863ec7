//! The records of version 0.1.0's journals.
//!
//! There a task was a point, under its number in the sweep, and its result was the text that the run wrote.
//! Every run had the same seed, which was 0 unless given. Nothing was kept of the files that a run read.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use crate::Source;
use anyhow::Result;
use troop_object::{Program, Service};
use troop_runtime::{Written, draws_random};
use troop_tnt::Journal;

use crate::sweep::{
    Axis, KIND, Study, Sweep,
    axis::{Point, points},
    record::Record,
};

/// The records that are sure to be of this job, by the numbers of their runs; and the runs whose records may not be.
pub(super) fn recall(
    path: &Path,
    sweep: &Sweep,
    study: &Study,
    first: &Program,
) -> Result<(HashMap<usize, Record>, HashSet<usize>)> {
    let (seed, mut records) = (sweep.seed.unwrap_or(0), HashMap::new());
    let loads = first.services.iter().any(|it| matches!(it, Service::Load(..)));
    let (reads, mut doubtful) = (loads || !study.includes.is_empty(), HashSet::new());
    let job = postcard::to_stdvec(&(&study.recipe, seed, study.max_cycles))?;
    let journal = Journal::open(path, KIND, &job)?;
    let untyped = points(&Vec::from_iter(sweep.axes.iter().map(Axis::untyped)))?;
    for (run, (task, point)) in untyped.iter().zip(points(&sweep.axes)?).enumerate() {
        let Some(text) = journal.recall(run as u64, &postcard::to_stdvec(task)?) else { continue };
        if reads || !means_the_same(study, &point) {
            doubtful.insert(run);
        } else {
            let mut record =
                Record { seed: draws_random(first).then_some(seed), ..Record::default() };
            String::from_utf8_lossy(&text).lines().for_each(|line| record.take(items(line)));
            records.insert(run, record);
        }
    }
    Ok((records, doubtful))
}

/// That version took a whole number such as 2.0 for an integer, if the constant was declared as one.
fn means_the_same(study: &Study, point: &Point) -> bool {
    let whole = |text: &str| text.parse::<f64>().ok().filter(|it| f64::from(*it as i32) == *it);
    let Ok(now) = study.recipe.source(point) else { return false };
    let mut then = now.clone();
    for (_, text) in &mut then.constants {
        *text = whole(text).map_or(text.clone(), |it| it.to_string());
    }
    let code = |source: &Source| {
        let program = source.program().ok()?.program;
        Some((program.words, program.node_data))
    };
    then.constants == now.constants || code(&now).is_some_and(|now| code(&then) == Some(now))
}

/// The parts of a value that had several are numbered in order.
fn items(line: &str) -> Vec<Written> {
    let (opens, closes) = (['{', '[', '('], ['}', ']', ')']);
    let (mut items, mut depth) = (Vec::new(), 0_usize);
    for word in line.split_whitespace() {
        let number = word.trim_start_matches(opens).trim_end_matches(',').trim_end_matches(closes);
        if number.parse::<f64>().is_err() {
            items.push(Written::Text(word.into()));
            depth = 0;
            continue;
        }
        if depth == 0 {
            items.push(Written::Value(Vec::new()));
        }
        depth += word.matches(opens).count();
        if let Some(Written::Value(parts)) = items.last_mut() {
            let place = if depth == 0 { String::new() } else { format!("[{}]", parts.len()) };
            parts.push((place, number.into()));
        }
        depth = depth.saturating_sub(word.matches(closes).count());
    }
    items
}
