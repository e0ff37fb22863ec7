//! Runs a segment on one tile. Every loop over the lanes has a fixed length and no branch, and becomes a few
//! vector instructions.

use troop_spec::{
    ecc::Health,
    isa::{Flags, MadOp, Relation},
    map::ape::{Fault, node_status},
};

use super::{
    Outcome, Votes,
    cells::{PRIVATE_ROWS, Row, View},
    normal::{self, STRANGE},
    routes::Routes,
    step::*,
};

const SIGN: u32 = 1 << 31;

/// What all tiles share for a segment.
#[derive(Clone, Copy)]
pub struct Work<'a> {
    pub steps: &'a [Step],
    pub routes: &'a Routes,
    /// The words from other ranks, for each fetch in turn.
    pub halo: &'a [u32],
    pub trap_flags: Flags,
}

struct Tile<'a, const L: usize> {
    rows: &'a mut [Row<L>; PRIVATE_ROWS],
    trap_flags: u32,
    /// A normal needs no second look if the strangeness of its results is below this.
    limit: u32,
}

/// The outcome counts steps and lanes.
#[inline(always)]
pub fn run<const L: usize, const FUSED: bool>(
    (rows, mut memory): (&mut [Row<L>; PRIVATE_ROWS], View<L>),
    number: usize,
    Work { steps, routes, mut halo, trap_flags }: Work,
) -> Outcome {
    let (mut tile, mut outcome) =
        (Tile { rows, trap_flags: trap_flags.0.into(), limit: 0 }, Outcome::default());
    tile.set_limit();
    for (at, step) in steps.iter().enumerate() {
        let trapped = match *step {
            Step::MulAdd(rows, signals) => tile.normal::<FUSED, 0, 0>(rows, signals),
            Step::NegAdd(rows, signals) => tile.normal::<FUSED, SIGN, 0>(rows, signals),
            Step::MulSub(rows, signals) => tile.normal::<FUSED, 0, SIGN>(rows, signals),
            Step::NegSub(rows, signals) => tile.normal::<FUSED, SIGN, SIGN>(rows, signals),
            Step::Raise(relation, rows, flags) => {
                let holds = tile.holds(relation, rows);
                tile.raise(&lanes(|lane| holds[lane] & u32::from(flags.0)))
            }
            Step::Load { to, row } => {
                tile.rows[to as usize] = *memory.row(row);
                continue;
            }
            Step::StoreAll { from, row } => {
                *memory.row_mut(row) = tile.rows[from as usize];
                continue;
            }
            Step::Store { from, unless, row } => {
                let (old, new, unless) = (memory.row_mut(row), tile.row(from), tile.row(unless));
                *old = lanes(|lane| pick(unless[lane] == 0, new[lane], old[lane]));
                continue;
            }
            Step::Fetch { to, way, row } => {
                routes.fetch(number, way, &memory, row, &mut halo, &mut tile.rows[to as usize]);
                continue;
            }
            Step::Test(relation, rows) => {
                outcome.votes = Some(tile.votes(relation, rows));
                continue;
            }
            Step::Inspect => {
                outcome.note(at, Fault::Memory, tile.inspect());
                continue;
            }
            other => {
                tile.simple(other);
                continue;
            }
        };
        outcome.note(at, Fault::Exception, trapped);
    }
    outcome
}

#[inline(always)]
fn lanes<const L: usize>(value: impl Fn(usize) -> u32) -> Row<L> {
    let mut row = [0; L];
    for (lane, cell) in row.iter_mut().enumerate() {
        *cell = value(lane);
    }
    row
}

#[inline(always)]
fn fold<const L: usize>(row: &Row<L>, start: u32, combine: impl Fn(u32, u32) -> u32) -> u32 {
    let mut all = start;
    for &value in row {
        all = combine(all, value);
    }
    all
}

#[inline(always)]
fn ones(condition: bool) -> u32 {
    u32::from(condition).wrapping_neg()
}

#[inline(always)]
fn pick(condition: bool, then: u32, otherwise: u32) -> u32 {
    then & ones(condition) | otherwise & !ones(condition)
}

