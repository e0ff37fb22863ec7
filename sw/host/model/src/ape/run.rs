//! Running the core: the Z-CPU records a trace while the nodes run the one before.

use troop_spec::isa::{Flags, timing::FAULT_DELAY};

use super::{
    Ape,
    nodes::{Outcome, Rounding},
    sequencer::{Break, Lead},
};

/// The words of node memory that can be copied in the time that one word takes with a short lead.
const COPIED_A_WORD: u32 = 4;

impl Ape {
    /// Runs until the core halts, or for `words` words. It halts before a word with no meaning.
    pub fn run(&mut self, words: u64) -> Result<(), String> {
        if !self.core.running {
            return Ok(());
        }
        let _rounding = Rounding::standard();
        match (self.recorder.is_damaged, self.nodes.trap_flags) {
            (true, _) => self.advance(words, Lead::Short).map(drop),
            (_, Flags::NONE) => self.advance(words, Lead::Free).map(drop),
            _ => self.run_with_traps(words),
        }
    }

    /// An exception stops the Z-CPU a few words on, and so a free lead would overshoot. But one seldom comes.
    /// So the core is copied and runs freely, and if one does come it goes back, to approach it with a short lead.
    fn run_with_traps(&mut self, words: u64) -> Result<(), String> {
        // The copy is made only once the run has lasted as long as copying takes.
        let copied = self.recorder.words_used + self.config.data_words / 16;
        let first = if self.translator.is_eager() { 0 } else { copied / COPIED_A_WORD };
        let first = words.min(first.into());
        self.advance(first, Lead::Short)?;
        let (mut rest, used) = (words - first, self.recorder.words_used);
        if self.core.running && rest > FAULT_DELAY.into() && self.nodes.keep_copy(used) {
            let core = self.core.clone();
            let Some(sound) = self.advance(rest, Lead::Free)? else { return Ok(()) };
            self.nodes.go_back(self.recorder.words_used);
            (self.core, self.recorder.words_used) = (core, used);
            self.advance(sound, Lead::Free)?;
            rest -= sound;
        }
        self.advance(rest, Lead::Short).map(drop)
    }

    /// If a free lead overshoots a fault, it gives the words that are known to come before that.
    fn advance(&mut self, all: u64, lead: Lead) -> Result<Option<u64>, String> {
        let Self { core, program, recorder, nodes, translator, trace, workers, .. } = self;
        let can_fault = lead == Lead::Short || nodes.trap_flags != Flags::NONE;
        let (mut words, is_damaged) = (all, recorder.is_damaged);
        while core.running && words > 0 {
            translator.tend(program)?;
            let (mut sound, mut votes) = (all - words, None);
            let mut end = core.record(program, &translator.natives, recorder, &mut words, lead);
            loop {
                recorder.hand_over(trace);
                let (natives, recorded) = (&translator.natives, all - words);
                let mut earlier = || nodes.run(trace, natives, is_damaged, workers);
                let mut later = || core.record(program, natives, recorder, &mut words, lead);
                let (outcome, next) = match end {
                    Break::Full => workers.join(earlier, || Some(later())),
                    _ => (earlier(), None),
                };
                votes = outcome.votes.or(votes);
                let mut outcome = Outcome { votes, ..outcome };
                if can_fault || next.is_none() && core.awaits_votes {
                    outcome = nodes.agree(outcome);
                }
                if lead == Lead::Free && outcome.faults != [None; 2] {
                    recorder.hand_over(trace);
                    return Ok(Some(sound));
                }
                let Some(next) = next else { break core.hear(outcome) };
                (end, sound) = (next, recorded);
                translator.tend(program)?;
            }
            if let Break::Undefined(cause) = end {
                core.halt();
                return Err(format!("word {} of the program {cause}", core.pc));
            }
        }
        Ok(None)
    }
}
