//! The MAD's half of a block as a graph of statements in C, each on one vector.
//!
//! No statement works out a flag. The host's own flags show `inexact` and `underflow`. The others, and a NaN that
//! is not the machine's, need a result that is not finite; and such an operand of a normal makes its result so too.
//! It is therefore enough to check the results at the ends of the chains.

mod operations;

use std::collections::{BTreeMap, BTreeSet};

use troop_spec::isa::{MadOp, MadReg, MadWord, Transfer};

use super::block::{Block, Style, Sum};
use crate::ape::nodes::{DISABLED, Step};

#[derive(Default)]
pub struct Node {
    /// An expression, which is then named `vNUMBER`, or else a statement.
    pub code: String,
    pub is_value: bool,
    /// It runs no sooner than it is needed.
    pub is_lazy: bool,
    /// It is a row that keeps its value to the end of the pass.
    pub is_rereadable: bool,
    pub inputs: Vec<usize>,
    /// The transfers that may be of the same word, and come before it.
    pub after: Vec<usize>,
    /// The rows that end with its value.
    pub copies: Vec<u32>,
    /// It is the value of a [`Carried`] row as the pass starts, and as it ends.
    pub is_taken_over: bool,
    pub is_handed_on: bool,
    /// The span of a transfer, and the row within it.
    pub row: Option<(usize, u32)>,
    /// It is a store that may have to be taken back.
    pub is_noted: bool,
}

impl Node {
    /// Whether its value outlasts the pass.
    pub fn is_kept(&self) -> bool {
        self.is_handed_on || !self.copies.is_empty()
    }
}

/// What a row holds: as the host has computed it, and with the machine's own NaN.
#[derive(Clone, Copy)]
struct Value {
    raw: usize,
    bits: usize,
}

/// A row that a pass both reads and writes. It keeps its old value until the check, so that passes can be run again.
pub struct Carried {
    pub row: u32,
    pub value: usize,
    /// The next pass takes it into a chain, so only the last value needs a check.
    pub is_unchecked: bool,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub carried: Vec<Carried>,
    /// Loads that only the last pass has to leave in their registers, and can then make again.
    pub last: Vec<String>,
    style: Style,
    /// Disabled nodes may well compute NaNs here, so those must raise no alarm.
    is_masked: bool,
    read: BTreeMap<u32, usize>,
    written: BTreeMap<u32, Value>,
    /// For each value of the condition stacks, all ones where the node is enabled.
    masks: BTreeMap<usize, usize>,
    /// The results to check, each with its mask.
    ends: BTreeSet<(usize, Option<usize>)>,
    /// The operands of the normals that signal.
    chained: BTreeSet<usize>,
    /// The transfers so far, with their addresses, and whether they store.
    transfers: Vec<(usize, Sum, bool)>,
}

impl Graph {
    /// Whether the block `is_in_where` is a guess, on which only its speed depends.
    pub fn new(block: &Block, style: Style, is_in_where: bool) -> Self {
        let heeds_mask = |step: &Step| {
            step.mad.transfer == Transfer::Store
                || matches!(step.mad.op, MadOp::Where | MadOp::Merge)
        };
        let is_masked = is_in_where || block.steps.iter().any(heeds_mask);
        let mut graph = Self { style, is_masked, ..Self::default() };
        for step in &block.steps {
            let place = block.place(step);
            if let Some((slot, address)) = place.filter(|_| step.mad.transfer.stores()) {
                graph.store(&step.mad, (slot, step.offset), address);
            }
            if step.operates() {
                graph.operate(&step.mad);
            }
            let Some(slot) = step.slot.filter(|_| !step.mad.transfer.stores()) else { continue };
            let value = match place {
                Some((_, address)) => {
                    let load = graph.lazy(format!("p{slot}[{}]", step.offset), &[]);
                    graph.note_transfer(load, (slot.into(), step.offset), address, false)
                }
                None => graph.lazy(format!("SPREAD(at[{slot}])"), &[]),
            };
            graph.write(step.mad.r, Value { raw: value, bits: value });
        }
        graph.finish(block)
    }

