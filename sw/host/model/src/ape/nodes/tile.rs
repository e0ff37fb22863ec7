//! Runs a segment on one tile.

use troop_spec::{
    ecc::Health,
    isa::{Flags, MadOp, Relation},
    map::ape::{Fault, node_status},
};

use super::{
    Outcome, Votes,
    cells::{Row, View},
    lanes::{any, lanes, ones, pick},
    routes::Routes,
    step::*,
};

/// What all tiles share for a segment.
#[derive(Clone, Copy)]
pub struct Work<'a> {
    pub steps: &'a [Step],
    pub terms: &'a [Term],
    pub fresh: &'a [u32],
    pub routes: &'a Routes,
    /// The words from other ranks, for each fetch in turn.
    pub halo: &'a [u32],
    pub trap_flags: Flags,
}

/// What is known of a row: whether any of its lanes is [wild](super::bounds::is_wild).
pub struct Magnitude;

impl Magnitude {
    pub const UNKNOWN: u8 = 0;
    pub const TAME: u8 = 1;
    pub const WILD: u8 = 2;
}

pub struct Tile<'a, const L: usize> {
    pub cells: View<'a, L>,
    /// The [`Magnitude`] of each row.
    pub magnitudes: &'a mut [u8],
    trap_flags: u32,
    /// Every node has the flag `inexact` already, and it is not trapped.
    pub is_inexact: bool,
    /// A wild row has been met in this segment.
    pub is_wary: bool,
}

/// The outcome counts steps and lanes.
#[inline(always)]
pub fn run<const L: usize, const FUSED: bool>(
    cells: View<L>,
    magnitudes: &mut [u8],
    number: usize,
    work: Work,
) -> Outcome {
    let Work { steps, terms, mut fresh, routes, mut halo, trap_flags } = work;
    let (mut tile, mut outcome) = (
        Tile {
            cells,
            magnitudes,
            trap_flags: trap_flags.0.into(),
            is_inexact: false,
            is_wary: false,
        },
        Outcome::default(),
    );
    tile.look_at_flags();
    let mut rest = steps.iter().enumerate();
    while let Some((at, step)) = rest.next() {
        match *step {
            Step::Sum(sum) => {
                let own = sum.terms(terms);
                if let Some(count) = sum.fresh
                    && tile.is_harmless(
                        sum,
                        own,
                        fresh.split_off(..usize::from(count)).unwrap_or_default(),
                    )
                {
                    if sum.is_paired
                        && let Some(&Step::Sum(second)) = steps.get(at + 1)
                        && tile.is_harmless(second, own, &[])
                    {
                        tile.quick_pairs::<FUSED>([sum, second], own);
                        rest.next();
                    } else {
                        tile.quick_sum::<FUSED>(sum, own);
                    }
                } else {
                    outcome.note(at, Fault::Exception, tile.careful_sum::<FUSED>(sum, own));
                }
            }
            Step::Copy { to, from } => {
                *tile.cells.row_mut(to) = *tile.row(from);
                tile.magnitudes[to as usize] = tile.magnitudes[from as usize];
            }
            Step::Store { to, from: [new, unless] } => {
                let (old, new, unless) = (tile.row(to), tile.row(new), tile.row(unless));
                tile.set(to, lanes(|lane| pick(unless[lane] == 0, new[lane], old[lane])));
            }
            Step::Fetch { to, way, row } => {
                routes.fetch(number, way, &mut tile.cells, [to, row], &mut halo);
                tile.magnitudes[to as usize] = Magnitude::UNKNOWN;
            }
            Step::Send { to, value } => tile.set(to, [value; L]),
            Step::Bits { op, to, from } => tile.set(to, tile.on_bits(op, from)),
            Step::Compare { relation, to, from } => tile.set(to, tile.holds(relation, from)),
            Step::Where(relation, from) => {
                let holds = tile.holds(relation, from);
                tile.stack(|levels, lane| levels + u32::from((levels > 0) | (holds[lane] == 0)));
            }
            Step::Elsewhere => tile.stack(|levels, _| levels ^ u32::from(levels <= 1)),
            Step::Endwhere => tile.stack(|levels, _| levels.saturating_sub(1)),
            Step::Test(relation, from) => outcome.votes = Some(tile.votes(relation, from)),
            Step::Raise(relation, from, flags) => {
                let holds = tile.holds(relation, from);
                outcome.note(
                    at,
                    Fault::Exception,
                    tile.raise(&lanes(|lane| holds[lane] & u32::from(flags.0))),
                );
            }
            Step::Inspect => outcome.note(at, Fault::Memory, tile.inspect()),
        }
    }
    outcome
}

