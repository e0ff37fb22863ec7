//! More code for a program that is loaded already.

use troop_spec::isa::{Operand, ZOp};

use crate::{Program, Service};

impl Program {
    /// Moves the words of `code` to follow its own, and gives the number of the first. `code` has been compiled
    /// from the same files, for the memory that its `sizes` give, and jumps through a register only to return.
    pub fn append(&mut self, code: &Self) -> u32 {
        let (first, services) = (self.words.len() as u32, self.services.len() as u32);
        self.words.extend(code.words.iter().copied().map(|mut word| {
            match (word.z.op, &mut word.z.x) {
                (op, _) if op.is_branch() => word.z.target += first,
                (ZOp::Jump, Operand::Immediate(target)) => *target += first as i32,
                (ZOp::Trap, Operand::Immediate(code)) => *code += services as i32,
                _ => {}
            }
            word
        }));
        self.services.extend(code.services.iter().map(|service| match service {
            Service::TrapOn(flags, handler) => {
                Service::TrapOn(*flags, handler.map(|it| it + first))
            }
            other => other.clone(),
        }));
        self.checks.extend(code.checks.iter().map(|(word, check)| (word + first, check.clone())));
        self.origins.extend(&code.origins);
        self.sizes.node_words = self.sizes.node_words.max(code.sizes.node_words);
        self.sizes.data_words = self.sizes.data_words.max(code.sizes.data_words);
        first
    }

    /// Takes away what has been appended since it had so many words and services. The memory stays taken.
    pub fn truncate(&mut self, words: u32, services: usize) {
        self.words.truncate(words as usize);
        self.origins.truncate(words as usize);
        self.checks.split_off(&words);
        self.services.truncate(services);
    }
}
