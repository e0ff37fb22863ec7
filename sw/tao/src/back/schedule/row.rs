//! A word in the making, and what may share one.

use troop_spec::isa::{
    Address, MadWord, Operand,
    timing::{CLOCKS_PER_WORD, FAST, LOAD, OPERATION},
};

use crate::back::{
    ir::{Instr, Op, Reg},
    layout::Layout,
};

pub const SLOTS: usize = CLOCKS_PER_WORD as usize;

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

/// The instructions of one word.
#[derive(Clone, Debug, Default)]
pub struct Row {
    pub control: Option<Instr>,
    pub operations: [Option<Instr>; SLOTS],
    pub transfers: [Option<Instr>; SLOTS],
}

impl Row {
    /// Its instructions, each with the clock of the word in which it starts.
    pub fn instrs(&self) -> impl Iterator<Item = (u32, &Instr)> {
        let mad =
            [&self.operations, &self.transfers].into_iter().flat_map(|slots| (0..).zip(slots));
        mad.chain([(0, &self.control)]).filter_map(|(clock, instr)| Some((clock, instr.as_ref()?)))
    }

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
    this.args[..2] == that.args[..2] && {
        let (a, b) = (layout.resolve(a), layout.resolve(b));
        Address::split(a.min(b))
            .is_some_and(|(low, _)| a.max(b) - low <= MadWord::MAX_OFFSET.into())
    }
}
