//! Splits a program into blocks, and gathers those into *batches*, each of which is one file of C. Both depend on
//! the program alone, so that every run of it looks for the same files in the cache.

use std::collections::BTreeSet;

use troop_spec::isa::{Operand, Word, ZOp, timing::DELAY_SLOTS};

use super::block::{Block, Known};
use crate::ape::program::Program;

/// A compiler's time grows faster than the length of a function.
pub const BLOCK_WORDS: usize = 512;
/// A batch of several blocks has no more words than this, which take longer than starting the compiler does.
pub const BATCH_WORDS: u32 = 256;

const _: () = assert!(DELAY_SLOTS == 1);

pub fn branches(word: &Word) -> bool {
    word.z.op.is_branch() || word.z.op == ZOp::Jump
}

pub fn batches(program: &mut Program) -> Vec<Vec<Block>> {
    // A trap is left to the interpreter, like a word with no meaning. The last word may have a delay slot.
    let words =
        Vec::from_iter((0..program.end + DELAY_SLOTS).map(|pc| {
            program.fetch(pc).ok().map(|it| it.word).filter(|word| word.z.op != ZOp::Trap)
        }));
    let targets = BTreeSet::from_iter(words.iter().flatten().filter_map(|word| {
        match (word.z.op, word.z.x) {
            (ZOp::Jump, Operand::Immediate(target)) => Some(target as u32),
            (op, _) => op.is_branch().then_some(word.z.target),
        }
    }));
    let (mut batches, mut pc) = (Vec::<Vec<Block>>::new(), 0);
    while (pc as usize) < words.len() {
        let known = longest(&words[pc as usize..], |at| targets.contains(&(pc + at as u32)));
        if known.is_empty() {
            pc += 1;
            continue;
        }
        let block = Block::new(pc, known);
        // A delay slot may be a target too.
        pc = targets.range(pc + 1..block.end()).next().copied().unwrap_or(block.end());
        match batches.last_mut() {
            Some(batch) if block.end() - batch[0].start <= BATCH_WORDS => batch.push(block),
            _ => batches.push(vec![block]),
        }
    }
    batches
}

/// The block that these words start with, if any.
fn longest(words: &[Option<Word>], is_target: impl Fn(usize) -> bool) -> Vec<Known> {
    let mut known = Vec::new();
    for (at, word) in words.iter().map_while(|word| *word).enumerate().take(BLOCK_WORDS) {
        let next = Known::new(&known, word);
        let is_delay_slot = known.last().is_some_and(|last: &Known| branches(&last.word));
        let is_barred = if is_delay_slot { branches(&word) } else { is_target(at) };
        if at > 0
            && (is_barred || word.z.op.reads_votes() || known.iter().any(|it| it.relays(&next)))
        {
            break;
        }
        known.push(next);
        if is_delay_slot {
            break;
        }
    }
    known.pop_if(|last| branches(&last.word));
    known
}
