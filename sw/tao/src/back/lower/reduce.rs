//! `global_sum`, `global_min` and `global_max`, by transfers between neighbours.
//!
//! Along x, then y, then z, values are combined in order of rising coordinate, and the last node's
//! result is handed back to the others. Every node therefore ends with the same bits.

use troop_spec::{
    Direction,
    isa::{Flags, MadOp, Relation, address::towards},
};

use super::{Lower, Lowered, builder::Builder, places::Pointer};
use crate::{
    back::ir::Reg,
    math::{self, Builder as _},
};

/// Rings of up to this many nodes are gone round in straight code.
const SHORT_RING: u32 = 3;
/// Small enough that no mesh's sum of finite numbers times this overflows.
const SHRINK: f32 = 1.0 / (1 << 20) as f32;

type Combine = fn(&mut Builder, Reg, Reg) -> Reg;

fn add(code: &mut Builder, a: Reg, b: Reg) -> Reg {
    code.operate(MadOp::QuietMulAdd, [a, Reg::ONE, b])
}

impl Lower<'_> {
    pub(super) fn global_sum(&mut self, x: Reg) -> Lowered<Reg> {
        let x = self.where_enabled(x, -0.0);
        if self.tree.mesh.nodes() == 1 {
            return Ok(x);
        }
        // Most partial sums are thrown away and must raise nothing. A sum of the scaled sizes goes
        // along, to tell whether an infinity or a NaN in the result was there from the start.
        let (size, shrink) = (math::abs(&mut self.code, x), self.code.constant(SHRINK.to_bits()));
        let size = self.code.operate(MadOp::QuietMulSub, [size, shrink, Reg::ZERO]);
        let [sum, size] = self.reduce([x, size], add)?;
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
        Ok(sum)
    }

    pub(super) fn global_extreme(
        &mut self,
        x: Reg,
        combine: Combine,
        neutral: f32,
    ) -> Lowered<Reg> {
        let x = self.where_enabled(x, neutral);
        Ok(self.reduce([x], combine)?[0])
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
        combine: Combine,
    ) -> Lowered<[Reg; N]> {
        self.mailboxes.rotate_left(1);
        let mailbox = Pointer::to(self.mailboxes[0], true);
        for &forward in Direction::ALL.iter().filter(|way| way.is_forward()) {
            let extent = self.tree.mesh.extents()[forward.axis()];
            let fold = |code: &mut Builder, theirs, own| combine(code, theirs, own);
            values = self.circulate(&mailbox, forward.opposite(), values, fold)?;
            // Two nodes agree already, as the order of two operands does not matter.
            if extent > 2 {
                let here = self.coordinate(forward.axis());
                let last = self.code.constant(((extent - 1) as f32).to_bits());
                let is_last = self.code.compare(here, Relation::EQUAL, last);
                let hand_back = |code: &mut Builder, theirs, own| {
                    code.operate(MadOp::Select, [own, is_last, theirs])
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
        combine: impl Fn(&mut Builder, Reg, Reg) -> Reg,
    ) -> Lowered<[Reg; N]> {
        let extent = self.tree.mesh.extents()[from.axis()];
        let words: [_; N] = std::array::from_fn(|word| mailbox.plus(word as i32));
        let post = |lower: &mut Self, values: [Reg; N]| {
            words.iter().zip(values).for_each(|(word, value)| lower.store(word, value, false));
        };
        let fetch = |lower: &mut Self| -> [Reg; N] {
            std::array::from_fn(|word| {
                let theirs = lower.load(&words[word].plus(towards(from) as i32));
                combine(&mut lower.code, theirs, own[word])
            })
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
