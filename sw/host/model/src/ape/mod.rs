//! The APE core: a Z-CPU that steps through the program, and the nodes that follow it.

mod hazards;
mod host;
mod nodes;
mod program;
mod sequencer;
mod state;
mod zcpu;

use rayon::{ThreadPool, ThreadPoolBuilder};
use troop_spec::ApeConfig;

pub(crate) use self::nodes::WIDTHS;
use self::{
    nodes::{Nodes, Outcome, Trace},
    sequencer::{Break, Sequencer},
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
    core: Sequencer,
    nodes: Nodes,
    /// The one that the nodes run, and the one that is made meanwhile.
    traces: [Trace; 2],
    /// The threads, if there is work for more than one.
    pool: Option<ThreadPool>,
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
        let threads = settings.threads(ranks).min(nodes.tiles() + 1);
        let pool = (threads > 1 && nodes.tiles() > 1)
            .then(|| ThreadPoolBuilder::new().num_threads(threads).build());
        Ok(Self {
            config,
            core: Sequencer::new(config, nodes.recorder()),
            nodes,
            traces: Default::default(),
            pool: pool.transpose().map_err(std::io::Error::other)?,
            refused: false,
            chosen_node: 0,
            flip_data: 0,
            flip_check: 0,
            fill_address: 0,
            fill_value: 0,
        })
    }

    pub fn is_running(&self) -> bool {
        self.core.running
    }

    /// Runs until the core halts, or for `words` words. It halts before a word with no meaning.
    pub fn run(&mut self, words: u64) -> Result<(), String> {
        let Self { core, nodes, traces, pool, .. } = self;
        match pool {
            _ if !core.running => Ok(()),
            Some(pool) => pool.install(|| run(core, nodes, traces, words, true)),
            None => run(core, nodes, traces, words, false),
        }
    }
}

fn run(
    core: &mut Sequencer,
    nodes: &mut Nodes,
    [trace, next]: &mut [Trace; 2],
    mut words: u64,
    has_pool: bool,
) -> Result<(), String> {
    let can_fault = nodes.trap_flags.0 != 0 || core.recorder.is_damaged;
    while core.running && words > 0 {
        let mut record = |trace: &mut Trace| {
            let end = core.record(&mut words, can_fault);
            core.recorder.hand_over(trace, can_fault);
            end
        };
        let (mut end, mut votes) = (record(trace), None);
        while let Break::Full = end {
            let (mut earlier, mut later) = (|| nodes.run(trace, has_pool), || record(next));
            let outcome;
            (outcome, end) =
                if has_pool { rayon::join(earlier, later) } else { (earlier(), later()) };
            votes = outcome.votes.or(votes);
            std::mem::swap(trace, next);
        }
        let outcome = nodes.run(trace, has_pool);
        let outcome = Outcome { votes: outcome.votes.or(votes), ..outcome };
        core.hear(if can_fault || core.awaits_votes { nodes.agree(outcome) } else { outcome });
        if let Break::Undefined(cause) = end {
            core.halt();
            return Err(format!("word {} of the program {cause}", core.pc));
        }
    }
    Ok(())
}
