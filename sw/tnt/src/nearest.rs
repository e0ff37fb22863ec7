//! The paper's test problem: the M nearest neighbours of each of N points in D dimensions.
//!
//! Every distance is worked out, which suits any function. A task is a range of points, as two little-endian
//! words. Its result is their neighbours' numbers as such words, and then the distances as doubles.

use std::{ffi::OsString, ops::Range, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Error, Farm, Outcome, Result, Server};

/// The [kind](Server::open) of these jobs.
pub const KIND: &str = "nearest";
/// The points whose distances are worked out together.
const BLOCK: usize = 256;
/// About the coordinates that a task looks at, and the most neighbours that it finds.
const TASK_WORK: usize = 1 << 23;
const TASK_NEIGHBOURS: usize = 1 << 16;
/// Coordinates of these sizes have differences whose squares neither overflow nor underflow.
const PLAIN: Range<f64> = 1e-130..1e140;

/// A built-in distance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Metric {
    /// The root of the sum of the squares of the differences.
    #[default]
    Euclidean,
    /// The sum of their sizes.
    Manhattan,
    /// The largest of them.
    Chebyshev,
}

impl FromStr for Metric {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = [Self::Euclidean, Self::Manhattan, Self::Chebyshev]
            .into_iter()
            .find(|it| format!("{it:?}").eq_ignore_ascii_case(text));
        found.ok_or(Error::Input("the distances are euclidean, manhattan and chebyshev".into()))
    }
}

/// The common data.
#[derive(Serialize, Deserialize)]
pub struct Problem {
    /// For each dimension, all points' coordinates.
    columns: Vec<Vec<f64>>,
    m: usize,
    metric: Metric,
    /// What to add to each coordinate. They are there, and follow the rest, only if the plain sums will not do.
    #[serde(skip)]
    rests: Vec<Vec<f64>>,
}

/// The nearest of the candidates so far, among at most twice as many.
struct Nearest {
    m: usize,
    kept: Vec<(f64, u32)>,
    /// None that is further can be among them.
    bound: f64,
}

impl Nearest {
    fn new(m: usize) -> Self {
        Self { m, kept: Vec::with_capacity(2 * m + BLOCK), bound: f64::INFINITY }
    }

    fn offer(&mut self, distances: &[f64], first: usize, own: usize) {
        for (start, some) in (first..).step_by(16).zip(distances.chunks(16)) {
            if some.iter().fold(false, |any, &it| any | (it <= self.bound)) {
                let near =
                    (start..).zip(some).filter(|&(point, &it)| it <= self.bound && point != own);
                self.kept.extend(near.map(|(point, &it)| (it, point as u32)));
            }
        }
        if self.kept.len() >= 2 * self.m {
            // A later point loses a tie.
            self.bound = self.kept.select_nth_unstable_by(self.m - 1, order).1.0.next_down();
            self.kept.truncate(self.m);
        }
    }

    fn finish(mut self) -> Vec<(f64, u32)> {
        self.kept.sort_unstable_by(order);
        self.kept.truncate(self.m);
        self.kept
    }
}

fn order(a: &(f64, u32), b: &(f64, u32)) -> std::cmp::Ordering {
    a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
}

/// Refuses an `m` that `n` points cannot give.
pub fn check(n: usize, m: usize) -> Result<()> {
    if (1..n).contains(&m) && u32::try_from(n).is_ok() {
        return Ok(());
    }
    Err(Error::Input(format!(
        "each of {n} points has from 1 to {} neighbours, not {m}",
        n.saturating_sub(1)
    )))
}

/// The `m` nearest of `n` points to `point`, by any `distance` between two numbers of points: nearest first,
/// and the lower number first in a tie. A NaN counts as infinite.
pub fn neighbours(
    point: usize,
    n: usize,
    m: usize,
    mut distance: impl FnMut(usize, usize) -> f64,
) -> Vec<(f64, u32)> {
    let mut nearest = Nearest::new(m.max(1));
    (0..n).for_each(|other| {
        nearest.offer(&[distance(point, other).min(f64::INFINITY)], other, point)
    });
    nearest.finish()
}

