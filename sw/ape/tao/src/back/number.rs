//! Value numbering: within a block, nothing is computed or loaded twice. Constants fold, negations
//! become the signs of normals, and a load after a store is the stored value.

use std::iter::successors;

use rustc_hash::FxHashMap;
use troop_spec::isa::{MadOp, Transfer};

use super::{
    Care,
    fold::fold,
    ir::{Area, Function, Instr, Op, Reg},
    memory::{Access, Words},
};

const ONE: u32 = 1f32.to_bits();
const NEGATE: Op = Op::Loose(MadOp::QuietNegSub);

pub fn number(mut function: Function, areas: &[Area], care: Care) -> Function {
    let mut values = Values {
        same: (0..function.classes.len() as u32).map(Reg).collect(),
        bits: [(Reg::ZERO, 0), (Reg::ONE, ONE)].into_iter().collect(),
        negates: FxHashMap::default(),
        care,
    };
    for block in &mut function.blocks {
        let mut known = Known::new();
        block.body.retain_mut(|instr| {
            instr.args = instr.args.map(|arg| values.same[arg.index()]);
            if let Some(same) = values.simplify(instr) {
                values.same[instr.d.index()] = same;
                return false;
            }
            if let Some(opposite) = known.opposite(instr).filter(|_| !care.every_flag) {
                // Terms that cancel give +0 in either order.
                let negate = if is_product(instr) { NEGATE } else { Op::Loose(MadOp::QuietNegAdd) };
                *instr = Instr::new(negate, instr.d, [opposite, Reg::ONE], instr.at);
                values.negates.insert(instr.d, opposite);
            }
            if let (Some(value), Op::Transfer(_, to)) = (instr.stored(), instr.op)
                && to.area.is_none_or(|area| !areas[area.0 as usize].loose)
            {
                function.rounded.insert(value);
            }
            let same = known.find(instr, areas);
            same.inspect(|&same| values.same[instr.d.index()] = same).is_none()
        });
        block.end.args = block.end.args.map(|arg| values.same[arg.index()]);
    }
    // A negation vanishes into what uses it, and so hands its rounding to its operand.
    let operand = |value: &Reg| values.negates.get(value).copied();
    let rounded = function.rounded.iter().map(|value| Some(values.same[value.index()]));
    function.rounded = rounded.flat_map(|value| successors(value, operand)).collect();
    function
}

/// What holds throughout the function.
struct Values {
    /// The register that stands for each.
    same: Vec<Reg>,
    bits: FxHashMap<Reg, u32>,
    /// For the result of a negation, its operand.
    negates: FxHashMap<Reg, Reg>,
    care: Care,
}

impl Values {
    /// Rewrites `instr` in its simplest form, and gives its result if that is at hand.
    fn simplify(&mut self, instr: &mut Instr) -> Option<Reg> {
        self.absorb_signs(instr);
        let [a, b, c] = instr.args.map(|arg| self.bits.get(&arg).copied());
        let operands = a.zip(b).zip(c).map(|((a, b), c)| [a, b, c]);
        if let Some(bits) = operands.and_then(|operands| fold(instr.op, operands, self.care)) {
            *instr = Instr::new(Op::Constant(bits), instr.d, [], instr.at);
        }
        match (instr.op, instr.args) {
            (Op::Constant(0), _) => return Some(Reg::ZERO),
            (Op::Constant(ONE), _) => return Some(Reg::ONE),
            (Op::Constant(bits), _) => drop(self.bits.insert(instr.d, bits)),
            (NEGATE, [x, ..]) => drop(self.negates.insert(instr.d, x)),
            (Op::Loose(MadOp::QuietMulSub), [x, ..]) => return Some(x),
            (Op::Loose(MadOp::MulSub), [x, Reg::ONE, Reg::ZERO]) if !self.care.every_flag => {
                return Some(x);
            }
            (Op::Mad(MadOp::Select), [_, Reg::ZERO, otherwise]) => return Some(otherwise),
            (Op::Mad(MadOp::Select), [chosen, ..]) if b == Some(!0) => return Some(chosen),
            (Op::Relate(MadOp::Raise, relation, _), _) => {
                return operands.filter(|&[a, b, _]| !relation.holds(a, b)).map(|_| Reg::ZERO);
            }
            _ => {}
        }
        None
    }

