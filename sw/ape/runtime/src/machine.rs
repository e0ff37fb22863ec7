//! A loaded program, and running it.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Instant,
};

use troop_bus::{Batch, Bus};
use troop_fields::gauge::Provenance;
use troop_object::Program;
use troop_spec::{isa::timing::CLOCKS_PER_WORD, map::ape::*};

use crate::{
    Counters, Failure, Line, NodeReport, Place, Result, Stop,
    halt::await_halt,
    inspect::BREAKPOINT,
    load::load,
    lookahead::Lookahead,
    report::Snapshot,
    services::{Guard, Handler},
    variables::Watcher,
};

/// A program on a station.
pub struct Machine<B> {
    /// What each variable has from the gauge file that has last set it, and takes to one that it is written to.
    pub provenances: BTreeMap<String, Provenance>,
    pub(crate) bus: B,
    pub(crate) program: Program,
    pub(crate) counters: Counters,
    pub(crate) pc: u32,
    pub(crate) loaded: Instant,
    pub(crate) handler: Handler,
    /// The flags that the program has made faults. They are off while the handler runs.
    pub(crate) trap_flags: u32,
    pub(crate) guard: Guard,
    pub(crate) watcher: Watcher,
    pub(crate) line: Option<Line>,
    /// What the core had counted and noticed when it was last reset.
    pub(crate) before_reset: Counters,
    pub(crate) earlier: Vec<NodeReport>,
    pub(crate) breakpoints: BTreeSet<u32>,
    /// The cycles that the core has counted for their traps.
    pub(crate) idle_cycles: u64,
    /// It has stopped for a breakpoint at `pc`, and will go past it.
    pub(crate) has_broken: bool,
    /// The stop from which there is no going on.
    pub(crate) end: Option<Stop>,
    /// For a core with a clock of its own, which runs on while a transfer is made.
    pub(crate) lookahead: Option<Lookahead>,
    sdram_failed: bool,
}

impl<B: Bus> Machine<B> {
    /// Loads `program`, with its variables at zero and its random numbers chosen by `seed`.
    pub fn load(mut bus: B, program: Program, seed: u64) -> Result<Self> {
        let (station, sdram_failed) = load(&mut bus, &program, seed)?;
        Ok(Self {
            provenances: BTreeMap::new(),
            bus,
            program,
            counters: Counters::default(),
            pc: 0,
            loaded: Instant::now(),
            handler: Handler::default(),
            trap_flags: 0,
            guard: Box::new(|_, _| Ok(())),
            watcher: Box::new(|_| {}),
            line: None,
            before_reset: Counters::default(),
            earlier: Vec::new(),
            breakpoints: BTreeSet::new(),
            idle_cycles: 0,
            has_broken: false,
            end: None,
            lookahead: (station.clock_hz > 0).then(Lookahead::new),
            sdram_failed,
        })
    }

    /// The program.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The station's registers, for what the machine does not offer.
    pub fn bus(&mut self) -> &mut B {
        &mut self.bus
    }

    /// Whether the station has SDRAM that has failed its test, and so only the memory on its chip.
    pub fn has_failed_sdram(&self) -> bool {
        self.sdram_failed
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
        let mut nodes: Vec<_> =
            batch.run(&mut self.bus)?.into_iter().map(NodeReport::new).collect();
        for (node, earlier) in nodes.iter_mut().zip(&self.earlier) {
            (node.flags, node.corrected) =
                (node.flags | earlier.flags, node.corrected + earlier.corrected);
        }
        Ok(nodes)
    }

    /// Keeps what a reset is about to clear.
    pub(crate) fn note_reset(&mut self) -> Result<()> {
        (self.earlier, self.before_reset, self.idle_cycles) = (self.report()?, self.counters, 0);
        Ok(())
    }

    /// Runs until the program needs the host, or for as many whole words as fit in `cycles`.
    pub fn resume(&mut self, cycles: u64) -> Result<Stop> {
        self.resume_while(cycles, || true)
    }

    /// The same, but the limit comes early if there is no time left after a service, which counts no cycles.
    pub(crate) fn resume_while(
        &mut self,
        cycles: u64,
        has_time: impl Fn() -> bool,
    ) -> Result<Stop> {
        let limit = self.counters.cycles.saturating_add(cycles);
        loop {
            if let Some(end) = &self.end {
                return Ok(end.clone());
            }
            let words = limit.saturating_sub(self.counters.cycles) / u64::from(CLOCKS_PER_WORD);
            if words == 0 {
                return Ok(Stop::Limit);
            }
            let core = match (std::mem::take(&mut self.has_broken), self.pc) {
                (true, pc) if self.breakpoints.contains(&pc) => {
                    self.patch(&[pc], false)?;
                    let core = self.run(1)?;
                    self.patch(&[pc], true)?;
                    core
                }
                _ => self.run(words.try_into().unwrap_or(u32::MAX))?,
            };
            match self.handle_halt(&core)? {
                Some(end @ (Stop::Exit | Stop::Failure(_))) => self.end = Some(end),
                Some(stop) => return Ok(stop),
                None if has_time() => {}
                None => return Ok(Stop::Limit),
            }
        }
    }

    /// Sees to whatever has halted the core, and gives the stop if the host has to hear of it.
    fn handle_halt(&mut self, core: &Snapshot) -> Result<Option<Stop>> {
        if let Some(fault) = Fault::from_code(status::FAULT.get(core.get(STATUS))) {
            let node = self.report()?.get(core.get(FAULT_NODE) as usize).copied();
            let flags = node.map(|node| node.flags).unwrap_or_default();
            return self.handle(Failure::of(&self.program, fault, core, flags));
        }
        match core.get(TRAP_CODE) {
            _ if !status::TRAPPED.is_set(core.get(STATUS)) => Ok(None),
            BREAKPOINT if self.breakpoints.contains(&self.pc.wrapping_sub(1)) => {
                self.back_up().map(|()| Some(Stop::Breakpoint))
            }
            code => self.serve(code),
        }
    }

    fn run(&mut self, words: u32) -> Result<Snapshot> {
        let (mut start, clocks) = (Batch::default(), u64::from(words) * u64::from(CLOCKS_PER_WORD));
        start.set(BUDGET, words).set(CONTROL, control::START.mask());
        let core = match &mut self.lookahead {
            Some(lookahead) => lookahead.run(&mut self.bus, &self.program, start, clocks)?,
            None => {
                start.run(&mut self.bus)?;
                await_halt(&mut self.bus, clocks)?;
                Snapshot::take(&mut self.bus)?
            }
        };
        let (Counters { cycles, flops, stall_cycles }, before) =
            (core.counters(self.program.mesh.nodes()), self.before_reset);
        self.counters = Counters {
            cycles: before.cycles + cycles - self.idle_cycles,
            flops: before.flops.saturating_add(flops),
            stall_cycles: before.stall_cycles + stall_cycles,
        };
        self.pc = core.get(PC);
        if self.handler.cause.is_none() {
            self.trap_flags = core.get(TRAP_FLAGS);
        }
        Ok(core)
    }
}