fn columns(points: &[f64], dimensions: usize) -> Vec<Vec<f64>> {
    let column = |axis| points.iter().copied().skip(axis).step_by(dimensions).collect();
    (0..dimensions).map(column).collect()
}

impl Problem {
    /// `points` has the coordinates of one point after those of another.
    pub fn new(points: &[f64], dimensions: usize, m: usize, metric: Metric) -> Result<Self> {
        if dimensions == 0 || !points.len().is_multiple_of(dimensions) {
            return Err(Error::Input(
                "each point needs the same number of coordinates, and at least one".into(),
            ));
        }
        if let Some(at) = points.iter().position(|it| !it.is_finite()) {
            return Err(Error::Input(format!(
                "point {} has the coordinate {}",
                at / dimensions,
                points[at]
            )));
        }
        check(points.len() / dimensions, m)?;
        let is_plain = metric != Metric::Euclidean
            || points.iter().all(|it| *it == 0.0 || PLAIN.contains(&it.abs()));
        let problem = Self { columns: columns(points, dimensions), m, metric, rests: Vec::new() };
        if is_plain { Ok(problem) } else { problem.with_rests(&vec![0.0; points.len()]) }
    }

    /// For coordinates that no double holds, such as integers past 2⁵³: adds one of `rests` to each.
    pub fn with_rests(self, rests: &[f64]) -> Result<Self> {
        if rests.len() != self.points() * self.columns.len()
            || !rests.iter().all(|it| it.is_finite())
        {
            return Err(Error::Input("each coordinate needs one finite rest".into()));
        }
        Ok(Self { rests: columns(rests, self.columns.len()), ..self })
    }

    /// The common data.
    pub fn to_bytes(&self) -> Vec<u8> {
        let bytes = match self.rests[..] {
            [] => postcard::to_stdvec(self),
            _ => postcard::to_stdvec(&(self, &self.rests)),
        };
        bytes.expect("a vector takes any length")
    }

    /// What a client makes of the common data.
    pub fn from_bytes(common: &[u8]) -> Result<Self> {
        let is_sound = |it: &Self| {
            !it.columns.is_empty()
                && [0, it.columns.len()].contains(&it.rests.len())
                && it.columns.iter().chain(&it.rests).all(|column| column.len() == it.points())
        };
        let problem = postcard::take_from_bytes(common)
            .and_then(|(problem, more): (Self, _)| match more {
                [] => Ok(problem),
                _ => postcard::from_bytes(more).map(|rests| Self { rests, ..problem }),
            })
            .ok()
            .filter(is_sound)
            .ok_or(Error::Input("these are no points".into()))?;
        check(problem.points(), problem.m).map(|()| problem)
    }

    /// N.
    pub fn points(&self) -> usize {
        self.columns[0].len()
    }

