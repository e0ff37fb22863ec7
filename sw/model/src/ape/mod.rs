//! The APE core: a Z-CPU that steps through the program, and the nodes that follow it.

mod hazards;
mod host;
mod memory;
mod nodes;
mod normal;
mod program;
mod zcpu;

use troop_spec::{
    ApeConfig,
    isa::timing::{CLOCKS_PER_WORD, FAULT_DELAY},
    map::ape::Fault,
};

use hazards::{Hazards, Undefined};
use nodes::Nodes;
use program::Program;
use zcpu::{Effect, Zcpu};

/// The program counter wraps at the largest program memory.
const PC_MASK: u32 = ApeConfig::MAX_PROGRAM_WORDS - 1;

/// A fault, and what goes with it.
#[derive(Clone, Copy)]
struct Mishap {
    fault: Fault,
    value: u32,
    node: u32,
}

/// What the host finds in the registers `fault_pc`, `fault_value` and `fault_node`.
#[derive(Clone, Copy, Default)]
struct Scene {
    pc: u32,
    value: u32,
    node: u32,
}

/// A fault of the nodes that is still on its way to the Z-CPU.
#[derive(Clone)]
struct LateFault {
    mishap: Mishap,
    pc: u32,
    words_left: u32,
}

#[derive(Clone)]
pub(crate) struct Ape {
    program: Program,
    zcpu: Zcpu,
    nodes: Nodes,
    hazards: Hazards,

    running: bool,
    /// It was told to halt as it was started.
    one_word: bool,
    budget: u32,
    pc: u32,
    next_pc: u32,
    cycles: u64,
    flops: u64,

    trapped: bool,
    trap_code: u32,
    refused: bool,
    fault: Option<Fault>,
    scene: Scene,
    late: Option<LateFault>,

    chosen_node: u32,
    flip_data: u32,
    flip_check: u8,
}

impl Ape {
    pub fn new(config: ApeConfig) -> Self {
        Self {
            program: Program::new(config.program_words),
            zcpu: Zcpu::new(config.data_words),
            nodes: Nodes::new(config.mesh, config.node_words),
            hazards: Hazards::new(),
            running: false,
            one_word: false,
            budget: 0,
            pc: 0,
            next_pc: 1,
            cycles: 0,
            flops: 0,
            trapped: false,
            trap_code: 0,
            refused: false,
            fault: None,
            scene: Scene::default(),
            late: None,
            chosen_node: 0,
            flip_data: 0,
            flip_check: 0,
        }
    }

    pub fn is_running(&self) -> bool {
        self.running
    }

    /// Runs until the core halts, or for `words` words. It halts before a word with no meaning.
    pub fn run(&mut self, mut words: u64) -> Result<(), String> {
        while self.running && words > 0 {
            words -= 1;
            if let Err(cause) = self.step() {
                self.halt();
                return Err(format!("word {} of the program {cause}", self.pc));
            }
        }
        Ok(())
    }

    fn step(&mut self) -> Result<(), Undefined> {
        let pc = self.pc;
        let decoded = self.program.fetch(pc)?;
        let word = &decoded.word;
        let addresses = word.mad.each_ref().map(|mad| self.zcpu.address(&word.address, mad));
        self.hazards.admit(decoded, addresses)?;

        let effect = self.zcpu.execute(&word.z, pc, self.nodes.votes());
        if let Some(late) = &mut self.late {
            late.words_left -= 1;
        }
        for slot in (0..word.mad.len()).filter(|&slot| decoded.busy[slot]) {
            if let Some(mishap) = self.nodes.execute(&word.mad[slot], addresses[slot]) {
                self.late.get_or_insert(LateFault { mishap, pc, words_left: FAULT_DELAY });
            }
        }
        self.budget -= 1;
        self.cycles += u64::from(CLOCKS_PER_WORD);
        self.flops += u64::from(decoded.flops);

        (self.pc, self.next_pc) = (self.next_pc, (self.next_pc + 1) & PC_MASK);
        let fault_arrives = self.late.as_ref().is_some_and(|it| it.words_left == 0);
        let mut stop = self.budget == 0 || self.one_word || fault_arrives;
        match effect {
            Effect::None => {}
            Effect::Branch(target) => self.next_pc = target & PC_MASK,
            Effect::Trap(code) => (self.trapped, self.trap_code, stop) = (true, code, true),
            Effect::Fault(fault, value) => {
                self.record(Mishap { fault, value, node: 0 }, pc);
                stop = true;
            }
        }
        if stop {
            self.halt();
        }
        Ok(())
    }

    /// Stops, and lets the pipelines run dry, which brings home any fault that was on its way.
    fn halt(&mut self) {
        self.running = false;
        if let Some(LateFault { mishap, pc, .. }) = self.late.take() {
            self.record(mishap, pc);
        }
    }

    fn record(&mut self, Mishap { fault, value, node }: Mishap, pc: u32) {
        self.fault = Some(fault);
        self.scene = Scene { pc, value, node };
    }
}
