//! The interpreter: runs MAD words on one tile, one after another.

use troop_spec::{
    Direction,
    ecc::Health,
    isa::{Flags, MadOp, MadReg, MadWord, Relation, Transfer, address},
    map::ape::{Fault, node_status},
};

use super::{
    Outcome,
    cells::{CORRECTED, DISABLED, FLAGS, HEALTH, MEMORY, OUTBOX, VOTED, View},
    lanes::{Row, any, lanes, ones, pick},
    normal,
    trace::Step,
};

/// What a tile has to watch for.
#[derive(Clone, Copy)]
pub struct Care {
    pub trap_flags: Flags,
    pub is_damaged: bool,
}

/// `FUSED` if the host has a fused multiply-add.
struct Tile<'a, 'b, const L: usize, const FUSED: bool> {
    cells: &'a mut View<'b>,
    care: Care,
}

/// `pass` has the addresses that the steps name. The outcome counts steps and lanes.
#[inline(always)]
pub fn interpret<const L: usize, const FUSED: bool>(
    cells: &mut View,
    steps: &[Step],
    pass: &[u32],
    care: Care,
) -> Outcome {
    let (mut tile, mut outcome) = (Tile::<L, FUSED> { cells, care }, Outcome::default());
    for (at, step) in steps.iter().enumerate() {
        let (mad, address) = (&step.mad, step.address(pass));
        let (way, word) = address::split(address).unwrap_or_default();
        // Both halves read the state from before the word, so the one that may write what the other reads is last.
        if mad.transfer.stores() {
            tile.store(mad, way, MEMORY + word);
        }
        if step.operates() {
            outcome.note(at, Fault::Exception, tile.operate(mad));
        }
        match mad.transfer {
            Transfer::Send => tile.write(mad.r, [address; L]),
            Transfer::Load => tile.write(mad.r, tile.load(way, 0, MEMORY + word)),
            _ => {}
        }
        if care.is_damaged && mad.transfer == Transfer::Load {
            outcome.note(at, Fault::Memory, tile.inspect(tile.load(way, HEALTH, MEMORY + word)));
        }
    }
    outcome
}

impl<const L: usize, const FUSED: bool> Tile<'_, '_, L, FUSED> {
    #[inline(always)]
    fn row(&self, row: impl Into<u32>) -> Row<L> {
        self.cells.get(0, row.into())
    }

    #[inline(always)]
    fn write(&mut self, register: MadReg, values: Row<L>) {
        if !register.is_constant() {
            self.cells.set(0, register.0.into(), values);
        }
    }

    #[inline(always)]
    fn load(&self, way: Option<Direction>, plane: usize, row: u32) -> Row<L> {
        match way {
            Some(way) => self.cells.fetch(way, plane, row),
            None => self.cells.get(plane, row),
        }
    }

    #[inline(always)]
    fn store(&mut self, mad: &MadWord, way: Option<Direction>, row: u32) {
        let unless = if mad.transfer == Transfer::Store { self.row(DISABLED) } else { [0; L] };
        self.blend(way, 0, row, self.row(mad.r.0), unless);
        if self.care.is_damaged {
            self.blend(way, HEALTH, row, [Health::Sound as u32; L], unless);
        }
    }

    #[inline(always)]
    fn blend(
        &mut self,
        way: Option<Direction>,
        plane: usize,
        row: u32,
        new: Row<L>,
        unless: Row<L>,
    ) {
        let old = self.load(way, plane, row);
        let to = if way.is_some() { plane + OUTBOX } else { plane };
        self.cells.set::<L>(to, row, lanes(|lane| pick(unless[lane] == 0, new[lane], old[lane])));
    }

    /// Gives the first lane that raises a flag which is trapped.
    #[inline(always)]
    fn operate(&mut self, mad: &MadWord) -> Option<usize> {
        let (a, b, c) = (self.row(mad.a.0), self.row(mad.b.0), self.row(mad.c.0));
        if mad.op.is_normal() {
            return self.normal(mad, [a, b, c]);
        }
        let (levels, holds) = (self.row(DISABLED), holds(mad.relation(), a, b));
        let mut set = |row, values: Row<L>| self.cells.set(0, row, values);
        match mad.op {
            MadOp::Compare => self.write(mad.d, holds),
            MadOp::Merge => {
                self.write(mad.d, lanes(|lane| pick(levels[lane] == 0, a[lane], c[lane])))
            }
            MadOp::Where => set(
                DISABLED,
                lanes(|lane| levels[lane] + u32::from((levels[lane] > 0) | (holds[lane] == 0))),
            ),
            MadOp::Elsewhere => {
                set(DISABLED, lanes(|lane| levels[lane] ^ u32::from(levels[lane] <= 1)))
            }
            MadOp::Endwhere => set(DISABLED, lanes(|lane| levels[lane].saturating_sub(1))),
            MadOp::Test => {
                set(VOTED[0], lanes(|lane| ones(levels[lane] == 0) & holds[lane]));
                set(VOTED[1], lanes(|lane| ones(levels[lane] == 0) & !holds[lane]));
            }
            MadOp::Raise => {
                return self.raise(lanes(|lane| holds[lane] & u32::from(mad.flags().0)));
            }
            op => self.write(mad.d, on_bits(op, [a, b, c])),
        }
        None
    }

