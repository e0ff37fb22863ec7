//! The list scheduler: fills one word after another with the most urgent instructions that can go.

use troop_spec::isa::timing::{CLOCKS_PER_WORD, LOAD};

use super::{
    Context,
    graph::Graph,
    modulo::Step,
    pressure::Pressure,
    row::{Unit, is_short},
};
use crate::back::{
    ir::{Block, Instr, Op, Row, SLOTS},
    layout::Layout,
};

/// No instruction overtakes more than this many, which keeps the work linear.
const WINDOW: usize = 400;
/// The registers that a load leaves to the operations, unless they are about to need it.
const SPARE: u8 = 24;

/// In a pipelined loop, how many clocks a load may run ahead of its time.
const LEAD: u32 = 24;

/// The modulo reservation table of a pipelined loop: a pass's word *n* lies in row *n* mod the period.
pub struct ReservationTable {
    pub rows: Vec<Row>,
    /// The steps of the addresses, each with its row.
    pub steps: Vec<(Step, usize)>,
    pub branch: usize,
    /// The most stages of a pass.
    pub stages: usize,
    /// The registers that a pass leaves free, if it can.
    pub spare: u8,
}

/// The block's body in words, and the clock from which its end may go.
pub fn pack(
    context: Context,
    block: &Block,
    graph: &Graph,
    due: &[u32],
    earliest: Vec<u32>,
) -> (Vec<Row>, u32) {
    let (mut list, mut rows) = (List::new(context, block, graph, due, earliest), Vec::new());
    while list.head < block.body.len() {
        rows.push(list.fill(rows.len(), Row::default()));
    }
    (rows, list.earliest[block.body.len()])
}

/// Modulo-schedules the block's body into `table`, and gives the clock of each instruction, if they all fit.
pub fn pack_modulo(
    context: Context,
    block: &Block,
    graph: &Graph,
    due: &[u32],
    earliest: Vec<u32>,
    table: &mut ReservationTable,
) -> Option<Vec<u32>> {
    let (end, period) = (block.body.len(), table.rows.len());
    let mut list = List {
        table: Some((&table.steps, period)),
        spare: table.spare,
        ..List::new(context, block, graph, due, earliest)
    };
    for word in 0..table.stages * period {
        let row = &mut table.rows[word % period];
        *row = list.fill(word, std::mem::take(row));
        if list.head == end {
            let branch = table.branch as u32 * CLOCKS_PER_WORD;
            let is_ready = std::mem::replace(&mut list.earliest[end], branch) <= branch;
            return is_ready.then_some(list.earliest);
        }
    }
    None
}

struct List<'a> {
    body: &'a [Instr],
    graph: &'a Graph,
    layout: &'a Layout,
    due: &'a [u32],
    /// The clock from which each may go, and then the clock at which it went.
    earliest: Vec<u32>,
    waiting: Vec<u32>,
    gone: Vec<bool>,
    /// The first instruction that has not gone.
    head: usize,
    /// For each unit: those that wait for time alone, most urgent first.
    ready: [Vec<usize>; 3],
    pressure: Pressure<'a>,
    spare: u8,
    /// The steps and the period of the table, if there is one.
    table: Option<(&'a [(Step, usize)], usize)>,
}

impl<'a> List<'a> {
    fn new(
        context: Context<'a>,
        block: &'a Block,
        graph: &'a Graph,
        due: &'a [u32],
        earliest: Vec<u32>,
    ) -> Self {
        let mut list = List {
            body: &block.body,
            graph,
            layout: context.layout,
            due,
            earliest,
            // Each also waits for the window to reach it.
            waiting: graph.leaders.iter().map(|leaders| leaders + 1).collect(),
            gone: vec![false; block.body.len() + 1],
            head: 0,
            ready: Default::default(),
            pressure: Pressure::new(context.function, block),
            spare: 0,
            table: None,
        };
        (0..WINDOW.min(block.body.len())).for_each(|index| list.release(index));
        list
    }

    /// Fills the free places of `row`, which is word number `word`.
    fn fill(&mut self, word: usize, mut row: Row) -> Row {
        let start = word as u32 * CLOCKS_PER_WORD;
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
            if row.operations[slot].is_none() {
                row.operations[slot] = self.take(Unit::Operation, clock, clock, &row);
            }
            if row.transfers[slot].is_none() {
                row.transfers[slot] = self.take(Unit::Transfer, clock, clock, &row);
            }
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

    /// Instruction `index` as it has to be at `clock`, after the steps that its registers have taken.
    fn timed(&self, index: usize, clock: u32) -> Instr {
        let mut instr = self.body[index];
        if let (Op::Transfer(_, offset), Some((steps, period))) = (&mut instr.op, self.table) {
            for (step, row) in steps {
                let taken = ((clock / CLOCKS_PER_WORD) as usize + period - 1 - row) / period;
                let reads = instr.args[..2].iter().filter(|&&arg| arg == step.instr.d).count();
                offset.words = offset.words.wrapping_sub(step.words * (taken * reads) as i32);
            }
        }
        instr
    }

    fn choose(&self, unit: Unit, clock: u32, row: &Row) -> Option<usize> {
        let next_operation = self.ready[Unit::Operation as usize].first();
        let soon = next_operation.map_or(u32::MAX, |&index| self.due[index] + LOAD);
        self.ready[unit as usize].iter().copied().find(|&index| {
            let is_load = unit == Unit::Transfer && self.body[index].stored().is_none();
            let lead = if is_load { self.due[index].saturating_sub(soon) } else { 0 };
            let spare = match unit {
                Unit::Control => 0,
                _ => self.spare + if lead > 0 { SPARE } else { 0 },
            };
            self.earliest[index] <= clock
                && (self.table.is_none() || lead <= LEAD || index == self.head)
                && (unit == Unit::Operation || row.fits(&self.timed(index, clock), self.layout))
                && self.pressure.admits(&self.body[index], index, self.head, spare)
        })
    }

    fn issue(&mut self, index: usize, clock: u32) -> Instr {
        let instr = self.timed(index, clock);
        self.ready[Unit::of(&instr) as usize].retain(|&other| other != index);
        (self.gone[index], self.earliest[index]) = (true, clock);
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
