//! A word in the making, and what may share one.

use troop_spec::isa::{
    Address, MadWord, Operand,
    timing::{CLOCKS_PER_WORD, FAST, LOAD, OPERATION},
};

use crate::back::{
    ir::{Instr, Op, Reg, Row},
    layout::Layout,
};

/// The part of the machine that an instruction occupies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Control,
    Operation,
    Transfer,
}

impl Unit {
    pub fn of(instr: &Instr) -> Self {
        match instr.op {
            Op::Transfer(..) => Self::Transfer,
            Op::Mad(_) | Op::Loose(_) | Op::Relate(..) => Self::Operation,
            _ => Self::Control,
        }
    }
}

/// The clocks until the result of `instr` may be read.
pub fn latency(instr: &Instr) -> u32 {
    match instr.op {
        Op::Z(op, _) | Op::Bound(op, ..) => op.latency().unwrap_or(FAST) * CLOCKS_PER_WORD,
        Op::Transfer(..) => LOAD,
        _ => OPERATION,
    }
}

impl Row {
    /// Whether the word can take one more instruction for the Z-CPU, or a transfer in a free slot.
    pub fn fits(&self, instr: &Instr, layout: &Layout) -> bool {
        let mut transfers = self.transfers.iter().flatten();
        if Unit::of(instr) == Unit::Control {
            return self.control.is_none()
                && (transfers.next().is_none() || is_short(instr, layout));
        }
        self.control.is_none_or(|control| is_short(&control, layout))
            && transfers.all(|other| share_address(instr, other, layout))
    }
}

/// Whether an instruction of the Z-CPU leaves room for an address.
pub fn is_short(instr: &Instr, layout: &Layout) -> bool {
    let immediate = match instr.op {
        Op::Z(_, offset) if instr.args[1] == Reg::ZERO && layout.target(offset).is_some() => {
            return false;
        }
        Op::Trap(_) | Op::Stop(_) if layout.is_relocatable => return false,
        Op::Z(_, offset) if instr.args[1] == Reg::ZERO => layout.resolve(offset),
        Op::Bound(_, number, _) | Op::Trap(number) | Op::Stop(number) => number as i32,
        Op::Jump(_) | Op::Branch(..) | Op::Call(_) => return false,
        _ => 0,
    };
    Operand::Immediate(immediate).is_short()
}

/// Vector mode: one address serves both transfers if their offsets can make up the difference.
fn share_address(this: &Instr, that: &Instr, layout: &Layout) -> bool {
    let (Op::Transfer(_, a), Op::Transfer(_, b)) = (this.op, that.op) else { return false };
    this.args[..2] == that.args[..2] && layout.moves(a) == layout.moves(b) && {
        let (a, b) = (layout.displacement(a), layout.displacement(b));
        Address::split(a.min(b))
            .is_some_and(|(low, _)| a.max(b) - low <= MadWord::MAX_OFFSET.into())
    }
}
