//! The Z-CPU's way through a translated block.

use troop_spec::isa::timing::CLOCKS_PER_WORD;

use super::Sequencer;
use crate::ape::{PC_MASK, nodes::Recorder, program::Program, translator::Native};

impl Sequencer {
    /// Runs a block for as many whole passes as it takes and as fit in `words`, and gives the words run. It
    /// leaves to the interpreter any pass in which the core would stop.
    pub(super) fn pass(
        &mut self,
        program: &mut Program,
        native: &Native,
        recorder: &mut Recorder,
        words: u64,
    ) -> Option<u32> {
        let (block, length) = (&native.block, native.block.words.len() as u32);
        let is_held = self.one_word || self.late.is_some() || self.next_pc != self.pc + 1;
        if is_held || self.awaits_votes && block.reads_votes() {
            return None;
        }
        let passage = program.passage(self.pc..self.pc + length, &self.hazards);
        let after = passage.after.as_ref()?;
        let repeats = passage.is_steady && !(block.tests && block.reads_votes());
        let fitting = words.min(self.budget.into()) as u32 / length;
        let most = fitting.min(if repeats { u32::MAX } else { 1 });
        if most == 0 {
            return None;
        }
        let passes = recorder.passes(native, most, |addresses, most, words_used| {
            native.plan(self, addresses, most, words_used)
        });
        if passes == 0 {
            program.note_refusal(self.pc, length);
            return None;
        }
        self.hazards.clone_from(after);
        self.awaits_votes |= block.tests;
        self.budget -= passes * length;
        self.cycles += u64::from(passes * length) * u64::from(CLOCKS_PER_WORD);
        self.flops += u64::from(passes) * u64::from(block.flops);
        (self.next_pc, self.running) = ((self.pc + 1) & PC_MASK, self.budget > 0);
        Some(passes * length)
    }
}
