//! Puts a graph's statements in an order that keeps few values alive. The program's own order suits a MAD, which
//! has 128 registers and needs 12 independent operations. The host has 16 or 32, and finds those for itself.
//!
//! A statement's *cone* is itself and all that has yet to come before it. The next cone is always the one that
//! leaves the fewest values alive. A row that can be read again does not count, since it needs no register.

use std::cmp::Reverse;

use super::graph::Node;

/// Larger cones are not weighed.
const CONE: usize = 24;
/// The registers that are left for the compiler and for the checks.
const SPARE: usize = 4;

struct Order<'a> {
    nodes: &'a [Node],
    /// For each value, the statements that have yet to read it.
    readers: Vec<Vec<usize>>,
    is_placed: Vec<bool>,
    placed: Vec<usize>,
    /// The values that have been made, and may still be needed.
    alive: Vec<usize>,
    cone: Vec<usize>,
    /// Whether each is in the cone, and how many there read it.
    weighed: Vec<(bool, usize)>,
}

pub fn order(nodes: &[Node]) -> Vec<usize> {
    let mut readers = vec![Vec::new(); nodes.len()];
    for (at, node) in nodes.iter().enumerate().rev() {
        if !node.is_lazy || !readers[at].is_empty() || node.is_kept() {
            node.inputs.iter().for_each(|&input| readers[input].push(at));
        }
    }
    let (is_placed, weighed) = (vec![false; nodes.len()], vec![(false, 0); nodes.len()]);
    let (placed, alive, cone) = Default::default();
    let mut order = Order { nodes, readers, is_placed, placed, alive, cone, weighed };
    (0..nodes.len()).filter(|&at| nodes[at].is_taken_over).for_each(|at| order.place(at));
    for first in (0..nodes.len()).filter(|&at| !nodes[at].is_lazy) {
        while !order.is_placed[first] {
            let best = order.best(first);
            order.place(best);
        }
    }
    (0..nodes.len()).filter(|&at| nodes[at].is_kept()).for_each(|at| order.place(at));
    order.placed
}

impl Order<'_> {
    /// Of the readers of what is alive; and `first`, which is next in the program's order.
    fn best(&mut self, first: usize) -> usize {
        self.alive.retain(|&it| !self.readers[it].is_empty());
        let change = self.weigh(first).map_or(i32::MAX, |it| it.0);
        let mut best = ((change, usize::MAX), Reverse(0), first);
        for (age, value) in self.alive.clone().into_iter().enumerate().rev() {
            for at in (0..self.readers[value].len()).rev() {
                let reader = self.readers[value][at];
                match self.weigh(reader) {
                    Some((..=0, 1)) => return reader,
                    Some(weight) => best = best.min((weight, Reverse(age), reader)),
                    None => {}
                }
            }
        }
        best.2
    }

    /// The values that are born in a cone less those that die there, and the statements in it.
    fn weigh(&mut self, top: usize) -> Option<(i32, usize)> {
        let Self { nodes, readers, is_placed, cone, weighed, .. } = self;
        let (mut next, mut change) = (0, 0);
        cone.clear();
        cone.push(top);
        while let Some(node) = cone.get(next).map(|&it| &nodes[it]).filter(|_| cone.len() <= CONE) {
            change += i32::from(!readers[cone[next]].is_empty() || node.is_handed_on);
            for &input in node.inputs.iter().filter(|&&it| !nodes[it].is_rereadable) {
                weighed[input].1 += 1;
                change -= i32::from(
                    weighed[input].1 == readers[input].len() && !nodes[input].is_handed_on,
                );
            }
            for &earlier in node.inputs.iter().chain(&node.after) {
                let is_due = !is_placed[earlier] && !nodes[earlier].is_rereadable;
                if is_due && !std::mem::replace(&mut weighed[earlier].0, true) {
                    cone.push(earlier);
                }
            }
            next += 1;
        }
        for &at in &*cone {
            nodes[at].inputs.iter().chain([&at]).for_each(|&it| weighed[it] = (false, 0));
        }
        (next == cone.len()).then_some((change, next))
    }

    fn place(&mut self, at: usize) {
        if std::mem::replace(&mut self.is_placed[at], true) {
            return;
        }
        let node = &self.nodes[at];
        let (rows, values): (Vec<_>, _) =
            node.inputs.iter().partition(|&&it| self.nodes[it].is_rereadable);
        node.after.iter().chain(values).chain(rows).for_each(|&earlier| self.place(earlier));
        node.inputs.iter().for_each(|&input| self.readers[input].retain(|&it| it != at));
        self.alive.extend((!node.is_rereadable).then_some(at));
        self.placed.push(at);
    }
}

/// For each place in the order, the rows that are read again before it, since the host has no register to keep them in.
pub fn rereads(nodes: &[Node], order: &[usize], registers: usize) -> Vec<Vec<usize>> {
    let (mut last, mut alive, mut waits) = (vec![0; nodes.len()], vec![0; order.len()], Vec::new());
    for (place, &at) in order.iter().enumerate() {
        last[at] = place;
        for &input in &nodes[at].inputs {
            let since = std::mem::replace(&mut last[input], place)..place;
            match nodes[input].is_rereadable {
                true if since.len() > 2 => waits.push((since, input)),
                _ => alive[since].iter_mut().for_each(|count| *count += 1),
            }
        }
    }
    for at in (0..nodes.len()).filter(|&at| nodes[at].is_handed_on) {
        alive[last[at]..].iter_mut().for_each(|count| *count += 1);
    }
    waits.sort_by_key(|(wait, _)| wait.len());
    let mut rereads = vec![Vec::new(); order.len()];
    for (wait, row) in waits {
        match alive[wait.clone()].iter().all(|&count| count + SPARE < registers) {
            true => alive[wait].iter_mut().for_each(|count| *count += 1),
            false => rereads[wait.end].push(row),
        }
    }
    rereads
}