    fn absorb_signs(&self, instr: &mut Instr) {
        let (Op::Mad(op) | Op::Loose(op)) = &mut instr.op else { return };
        if op.is_normal() {
            let [a, b, c] = instr
                .args
                .each_mut()
                .map(|arg| self.negates.get(arg).map(|&plain| *arg = plain).is_some());
            *op = MadOp::normal(op.negates_b() ^ a ^ b, op.negates_c() ^ c, !op.signals());
            let [a, b, _] = &mut instr.args;
            if *a == Reg::ONE || *b != Reg::ONE && a > b {
                std::mem::swap(a, b);
            }
        }
    }
}

/// A register, and the mask within which it may be used instead; 0 for any.
type Held = (Reg, usize);

/// What holds within one block.
#[derive(Default)]
struct Known {
    computed: FxHashMap<(Op, [Reg; 3]), Held>,
    words: Words<Held>,
    /// The masks in force, outermost first, each with a number of its own.
    masks: Vec<usize>,
    latest_mask: usize,
}

impl Known {
    fn new() -> Self {
        Self { masks: vec![1], latest_mask: 1, ..Self::default() }
    }

    fn usable(&self, held: Option<&Held>) -> Option<Reg> {
        held.filter(|held| held.1 == 0 || self.masks.contains(&held.1)).map(|held| held.0)
    }

    /// The register that holds minus this sum or product, but for the sign of a zero. It is what finds
    /// that the lower half of (1 ± γ)ψ, and of a matrix times that, repeats the upper.
    fn opposite(&self, instr: &Instr) -> Option<Reg> {
        let (Op::Loose(op), true) = (instr.op, instr.signals()) else { return None };
        let flipped = MadOp::normal(!op.negates_b(), is_product(instr) || !op.negates_c(), false);
        self.usable(self.computed.get(&key(Op::Loose(flipped), instr.args)))
    }

    /// The register that already holds the result of `instr`; if none does, takes note of it.
    fn find(&mut self, instr: &Instr, areas: &[Area]) -> Option<Reg> {
        let mask = if instr.reads_mask() { self.masks[self.masks.len() - 1] } else { 0 };
        if let Some(access) = Access::of(instr, areas) {
            if instr.stored().is_some() {
                self.words.forget(&access);
            } else if let Some(value) = self.usable(self.words.get(&access)) {
                return Some(value);
            }
            // After a masked store this is the word on the enabled nodes, and only those matter.
            self.words.insert(&access, (instr.stored().unwrap_or(instr.d), mask));
        } else if instr.sets_mask() {
            self.change_mask(instr.mad_op());
        } else if is_repeatable(instr) {
            if let Some(value) = self.usable(self.computed.get(&key(instr.op, instr.args))) {
                return Some(value);
            }
            self.computed.insert(key(instr.op, instr.args), (instr.d, mask));
        }
        None
    }

    fn change_mask(&mut self, op: Option<MadOp>) {
        if op != Some(MadOp::Where) {
            self.masks.pop();
        }
        if op != Some(MadOp::Endwhere) || self.masks.is_empty() {
            self.latest_mask += 1;
            self.masks.push(self.latest_mask);
        }
    }
}

fn is_product(instr: &Instr) -> bool {
    instr.args[2] == Reg::ZERO && instr.mad_op().is_some_and(MadOp::negates_c)
}

/// The same for both orders of a sum's terms.
fn key(op: Op, args: [Reg; 3]) -> (Op, [Reg; 3]) {
    match (op, args) {
        (Op::Loose(op), [x, Reg::ONE, y]) if op.signals() && y != Reg::ZERO && y < x => {
            (Op::Loose(MadOp::normal(op.negates_c(), op.negates_b(), false)), [y, Reg::ONE, x])
        }
        _ => (op, args),
    }
}

/// Whether doing it again, with no more nodes enabled, would change nothing.
fn is_repeatable(instr: &Instr) -> bool {
    matches!(instr.op, Op::Constant(_) | Op::Transfer(Transfer::Send, _))
        || instr.mad_op().is_some_and(|op| !matches!(op, MadOp::Merge | MadOp::Test))
}
