//! Keeps the scheduler from running out of registers.
//!
//! The spiller has made the block fit in the order in which it stands. An instruction may go ahead of
//! others only if the rest, in that order, would still fit; so the first one left can always go.

use rustc_hash::FxHashMap;

use crate::back::ir::{Block, Function, Instr, Reg};

pub struct Pressure<'a> {
    function: &'a Function,
    /// The readers of each of the block's own values, up to the last that is still to go.
    readers: FxHashMap<Reg, Vec<usize>>,
    /// How many of them are still to go.
    unread: FxHashMap<Reg, u32>,
    /// For each class: the registers that are free before each instruction.
    free: [Vec<u8>; 2],
}

impl<'a> Pressure<'a> {
    pub fn new(function: &'a Function, block: &Block) -> Self {
        let mut readers = FxHashMap::<Reg, Vec<usize>>::default();
        for (index, instr) in block.instrs().enumerate() {
            for value in instr.uses().filter(|value| !function.homes.contains_key(value)) {
                readers.entry(value).or_default().push(index);
            }
        }
        let mut now = block.free.map(|free| free.count_ones() as u8);
        let mut free = [Vec::new(), Vec::new()];
        for (index, instr) in block.instrs().enumerate() {
            free.iter_mut().zip(now).for_each(|(free, now)| free.push(now));
            for value in instr.uses() {
                let dies =
                    readers.get(&value).is_some_and(|readers| readers.last() == Some(&index));
                now[function.classes[value.index()] as usize] += u8::from(dies);
            }
            now[function.classes[instr.d.index()] as usize] -=
                u8::from(readers.contains_key(&instr.d));
        }
        let unread =
            readers.iter().map(|(&value, readers)| (value, readers.len() as u32)).collect();
        Self { function, readers, unread, free }
    }

    fn class(&self, value: Reg) -> usize {
        self.function.classes[value.index()] as usize
    }

    /// Whether `instr`, number `index`, may go before those from `head` on and leave `spare` free.
    pub fn admits(&self, instr: &Instr, index: usize, head: usize, spare: u8) -> bool {
        let class = self.class(instr.d);
        index == head
            || !self.unread.contains_key(&instr.d)
            || instr.uses().any(|it| self.class(it) == class && self.unread.get(&it) == Some(&1))
            || self.free[class][head..=index].iter().all(|&free| free > spare)
    }

    /// Takes note that `instr` has gone, as `gone` already shows.
    pub fn issue(&mut self, instr: &Instr, index: usize, head: usize, gone: &[bool]) {
        for value in instr.uses() {
            let class = self.class(value);
            let Some(readers) = self.readers.get_mut(&value) else { continue };
            self.unread.entry(value).and_modify(|unread| *unread -= 1);
            if readers.last() == Some(&index) {
                while readers.pop_if(|reader| gone[*reader]).is_some() {}
                let from = readers.last().map_or(head, |last| last + 1);
                self.free[class][from..=index].iter_mut().for_each(|free| *free += 1);
            }
        }
        if self.unread.contains_key(&instr.d) {
            let class = self.class(instr.d);
            self.free[class][head..=index].iter_mut().for_each(|free| *free -= 1);
        }
    }
}
