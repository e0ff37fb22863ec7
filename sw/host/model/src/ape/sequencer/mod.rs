//! The Z-CPU's way through the program: a translated block at a time where it can, and else word by word. It
//! runs ahead of the nodes and records their work, until it needs to hear from them.

mod pass;

use troop_spec::{
    isa::{
        MadOp, MadReg, MadWord, Transfer, ZOp, address,
        timing::{CLOCKS_PER_WORD, FAULT_DELAY},
    },
    map::ape::Fault,
};

use super::{
    FaultState, PC_MASK,
    hazards::{Hazards, Stores, Undefined},
    nodes::{FAULTS, Outcome, Recorder, Votes},
    program::Program,
    translator::Natives,
    zcpu::{Effect, Zcpu},
};

/// Why the sequencer has stopped recording.
pub enum Break {
    /// The trace is full, and the next can be recorded while it runs.
    Full,
    /// The nodes have to catch up first.
    Wait,
    Undefined(Undefined),
}

/// How far the Z-CPU runs ahead.
#[derive(Clone, Copy, PartialEq)]
pub enum Lead {
    /// As far as it can, as if the nodes raised no fault.
    Free,
    /// No further than the hardware's does, so that their faults stop it in time.
    Short,
}

/// A MAD word that has run.
#[derive(Clone, Copy)]
struct Origin {
    clock: u64,
    pc: u32,
    address: u32,
}

/// A fault of the nodes that is still on its way to the Z-CPU.
#[derive(Clone)]
struct LateFault {
    origin: Origin,
    fault: Fault,
    node: u32,
}

#[derive(Clone)]
pub struct Sequencer {
    pub zcpu: Zcpu,
    pub hazards: Hazards,
    pub stores: Stores,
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
    pub awaits_votes: bool,
    /// With a short lead: one for each step of the trace.
    origins: Vec<Origin>,
    late: Option<LateFault>,
}

impl Sequencer {
    pub fn new(data_words: u32) -> Self {
        Self {
            zcpu: Zcpu::new(data_words),
            hazards: Hazards::NEW,
            stores: Stores::NONE,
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

    /// Records at most `words`, and counts them off.
    pub fn record(
        &mut self,
        program: &mut Program,
        natives: &Natives,
        recorder: &mut Recorder,
        words: &mut u64,
        lead: Lead,
    ) -> Break {
        self.origins.clear();
        let is_free = lead == Lead::Free;
        let least = if is_free { 0 } else { words.saturating_sub(u64::from(FAULT_DELAY) + 1) };
        while self.running && *words > least {
            if is_free && recorder.is_full() {
                return Break::Full;
            }
            let native = natives.at(self.pc).filter(|_| is_free);
            match native.and_then(|native| self.pass(program, native, recorder, *words)) {
                Some(done) => *words -= u64::from(done),
                None => match self.step(program, recorder, lead) {
                    Ok(true) => *words -= 1,
                    Ok(false) => break,
                    Err(cause) => return Break::Undefined(cause),
                },
            }
        }
        Break::Wait
    }

    /// Runs one word, unless that needs votes which are yet to be cast.
    #[inline]
    fn step(
        &mut self,
        program: &mut Program,
        recorder: &mut Recorder,
        lead: Lead,
    ) -> Result<bool, Undefined> {
        let pc = self.pc;
        let decoded = program.fetch(pc)?;
        let word = &decoded.word;
        if self.awaits_votes && word.z.op.reads_votes() {
            return Ok(false);
        }
        let addresses = [0, 1].map(|slot| self.zcpu.address(&word.address, &word.mad[slot]));
        self.hazards.admit(decoded)?;
        self.stores.admit(&word.mad[0], addresses[0])?;
        self.stores.admit(&word.mad[1], addresses[1])?;
        let effect = if decoded.controls {
            self.zcpu.execute(&word.z, pc, self.votes)
        } else {
            Effect::None
        };

        for (slot, mut mad) in word.mad.into_iter().enumerate().filter(|it| it.1 != MadWord::NOP) {
            let address = addresses[slot];
            let origin = Origin { clock: self.cycles + slot as u64, pc, address };
            let is_sound = address::split(address).is_some_and(|(_, word)| recorder.has(word));
            if mad.transfer != Transfer::Send && !is_sound {
                self.late.get_or_insert(LateFault { origin, fault: Fault::Address, node: 0 });
                (mad.transfer, mad.r) = (Transfer::Send, MadReg::ZERO);
            }
            if lead == Lead::Short {
                self.origins.push(origin);
            }
            recorder.step(mad, address);
            self.awaits_votes |= mad.op == MadOp::Test;
        }

        if word.z.op == ZOp::Trap {
            self.stores = Stores::NONE;
        }
        self.budget -= 1;
        self.cycles += u64::from(CLOCKS_PER_WORD);
        self.flops += u64::from(decoded.flops);
        program.note_visit(pc);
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

    /// Takes the outcome of all that has been recorded.
    pub fn hear(&mut self, outcome: Outcome) {
        (self.votes, self.awaits_votes) = (outcome.votes.unwrap_or(self.votes), false);
        let faults = FAULTS.into_iter().zip(outcome.faults).filter_map(|(fault, first)| {
            let (step, node) = first?;
            Some(LateFault { origin: *self.origins.get(step as usize)?, fault, node })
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
