//! `global_sum`, `global_min`, `global_max` and broadcasts, by transfers between neighbours.
//!
//! Along x, then y, then z, values are combined in order of rising coordinate, and the last node's
//! result is handed back to the others. Every node therefore ends with the same bits.

use troop_spec::{
    Direction,
    isa::{Flags, MadOp, Relation, address::towards},
};

use super::{Lower, Lowered, builder::Builder, doubles::Double, linear::Linear, places::Pointer};
use crate::{
    back::ir::Reg,
    math::{
        self, Builder as _,
        double::{self, Quiet},
    },
    tree::{LocalId, Place},
};

/// Rings of up to this many nodes are gone round in straight code.
const SHORT_RING: u32 = 3;
/// Small enough that no mesh's sum of finite numbers times this overflows.
const SHRINK: f32 = 1.0 / (1 << 20) as f32;

fn add(code: &mut Builder, a: Reg, b: Reg) -> Reg {
    code.operate(MadOp::QuietMulAdd, [a, Reg::ONE, b])
}

/// Adds sums, their residues and their sizes.
fn add_closely(code: &mut Builder, a: [Reg; 3], b: [Reg; 3]) -> [Reg; 3] {
    let (lost, residues) = (math::residue(code, a[0], b[0]), add(code, a[1], b[1]));
    [add(code, a[0], b[0]), add(code, residues, lost), add(code, a[2], b[2])]
}

