//! The Z-CPU's way through the program. It runs ahead of the nodes and records their work, until it needs
//! to hear from them.

use troop_spec::{
    ApeConfig,
    isa::{
        MadOp, MadWord, Transfer, address,
        timing::{CLOCKS_PER_WORD, FAULT_DELAY},
    },
    map::ape::Fault,
};

use super::{
    FaultState, PC_MASK,
    hazards::{Hazards, Undefined},
    nodes::{FAULTS, Outcome, Recorder, Votes},
    program::Program,
    zcpu::{Effect, Zcpu},
};

/// The steps of a full trace. A tile does them all before the next tile's turn, and they stay in the cache.
const TRACE_STEPS: usize = 1 << 13;

/// Why the sequencer has stopped recording.
pub enum Break {
    /// The trace is full, and the next can be recorded while it runs.
    Full,
    /// The nodes have to catch up first.
    Wait,
    Undefined(Undefined),
}

/// A MAD word that has run.
#[derive(Clone, Copy)]
struct Origin {
    clock: u64,
    pc: u32,
    address: u32,
}

/// A fault of the nodes that is still on its way to the Z-CPU.
struct LateFault {
    origin: Origin,
    fault: Fault,
    node: u32,
}

pub struct Sequencer {
    pub program: Program,
    pub zcpu: Zcpu,
    pub hazards: Hazards,
    pub recorder: Recorder,
    pub running: bool,
    /// It was told to halt as it was started.
    pub one_word: bool,
    pub budget: u32,
    pub pc: u32,
    pub next_pc: u32,
    pub cycles: u64,
    pub flops: u64,
    pub votes: Votes,
    pub trapped: bool,
    pub trap_code: u32,
    pub fault: Option<Fault>,
    pub scene: FaultState,
    /// A `test` has been recorded since the nodes last caught up.
    awaits_votes: bool,
    /// While the nodes can fault: the first step of each MAD word in the trace.
    origins: Vec<(usize, Origin)>,
    late: Option<LateFault>,
}

impl Sequencer {
    pub fn new(config: ApeConfig, recorder: Recorder) -> Self {
        Self {
            program: Program::new(config.program_words),
            zcpu: Zcpu::new(config.data_words),
            hazards: Hazards::new(),
            recorder,
            running: false,
            one_word: false,
            budget: 0,
            pc: 0,
            next_pc: 1,
            cycles: 0,
            flops: 0,
            votes: Votes::default(),
            trapped: false,
            trap_code: 0,
            fault: None,
            scene: FaultState::default(),
            awaits_votes: false,
            origins: Vec::new(),
            late: None,
        }
    }

    /// Records at most `words`, and counts them off. If the nodes `can_fault`, it runs no further ahead than the
    /// hardware does.
    pub fn record(&mut self, words: &mut u64, can_fault: bool) -> Break {
        self.origins.clear();
        let least = if can_fault { words.saturating_sub(u64::from(FAULT_DELAY) + 1) } else { 0 };
        while self.running && *words > least {
            match self.step(can_fault) {
                Ok(true) => *words -= 1,
                Ok(false) => break,
                Err(cause) => return Break::Undefined(cause),
            }
            if self.recorder.trace.steps.len() >= TRACE_STEPS && self.running && *words > 0 {
                return Break::Full;
            }
        }
        Break::Wait
    }

    /// Runs one word, unless that needs votes which are yet to be cast.
    #[inline]
    fn step(&mut self, can_fault: bool) -> Result<bool, Undefined> {
        let pc = self.pc;
        let decoded = self.program.fetch(pc)?;
        let word = &decoded.word;
        if self.awaits_votes && word.z.op.reads_votes() {
            return Ok(false);
        }
        let addresses = [
            self.zcpu.address(&word.address, &word.mad[0]),
            self.zcpu.address(&word.address, &word.mad[1]),
        ];
        self.hazards.admit(decoded, addresses)?;
        let effect = if decoded.controls {
            self.zcpu.execute(&word.z, pc, self.votes)
        } else {
            Effect::None
        };

        for (slot, mad) in word.mad.iter().enumerate() {
            let (recorder, address) = (&mut self.recorder, addresses[slot]);
            let origin = Origin { clock: self.cycles + slot as u64, pc, address };
            if can_fault {
                self.origins.push((recorder.trace.steps.len(), origin));
            }
            // Both halves read the state from before the word, so the one that may write what the other reads is last.
            if decoded.operates[slot] && !mad.transfer.stores() {
                recorder.operate(mad);
            }
            if mad.transfers() && !transfer(recorder, mad, address) {
                self.late.get_or_insert(LateFault { origin, fault: Fault::Address, node: 0 });
            }
            if decoded.operates[slot] && mad.transfer.stores() {
                recorder.operate(mad);
            }
            self.awaits_votes |= mad.op == MadOp::Test;
        }

        self.budget -= 1;
        self.cycles += u64::from(CLOCKS_PER_WORD);
        self.flops += u64::from(decoded.flops);
        (self.pc, self.next_pc) = (self.next_pc, (self.next_pc + 1) & PC_MASK);
        self.running = self.budget > 0 && !self.one_word && !self.has_fault_arrived();
        match effect {
            Effect::None => {}
            Effect::Branch(target) => self.next_pc = target & PC_MASK,
            Effect::Trap(code) => {
                (self.trapped, self.trap_code, self.running) = (true, code, false)
            }
            Effect::Fault(fault, value) => {
                (self.fault, self.scene, self.running) =
                    (Some(fault), FaultState { pc, value, node: 0 }, false);
            }
        }
        Ok(true)
    }

    fn has_fault_arrived(&self) -> bool {
        let word = |clock: u64| clock / u64::from(CLOCKS_PER_WORD);
        self.late
            .as_ref()
            .is_some_and(|it| word(self.cycles) > word(it.origin.clock) + u64::from(FAULT_DELAY))
    }

    pub fn awaits_votes(&self) -> bool {
        self.awaits_votes
    }

    /// Takes the outcome of all that has been recorded.
    pub fn hear(&mut self, outcome: Outcome) {
        (self.votes, self.awaits_votes) = (outcome.votes.unwrap_or(self.votes), false);
        let faults = FAULTS.into_iter().zip(outcome.faults).filter_map(|(fault, first)| {
            let (step, node) = first?;
            let (_, origin) = *self.origins.iter().rfind(|it| it.0 <= step as usize)?;
            Some(LateFault { origin, fault, node })
        });
        self.late = self
            .late
            .take()
            .into_iter()
            .chain(faults)
            .min_by_key(|it| (it.origin.clock, it.fault.code()));
        if !self.running || self.has_fault_arrived() {
            self.halt();
        }
    }

    /// Stops, and lets the pipelines run dry, which brings home any fault that was on its way.
    pub fn halt(&mut self) {
        self.running = false;
        if let Some(LateFault { origin, fault, node }) = self.late.take() {
            let value = if fault == Fault::Exception { 0 } else { origin.address };
            (self.fault, self.scene) = (Some(fault), FaultState { pc: origin.pc, value, node });
        }
    }
}

/// False if the address is bad.
#[inline]
fn transfer(recorder: &mut Recorder, mad: &MadWord, address: u32) -> bool {
    match address::split(address) {
        _ if mad.transfer == Transfer::Send => recorder.send(mad.r, address),
        Some((way, word)) if recorder.has(word) => recorder.transfer(mad, way, word),
        _ => return false,
    }
    true
}
