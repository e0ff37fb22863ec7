//! The Z-CPU's registers, data memory and instructions.

use serde::{Deserialize, Serialize};
use troop_spec::{
    isa::{Address, MadWord, Operand, ZInstruction, ZOp, ZReg, address, timing::DELAY_SLOTS},
    map::ape::Fault,
};

use super::{PC_MASK, nodes::Votes};

/// What an instruction does to the flow of the program.
pub enum Effect {
    None,
    Branch(u32),
    Trap(u32),
    Fault(Fault, u32),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Zcpu {
    pub registers: [u32; ZReg::COUNT],
    pub data: Vec<u32>,
    pub quotient: u32,
    pub remainder: u32,
}

impl Zcpu {
    pub fn new(data_words: u32) -> Self {
        let data = vec![0; data_words as usize];
        Self { registers: [0; ZReg::COUNT], data, quotient: 0, remainder: 0 }
    }

    /// A copy without the zeros at the end of data memory.
    pub fn trimmed(&self) -> Self {
        let used = self.data.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1);
        Self { data: self.data[..used].into(), ..*self }
    }

    /// The same with those zeros, if it fits.
    pub fn widened(mut self, data_words: u32) -> Option<Self> {
        (self.data.len() <= data_words as usize)
            .then(|| self.data.resize(data_words as usize, 0))?;
        Some(self)
    }

    pub fn get(&self, register: ZReg) -> u32 {
        self.registers[usize::from(register.0) % ZReg::COUNT]
    }

    pub fn set(&mut self, register: ZReg, value: u32) {
        if register != ZReg::ZERO {
            self.registers[usize::from(register.0) % ZReg::COUNT] = value;
        }
    }

    pub fn address(&self, address: &Address, mad: &MadWord) -> u32 {
        address.sum(self.get(address.base), self.get(address.index), mad)
    }

    fn cell(&mut self, address: u32) -> &mut u32 {
        let mask = self.data.len() - 1;
        &mut self.data[address as usize & mask]
    }

    #[inline]
    pub fn execute(&mut self, z: &ZInstruction, pc: u32, votes: Votes) -> Effect {
        let a = self.get(z.a);
        let x = match z.x {
            Operand::Register(x) => self.get(x),
            Operand::Immediate(x) => x as u32,
        };
        let result = match z.op {
            ZOp::Load => Some(*self.cell(a.wrapping_add(x))),
            ZOp::Quotient => Some(self.quotient),
            ZOp::Remainder => Some(self.remainder),
            ZOp::Any => Some(votes.any.into()),
            ZOp::All => Some(votes.all.into()),
            ZOp::Jump => Some((pc + 1 + DELAY_SLOTS) & PC_MASK),
            op => op.evaluate(a, x),
        };
        if let Some(result) = result {
            self.set(z.d, result);
        }

        let branch_if = |taken| if taken { Effect::Branch(z.target) } else { Effect::None };
        match z.op {
            ZOp::Store => {
                *self.cell(x) = a;
                Effect::None
            }
            ZOp::Divide if x == 0 => Effect::Fault(Fault::DivideByZero, a),
            ZOp::Divide => {
                self.quotient = (a as i32).wrapping_div(x as i32) as u32;
                self.remainder = (a as i32).wrapping_rem(x as i32) as u32;
                Effect::None
            }
            ZOp::Index if address::split(a).is_none_or(|(_, word)| word >= x) => {
                Effect::Fault(Fault::Bounds, a)
            }
            ZOp::Check if a >= x => Effect::Fault(Fault::Bounds, a),
            ZOp::Trap => Effect::Trap(x),
            ZOp::Jump => Effect::Branch(x),
            ZOp::IfEqual => branch_if(a == x),
            ZOp::IfNotEqual => branch_if(a != x),
            ZOp::IfLess => branch_if((a as i32) < x as i32),
            ZOp::IfNotLess => branch_if(a as i32 >= x as i32),
            ZOp::IfAny => branch_if(votes.any),
            ZOp::IfNone => branch_if(!votes.any),
            ZOp::IfAll => branch_if(votes.all),
            ZOp::IfNotAll => branch_if(!votes.all),
            _ => Effect::None,
        }
    }
}
