//! What has to wait for what, within a pass of a loop and from one pass to the next.

use troop_spec::isa::{ZOp, timing::CLOCKS_PER_WORD};

use super::super::{Context, graph::Graph, list::ReservationTable, row::Unit};
use crate::back::{
    ir::{Block, Instr, Offset, Op, Reg},
    memory::Access,
};

/// The largest step that a displacement can make up for, in every stage.
const MAX_STEP: u32 = 4096;

/// The stepping of an address register. Transfers do not wait for it, nor it for them: one that comes
/// after it has the step taken off its displacement.
#[derive(Clone, Copy)]
pub struct Step {
    pub instr: Instr,
    pub words: i32,
}

/// `follower` starts at least `clocks` after the `leader` of so many `passes` before.
pub struct Edge {
    pub leader: usize,
    pub follower: usize,
    pub clocks: u32,
    pub passes: u32,
}

pub struct Cycle {
    /// The loop without its steps.
    pub block: Block,
    pub steps: Vec<Step>,
    pub within: Graph,
    pub across: Vec<Edge>,
}

impl Cycle {
    /// The edges are those of `stages` passes in a row. `None` unless the loop counts its passes.
    pub fn new(context: Context, whole: &Block, stages: usize) -> Option<Self> {
        let Op::Branch(ZOp::IfEqual | ZOp::IfNotEqual, ..) = whole.end.op else { return None };
        let steps: Vec<_> =
            (0..whole.body.len()).filter_map(|at| step(context, whole, at)).collect();
        let mut block = whole.clone();
        block.body.retain(|instr| steps.iter().all(|step| step.instr != *instr));

        let mut row = Block::new(Instr::new(Op::Fall, Reg::ZERO, [], block.end.at));
        for pass in 0..stages as i32 {
            row.body.extend(block.instrs().map(|&instr| ahead(context, instr, &steps, pass)));
        }
        let (count, mut across) = (block.body.len() + 1, Vec::new());
        let last = (stages - 1) * count;
        let graph = Graph::new(&row, context.areas, context.care);
        for (leader, followers) in graph.followers[..last].iter().enumerate() {
            for &(follower, clocks) in
                followers.iter().filter(|it| (last..last + count).contains(&it.0))
            {
                let passes = (stages - 1 - leader / count) as u32;
                across.push(Edge {
                    leader: leader % count,
                    follower: follower - last,
                    clocks,
                    passes,
                });
            }
        }
        let within = Graph::new(&block, context.areas, context.care);
        Some(Self { block, steps, within, across })
    }

    /// Whether the Z-CPU's own instructions read each address register before it is stepped.
    pub fn steps_in_time(&self, clocks: &[u32], table: &ReservationTable) -> bool {
        let control =
            self.block.body.iter().zip(clocks).filter(|it| Unit::of(it.0) == Unit::Control);
        control.into_iter().all(|(instr, clock)| {
            let mut read =
                table.steps.iter().filter(|(step, _)| instr.args.contains(&step.instr.d));
            read.all(|&(_, row)| ((clock / CLOCKS_PER_WORD) as usize) < row)
        })
    }
}

/// Instruction `at`, if it steps a register that is read before it in the pass, and nowhere else.
fn step(context: Context, block: &Block, at: usize) -> Option<Step> {
    let instr = block.body[at];
    let (Op::Z(ZOp::Add, Offset { area: None, words }), [register, Reg::ZERO, _]) =
        (instr.op, instr.args)
    else {
        return None;
    };
    let reads = |instr: &Instr| instr.args.iter().filter(|&&arg| arg == register).count() as u32;
    let is_address = |instr: &Instr| Unit::of(instr) == Unit::Transfer && reads(instr) > 0;
    (instr.d == register
        && words.unsigned_abs() <= MAX_STEP
        && block.body.iter().any(is_address)
        && block.body.iter().filter(|other| other.d == register).count() == 1
        && block.body[..=at].iter().map(reads).sum::<u32>() == context.uses[register.index()])
    .then_some(Step { instr, words })
}

/// `instr` as it would be so many `passes` later, if the steps were left out.
fn ahead(context: Context, mut instr: Instr, steps: &[Step], passes: i32) -> Instr {
    let Some(Access { group: (_, registers), .. }) = Access::of(&instr, context.areas) else {
        return instr;
    };
    if let Op::Transfer(_, offset) | Op::Z(_, offset) = &mut instr.op {
        for register in registers {
            let step =
                steps.iter().find(|step| step.instr.d == register).map_or(0, |step| step.words);
            offset.words = offset.words.wrapping_add(passes * step);
        }
    }
    instr
}
