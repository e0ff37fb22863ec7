//! Rewrites a trace so that it moves less data. That is done once, and pays on every tile.
//!
//! ```text
//! f2 = [a]; f3 = [b]; f4 = f2 × f3; f2 = [c]; f4 = f2 × f3 + f4; [d] = f4    →    [d] = [a] × [b] + [c] × [b]
//! ```
//!
//! A loaded word is read where it lies. A normal whose result only the next normal adds to, or only a store
//! takes, waits for that one. Other results go to temporaries, and reach their registers when the segment ends.
//! Every operation still rounds once and raises its flags, but in another order, so no flag may be trapped.

use super::{bounds::Bound, pairs, step::*, trace::Trace};

const NONE: u32 = u32::MAX;

/// What a row held at the start of the segment, or what a step gives.
#[derive(Clone, Copy)]
struct Value {
    /// Where it lies, once it does.
    row: u32,
    /// The readers that are still to come.
    readers: u32,
    /// The values that its step reads; for a sum, the addend and the factors. For a store, the last is the
    /// loaded value that it overwrites.
    sources: [u32; 3],
    /// For a sum: how many masks came before it, and the length of the chain that it ends.
    mask: u32,
    terms: u8,
    signals: bool,
    /// Its last reader can take it on.
    may_wait: bool,
    bound: Bound,
}

pub struct Optimiser {
    /// A shorter segment is left as it is.
    min_steps: usize,
    /// One for each row below [`TEMPORARIES`], and then one for each step.
    values: Vec<Value>,
    /// For each row of memory: the value that was loaded from it, if it holds that still.
    loaded: Vec<u32>,
    free: Vec<u32>,
    /// The temporaries from here on have not been used.
    unused: u32,
}

impl Optimiser {
    pub fn new(min_steps: usize) -> Self {
        Self { min_steps, values: Vec::new(), loaded: Vec::new(), free: Vec::new(), unused: 0 }
    }

    /// `rows` is past every row that the trace names.
    pub fn optimise(&mut self, trace: &Trace, rows: u32, optimised: &mut Trace) {
        if self.loaded.len() < rows as usize {
            self.loaded = vec![0; rows as usize];
        }
        optimised.clear();
        for (start, steps) in trace.segments() {
            if start.step > 0 {
                optimised.cut();
            }
            if steps.len() < self.min_steps {
                steps.iter().for_each(|&step| optimised.push_from(step, &trace.terms));
                continue;
            }
            let last = self.number(steps, &trace.terms);
            self.unused = TEMPORARIES;
            self.free.clear();
            (0..steps.len()).for_each(|at| self.emit(at, steps, &trace.terms, optimised));
            let moved = (0..).zip(last).filter(|(row, value)| row != value);
            optimised.steps.extend(
                moved.map(|(to, value)| Step::Copy { to, from: self.values[value as usize].row }),
            );
        }
    }

    /// Finds who reads what, and gives the last value of each row below [`TEMPORARIES`]. The next segment may
    /// read any of them: a cut can part a step that fills [`SPARE`] from the one that takes it.
    fn number(&mut self, steps: &[Step], terms: &[Term]) -> [u32; TEMPORARIES as usize] {
        let plain = |row| Value {
            row,
            readers: 0,
            sources: [NONE; 3],
            mask: 0,
            terms: 0,
            signals: false,
            may_wait: false,
            bound: Bound::UNKNOWN,
        };
        let (values, mut mask) = (&mut self.values, 0);
        let mut held = std::array::from_fn(|row| row as u32);
        values.clear();
        values.extend(held.map(plain));
        for (own, step) in (TEMPORARIES..).zip(steps) {
            let (mut value, mut step) = (plain(NONE), *step);
            match step {
                Step::Copy { to, from } if from >= OUTBOX => {
                    // An entry may be left from any earlier segment.
                    let entry = &mut self.loaded[from as usize];
                    if values.get(*entry as usize).is_none_or(|it| it.row != from) {
                        (*entry, value.row) = (own, from);
                    }
                    held[to as usize] = *entry;
                    values.push(value);
                    continue;
                }
                Step::Sum(sum) => {
                    let [a, b] = terms[sum.first as usize].factors;
                    value.sources = [held[sum.onto as usize], held[a as usize], held[b as usize]];
                    let before = &mut values[value.sources[0] as usize];
                    before.may_wait = (1..MAX_TERMS).contains(&before.terms)
                        && (before.mask, before.signals, false) == (mask, sum.signals, sum.negated);
                    (value.mask, value.signals) = (mask, sum.signals);
                    value.terms = 1 + before.terms * u8::from(before.may_wait);
                }
                Step::Copy { from, .. } => {
                    value.sources[0] = held[from as usize];
                    let stored = &mut values[value.sources[0] as usize];
                    stored.may_wait = stored.terms > 0 && stored.mask == mask;
                }
                _ => {
                    mask += u32::from(matches!(
                        step,
                        Step::Where(..) | Step::Elsewhere | Step::Endwhere
                    ));
                    value
                        .sources
                        .iter_mut()
                        .zip(step.rows().0)
                        .for_each(|(source, row)| *source = held[*row as usize]);
                }
            }
            value
                .sources
                .iter()
                .filter(|&&it| it != NONE)
                .for_each(|&it| values[it as usize].readers += 1);
            match step.rows().1 {
                Some(&mut row) if row >= OUTBOX => {
                    let entry = std::mem::take(&mut self.loaded[row as usize]);
                    value.sources[2] = if values.get(entry as usize).is_some_and(|it| it.row == row)
                    {
                        entry
                    } else {
                        NONE
                    };
                }
                Some(&mut row) => held[row as usize] = own,
                None => {}
            }
            values.push(value);
        }
        held.iter().for_each(|&last| values[last as usize].readers += 1);
        held
    }