impl Lower<'_> {
    /// With a `residue` of `x`, the sum is rounded only at the end.
    pub(super) fn global_sum(&mut self, x: Reg, residue: Option<Reg>) -> Lowered<Reg> {
        let x = self.where_enabled(x, -0.0);
        if self.tree.options.mesh.nodes() == 1 {
            return Ok(x);
        }
        let size = self.size(x);
        let [sum, size] = match residue {
            None => {
                self.reduce([x, size], |code, a, b| [0, 1].map(|at| add(code, a[at], b[at])))?
            }
            Some(residue) => {
                let residue = self.where_enabled(residue, 0.0);
                let [sum, residue, size] = self.reduce([x, residue, size], add_closely)?;
                let is_number = self.code.compare(residue, Relation::EQUAL, residue);
                let residue = self.code.operate(MadOp::Select, [residue, is_number, Reg::ZERO]);
                [add(&mut self.code, sum, residue), size]
            }
        };
        self.flag_sum(sum, size);
        Ok(sum)
    }

    pub(super) fn global_double_sum(&mut self, x: Double) -> Lowered<Double> {
        let [high, low] = self.double_where_enabled(x, -0.0);
        let size = self.size(high);
        let [high, low, size] = self.reduce([high, low, size], |code, a, b| {
            let [x, y] = [a, b].map(|[high, low, _]| Double::new([high, low]));
            let [high, low] = double::add(&mut Quiet(code), x, y).words(code);
            [high, low, add(code, a[2], b[2])]
        })?;
        self.flag_sum(high, size);
        Ok(Double::new([high, low]))
    }

    /// Most partial sums are thrown away and must raise nothing. A sum of the scaled sizes goes
    /// along, to tell whether an infinity or a NaN in the result was there from the start.
    fn size(&mut self, x: Reg) -> Reg {
        let (size, shrink) = (math::abs(&mut self.code, x), self.code.constant(SHRINK.to_bits()));
        self.code.operate(MadOp::QuietMulSub, [size, shrink, Reg::ZERO])
    }

    fn flag_sum(&mut self, sum: Reg, size: Reg) {
        let code = &mut self.code;
        let infinity = code.constant(f32::INFINITY.to_bits());
        let nan_unless_finite = code.operate(MadOp::QuietMulSub, [sum, Reg::ZERO, Reg::ZERO]);
        let all_finite = code.compare(size, Relation::LESS, infinity);
        let no_nan = code.compare(size, !Relation::UNORDERED, infinity);
        for (flags, value, mask) in [
            (Flags::OVERFLOW | Flags::INEXACT, nan_unless_finite, all_finite),
            (Flags::INVALID, sum, no_nan),
        ] {
            let value = code.operate(MadOp::Xor, [value, mask, Reg::ZERO]);
            code.raise(flags, value, Relation::UNORDERED, value);
        }
    }

    pub(super) fn global_double(
        &mut self,
        x: Double,
        choose: fn(&mut Builder, Double, Double) -> Double,
        neutral: f32,
    ) -> Lowered<Double> {
        let words = self.double_where_enabled(x, neutral);
        let either =
            |code: &mut Builder, a, b| choose(code, Double::new(a), Double::new(b)).words(code);
        self.reduce(words, either).map(Double::new)
    }

    fn double_where_enabled(&mut self, x: Double, neutral: f32) -> [Reg; 2] {
        let [high, low] = x.words(&mut self.code);
        [self.where_enabled(high, neutral), self.where_enabled(low, 0.0)]
    }

    pub(super) fn global_extreme(
        &mut self,
        x: Reg,
        choose: fn(&mut Builder, Reg, Reg) -> Reg,
        neutral: f32,
    ) -> Lowered<Reg> {
        let x = self.where_enabled(x, neutral);
        Ok(self.reduce([x], |code, [a], [b]| [choose(code, a, b)])?[0])
    }

    pub(super) fn broadcast(
        &mut self,
        to: &Place,
        from: &Place,
        words: u32,
        owner: LocalId,
    ) -> Lowered {
        self.see_every_node();
        let (to, from, owner) = (self.pointer(to)?, self.pointer(from)?, self.ones_where(owner)?);
        let either = |code: &mut Builder, [a]: [Reg; 1], [b]: [Reg; 1]| {
            [code.operate(MadOp::Select, [a, a, b])]
        };
        let word = |lower: &mut Self, word: Linear| {
            let own = lower.load(&from.plus(word.clone()));
            let bits = lower.code.operate(MadOp::Select, [own, owner, Reg::ZERO]);
            let [value] = lower.reduce([bits], either)?;
            lower.store(&to.plus(word), value, false);
            Ok(())
        };
        if words == 1 { word(self, 0.into()) } else { self.repeat(words, word) }
    }

    /// `x` on the enabled nodes, and `neutral` on the others.
    fn where_enabled(&mut self, x: Reg, neutral: f32) -> Reg {
        if !self.masked {
            return x;
        }
        let neutral = self.code.constant(neutral.to_bits());
        self.code.operate(MadOp::Merge, [x, Reg::ZERO, neutral])
    }

    fn reduce<const N: usize>(
        &mut self,
        mut values: [Reg; N],
        combine: impl Fn(&mut Builder, [Reg; N], [Reg; N]) -> [Reg; N],
    ) -> Lowered<[Reg; N]> {
        self.mailboxes.rotate_left(1);
        let mailbox = Pointer::to(self.mailboxes[0], true);
        for &forward in Direction::ALL.iter().filter(|way| way.is_forward()) {
            let extent = self.tree.options.mesh.extents()[forward.axis()];
            values = self.circulate(&mailbox, forward.opposite(), values, &combine)?;
            // Two nodes agree already, as the order of two operands does not matter.
            if extent > 2 {
                let here = self.coordinate(forward.axis());
                let last = self.code.constant(((extent - 1) as f32).to_bits());
                let is_last = self.code.compare(here, Relation::EQUAL, last);
                let hand_back = |code: &mut Builder, theirs: [Reg; N], own: [Reg; N]| {
                    std::array::from_fn(|at| {
                        code.operate(MadOp::Select, [own[at], is_last, theirs[at]])
                    })
                };
                values = self.circulate(&mailbox, forward, values, hand_back)?;
            }
        }
        Ok(values)
    }

    /// Once for every other node of the ring, each node makes a new value from its neighbour's
    /// latest and its `own`.
    fn circulate<const N: usize>(
        &mut self,
        mailbox: &Pointer,
        from: Direction,
        own: [Reg; N],
        combine: impl Fn(&mut Builder, [Reg; N], [Reg; N]) -> [Reg; N],
    ) -> Lowered<[Reg; N]> {
        let extent = self.tree.options.mesh.extents()[from.axis()];
        let words: [_; N] = std::array::from_fn(|word| mailbox.plus(word as i32));
        let post = |lower: &mut Self, values: [Reg; N]| {
            words.iter().zip(values).for_each(|(word, value)| lower.store(word, value, false));
        };
        let fetch = |lower: &mut Self| -> [Reg; N] {
            let theirs = words.each_ref().map(|word| lower.load(&word.plus(towards(from) as i32)));
            combine(&mut lower.code, theirs, own)
        };
        if extent <= SHORT_RING {
            return Ok((1..extent).fold(own, |latest, _| {
                post(self, latest);
                fetch(self)
            }));
        }
        post(self, own);
        self.repeat(extent - 1, |lower, _| {
            let latest = fetch(lower);
            post(lower, latest);
            Ok(())
        })?;
        Ok(words.each_ref().map(|word| self.load(word)))
    }
}
