//! Which instruction to prefer. No one rule is best for every block, so the scheduler tries several.

use troop_spec::isa::timing::CLOCKS_PER_WORD;

use super::{
    graph::Graph,
    row::{Unit, latency},
};
use crate::back::ir::Block;

/// For each rule, the clock by which each instruction is due.
pub fn orders(block: &Block, graph: &Graph) -> Vec<Vec<u32>> {
    let path = leads(block, graph, |_, lead| lead);
    let mut units = [(); 3].map(|()| Calendar::default());
    let packed = leads(block, graph, |unit, lead| {
        let length = if unit == Unit::Control { CLOCKS_PER_WORD } else { 1 };
        units[unit as usize].book(lead.div_ceil(length)) * length
    });
    let between = path.iter().zip(&packed).map(|(path, packed)| (3 * path + packed) / 4).collect();
    let mut orders = vec![packed, between, path];
    orders.dedup();
    for order in &mut orders {
        let longest = order.iter().copied().max().unwrap_or(0);
        order.iter_mut().for_each(|lead| *lead = longest - *lead);
    }
    orders
}

/// How long before the end each instruction has to start. `place` may move it further ahead.
fn leads(block: &Block, graph: &Graph, mut place: impl FnMut(Unit, u32) -> u32) -> Vec<u32> {
    let mut leads = vec![0; block.body.len() + 1];
    leads[block.body.len()] = CLOCKS_PER_WORD;
    for (index, instr) in block.body.iter().enumerate().rev() {
        let own = if instr.d.is_virtual() { latency(instr) } else { 0 };
        let followers = graph.followers[index].iter();
        let lead =
            followers.map(|&(follower, clocks)| leads[follower] + clocks).fold(own, u32::max);
        leads[index] = place(Unit::of(instr), lead);
    }
    leads
}

/// The slots of a unit. One that is taken points to a later one.
#[derive(Default)]
struct Calendar(Vec<u32>);

impl Calendar {
    /// Takes the first free slot from `slot` on.
    fn book(&mut self, mut slot: u32) -> u32 {
        loop {
            self.0.extend(self.0.len() as u32..slot + 2);
            let next = self.0[slot as usize];
            if next == slot {
                self.0[slot as usize] += 1;
                return slot;
            }
            self.0[slot as usize] = self.0[next as usize];
            slot = next;
        }
    }
}
