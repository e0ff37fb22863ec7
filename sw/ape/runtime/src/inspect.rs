//! What a debugger needs of a halted machine: breakpoints, registers, and memory by address.

use std::{collections::BTreeSet, ops::Range};

use troop_bus::{Batch, Bus};
use troop_spec::{
    isa::{LANES, Operand, Word, ZInstruction, ZOp, ZReg, timing::CLOCKS_PER_WORD},
    map::ape::*,
};

use crate::{
    Error, Machine, Result,
    span::{Span, fetch},
};

/// The code of the trap that stands in for a word with a breakpoint.
pub(crate) const BREAKPOINT: u32 = u32::MAX;

/// One of the two memories that hold data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Memory {
    /// The Z-CPU's.
    Data,
    /// That of each of these nodes.
    Nodes(Range<u32>),
}

impl<B: Bus> Machine<B> {
    /// The next word to run.
    pub fn pc(&self) -> u32 {
        self.pc
    }

    /// Makes the program stop before each of `words`, and no other. That costs it no cycles.
    pub fn set_breakpoints(&mut self, words: BTreeSet<u32>) -> Result<()> {
        let is_branch = |word: &Word| word.z.op.is_branch() || word.z.op == ZOp::Jump;
        for &word in &words {
            match self.program.words.get(..=word as usize) {
                Some([.., before, _]) if is_branch(before) => return Err(Error::DelaySlot(word)),
                Some(_) => {}
                None => {
                    return Err(Error::NoWord {
                        memory: "program",
                        word,
                        words: self.program.words.len() as u32,
                    });
                }
            }
        }
        let changed: Vec<_> = words.symmetric_difference(&self.breakpoints).copied().collect();
        self.breakpoints = words;
        self.patch(&changed, true)
    }

    /// Writes words of the program again: as traps, if they have breakpoints and those are `armed`.
    pub(crate) fn patch(&mut self, words: &[u32], armed: bool) -> Result<()> {
        let z = ZInstruction::new(
            ZOp::Trap,
            ZReg::ZERO,
            ZReg::ZERO,
            Operand::Immediate(BREAKPOINT as i32),
        );
        let mut batch = Batch::default();
        for &number in words {
            let is_trap = armed && self.breakpoints.contains(&number);
            let word =
                if is_trap { Word { z, ..Word::NOP } } else { self.program.words[number as usize] };
            let lanes =
                word.encode().map_err(|cause| Error::Encoding { word: number as usize, cause })?;
            batch.write(PROGRAM.at(number * LANES as u32), lanes.to_vec());
        }
        batch.run(&mut self.bus)?;
        Ok(())
    }

    /// Takes back the trap of a breakpoint, which has just run.
    pub(crate) fn back_up(&mut self) -> Result<()> {
        self.pc -= 1;
        self.idle_cycles += u64::from(CLOCKS_PER_WORD);
        self.counters.cycles -= u64::from(CLOCKS_PER_WORD);
        self.has_broken = true;
        Ok(self.bus.set(PC, self.pc)?)
    }

    /// The registers of the Z-CPU, or those of a node's MAD.
    pub fn registers(&mut self, node: Option<u32>) -> Result<Vec<u32>> {
        let (mut batch, window) = (Batch::default(), node.map_or(Z_REGISTERS, |_| MAD_REGISTERS));
        if let Some(node) = node {
            self.span(&Memory::Nodes(node..node.saturating_add(1)), 0, 0)?;
            batch.set(NODE, node);
        }
        Ok(batch.read(window.base, window.words as usize).run(&mut self.bus)?)
    }

    /// `count` words from `address` on, node by node. They have to be within the program's memory.
    pub fn peek(&mut self, memory: &Memory, address: u32, count: u32) -> Result<Vec<u32>> {
        let span = self.span(memory, address, count)?;
        fetch(&mut self.bus, [span])
    }

    /// Writes `words` from `address` on, the same on each of the nodes.
    pub fn poke(&mut self, memory: &Memory, address: u32, words: &[u32]) -> Result<()> {
        let span = self.span(memory, address, words.len() as u32)?;
        let copies = words.repeat(span.total() / words.len().max(1));
        span.write(&copies).run(&mut self.bus)?;
        Ok(())
    }

    fn span(&self, memory: &Memory, address: u32, count: u32) -> Result<Span> {
        let (mesh, sizes) = (self.program.mesh, self.program.sizes);
        let (memory, words, nodes) = match memory {
            Memory::Data => ("data", sizes.data_words, None),
            Memory::Nodes(nodes) if nodes.end <= mesh.nodes() => {
                ("node", sizes.node_words, Some(nodes.clone()))
            }
            Memory::Nodes(nodes) => {
                return Err(Error::NoNode { mesh, node: nodes.start.max(mesh.nodes()) });
            }
        };
        if address.saturating_add(count) > words {
            return Err(Error::NoWord { memory, word: address.max(words), words });
        }
        Ok(Span { nodes, address, words: count as usize })
    }
}