impl<const L: usize> Tile<'_, L> {
    #[inline(always)]
    fn row(&self, row: u8) -> &Row<L> {
        &self.rows[row as usize]
    }

    #[inline(always)]
    fn set_limit(&mut self) {
        let is_idle = fold(self.row(FLAGS), !self.trap_flags, |all, flags| all & flags)
            & u32::from(Flags::INEXACT.0)
            != 0;
        self.limit = pick(is_idle, STRANGE, 0);
    }

    /// Gives the first lane that raises a flag which is trapped.
    #[inline(always)]
    fn normal<const FUSED: bool, const SIGN_B: u32, const SIGN_C: u32>(
        &mut self,
        rows: Operands,
        signals: bool,
    ) -> Option<usize> {
        let Operands(d, a, b, c) = rows;
        let (a, b, c) = (self.row(a), self.row(b), self.row(c));
        let real = f32::from_bits;
        let result: Row<L> = lanes(|lane| {
            normal::multiply_add::<FUSED>(
                real(a[lane]),
                real(b[lane] ^ SIGN_B),
                real(c[lane] ^ SIGN_C),
            )
            .to_bits()
        });
        if fold(&result, 0, |most, bits| most.max(normal::strangeness(real(bits)))) < self.limit {
            self.rows[d as usize] = result;
            return None;
        }
        self.rows[SPARE_MASK as usize] = result;
        self.second_look(rows, [SIGN_B, SIGN_C], signals)
    }

    /// Finishes a normal whose result is in [`SPARE_MASK`].
    #[inline(always)]
    fn second_look(
        &mut self,
        Operands(d, a, b, c): Operands,
        [sign_b, sign_c]: [u32; 2],
        signals: bool,
    ) -> Option<usize> {
        let ([a, b, c, result, disabled], limit) =
            ([a, b, c, SPARE_MASK, DISABLED].map(|row| row as usize), self.limit);
        let rows = &*self.rows;
        let real = |row: usize, sign: u32, lane: usize| f32::from_bits(rows[row][lane] ^ sign);
        let operands = |lane| {
            (real(a, 0, lane), real(b, sign_b, lane), real(c, sign_c, lane), real(result, 0, lane))
        };
        let doubtful: Row<L> = lanes(|lane| {
            let (a, b, c, result) = operands(lane);
            let is_clear =
                (normal::strangeness(result) < limit) | normal::is_plainly_exact(a, b, c, result);
            u32::from(!is_clear & (rows[disabled][lane] == 0))
        });
        let mut trapped = None;
        if signals && fold(&doubtful, 0, |any, lane| any | lane) != 0 {
            let mut raised = [0; L];
            for (lane, raised) in raised.iter_mut().enumerate() {
                let (a, b, c, result) = operands(lane);
                *raised = normal::flags(a, b, c, result);
            }
            trapped = self.raise(&raised);
        }
        self.rows[d as usize] =
            lanes(|lane| normal::canonical(f32::from_bits(self.rows[result][lane])));
        trapped
    }

    #[inline(always)]
    fn raise(&mut self, flags: &Row<L>) -> Option<usize> {
        let raised: Row<L> = lanes(|lane| flags[lane] & ones(self.row(DISABLED)[lane] == 0));
        self.rows[FLAGS as usize] = lanes(|lane| self.row(FLAGS)[lane] | raised[lane]);
        self.set_limit();
        let is_trapped = fold(&raised, 0, |any, lane| any | lane) & self.trap_flags != 0;
        is_trapped.then(|| raised.iter().position(|flags| flags & self.trap_flags != 0))?
    }

    /// All ones where A stands in the relation to B.
    #[inline(always)]
    fn holds(&self, relation: Relation, Operands(_, a, b, _): Operands) -> Row<L> {
        let wanted = |outcome: Relation| ones(relation.0 & outcome.0 != 0);
        let (less, equal) = (wanted(Relation::LESS), wanted(Relation::EQUAL));
        let (greater, unordered) = (wanted(Relation::GREATER), wanted(Relation::UNORDERED));
        lanes(|lane| {
            let (a, b) = (f32::from_bits(self.row(a)[lane]), f32::from_bits(self.row(b)[lane]));
            ones(a < b) & less
                | ones(a == b) & equal
                | ones(a > b) & greater
                | ones(a.is_nan() | b.is_nan()) & unordered
        })
    }

    #[inline(always)]
    fn votes(&self, relation: Relation, rows: Operands) -> Votes {
        let (holds, disabled) = (self.holds(relation, rows), self.row(DISABLED));
        let cast: Row<L> = lanes(|lane| ones(disabled[lane] == 0) & pick(holds[lane] != 0, 1, 2));
        let cast = fold(&cast, 0, |all, vote| all | vote);
        Votes { any: cast & 1 != 0, all: cast & 2 == 0 }
    }

    /// Counts corrections, and gives the first lane whose word is lost.
    fn inspect(&mut self) -> Option<usize> {
        let (health, full) = (*self.row(SPARE), node_status::CORRECTED.get(u32::MAX));
        for (count, health) in self.rows[CORRECTED as usize].iter_mut().zip(health) {
            *count = full.min(*count + u32::from(health == Health::Corrected as u32));
        }
        health.iter().position(|&health| health == Health::Lost as u32)
    }

    /// A step that only changes a private row.
    #[inline(always)]
    fn simple(&mut self, step: Step) {
        let disabled = self.row(DISABLED);
        let (to, row) = match step {
            Step::Send { to, value } => (to, [value; L]),
            Step::Compare(relation, rows) => (rows.0, self.holds(relation, rows)),
            Step::Where(relation, rows) => {
                let holds = self.holds(relation, rows);
                (
                    DISABLED,
                    lanes(|lane| {
                        disabled[lane] + u32::from((disabled[lane] > 0) | (holds[lane] == 0))
                    }),
                )
            }
            Step::Elsewhere => {
                (DISABLED, lanes(|lane| disabled[lane] ^ u32::from(disabled[lane] <= 1)))
            }
            Step::Endwhere => (DISABLED, lanes(|lane| disabled[lane].saturating_sub(1))),
            Step::Bits(op, Operands(d, a, b, c)) => {
                (d, on_bits(op, self.row(a), self.row(b), self.row(c), disabled))
            }
            _ => return,
        };
        self.rows[to as usize] = row;
    }
}

#[inline(always)]
fn on_bits<const L: usize>(
    op: MadOp,
    a: &Row<L>,
    b: &Row<L>,
    c: &Row<L>,
    disabled: &Row<L>,
) -> Row<L> {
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
