//! Keeps the reals that an innermost loop sets in registers, and stores them when it is over.

use std::{collections::BTreeMap, ops::Range};

use rustc_hash::{FxHashMap, FxHashSet};
use troop_spec::isa::MadOp;

use super::{
    ir::{Area, Class, Function, Instr, Loop, Offset, Op, Reg},
    memory::Access,
};

/// The most words that one loop keeps in registers.
const MAX_WORDS: usize = 40;

/// What a loop does with a word.
#[derive(Default)]
struct Usage {
    loaded: bool,
    stored: bool,
    masked: bool,
}

pub fn promote(mut function: Function, areas: &[Area]) -> Function {
    for Loop { blocks, .. } in function.loops.clone() {
        if function.levels_within(&blocks) == Some(0) {
            let words = choose(&function, &blocks, areas);
            carry(&mut function, blocks, words, areas);
        }
    }
    function
}

/// The words that are stored, and that no computed address may reach.
fn choose(function: &Function, blocks: &Range<usize>, areas: &[Area]) -> Vec<(Access, Usage)> {
    let (mut words, mut indexed) = (BTreeMap::<Access, Usage>::new(), FxHashSet::default());
    let instrs = || function.blocks[blocks.clone()].iter().flat_map(|block| &block.body);
    for instr in instrs() {
        match Access::of(instr, areas).filter(Access::on_nodes) {
            Some(access) if access.is_static() => {
                let usage = words.entry(access).or_default();
                usage.loaded |= instr.stored().is_none();
                usage.stored |= instr.stored().is_some();
                usage.masked |= instr.reads_mask();
            }
            Some(access) => drop(indexed.insert(access.family)),
            None => {}
        }
    }
    let favoured = |word: &Access| word.group.0.is_some_and(|area| areas[area.0 as usize].favoured);
    // A word that is only stored is worth a register where transfers are short. A masked store becomes
    // a `merge`, which only pays if it also saves a load.
    let count = |is: fn(&Instr) -> bool| instrs().filter(|it| is(it)).count();
    let is_crowded =
        4 * count(|it| matches!(it.op, Op::Transfer(..))) > 3 * count(|it| it.mad_op().is_some());
    let gains = |word: &Access, usage: &Usage| {
        usage.loaded || !usage.masked && is_crowded || favoured(word)
    };
    words.retain(|word, usage| {
        usage.stored && !indexed.contains(&word.family) && gains(word, usage)
    });
    let mut words: Vec<_> = words.into_iter().collect();
    words.sort_by_key(|(word, usage)| (!favoured(word), !usage.loaded));
    words.truncate(MAX_WORDS);
    words
}

fn carry(
    function: &mut Function,
    blocks: Range<usize>,
    words: Vec<(Access, Usage)>,
    areas: &[Area],
) {
    let at = function.blocks[blocks.end - 1].end.at;
    let (mut carriers, mut stores) = (FxHashMap::default(), Vec::new());
    for (word, usage) in words {
        let carrier = function.register(Class::Mad);
        let offset = Offset { area: word.group.0, words: word.word };
        if usage.loaded || usage.masked || blocks.len() > 1 {
            function.blocks[blocks.start - 1].body.push(Instr::load(
                Class::Mad,
                carrier,
                offset,
                at,
            ));
        }
        stores.push(Instr::store(Class::Mad, carrier, offset, at));
        carriers.insert(word, carrier);
    }
    function.blocks[blocks.end].body.splice(..0, stores);
    for instr in function.blocks[blocks].iter_mut().flat_map(|block| &mut block.body) {
        let Some(&carrier) = Access::of(instr, areas).and_then(|word| carriers.get(&word)) else {
            continue;
        };
        *instr = match instr.stored() {
            None => Instr::new(Op::Copy, instr.d, [carrier], instr.at),
            Some(value) if instr.reads_mask() => {
                Instr::new(Op::Mad(MadOp::Merge), carrier, [value, Reg::ZERO, carrier], instr.at)
            }
            Some(value) => Instr::new(Op::Copy, carrier, [value], instr.at),
        };
    }
}
