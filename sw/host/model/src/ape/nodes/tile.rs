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
    fn row(&self, row: impl Into<u32>) -> &Row<L> {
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
        let mut room = [0; L];
        *match way {
            Some(way) => self.cells.fetch(way, plane, row, &mut room),
            None => self.cells.get(plane, row),
        }
    }

    #[inline(always)]
    fn store(&mut self, mad: &MadWord, way: Option<Direction>, row: u32) {
        let unless = if mad.transfer == Transfer::Store { DISABLED } else { MadReg::ZERO.0.into() };
        self.blend(way, 0, row, mad.r, unless);
        if self.care.is_damaged {
            const { assert!(Health::Sound as u32 == 0) };
            self.blend(way, HEALTH, row, MadReg::ZERO, unless);
        }
    }

    #[inline(always)]
    fn blend(&mut self, way: Option<Direction>, plane: usize, row: u32, new: MadReg, unless: u32) {
        let to = if way.is_some() { plane + OUTBOX } else { plane };
        if way.is_some() {
            self.cells.set(to, row, self.load(way, plane, row));
        }
        let (new, unless, old) = (self.row(new.0), self.row(unless), self.cells.get::<L>(to, row));
        self.cells.set::<L>(to, row, lanes(|lane| pick(unless[lane] == 0, new[lane], old[lane])));
    }

    /// Gives the first lane that raises a flag which is trapped.
    #[inline(always)]
    fn operate(&mut self, mad: &MadWord) -> Option<usize> {
        if mad.op.is_normal() {
            return self.normal(mad);
        }
        let (a, b, c) = (self.row(mad.a.0), self.row(mad.b.0), self.row(mad.c.0));
        let (levels, relation) = (self.row(DISABLED), mad.relation());
        match mad.op {
            MadOp::Compare => self.write(mad.d, holds(relation, a, b)),
            MadOp::Merge => {
                self.write(mad.d, lanes(|lane| pick(levels[lane] == 0, a[lane], c[lane])))
            }
            MadOp::Where => {
                let holds = holds(relation, a, b);
                self.stack(|levels, lane| levels + u32::from((levels > 0) | (holds[lane] == 0)))
            }
            MadOp::Elsewhere => self.stack(|levels, _| levels ^ u32::from(levels <= 1)),
            MadOp::Endwhere => self.stack(|levels, _| levels.saturating_sub(1)),
            MadOp::Test => {
                let holds = holds(relation, a, b);
                let votes = [0, u32::MAX]
                    .map(|against| lanes(|lane| ones(levels[lane] == 0) & (holds[lane] ^ against)));
                VOTED
                    .into_iter()
                    .zip(votes)
                    .for_each(|(row, votes)| self.cells.set::<L>(0, row, votes));
            }
            MadOp::Raise => {
                let holds = holds(relation, a, b);
                return self.raise(&lanes(|lane| holds[lane] & u32::from(mad.flags().0)));
            }
            op => self.write(mad.d, on_bits(op, [a, b, c])),
        }
        None
    }

    #[inline(always)]
    fn stack(&mut self, change: impl Fn(u32, usize) -> u32) {
        let levels = self.row(DISABLED);
        self.cells.set::<L>(0, DISABLED, lanes(|lane| change(levels[lane], lane)));
    }

    #[inline(always)]
    fn normal(&mut self, mad: &MadWord) -> Option<usize> {
        let (a, b, c) = (self.row(mad.a.0), self.row(mad.b.0), self.row(mad.c.0));
        let signs = [mad.op.negates_b(), mad.op.negates_c()].map(|it| u32::from(it) << 31);
        let operands = |at: usize| [a[at], b[at] ^ signs[0], c[at] ^ signs[1]].map(f32::from_bits);
        // Once a node has `inexact`, most operations can raise nothing new.
        let (flags, inexact) =
            (self.row(FLAGS), u32::from(Flags::INEXACT.0 & !self.care.trap_flags.0));
        let (mut results, mut is_dull) = ([0; L], true);
        for (at, result) in results.iter_mut().enumerate() {
            let [a, b, c] = operands(at);
            let sum = normal::multiply_add::<FUSED>(a, b, c);
            is_dull &= normal::is_ordinary(sum) & (flags[at] & inexact != 0)
                | normal::is_plainly_exact(a, b, c, sum);
            *result = normal::canonical(sum);
        }
        let mut trapping = None;
        if mad.op.signals() && !is_dull {
            trapping = self.raise(&lanes(|at| {
                let [a, b, c] = operands(at);
                normal::flags(a, b, c, normal::multiply_add::<FUSED>(a, b, c))
            }));
        }
        self.write(mad.d, results);
        trapping
    }

    #[inline(always)]
    fn raise(&mut self, flags: &Row<L>) -> Option<usize> {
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
fn holds<const L: usize>(relation: Relation, a: &Row<L>, b: &Row<L>) -> Row<L> {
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
fn on_bits<const L: usize>(op: MadOp, [a, b, c]: [&Row<L>; 3]) -> Row<L> {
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