    fn finish(mut self, block: &Block) -> Self {
        let loops = block.loops();
        for (row, Value { bits, .. }) in std::mem::take(&mut self.written) {
            let node = &mut self.nodes[bits];
            if let Some(&old) = self.read.get(&row) {
                node.is_handed_on = true;
                let is_unchecked = block.has_bouts
                    && self.chained.contains(&old)
                    && self.ends.remove(&(bits, None));
                self.carried.push(Carried { row, value: bits, is_unchecked });
                if block.has_bouts {
                    let code = format!("c{row}");
                    self.nodes[old] =
                        Node { code, is_value: true, is_taken_over: true, ..Node::default() };
                }
            } else if loops && node.is_rereadable {
                self.last.push(format!("r[{row}] = {}", node.code));
            } else {
                node.copies.push(row);
            }
        }
        for (at, (end, mask)) in std::mem::take(&mut self.ends).into_iter().enumerate() {
            match mask {
                Some(mask) => self.statement(format!("CHECK_WHERE(v{end}, v{mask})"), &[end, mask]),
                None => self.statement(format!("CHECK(v{end}, {})", at % 2), &[end]),
            };
        }
        for &(at, ..) in self.transfers.iter().filter(|it| it.2 && block.has_bouts) {
            let node = &mut self.nodes[at];
            node.is_noted |= node.row.is_some_and(|(slot, _)| !block.leaves(slot, self.style));
        }
        self
    }

    fn add(&mut self, code: String, inputs: &[usize], is_value: bool, is_lazy: bool) -> usize {
        let is_rereadable = is_lazy && inputs.is_empty();
        let inputs = BTreeSet::from_iter(inputs.iter().copied()).into_iter().collect();
        self.nodes.push(Node { code, is_value, is_lazy, is_rereadable, inputs, ..Node::default() });
        self.nodes.len() - 1
    }

    fn statement(&mut self, code: String, inputs: &[usize]) -> usize {
        self.add(code, inputs, false, false)
    }

    fn lazy(&mut self, code: String, inputs: &[usize]) -> usize {
        self.add(code, inputs, true, true)
    }

    /// A macro of `kernel.h`.
    fn call(&mut self, name: &str, inputs: &[usize]) -> usize {
        let arguments = Vec::from_iter(inputs.iter().map(|it| format!("v{it}")));
        self.add(format!("{name}({})", arguments.join(", ")), inputs, true, false)
    }

    fn get(&mut self, row: impl Into<u32>) -> Value {
        let row = row.into();
        if let Some(&value) = self.written.get(&row) {
            return value;
        }
        let value =
            self.read.get(&row).copied().unwrap_or_else(|| self.lazy(format!("r[{row}]"), &[]));
        self.read.insert(row, value);
        Value { raw: value, bits: value }
    }

    fn set(&mut self, row: u32, value: usize) {
        self.written.insert(row, Value { raw: value, bits: value });
    }

    fn write(&mut self, register: MadReg, value: Value) {
        if !register.is_constant() {
            self.written.insert(register.0.into(), value);
        }
    }

    fn enabled(&mut self) -> usize {
        let levels = self.get(DISABLED).bits;
        let mask = self.masks.get(&levels).copied();
        let mask = mask.unwrap_or_else(|| self.lazy(format!("ENABLED(v{levels})"), &[levels]));
        self.masks.insert(levels, mask);
        mask
    }

    fn note_transfer(
        &mut self,
        node: usize,
        row: (usize, u32),
        address: Sum,
        stores: bool,
    ) -> usize {
        self.nodes[node].row = Some(row);
        let earlier = self
            .transfers
            .iter()
            .filter(|it| (stores || it.2) && it.1.may_meet(address, self.style));
        let after = Vec::from_iter(earlier.map(|it| it.0));
        after.iter().for_each(|&it| self.nodes[it].is_rereadable = false);
        self.nodes[node].after = after;
        self.transfers.push((node, address, stores));
        node
    }

    fn store(&mut self, mad: &MadWord, row: (usize, u32), address: Sum) {
        let place = format!("p{}[{}]", row.0, row.1);
        let (value, mask) =
            (self.get(mad.r.0).bits, (mad.transfer == Transfer::Store).then(|| self.enabled()));
        let new =
            mask.map_or(format!("v{value}"), |mask| format!("SELECT(v{value}, v{mask}, {place})"));
        let node = self.statement(format!("{place} = {new}"), &[value, mask.unwrap_or(value)]);
        self.note_transfer(node, row, address, true);
        // If a lone pass is run again, it simply makes any other store again.
        self.nodes[node].is_noted = mask.is_some() || !self.nodes[node].after.is_empty();
    }
}
