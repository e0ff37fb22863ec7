//! Writes a pipelined loop out. The prologue and the epilogue are the kernel without the stages of the passes that
//! do not exist, so all three have the same timing.

use std::ops::RangeInclusive;

use troop_spec::isa::{ZOp, timing::CLOCKS_PER_WORD};

use super::{super::row::Unit, Pass, cycle::Cycle};
use crate::back::ir::{Instr, Kernel, Op, Row, Schedule};

/// `is_long` if the loop is known to have as many passes as it has stages.
pub fn unfold(cycle: &Cycle, pass: &Pass, is_long: bool) -> Schedule {
    let (period, branch) = (pass.table.rows.len(), pass.table.branch);
    let stages = pass.words().div_ceil(period);
    let turn = |kept: RangeInclusive<usize>| -> Vec<Row> {
        let mut rows = pass.table.rows.clone();
        rows[branch].control = None;
        for (instr, clock) in cycle.block.body.iter().zip(&pass.clocks) {
            let (word, slot) =
                ((clock / CLOCKS_PER_WORD) as usize, (clock % CLOCKS_PER_WORD) as usize);
            let row = &mut rows[word % period];
            match Unit::of(instr) {
                _ if kept.contains(&(word / period)) => {}
                Unit::Control => row.control = None,
                Unit::Operation => row.operations[slot] = None,
                Unit::Transfer => row.transfers[slot] = None,
            }
        }
        rows
    };
    let mut rows: Vec<_> = (0..stages).flat_map(|last| turn(0..=last)).collect();
    let kernel = rows.len() - period..rows.len();
    rows.extend((1..stages).flat_map(|first| turn(first..=stages)));
    rows.truncate(kernel.start + pass.words().max(period));

    let end = cycle.block.end;
    if let Op::Branch(op, number, _) = end.op {
        let skip = |op, words: i32| Some(Instr { op: Op::Skip(op, number, words), ..end });
        rows[kernel.start + branch].control = skip(op, -(branch as i32));
        if !is_long && stages > 1 {
            let opposite = if op == ZOp::IfEqual { ZOp::IfNotEqual } else { ZOp::IfEqual };
            rows[branch].control = skip(opposite, (kernel.end - branch) as i32);
        }
    }
    Schedule { rows, kernel: Some(Kernel { rows: kernel, stages }) }
}
