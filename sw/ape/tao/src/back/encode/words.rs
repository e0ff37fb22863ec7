//! From rows to the machine's words.

use troop_object::Target;
use troop_spec::isa::{Address, MadOp, MadReg, Operand, Word, ZInstruction, ZOp, ZReg};

use crate::back::{
    ir::{Callee, Instr, LINK, Op, Reg, Row},
    layout::Layout,
};

pub struct Encoder<'a> {
    pub numbers: &'a [u8],
    pub layout: &'a Layout,
    /// The first word of each block of each function.
    pub starts: &'a [Vec<u32>],
    pub function: usize,
}

impl Encoder<'_> {
    fn z(&self, register: Reg) -> ZReg {
        ZReg(self.numbers[register.index()])
    }

    fn mad(&self, register: Reg) -> MadReg {
        MadReg(self.numbers[register.index()])
    }

    /// What the linker has to add to the word of `row`.
    pub fn targets(&self, row: &Row) -> impl Iterator<Item = Target> {
        let immediate = row.control.and_then(|instr| match instr.op {
            Op::Z(_, offset) if instr.args[1] == Reg::ZERO => self.layout.target(offset),
            Op::Call(Callee::Imported(import)) => Some(Target::Import(import)),
            _ => None,
        });
        let moves =
            |instr: &Instr| matches!(instr.op, Op::Transfer(_, it) if self.layout.moves(it));
        immediate
            .into_iter()
            .chain(row.transfers.iter().flatten().any(moves).then_some(Target::Displacement))
    }

    /// `row`, as word number `here` of the program.
    pub fn word(&self, row: &Row, here: u32) -> Word {
        let mut word = Word::NOP;
        word.z = row.control.map_or(word.z, |instr| self.control(&instr, here));
        for (mad, instr) in word.mad.iter_mut().zip(&row.operations) {
            let Some(instr) = instr else { continue };
            mad.op = instr.mad_op().unwrap_or(mad.op);
            mad.d = self.mad(instr.d);
            [mad.a, mad.b, mad.c] = instr.args.map(|arg| self.mad(arg));
            if let Op::Relate(op, relation, flags) = instr.op {
                mad.c = MadReg(relation.0);
                mad.d = if op == MadOp::Raise { MadReg(flags.0) } else { mad.d };
            }
        }
        let transfers = row.transfers.map(|instr| match instr?.op {
            Op::Transfer(kind, offset) => Some((instr?, kind, self.layout.displacement(offset))),
            _ => None,
        });
        let lowest = transfers.iter().flatten().map(|transfer| transfer.2).min().unwrap_or(0);
        let displacement = lowest - lowest.rem_euclid(Address::GRAIN);
        for (mad, transfer) in word.mad.iter_mut().zip(transfers) {
            let Some((instr, kind, constant)) = transfer else { continue };
            (mad.transfer, mad.offset) = (kind, (constant - displacement) as u8);
            mad.r = self.mad(instr.stored().unwrap_or(instr.d));
            let [base, index] = [0, 1].map(|operand| self.z(instr.args[operand]));
            word.address = Address { base, index, displacement };
        }
        word
    }

    fn control(&self, instr: &Instr, here: u32) -> ZInstruction {
        let (d, a) = (self.z(instr.d), self.z(instr.args[0]));
        let x = |immediate: i32| match instr.args[1] {
            Reg::ZERO => Operand::Immediate(immediate),
            register => Operand::Register(self.z(register)),
        };
        let start = |block: usize| self.starts[self.function][block];
        match instr.op {
            Op::Z(op, offset) => ZInstruction::new(op, d, a, x(self.layout.resolve(offset))),
            Op::Bound(op, extent, _) => ZInstruction::new(op, d, a, x(extent as i32)),
            Op::Branch(op, number, target) => {
                ZInstruction { op, d, a, x: x(number), target: start(target) }
            }
            Op::Jump(target) => ZInstruction::new(ZOp::Jump, d, a, x(start(target) as i32)),
            Op::Skip(op, number, words) => {
                ZInstruction { op, d, a, x: x(number), target: here.wrapping_add_signed(words) }
            }
            Op::Call(Callee::Imported(_)) => ZInstruction::new(ZOp::Jump, LINK, a, x(0)),
            Op::Call(Callee::Own(callee)) => {
                ZInstruction::new(ZOp::Jump, LINK, a, x(self.starts[callee][0] as i32))
            }
            Op::Return => ZInstruction::new(ZOp::Jump, d, ZReg::ZERO, Operand::Register(a)),
            Op::Trap(code) | Op::Stop(code) => ZInstruction::new(ZOp::Trap, d, a, x(code as i32)),
            op => unreachable!("{op:?} is no instruction of the Z-CPU"),
        }
    }
}