    #[inline]
    fn emit(&mut self, at: usize, steps: &[Step], terms: &[Term], optimised: &mut Trace) {
        let (own, mut step) = (at + TEMPORARIES as usize, steps[at]);
        let Value { sources, readers, may_wait, .. } = self.values[own];
        let store = match step {
            Step::Copy { from, .. } if from >= OUTBOX => return,
            Step::Sum(_) if may_wait && readers == 1 => return,
            Step::Copy { to, .. } | Step::Store { to, .. } => Some(to),
            _ => None,
        };
        // It is taken first, so that it cannot be a row that this step has yet to read.
        let refuge = (store.is_some() && sources[2] != NONE).then(|| self.temporary());
        match step {
            Step::Sum(_) => step = self.chain(own, steps, terms, optimised),
            Step::Copy { .. } if self.values[sources[0] as usize].row == NONE => {
                step = self.chain(sources[0] as usize, steps, terms, optimised)
            }
            _ => step
                .rows()
                .0
                .iter_mut()
                .zip(sources)
                .for_each(|(row, source)| *row = self.read(source)),
        }
        if let Some(to) = refuge {
            let overwritten = &mut self.values[sources[2] as usize];
            match overwritten.readers {
                0 => self.free.push(to),
                _ => optimised
                    .steps
                    .push(Step::Copy { to, from: std::mem::replace(&mut overwritten.row, to) }),
            }
        }
        if let Some(to) = step.rows().1 {
            *to = store.unwrap_or_else(|| self.temporary());
            self.values[own].row = *to;
            self.free.extend((store.is_none() && readers == 0).then_some(*to));
        }
        if let Step::Sum(sum) = step {
            pairs::pair(optimised, sum);
        }
        optimised.steps.push(step);
    }

    /// The sum that ends with value `last`, and has all the normals that have waited for it.
    #[inline]
    fn chain(
        &mut self,
        last: usize,
        steps: &[Step],
        terms: &[Term],
        optimised: &mut Trace,
    ) -> Step {
        let (first, seen, mut link, mut bound) =
            (optimised.terms.len(), optimised.fresh.len(), last, Bound::TAME);
        loop {
            let ([onto, a, b], Step::Sum(sum)) =
                (self.values[link].sources, steps[link - TEMPORARIES as usize])
            else {
                unreachable!("only sums wait")
            };
            bound = bound.or(match b {
                ONE => self.bound(a, false, optimised),
                _ => self.bound(a, true, optimised).times(self.bound(b, true, optimised)),
            });
            optimised
                .terms
                .push(Term { factors: [self.read(a), self.read(b)], ..terms[sum.first as usize] });
            if self.values[onto as usize].row != NONE {
                self.values[last].bound = bound.or(self.bound(onto, false, optimised)).summed();
                optimised.terms[first..].reverse();
                let (count, fresh) = (
                    (optimised.terms.len() - first) as u8,
                    Some((optimised.fresh.len() - seen) as u8),
                );
                return Step::Sum(Sum {
                    onto: self.read(onto),
                    first: first as u32,
                    count,
                    fresh,
                    ..sum
                });
            }
            link = onto as usize;
        }
    }

    /// That of an operand, after a look at it if need be.
    #[inline]
    fn bound(&mut self, value: u32, is_factor: bool, optimised: &mut Trace) -> Bound {
        let value = &mut self.values[value as usize];
        if !value.bound.suffices(is_factor) {
            optimised.fresh.push(value.row);
            value.bound = Bound::TAME;
        }
        value.bound
    }

    /// The row of a value, which has one reader less to come.
    #[inline]
    fn read(&mut self, value: u32) -> u32 {
        let value = &mut self.values[value as usize];
        value.readers -= 1;
        if value.readers == 0 && (TEMPORARIES..OUTBOX).contains(&value.row) {
            self.free.push(value.row);
        }
        value.row
    }

    /// The one that was freed last is still in the cache.
    #[inline]
    fn temporary(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            assert!(self.unused < OUTBOX);
            self.unused += 1;
            self.unused - 1
        })
    }
}
