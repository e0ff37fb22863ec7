//! Loops whose passes are known: they are unrolled, and a nest of short ones is merged into one.

use super::{Lower, Lowered, linear::Linear, loops::Pace, survey::Summary};
use crate::{tree::*, walk::course};

/// The most copies of its body in one pass of a loop.
const MAX_FACTOR: u64 = 16;
/// The size to which a loop is unrolled if little time is spent in it.
const COLD: u64 = 24;
/// A loop of fewer operations than this loses a noticeable share of them in starting and ending.
const SHORT_LOOP: u64 = 8000;
/// A pass of this many operations leaves the Z-CPU time to work out the counters of a merged nest.
const LONG_PASS: u64 = 100;
/// The most passes of a merged nest, so that its counter can be divided by multiplying.
const MAX_MERGED: u64 = 1 << 15;

/// One `do` of a nest.
#[derive(Clone, Copy)]
struct Level<'t> {
    counter: VariableId,
    first: i32,
    step: i32,
    passes: u64,
    body: &'t [Statement],
}

/// Loops that each hold nothing but the next, from the outermost.
pub struct Nest<'t> {
    outer: Vec<Level<'t>>,
    inner: Level<'t>,
    /// The copies of the innermost body in one pass.
    factor: u64,
}

impl<'t> Level<'t> {
    fn of(tree: &Tree, statement: &'t Statement) -> Option<Self> {
        let Action::Do { counter, ref body, .. } = statement.action else { return None };
        let (first, step, passes) = course(tree, &statement.action).filter(|it| it.2 > 0)?;
        Some(Self { counter, first, step, passes, body })
    }
}

impl<'t> Lower<'t> {
    /// Whether so many operations, at this point of the program, are a share worth spending code on.
    pub(super) fn is_hot(&self, work: f64) -> bool {
        self.runs * work >= self.effort.share * self.work
    }

    /// How many copies of `body` one pass may hold.
    fn fitting(&mut self, passes: u64, body: &'t [Statement]) -> u64 {
        let inner = self.survey.body(body);
        let size = match self.effort.unroll {
            _ if inner.traps => 0,
            size if self.is_hot(passes as f64 * inner.work) || self.copies > 1 => size,
            size => size.min(COLD),
        };
        // A loop that vanishes needs no words to start and to end in, and so may be larger.
        let each = inner.unrolled.max(1).saturating_mul(self.copies);
        match size / each {
            _ if passes <= 2 * size / each => passes,
            _ if inner.branches => 1,
            fitting => fitting.clamp(1, MAX_FACTOR.min(passes / 2).max(1)),
        }
    }

    /// Lowers `copies` passes in a row.
    fn passes(
        &mut self,
        counter: VariableId,
        (start, step): (Linear, i32),
        copies: u64,
        body: &'t [Statement],
    ) -> Lowered {
        let (outer, pinned) = (self.copies, self.pinned.len());
        self.copies *= copies.max(1);
        self.pinned.extend(Some(counter).filter(|&it| self.survey.is_private(it)));
        for copy in 0..copies as i32 {
            self.set_integer(counter, start.clone() + step.wrapping_mul(copy));
            self.body(body)?;
        }
        self.pinned.truncate(pinned);
        self.copies = outer;
        Ok(())
    }

    /// A `do` whose passes are known.
    pub(super) fn fixed(
        &mut self,
        counter: VariableId,
        first: Linear,
        step: i32,
        passes: u64,
        body: &'t [Statement],
        summary: &Summary,
    ) -> Lowered {
        let fitting = self.fitting(passes, body).max(1);
        // The passes that are left over run by themselves, with nothing to overlap.
        let factor =
            (fitting.div_ceil(2)..=fitting).rev().min_by_key(|it| passes % it).unwrap_or(1);
        let rolled = if passes <= fitting { 0 } else { passes / factor };
        let after = |passes: u64| first.clone() + step.wrapping_mul(passes as i32);
        if rolled > 0 {
            let pace =
                Pace { passes: Some(rolled), copies: factor, work: self.survey.body(body).work };
            self.stepped(
                (first.clone(), step.wrapping_mul(factor as i32)),
                pace,
                summary,
                |it, start| it.passes(counter, (start, step), factor, body),
            )?;
        }
        self.passes(counter, (after(rolled * factor), step), passes - rolled * factor, body)?;
        self.set_integer(counter, after(passes));
        Ok(())
    }

    /// The nest that starts at `statement`, if it is better run as one loop.
    pub(super) fn nest(&mut self, statement: &'t Statement, summary: &Summary) -> Option<Nest<'t>> {
        let is_plain = !summary.traps && !summary.branches && !summary.opaque;
        let is_worth = self.effort.stages > 1 && self.copies == 1 && self.is_hot(summary.work);
        let mut inner = Level::of(self.tree, statement).filter(|_| is_plain && is_worth)?;
        let (mut outer, mut fitting, runs) = (Vec::new(), 1, self.runs);
        while let [only] = inner.body
            && let Some(next) = Level::of(self.tree, only)
        {
            self.runs *= inner.passes as f64;
            match self.fitting(next.passes, next.body) {
                all if all == next.passes && all > 1 => break,
                some => fitting = some,
            }
            outer.push(std::mem::replace(&mut inner, next));
        }
        self.runs = runs;
        let factor = (1..=fitting).rev().find(|it| inner.passes % it == 0)?;
        let body = self.survey.body(inner.body);
        let levels = || outer.iter().chain([&inner]);
        let keeps_counters =
            outer.iter().all(|it| !self.survey.body(it.body).assigned.contains(&it.counter));
        let is_straight = body.size == body.unrolled || body.unrolled <= 2 * self.effort.unroll;
        (!outer.is_empty()
            && keeps_counters
            && is_straight
            && inner.passes.saturating_mul(body.unrolled) < SHORT_LOOP
            && factor * body.unrolled >= LONG_PASS
            && levels().fold(1, |all: u64, it| all.saturating_mul(it.passes))
                <= MAX_MERGED * factor)
            .then_some(Nest { outer, inner, factor })
    }

    /// Runs a nest as one loop, whose counter has those of the nest as its digits.
    pub(super) fn merged(
        &mut self,
        Nest { outer, inner, factor }: Nest<'t>,
        summary: &Summary,
    ) -> Lowered {
        let passes = outer.iter().map(|it| it.passes).product::<u64>() * (inner.passes / factor);
        let pace =
            Pace { passes: Some(passes), copies: factor, work: self.survey.body(inner.body).work };
        self.stepped((0.into(), 1), pace, summary, |lower, mut rest| {
            let mut digit = |lower: &mut Self, level: &Level, factor: u64| {
                let base = Linear::from((level.passes / factor) as i32);
                let digit = lower.code.arithmetic(IntOp::Mod, rest.clone(), base.clone());
                rest = lower.code.arithmetic(IntOp::Div, rest.clone(), base);
                digit * level.step.wrapping_mul(factor as i32) + level.first
            };
            let start = digit(lower, &inner, factor);
            for level in outer.iter().rev() {
                let value = digit(lower, level, 1);
                lower.set_integer(level.counter, value);
            }
            lower.passes(inner.counter, (start, inner.step), factor, inner.body)
        })?;
        for Level { counter, first, step, passes, .. } in outer.into_iter().chain([inner]) {
            self.set_integer(counter, first.wrapping_add(step.wrapping_mul(passes as i32)).into());
        }
        Ok(())
    }
}
