//! Running other code while the main program waits.

use troop_bus::{Batch, Bus, identify};
use troop_fields::Array;
use troop_object::{Location, Preset, Program, Segment, Symbol};
use troop_spec::{ApeConfig, isa::LANES, map::ape::*};

use crate::{
    Error, Machine, Result, Stop, Variable,
    load::{add_presets, check_fit, clear, encode, load},
    services::Handler,
    span::{Span, fetch},
};

/// The words of all nodes that are moved to another station at a time.
const MOVED_WORDS: u32 = 1 << 22;

/// Where a program stands, if it has nothing in the nodes' registers.
pub struct Context {
    pc: u32,
    registers: Vec<u32>,
}

impl<'a> Variable<'a> {
    /// A variable that the program has no name for.
    pub fn unnamed(program: &Program, symbol: &'a Symbol) -> Self {
        Self { symbol, mesh: program.mesh }
    }
}

impl<B: Bus> Machine<B> {
    /// The sizes of the station's memories.
    pub fn core(&mut self) -> Result<ApeConfig> {
        identify(&mut self.bus)?.ape.ok_or(Error::NoMesh)
    }

    /// Loads [more code](Program::append), with its new variables at zero. Gives its first word.
    pub fn append(&mut self, code: &Program) -> Result<u32> {
        let (mut whole, before) = (self.program.clone(), self.program.sizes);
        let first = whole.append(code);
        check_fit(&whole, &self.core()?, self.has_failed_sdram())?;
        let lanes = encode(&whole.words[first as usize..])?;
        clear(&mut self.bus, DATA, before.data_words..whole.sizes.data_words)?;
        clear(&mut self.bus, BROADCAST, before.node_words..whole.sizes.node_words)?;
        self.bus.write(PROGRAM.at(first * LANES as u32), lanes.as_flattened())?;
        self.program = whole;
        Ok(first)
    }

    /// [Takes that code away](Program::truncate), unless it holds the handler. Tells whether it has.
    pub fn truncate(&mut self, words: u32, services: usize) -> bool {
        let is_free = self.handler.entry.is_none_or(|entry| entry < words);
        if is_free {
            self.program.truncate(words, services);
        }
        is_free
    }

    /// Goes on with another station, which has larger memories. The core's registers stay behind.
    pub fn move_to(&mut self, mut bus: B) -> Result<()> {
        load(&mut bus, &self.program, 0)?;
        let (sizes, nodes) = (self.program.sizes, self.program.mesh.nodes());
        let step = (MOVED_WORDS / nodes).max(1);
        let of_nodes = (0..sizes.node_words).step_by(step as usize).map(|address| Span {
            nodes: Some(0..nodes),
            address,
            words: step.min(sizes.node_words - address) as usize,
        });
        for span in
            of_nodes.chain([Span { nodes: None, address: 0, words: sizes.data_words as usize }])
        {
            span.write(&fetch(&mut self.bus, [span.clone()])?).run(&mut bus)?;
        }
        bus.set(TRAP_FLAGS, self.trap_flags)?;
        self.note_reset()?;
        self.bus = bus;
        Ok(())
    }

    /// The source of the trap that has just run.
    pub fn trap_location(&self) -> Option<Location> {
        self.program.location(self.pc.checked_sub(1)?, None)
    }

    /// Where the program stands.
    pub fn context(&mut self) -> Result<Context> {
        Ok(Context { pc: self.pc, registers: self.registers(None)? })
    }

    /// Puts it back there.
    pub fn go_back(&mut self, context: &Context) -> Result<()> {
        self.bus.write(Z_REGISTERS.base, &context.registers)?;
        self.go_to(context.pc, &[])
    }

    /// Has it go on from a word that assumes nothing of the registers, with these constants on every node.
    pub fn go_to(&mut self, word: u32, constants: &[Segment]) -> Result<()> {
        let mut batch = Batch::default();
        for segment in constants {
            batch.write(BROADCAST.at(segment.address), &segment.words[..]);
        }
        batch.set(PC, word).run(&mut self.bus)?;
        (self.pc, self.end) = (word, None);
        Ok(())
    }

    /// Gives up what is running: enables every node. The variables, the counters and the traps stay.
    pub fn abandon(&mut self) -> Result<()> {
        self.note_reset()?;
        let mut batch = Batch::default();
        batch.set(CONTROL, control::RESET.mask()).set(TRAP_FLAGS, self.trap_flags);
        batch.run(&mut self.bus)?;
        (self.handler.cause, self.end) = (None, Some(Stop::Exit));
        Ok(())
    }

    /// Starts the random numbers anew.
    pub fn reseed(&mut self, seed: u64) -> Result<()> {
        let mut batch = Batch::default();
        add_presets(&mut batch, &self.program, seed, Preset::is_seeded);
        batch.run(&mut self.bus)?;
        Ok(())
    }

    /// Turns the traps off, as they are when a program starts.
    pub fn clear_traps(&mut self) -> Result<()> {
        (self.handler, self.trap_flags) = (Handler::default(), 0);
        Ok(self.bus.set(TRAP_FLAGS, 0)?)
    }

    /// Clears the nodes' exception flags.
    pub fn clear_flags(&mut self) -> Result<()> {
        self.earlier.iter_mut().for_each(|node| node.flags = Default::default());
        Ok(self.bus.set(CONTROL, control::CLEAR_FLAGS.mask())?)
    }

    /// Like [`read`](Self::read), for a variable that has no name.
    pub fn read_unnamed(&mut self, symbol: &Symbol) -> Result<Array> {
        Variable::unnamed(&self.program, symbol).fetch(&mut self.bus, &mut self.watcher)
    }

    /// Like [`write`](Self::write).
    pub fn write_unnamed(&mut self, symbol: &Symbol, array: &Array) -> Result<()> {
        Variable::unnamed(&self.program, symbol).store(&mut self.bus, array, &mut self.watcher)
    }
}
