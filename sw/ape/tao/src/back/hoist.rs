//! Moves what is the same in every pass of a loop to the block before it. Lowering has done so for
//! the program's integers; this is for constants, reals and the bases of far addresses.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use troop_spec::isa::{MadOp, Transfer, ZOp};

use super::{
    Care,
    ir::{Area, Function, Instr, Loop, Op, Reg},
    memory::{Access, Family},
};

/// How many results of each class may leave one loop.
const ROOM: [u32; 2] = [8, 56];
/// Little is gained by leaving a loop that holds more levels of loops than this.
const MAX_LEVELS: u32 = 2;

pub fn hoist(mut function: Function, areas: &[Area], care: Care) -> Function {
    let writes = function.write_counts();
    for Loop { blocks, .. } in function.loops.clone() {
        if function.levels_within(&blocks).is_some_and(|levels| levels <= MAX_LEVELS) {
            hoist_from(&mut function, blocks, &writes, areas, care);
        }
    }
    function
}

fn hoist_from(
    function: &mut Function,
    blocks: Range<usize>,
    writes: &[u32],
    areas: &[Area],
    care: Care,
) {
    let instrs = || function.blocks[blocks.clone()].iter().flat_map(|block| &block.body);
    let mut changing: FxHashSet<Reg> = instrs().map(|instr| instr.d).collect();
    let stores = instrs().filter(|instr| instr.stored().is_some());
    let stored = stores.filter_map(|store| Access::of(store, areas)).map(|it| it.family).collect();
    let mut point = Point { areas, stored, may_signal: !care.in_order, may_index: true };

    let (mut room, mut moved, mut results) = (ROOM, Vec::new(), FxHashMap::default());
    for block in &mut function.blocks[blocks.clone()] {
        block.body.retain(|instr| {
            point.pass(instr);
            let is_steady = (instr.d == Reg::ZERO || writes[instr.d.index()] == 1)
                && instr.uses().all(|register| !changing.contains(&register));
            if !is_steady || !point.may_leave(instr) {
                return true;
            }
            let room = &mut room[function.classes[instr.d.index()] as usize];
            match results.get(&(instr.op, instr.args)) {
                _ if instr.d == Reg::ZERO || instr.op == Op::Copy => moved.push(*instr),
                Some(&same) => moved.push(Instr::new(Op::Copy, instr.d, [same], instr.at)),
                None if *room == 0 => return true,
                None => {
                    *room -= 1;
                    results.insert((instr.op, instr.args), instr.d);
                    moved.push(*instr);
                }
            }
            changing.remove(&instr.d);
            false
        });
        // Only the first block is sure to run.
        (point.may_signal, point.may_index) = (false, false);
    }
    function.blocks[blocks.start - 1].body.append(&mut moved);
}

/// A point in a loop.
struct Point<'a> {
    areas: &'a [Area],
    stored: FxHashSet<Family>,
    /// It is sure to be reached, and with the mask from before the loop.
    may_signal: bool,
    /// It is sure to be reached, and no check has come before it.
    may_index: bool,
}

impl Point<'_> {
    fn pass(&mut self, instr: &Instr) {
        self.may_signal &= !instr.sets_mask();
        self.may_index &= !matches!(instr.op, Op::Bound(..));
    }

    fn may_leave(&self, instr: &Instr) -> bool {
        match (instr.op, instr.mad_op()) {
            (
                Op::Constant(_) | Op::Copy | Op::Transfer(Transfer::Send, _) | Op::Z(ZOp::Add, _),
                _,
            ) => true,
            (Op::Transfer(Transfer::Load, _), _) => {
                Access::of(instr, self.areas).is_some_and(|load| {
                    !self.stored.contains(&load.family) && (load.is_static() || self.may_index)
                })
            }
            (_, Some(op)) if op.signals() => self.may_signal,
            (_, Some(op)) => op.writes() && op != MadOp::Merge,
            _ => false,
        }
    }
}
