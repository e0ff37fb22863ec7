//! A loaded program, and running it.

use troop_bus::Bus;
use troop_object::{Item, Program, Service};
use troop_spec::{isa::timing::CLOCKS_PER_WORD, map::ape::*};

use crate::{
    Counters, Error, Failure, NodeReport, Place, Result, Stop,
    batch::Batch,
    load::load,
    report::Snapshot,
    text,
    variables::{Span, fetch},
};

/// Far more clocks than the pipelines need to fill and to run dry.
const SLACK: u64 = 10_000;

/// A program on a station.
pub struct Machine<B> {
    pub(crate) bus: B,
    pub(crate) program: Program,
    counters: Counters,
    pc: u32,
    /// The stop from which there is no going on.
    end: Option<Stop>,
}

impl<B: Bus> Machine<B> {
    /// Loads `program`, with its variables at zero and its random numbers chosen by `seed`.
    pub fn load(mut bus: B, program: Program, seed: u64) -> Result<Self> {
        load(&mut bus, &program, seed)?;
        Ok(Self { bus, program, counters: Counters::default(), pc: 0, end: None })
    }

    /// The program.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The station's registers, for what the machine does not offer.
    pub fn bus(&mut self) -> &mut B {
        &mut self.bus
    }

    /// Gives the station back.
    pub fn into_bus(self) -> B {
        self.bus
    }

    /// The work done so far.
    pub fn counters(&self) -> Counters {
        self.counters
    }

    /// The source of the next word to run.
    pub fn place(&self) -> Option<Place> {
        Place::of(&self.program, self.pc, None)
    }

    /// What each node has met with.
    pub fn report(&mut self) -> Result<Vec<NodeReport>> {
        let mut batch = Batch::default();
        for node in 0..self.program.mesh.nodes() {
            batch.set(NODE, node).get(NODE_STATUS);
        }
        Ok(batch.run(&mut self.bus)?.into_iter().map(NodeReport::new).collect())
    }

    /// Runs until the program needs the host, or for as many whole words as fit in `cycles`.
    pub fn resume(&mut self, cycles: u64) -> Result<Stop> {
        let limit = self.counters.cycles.saturating_add(cycles);
        loop {
            if let Some(end) = &self.end {
                return Ok(end.clone());
            }
            let words = limit.saturating_sub(self.counters.cycles) / u64::from(CLOCKS_PER_WORD);
            if words == 0 {
                return Ok(Stop::Limit);
            }
            let core = self.run(words.try_into().unwrap_or(u32::MAX))?;
            if let Some(fault) = Fault::from_code(status::FAULT.get(core.get(STATUS))) {
                let node = self.report()?.get(core.get(FAULT_NODE) as usize).copied();
                let flags = node.map(|node| node.flags).unwrap_or_default();
                self.end = Some(Stop::Failure(Failure::of(&self.program, fault, &core, flags)));
            } else if status::TRAPPED.is_set(core.get(STATUS))
                && let Some(stop) = self.serve(core.get(TRAP_CODE))?
            {
                return Ok(stop);
            }
        }
    }

    fn run(&mut self, words: u32) -> Result<Snapshot> {
        Batch::default()
            .set(BUDGET, words)
            .set(CONTROL, control::START.mask())
            .run(&mut self.bus)?;
        await_halt(&mut self.bus, u64::from(words) * u64::from(CLOCKS_PER_WORD))?;
        let core = Snapshot::take(&mut self.bus)?;
        self.counters = core.counters(self.program.mesh.nodes());
        self.pc = core.get(PC);
        Ok(core)
    }

    /// Does what a trap asks for, and gives the stop if it is one to go on from.
    fn serve(&mut self, code: u32) -> Result<Option<Stop>> {
        let word = self.pc.saturating_sub(1);
        let fail = |message| Some(Stop::Failure(Failure::declared(&self.program, word, message)));
        match self.program.services.get(code as usize) {
            Some(Service::Pause) => return Ok(Some(Stop::Pause)),
            Some(Service::Write(items)) => {
                let arrays = items.iter().filter_map(|item| match item {
                    Item::Value(array) => Some(Span::whole(array, self.program.mesh)),
                    Item::Text(_) => None,
                });
                let words = fetch(&mut self.bus, arrays)?;
                return Ok(Some(Stop::Output(text::line(items, self.program.mesh, &words))));
            }
            Some(&Service::TrapOn(flags)) => self.bus.set(TRAP_FLAGS, flags.into())?,
            Some(Service::Exit) => self.end = Some(Stop::Exit),
            Some(Service::Fail(message)) => self.end = fail(message.clone()),
            None => self.end = fail(format!("trap {code} has no meaning in this program")),
        }
        Ok(None)
    }
}

/// Waits for a core that should halt within `clocks`. A link can only estimate clocks from the time,
/// so it is given up on only once its count of cycles stands still.
pub(crate) fn await_halt(bus: &mut impl Bus, clocks: u64) -> Result<()> {
    let halted = status::HALTED.mask();
    let mut last = None;
    while bus.wait(STATUS.address, halted, halted, clocks + SLACK)?.is_none() {
        let core = Snapshot::take(bus)?;
        let cycles = Some(core.counters(1).cycles);
        if cycles == last && !status::HALTED.is_set(core.get(STATUS)) {
            return Err(Error::Stuck);
        }
        last = cycles;
    }
    Ok(())
}
