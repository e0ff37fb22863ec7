//! The list scheduler: fills one word after another with the most urgent instructions that can go.

use troop_spec::isa::timing::{CLOCKS_PER_WORD, LOAD};

use super::{
    graph::Graph,
    pressure::Pressure,
    row::{Row, SLOTS, Unit, is_short},
};
use crate::back::{
    ir::{Block, Function, Instr},
    layout::Layout,
};

/// No instruction overtakes more than this many, which keeps the work linear.
const WINDOW: usize = 400;
/// The registers that a load leaves to the operations, unless they are about to need it.
const SPARE: u8 = 24;

/// The block's body in words, and the clock from which its end may go.
pub fn pack(
    function: &Function,
    block: &Block,
    graph: &Graph,
    layout: &Layout,
    due: &[u32],
    earliest: Vec<u32>,
) -> (Vec<Row>, u32) {
    let body = &block.body;
    let mut list = List {
        body,
        graph,
        layout,
        due,
        earliest,
        // Each also waits for the window to reach it.
        waiting: graph.leaders.iter().map(|leaders| leaders + 1).collect(),
        gone: vec![false; body.len() + 1],
        head: 0,
        ready: Default::default(),
        pressure: Pressure::new(function, block),
    };
    (0..WINDOW.min(body.len())).for_each(|index| list.release(index));
    let mut rows = Vec::new();
    while list.head < body.len() {
        rows.push(list.fill(rows.len() as u32 * CLOCKS_PER_WORD));
    }
    (rows, list.earliest[body.len()])
}

struct List<'a> {
    body: &'a [Instr],
    graph: &'a Graph,
    layout: &'a Layout,
    due: &'a [u32],
    earliest: Vec<u32>,
    waiting: Vec<u32>,
    gone: Vec<bool>,
    /// The first instruction that has not gone.
    head: usize,
    /// For each unit: those that wait for time alone, most urgent first.
    ready: [Vec<usize>; 3],
    pressure: Pressure<'a>,
}

impl List<'_> {
    fn fill(&mut self, start: u32) -> Row {
        let mut row = Row::default();
        let end = start + CLOCKS_PER_WORD - 1;
        // A long immediate shuts out both transfers, so it goes first only if it is more urgent.
        if let Some(control) = self.choose(Unit::Control, start, &row) {
            let is_less_urgent = |transfer: usize| self.due[transfer] >= self.due[control];
            if is_short(&self.body[control], self.layout)
                || self.choose(Unit::Transfer, end, &row).is_none_or(is_less_urgent)
            {
                row.control = Some(self.issue(control, start));
            }
        }
        for (slot, clock) in (0..SLOTS).zip(start..) {
            row.operations[slot] = self.take(Unit::Operation, clock, clock, &row);
            row.transfers[slot] = self.take(Unit::Transfer, clock, clock, &row);
        }
        // The Z-CPU may overwrite a register that this word's address reads.
        if row.control.is_none() {
            row.control = self.take(Unit::Control, end, start, &row);
        }
        row
    }

    fn take(&mut self, unit: Unit, ready_by: u32, clock: u32, row: &Row) -> Option<Instr> {
        self.choose(unit, ready_by, row).map(|index| self.issue(index, clock))
    }

    fn choose(&self, unit: Unit, clock: u32, row: &Row) -> Option<usize> {
        let next_operation = self.ready[Unit::Operation as usize].first();
        let soon = next_operation.map_or(u32::MAX, |&index| self.due[index] + LOAD);
        self.ready[unit as usize].iter().copied().find(|&index| {
            let instr = &self.body[index];
            let spare = if unit == Unit::Transfer && self.due[index] > soon { SPARE } else { 0 };
            self.earliest[index] <= clock
                && (unit == Unit::Operation || row.fits(instr, self.layout))
                && self.pressure.admits(instr, index, self.head, spare)
        })
    }

    fn issue(&mut self, index: usize, clock: u32) -> Instr {
        let instr = self.body[index];
        self.ready[Unit::of(&instr) as usize].retain(|&other| other != index);
        self.gone[index] = true;
        self.pressure.issue(&instr, index, self.head, &self.gone);
        for &(follower, clocks) in &self.graph.followers[index] {
            self.earliest[follower] = self.earliest[follower].max(clock + clocks);
            self.release(follower);
        }
        while self.gone[self.head] {
            self.release(self.head + WINDOW);
            self.head += 1;
        }
        instr
    }

    /// One thing less holds back instruction `index`.
    fn release(&mut self, index: usize) {
        let Some(instr) = self.body.get(index) else { return };
        self.waiting[index] -= 1;
        if self.waiting[index] == 0 {
            let ready = &mut self.ready[Unit::of(instr) as usize];
            let place = ready.partition_point(|&it| (self.due[it], it) < (self.due[index], index));
            ready.insert(place, index);
        }
    }
}
