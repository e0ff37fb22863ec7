//! Removes blocks that cannot run, stores that nothing reads, and results that nothing uses.

use rustc_hash::FxHashSet;
use troop_spec::isa::{MadOp, ZOp};

use super::{
    Care,
    ir::{Area, AreaId, Block, Function, Instr, Op, Reg, Unit},
    memory::{Access, Words},
};

pub fn remove(unit: Unit, care: Care) -> Unit {
    let mut unit = unit.map(|function, _| unused(unreachable(function), care));
    // Each round can leave a temporary unread, but few programs gain from a third.
    for _ in 0..2 {
        let (read, shared) = (words_read(&unit), unit.areas.clone());
        unit = unit.map(|mut function, areas| {
            let is_read = |access: &Access| is_read(access, &shared, &read);
            function.blocks.iter_mut().for_each(|block| remove_stores(block, areas, is_read));
            unused(function, care)
        });
    }
    unit
}

fn unreachable(mut function: Function) -> Function {
    // A jump backwards goes to a block that has already been reached.
    let mut reached = vec![false; function.blocks.len()];
    reached[0] = true;
    let mut previous = 0;
    for block in 0..function.blocks.len() {
        if reached[block] {
            function.successors(block).for_each(|next| reached[next] = true);
            let end = &mut function.blocks[std::mem::replace(&mut previous, block)].end;
            if matches!(end.op, Op::Jump(target) | Op::Branch(.., target) if target == block) {
                *end = Instr::new(Op::Fall, Reg::ZERO, [], end.at);
            }
        } else {
            let Block { body, end, stop, .. } = &mut function.blocks[block];
            (*body, *end, *stop) = (Vec::new(), Instr::new(Op::Fall, Reg::ZERO, [], end.at), None);
        }
    }
    function
}

/// A word of an area, or any word of it.
type Word = (AreaId, Option<i32>);

/// What loads read. An area that is read at all also has the entry for word −1.
fn words_read(unit: &Unit) -> FxHashSet<Word> {
    let loads = unit.functions.iter().flat_map(Function::instrs).filter(|it| it.stored().is_none());
    let words = loads.filter_map(|load| word_of(&Access::of(load, &unit.areas)?));
    words.flat_map(|word| [word, (word.0, Some(-1))]).collect()
}

fn word_of(access: &Access) -> Option<Word> {
    Some((access.family.1?, access.is_static().then_some(access.word)))
}

/// Whether anything, in any function, may read what `store` stores.
fn is_read(store: &Access, areas: &[Area], read: &FxHashSet<Word>) -> bool {
    word_of(store).is_none_or(|(area, word)| {
        let Area { visible, escapes, .. } = areas[area.0 as usize];
        visible
            || escapes
            || read.contains(&(area, None))
            || read.contains(&(area, word.or(Some(-1))))
    })
}

fn remove_stores(block: &mut Block, areas: &[Area], is_read: impl Fn(&Access) -> bool) {
    // For each word that is stored further on: the stretch between two changes of mask in which
    // that happens, if the store is masked.
    let mut overwritten = Words::default();
    let mut stretch = 0;
    block.body.reverse();
    block.body.retain(|instr| {
        stretch += usize::from(instr.sets_mask());
        let Some(access) = Access::of(instr, areas) else { return true };
        if instr.stored().is_none() {
            overwritten.forget(&access);
            return true;
        }
        let mask = instr.reads_mask().then_some(stretch);
        if overwritten
            .get(&access)
            .is_some_and(|later: &Option<_>| later.is_none() || *later == mask)
        {
            return false;
        }
        overwritten.insert(&access, mask);
        is_read(&access)
    });
    block.body.reverse();
}

fn unused(mut function: Function, care: Care) -> Function {
    let is_needed = |instr: &Instr| match instr.op {
        Op::Bound(..) => true,
        _ => instr.d == Reg::ZERO || care.every_flag && instr.signals(),
    };
    let mut inputs = vec![Vec::new(); function.classes.len()];
    let mut pending = Vec::new();
    for instr in function.instrs() {
        if is_needed(instr) { &mut pending } else { &mut inputs[instr.d.index()] }
            .extend(instr.uses());
    }
    let mut live = vec![false; function.classes.len()];
    while let Some(register) = pending.pop() {
        live[register.index()] = true;
        pending.append(&mut inputs[register.index()]);
    }
    for block in &mut function.blocks {
        block.body.retain(|instr| is_needed(instr) || live[instr.d.index()]);
        remove_idle(block);
    }
    function
}

/// Removes a division that cannot fault and whose result is not fetched, and an empty `where`.
fn remove_idle(block: &mut Block) {
    let mut kept: Vec<Instr> = Vec::with_capacity(block.body.len());
    for (index, instr) in block.body.iter().enumerate() {
        let next = block.body.get(index + 1).map(|next| next.op);
        let fetched = matches!(next, Some(Op::Z(ZOp::Quotient | ZOp::Remainder, _)));
        match (kept.last().and_then(Instr::mad_op), instr.op) {
            (_, Op::Z(ZOp::Divide, divisor)) if divisor.words != 0 && !fetched => {}
            (Some(MadOp::Where), Op::Mad(MadOp::Endwhere)) => drop(kept.pop()),
            _ => kept.push(*instr),
        }
    }
    block.body = kept;
}