    /// Fills `indices` and `distances`, each of N × M, with the clients of `farm` running `command`. `watch`
    /// is given the points done a few times a second, and may end the job with an error.
    ///
    /// # Panics
    ///
    /// If either slice has another length.
    pub fn solve<E: From<Error>>(
        &self,
        farm: &Farm,
        command: &[OsString],
        (indices, distances): (&mut [i64], &mut [f64]),
        mut watch: impl FnMut(usize) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let (n, m) = (self.points(), self.m);
        assert!(indices.len() == n * m && distances.len() == n * m);
        let server = Server::open(farm, KIND, self.to_bytes())?;
        let rows = (TASK_WORK / (n * self.columns.len())).min(TASK_NEIGHBOURS / m).max(1);
        let range = |task: usize| task * rows..n.min((task + 1) * rows);
        for Range { start, end } in (0..n.div_ceil(rows)).map(range) {
            server.add([start as u32, end as u32].map(u32::to_le_bytes).concat())?;
        }
        server.start_clients(farm, command)?;

        let mut done = 0;
        while let Some(results) = server.results(std::time::Duration::from_millis(100))? {
            for (task, outcome) in results {
                let Range { start, end } = range(task as usize);
                let failed = |why: &str| {
                    Error::Clients(format!("points {start} to {} have failed: {why}", end - 1))
                };
                let (result, cells) = (outcome.map_err(|why| failed(&why))?, start * m..end * m);
                let parts =
                    (result.len() == 12 * cells.len()).then(|| result.split_at(4 * cells.len()));
                let (numbers, lengths) =
                    parts.ok_or_else(|| failed("the result has the wrong size"))?;
                indices[cells.clone()]
                    .iter_mut()
                    .zip(numbers.as_chunks().0)
                    .for_each(|(to, &it)| *to = u32::from_le_bytes(it).into());
                distances[cells]
                    .iter_mut()
                    .zip(lengths.as_chunks().0)
                    .for_each(|(to, &it)| *to = f64::from_le_bytes(it));
                done += end - start;
            }
            watch(done)?;
        }
        if done < n {
            return Err(
                Error::Clients(format!("the job has quit after {done} of {n} points")).into()
            );
        }
        distances.iter().position(|it| it.is_infinite()).map_or(Ok(()), |at| {
            let why = "than a double can hold; scale the points down";
            Err(Error::Input(format!("point {} is further from a neighbour {why}", at / m)).into())
        })
    }

    /// Does one task.
    pub fn work(&self, task: &[u8]) -> Outcome {
        let rows = match task.as_chunks().0 {
            &[start, end] if u32::from_le_bytes(end) as usize <= self.points() => {
                u32::from_le_bytes(start)..u32::from_le_bytes(end)
            }
            _ => return Err("this is no range of points".into()),
        };
        let of = |point| match self.metric {
            _ if !self.rests.is_empty() => {
                neighbours(point, self.points(), self.m, |a, b| self.distance(a, b))
            }
            Metric::Euclidean => self.search(point, |sum, apart| sum + apart * apart, f64::sqrt),
            Metric::Manhattan => self.search(point, |sum, apart| sum + apart.abs(), |it| it),
            Metric::Chebyshev => self.search(point, |most, apart| most.max(apart.abs()), |it| it),
        };
        let found: Vec<_> = rows.flat_map(|point| of(point as usize)).collect();
        let numbers = found.iter().flat_map(|it| it.1.to_le_bytes());
        Ok(numbers.chain(found.iter().flat_map(|it| it.0.to_le_bytes())).collect())
    }

    /// Slower than [`search`](Self::search), and right for any coordinates.
    fn distance(&self, a: usize, b: usize) -> f64 {
        let axes = self.columns.iter().zip(&self.rests);
        let apart =
            axes.map(|(column, rests)| (column[a] - column[b] + (rests[a] - rests[b])).abs());
        match self.metric {
            Metric::Euclidean => match apart.clone().map(|it| it * it).sum::<f64>().sqrt() {
                plain if PLAIN.contains(&plain) => plain,
                _ => apart.fold(0.0, f64::hypot),
            },
            Metric::Manhattan => apart.sum(),
            Metric::Chebyshev => apart.fold(0.0, f64::max),
        }
    }

    fn search(
        &self,
        point: usize,
        add: impl Fn(f64, f64) -> f64,
        finish: fn(f64) -> f64,
    ) -> Vec<(f64, u32)> {
        let mut nearest = Nearest::new(self.m);
        for first in (0..self.points()).step_by(BLOCK) {
            let sums = &mut [0.0; BLOCK][..BLOCK.min(self.points() - first)];
            for column in &self.columns {
                let own = column[point];
                sums.iter_mut()
                    .zip(&column[first..])
                    .for_each(|(sum, other)| *sum = add(*sum, other - own));
            }
            nearest.offer(sums, first, point);
        }
        nearest.finish().into_iter().map(|(sum, other)| (finish(sum), other)).collect()
    }
}
