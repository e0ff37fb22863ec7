//! Puts a graph's statements in an order that keeps few values alive. The program's own order suits a MAD, which
//! has 128 registers and needs 12 independent operations. The host has 16 or 32, and finds those for itself.

use std::cmp::Reverse;

use super::graph::{Graph, Node};

struct Order<'a> {
    nodes: &'a [Node],
    /// For each value, the statements that have yet to read it.
    readers: Vec<usize>,
    is_placed: Vec<bool>,
    placed: Vec<usize>,
}

pub fn order(graph: &Graph) -> Vec<usize> {
    let nodes = &graph.nodes[..];
    let mut readers = vec![0; nodes.len()];
    for (at, node) in nodes.iter().enumerate().rev() {
        if !node.is_lazy || readers[at] > 0 || !node.copies.is_empty() {
            node.inputs.iter().for_each(|&input| readers[input] += 1);
        }
    }
    // A lazy node passes on what it waits for.
    let (mut awaited, mut followers) = (Vec::<Vec<usize>>::new(), vec![Vec::new(); nodes.len()]);
    for (at, node) in nodes.iter().enumerate() {
        let through = |&it: &usize| if nodes[it].is_lazy { awaited[it].clone() } else { vec![it] };
        let mut own = Vec::from_iter(node.inputs.iter().chain(&node.after).flat_map(through));
        own.sort_unstable();
        own.dedup();
        own.iter().filter(|_| !node.is_lazy).for_each(|&it| followers[it].push(at));
        awaited.push(own);
    }
    let mut waits = Vec::from_iter(awaited.iter().map(Vec::len));
    let first = (0..nodes.len()).filter(|&at| !nodes[at].is_lazy && waits[at] == 0);
    let mut ready = Vec::from_iter(first.map(|at| (0, at)));

    let mut order =
        Order { nodes, readers, is_placed: vec![false; nodes.len()], placed: Vec::new() };
    // Among equals, it follows the chain that it has just worked on.
    while let Some(best) = (0..ready.len())
        .max_by_key(|&it| (order.gain(ready[it].1), ready[it].0, Reverse(ready[it].1)))
    {
        let (_, node) = ready.swap_remove(best);
        order.place(node);
        for &follower in &followers[node] {
            waits[follower] -= 1;
            ready.extend((waits[follower] == 0).then_some((order.placed.len(), follower)));
        }
    }
    (0..nodes.len()).filter(|&at| !nodes[at].copies.is_empty()).for_each(|at| order.place(at));
    order.placed
}

impl Order<'_> {
    /// The values that die with a node, less those that are born.
    fn gain(&self, at: usize) -> i32 {
        let of_input = |&input: &usize| {
            i32::from(self.readers[input] == 1) - i32::from(!self.is_placed[input])
        };
        let Node { inputs, after, .. } = &self.nodes[at];
        let forces_loads = after.iter().any(|&earlier| !self.is_placed[earlier]);
        inputs.iter().map(of_input).sum::<i32>()
            - i32::from(self.readers[at] > 0)
            - 8 * i32::from(forces_loads)
    }

    fn place(&mut self, at: usize) {
        if std::mem::replace(&mut self.is_placed[at], true) {
            return;
        }
        let node = &self.nodes[at];
        node.after.iter().chain(&node.inputs).for_each(|&earlier| self.place(earlier));
        node.inputs.iter().for_each(|&input| self.readers[input] -= 1);
        self.placed.push(at);
    }
}
