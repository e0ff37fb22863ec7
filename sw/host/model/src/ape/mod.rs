//! The APE core: a Z-CPU that steps through the program, and the nodes that follow it.

mod hazards;
mod host;
mod nodes;
mod program;
mod run;
mod sequencer;
mod state;
#[cfg(test)]
mod tests;
mod translator;
mod workers;
mod zcpu;

use troop_spec::ApeConfig;

pub(crate) use self::nodes::WIDTHS;
use self::{
    nodes::{Nodes, Recorder, Trace},
    program::Program,
    sequencer::Sequencer,
    translator::Translator,
    workers::Workers,
};
use crate::{Error, Settings, ranks::Ranks, room};

/// The program counter wraps at the largest program memory.
const PC_MASK: u32 = ApeConfig::MAX_PROGRAM_WORDS - 1;

/// What the host finds in the registers `fault_pc`, `fault_value` and `fault_node`.
#[derive(Clone, Copy, Default)]
struct FaultState {
    pc: u32,
    value: u32,
    node: u32,
}

pub(crate) struct Ape {
    config: ApeConfig,
    program: Program,
    translator: Translator,
    core: Sequencer,
    recorder: Recorder,
    /// The one that the nodes run.
    trace: Trace,
    nodes: Nodes,
    workers: Workers,
    refused: bool,
    chosen_node: u32,
    flip_data: u32,
    flip_check: u8,
    fill_address: u32,
    fill_value: u32,
}

impl Ape {
    pub fn new(config: ApeConfig, settings: Settings, ranks: Ranks) -> Result<Self, Error> {
        let ApeConfig { mesh, node_words, .. } = config;
        room::check(
            mesh,
            Nodes::bytes(mesh, node_words, settings, ranks) * ranks.neighbours as u64,
        )?;
        let nodes = Nodes::new(mesh, node_words, settings, ranks)?;
        // The Z-CPU can keep one more busy.
        let workers = Workers::new(settings.threads(ranks).min(nodes.tiles() + 1))?;
        Ok(Self {
            config,
            program: Program::new(config.program_words),
            translator: Translator::new(config, nodes.lanes(), settings, ranks),
            core: Sequencer::new(config.data_words),
            recorder: nodes.recorder(),
            trace: Trace::default(),
            nodes,
            workers,
            refused: false,
            chosen_node: 0,
            flip_data: 0,
            flip_check: 0,
            fill_address: 0,
            fill_value: 0,
        })
    }

    /// Readies it to run. All ranks do so together, once each has made its own.
    pub fn agreed(mut self) -> Self {
        self.translator.agree();
        self
    }

    pub fn is_running(&self) -> bool {
        self.core.running
    }
}
