//! Chooses machine registers for the values that outlive a block, by linear scan.
//!
//! Such a value keeps one register through all its blocks, or has none and is spilled. What the
//! blocks need for their own values is set aside first, and a call leaves nothing.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::ir::{Block, Class, Function, Nesting, Op, Reg};

/// For each class: the registers that a block gets beyond its least need, to schedule with.
const SLACK: [u32; 2] = [4, 24];
/// However much a block needs, it leaves this many registers to longer lives.
const LEFT: [u32; 2] = [14, 16];

/// The blocks that a value lives in, and what it would cost to spill.
#[derive(Clone, Copy)]
pub struct Life {
    pub first: usize,
    pub last: usize,
    weight: u64,
}

impl Life {
    pub fn is_long(&self) -> bool {
        self.first < self.last
    }
}

pub fn lives(function: &Function) -> Vec<Life> {
    let mut lives = vec![Life { first: usize::MAX, last: 0, weight: 0 }; function.classes.len()];
    for (number, block) in function.blocks.iter().enumerate() {
        let mentioned = block.instrs().flat_map(|instr| instr.uses().chain([instr.d]));
        for register in mentioned.filter(|register| register.is_virtual()) {
            let life = &mut lives[register.index()];
            (life.first, life.last) = (life.first.min(number), number);
            life.weight += 1 << (3 * block.depth.min(12));
        }
    }
    let nesting = Nesting::of(function);
    for life in lives.iter_mut().filter(|life| life.is_long()) {
        life.last = nesting.held_until(life.first, life.last).unwrap_or(life.last);
    }
    lives
}

pub fn allocate(mut function: Function) -> Function {
    let lives = lives(&function);
    for class in Class::ALL {
        let is_ours = |register: Reg| function.classes[register.index()] == class;
        let mut long: Vec<_> = (0..lives.len() as u32).map(Reg).filter(|&it| is_ours(it)).collect();
        long.retain(|register| lives[register.index()].is_long());
        long.sort_by_key(|register| lives[register.index()].first);

        let is_own = |register: Reg| is_ours(register) && !lives[register.index()].is_long();
        let all = class.registers().count_ones();
        let room = |block| {
            let own = (need(block, is_own) + SLACK[class as usize]).max(all / 5);
            all.saturating_sub(own).max(LEFT[class as usize]) as usize
        };
        let spilled = choose_spills(&function.blocks, &long, &lives, room);

        for register in long.into_iter().filter(|register| !spilled.contains(register)) {
            let Life { first, last, .. } = lives[register.index()];
            // In order of birth, what is free in a value's first block is free in all of them.
            let number = function.blocks[first].free[class as usize].trailing_zeros();
            for block in &mut function.blocks[first..=last] {
                block.free[class as usize] &= !(1 << number);
            }
            function.homes.insert(register, number as u8);
        }
    }
    function
}

/// The most of its own values that a block holds at once.
fn need(block: &Block, is_own: impl Fn(Reg) -> bool) -> u32 {
    let (mut live, mut most) = (FxHashSet::default(), 0);
    for instr in block.instrs().rev() {
        live.remove(&instr.d);
        live.extend(instr.uses().filter(|&register| is_own(register)));
        most = most.max(live.len());
    }
    most as u32
}

fn choose_spills<'f>(
    blocks: &'f [Block],
    by_birth: &[Reg],
    lives: &[Life],
    room: impl Fn(&'f Block) -> usize,
) -> FxHashSet<Reg> {
    let (mut spilled, mut active) = (FxHashSet::default(), BTreeSet::new());
    let mut unborn = by_birth.iter().copied().peekable();
    for (number, block) in blocks.iter().enumerate() {
        while let Some(register) = unborn.next_if(|it| lives[it.index()].first == number) {
            active.insert((lives[register.index()].weight, register));
        }
        let excess = if active.is_empty() { 0 } else { active.len().saturating_sub(room(block)) };
        spilled.extend((0..excess).filter_map(|_| active.pop_first()).map(|cheapest| cheapest.1));
        active.retain(|&(_, register)| lives[register.index()].last > number);
        if matches!(block.end.op, Op::Call(_)) {
            spilled.extend(std::mem::take(&mut active).into_iter().map(|clobbered| clobbered.1));
        }
    }
    spilled
}