    #[inline(always)]
    fn normal(&mut self, mad: &MadWord, [a, b, c]: [Row<L>; 3]) -> Option<usize> {
        let signs = [mad.op.negates_b(), mad.op.negates_c()].map(|it| u32::from(it) << 31);
        let real = f32::from_bits;
        let (a, b, c) = (
            |at: usize| real(a[at]),
            |at: usize| real(b[at] ^ signs[0]),
            |at: usize| real(c[at] ^ signs[1]),
        );
        let result: Row<L> =
            lanes(|at| normal::multiply_add::<FUSED>(a(at), b(at), c(at)).to_bits());
        self.write(mad.d, lanes(|at| normal::canonical(real(result[at]))));

        // Once a node has `inexact`, most operations can raise nothing new.
        let (flags, inexact) =
            (self.row(FLAGS), u32::from(Flags::INEXACT.0 & !self.care.trap_flags.0));
        let is_usual =
            |at: usize| normal::is_ordinary(real(result[at])) & (flags[at] & inexact != 0);
        let is_exact = |at: usize| normal::is_plainly_exact(a(at), b(at), c(at), real(result[at]));
        if !mad.op.signals()
            || !any::<L>(|at| !is_usual(at))
            || !any::<L>(|at| !is_usual(at) & !is_exact(at))
        {
            return None;
        }
        self.raise(lanes(|at| normal::flags(a(at), b(at), c(at), real(result[at]))))
    }

    #[inline(always)]
    fn raise(&mut self, flags: Row<L>) -> Option<usize> {
        let (old, disabled) = (self.row(FLAGS), self.row(DISABLED));
        let raised: Row<L> = lanes(|lane| flags[lane] & ones(disabled[lane] == 0));
        self.cells.set::<L>(0, FLAGS, lanes(|lane| old[lane] | raised[lane]));
        let is_trapped = |lane: usize| raised[lane] & u32::from(self.care.trap_flags.0) != 0;
        if any::<L>(is_trapped) { (0..L).find(|&lane| is_trapped(lane)) } else { None }
    }

    /// Counts corrections, and gives the first lane whose word is lost.
    fn inspect(&mut self, health: Row<L>) -> Option<usize> {
        let (counts, full) = (self.row(CORRECTED), node_status::CORRECTED.get(u32::MAX));
        let count =
            |lane: usize| counts[lane] + u32::from(health[lane] == Health::Corrected as u32);
        self.cells.set::<L>(0, CORRECTED, lanes(|lane| full.min(count(lane))));
        health.iter().position(|&health| health == Health::Lost as u32)
    }
}

/// All ones where the first row stands in the relation to the second.
#[inline(always)]
fn holds<const L: usize>(relation: Relation, a: Row<L>, b: Row<L>) -> Row<L> {
    let wanted = |outcome: Relation| ones(relation.0 & outcome.0 != 0);
    let (less, equal) = (wanted(Relation::LESS), wanted(Relation::EQUAL));
    let (greater, unordered) = (wanted(Relation::GREATER), wanted(Relation::UNORDERED));
    lanes(|lane| {
        let (a, b) = (f32::from_bits(a[lane]), f32::from_bits(b[lane]));
        ones(a < b) & less
            | ones(a == b) & equal
            | ones(a > b) & greater
            | ones(a.is_nan() | b.is_nan()) & unordered
    })
}

#[inline(always)]
fn on_bits<const L: usize>(op: MadOp, [a, b, c]: [Row<L>; 3]) -> Row<L> {
    let on = |op: MadOp, lane: usize| op.on_bits(a[lane], b[lane], c[lane]).unwrap_or(0);
    // The common ones have a loop each, which becomes vector instructions.
    macro_rules! each {
        ($($op:ident)+) => {
            match op {
                $(MadOp::$op => lanes(|lane| on(MadOp::$op, lane)),)+
                _ => lanes(|lane| on(op, lane)),
            }
        };
    }
    each!(Xor Xor9 Xor11 Xor23 Sum Sum9 Sum11 Sum23 Select)
}