impl<const L: usize> Tile<'_, L> {
    #[inline(always)]
    pub fn row(&self, row: u32) -> &Row<L> {
        self.cells.row(row)
    }

    #[inline(always)]
    pub fn set(&mut self, row: u32, values: Row<L>) {
        *self.cells.row_mut(row) = values;
        self.magnitudes[row as usize] = Magnitude::UNKNOWN;
    }

    #[inline(always)]
    fn stack(&mut self, change: impl Fn(u32, usize) -> u32) {
        let levels = self.row(DISABLED);
        self.set(DISABLED, lanes(|lane| change(levels[lane], lane)));
    }

    #[inline(always)]
    fn look_at_flags(&mut self) {
        let (flags, wanted) = (self.row(FLAGS), u32::from(Flags::INEXACT.0) & !self.trap_flags);
        self.is_inexact = !any::<L>(|lane| flags[lane] & wanted == 0);
    }

    /// Gives the first lane that raises a flag which is trapped.
    #[inline(always)]
    pub fn raise(&mut self, flags: &Row<L>) -> Option<usize> {
        let (old, disabled) = (self.row(FLAGS), self.row(DISABLED));
        let raised: Row<L> = lanes(|lane| flags[lane] & ones(disabled[lane] == 0));
        self.set(FLAGS, lanes(|lane| old[lane] | raised[lane]));
        self.look_at_flags();
        let is_trapped = |lane: usize| raised[lane] & self.trap_flags != 0;
        if any::<L>(is_trapped) { (0..L).find(|&lane| is_trapped(lane)) } else { None }
    }

    /// All ones where the first row stands in the relation to the second.
    #[inline(always)]
    fn holds(&self, relation: Relation, [a, b]: [u32; 2]) -> Row<L> {
        let wanted = |outcome: Relation| ones(relation.0 & outcome.0 != 0);
        let (less, equal) = (wanted(Relation::LESS), wanted(Relation::EQUAL));
        let (greater, unordered) = (wanted(Relation::GREATER), wanted(Relation::UNORDERED));
        let (a, b) = (self.row(a), self.row(b));
        lanes(|lane| {
            let (a, b) = (f32::from_bits(a[lane]), f32::from_bits(b[lane]));
            ones(a < b) & less
                | ones(a == b) & equal
                | ones(a > b) & greater
                | ones(a.is_nan() | b.is_nan()) & unordered
        })
    }

    #[inline(always)]
    fn votes(&self, relation: Relation, from: [u32; 2]) -> Votes {
        let (holds, disabled) = (self.holds(relation, from), self.row(DISABLED));
        let is_cast =
            |vote: bool| any::<L>(|lane| (disabled[lane] == 0) & ((holds[lane] != 0) == vote));
        Votes { any: is_cast(true), all: !is_cast(false) }
    }

    /// Counts corrections, and gives the first lane whose word is lost.
    fn inspect(&mut self) -> Option<usize> {
        let (health, counts, full) =
            (*self.row(SPARE), self.row(CORRECTED), node_status::CORRECTED.get(u32::MAX));
        self.set(
            CORRECTED,
            lanes(|lane| {
                full.min(counts[lane] + u32::from(health[lane] == Health::Corrected as u32))
            }),
        );
        health.iter().position(|&health| health == Health::Lost as u32)
    }

    #[inline(always)]
    fn on_bits(&self, op: MadOp, [a, b, c]: [u32; 3]) -> Row<L> {
        let (a, b, c, disabled) = (self.row(a), self.row(b), self.row(c), self.row(DISABLED));
        // Each loop is compiled for one operation.
        macro_rules! each {
            ($($op:ident)+) => {
                match op {
                    $(MadOp::$op => lanes(|lane| MadOp::$op.on_bits(a[lane], b[lane], c[lane]).unwrap_or(0)),)+
                    _ => lanes(|lane| pick(disabled[lane] == 0, a[lane], c[lane])),
                }
            };
        }
        each!(Xor Xor9 Xor11 Xor23 Sum Sum9 Sum11 Sum23 Select Reciprocal InverseRoot)
    }
}
