//! Registers, and memory by address.

use troop_bus::Bus;
use troop_runtime::{Memory, by_node};
use troop_zz::{Token, Value};

use crate::{
    Debugger,
    commands::{Answer, DONE, number},
    variables::{bits, numbers},
};

fn real(word: &u32) -> String {
    format!("{word:#010x} {:?}", f32::from_bits(*word))
}

impl<B: Bus> Debugger<'_, B> {
    pub(crate) fn z_registers(&mut self, _: &[Token]) -> Answer {
        let registers = self.machine.registers(None)?.into_iter().enumerate();
        let cells: Vec<_> =
            registers.map(|(number, word)| format!("z{number:<2} {:11}", word as i32)).collect();
        cells.chunks(4).for_each(|row| self.say(row.join("    ")));
        DONE
    }

    pub(crate) fn mad_registers(&mut self, arguments: &[Token]) -> Answer {
        let registers = self.machine.registers(Some(self.nodes(&arguments[0])?.start))?;
        for (number, word) in registers.iter().enumerate().filter(|it| *it.1 != 0) {
            self.say(format!("f{number:<3} {}", real(word)));
        }
        DONE
    }

    fn memory(&self, name: &Token, nodes: &Token) -> Answer<Memory> {
        Ok(if name.value.to_string() == "data" {
            Memory::Data
        } else {
            Memory::Nodes(self.nodes(nodes)?)
        })
    }

    pub(crate) fn dump(&mut self, arguments: &[Token]) -> Answer {
        let memory = self.memory(&arguments[0], &arguments[3])?;
        let (address, count) = (number(&arguments[1])?, number(&arguments[2])?);
        let words = self.machine.peek(&memory, address, count)?;
        for offset in 0..count {
            let each: Vec<_> =
                words.iter().copied().skip(offset as usize).step_by(count as usize).collect();
            let shown = match memory {
                Memory::Data => by_node(&each, |word| format!("{word:#010x} {}", *word as i32)),
                Memory::Nodes(_) => by_node(&each, real),
            };
            self.say(format!("{:7}  {shown}", address + offset));
        }
        DONE
    }

    /// An integer gives a word its bits, and a real its value.
    pub(crate) fn poke(&mut self, arguments: &[Token]) -> Answer {
        let word = |token: &Token| match token.value {
            Value::Int(0..) => number(token),
            _ => bits(token, matches!(token.value, Value::Int(_))),
        };
        let words = numbers(&arguments[2]).into_iter().map(word).collect::<Answer<Vec<_>>>()?;
        let memory = self.memory(&arguments[0], &arguments[3])?;
        self.machine.poke(&memory, number(&arguments[1])?, &words)?;
        DONE
    }

    pub(crate) fn code(&mut self, arguments: &[Token]) -> Answer {
        let words =
            self.machine.program().words.iter().enumerate().skip(self.machine.pc() as usize);
        words
            .take(number(&arguments[0])? as usize)
            .for_each(|(at, word)| self.say(format!("{at:6}  {word}")));
        DONE
    }
}
