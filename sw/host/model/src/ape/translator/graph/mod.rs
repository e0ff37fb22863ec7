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

pub struct Node {
    /// An expression, which is then named `vNUMBER`, or else a statement.
    pub code: String,
    pub is_value: bool,
    /// It runs no sooner than it is needed.
    pub is_lazy: bool,
    pub inputs: Vec<usize>,
    /// The transfers that may be of the same word, and come before it.
    pub after: Vec<usize>,
    /// The rows that end with its value.
    pub copies: Vec<String>,
    /// Takes back a store.
    pub undo: Option<String>,
}

/// What a row holds: as the host has computed it, and with the machine's own NaN.
#[derive(Clone, Copy)]
struct Value {
    raw: usize,
    bits: usize,
}

pub struct Graph {
    pub nodes: Vec<Node>,
    /// Rows that a pass both reads and writes. It reads them `from` one place and writes them `to` another, so that
    /// it can be run again.
    pub carried: Vec<u32>,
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
        let (nodes, carried, last, read, written, masks, ends, transfers) = Default::default();
        let mut graph =
            Self { nodes, carried, last, style, is_masked, read, written, masks, ends, transfers };
        for step in &block.steps {
            let place = block.place(step);
            if let Some((slot, address)) = place.filter(|_| step.mad.transfer.stores()) {
                graph.store(&step.mad, format!("p{slot}[{}]", step.offset), address);
            }
            if step.operates() {
                graph.operate(&step.mad);
            }
            let Some(slot) = step.slot.filter(|_| !step.mad.transfer.stores()) else { continue };
            let value = match place {
                Some((_, address)) => {
                    let load = graph.lazy(format!("p{slot}[{}]", step.offset), &[]);
                    graph.note_transfer(load, address, false)
                }
                None => graph.lazy(format!("SPREAD(at[{slot}])"), &[]),
            };
            graph.write(step.mad.r, Value { raw: value, bits: value });
        }
        graph.finish(block.loops())
    }

    fn finish(mut self, loops: bool) -> Self {
        for (at, (end, mask)) in std::mem::take(&mut self.ends).into_iter().enumerate() {
            match mask {
                Some(mask) => self.statement(format!("CHECK_WHERE(v{end}, v{mask})"), &[end, mask]),
                None => self.statement(format!("CHECK(v{end}, {})", at % 2), &[end]),
            };
        }
        for (row, Value { bits, .. }) in std::mem::take(&mut self.written) {
            let is_load = self.transfers.iter().any(|it| it.0 == bits);
            if let Some(&old) = self.read.get(&row) {
                self.nodes[old].code = format!("from[{row}]");
                self.carried.push(row);
                self.nodes[bits].copies.push(format!("to[{row}]"));
            } else if loops && is_load && !self.nodes.iter().any(|it| it.after.contains(&bits)) {
                self.last.push(format!("r[{row}] = {}", self.nodes[bits].code));
            } else {
                self.nodes[bits].copies.push(format!("r[{row}]"));
            }
        }
        self
    }

    fn add(&mut self, code: String, inputs: &[usize], is_value: bool, is_lazy: bool) -> usize {
        let inputs = BTreeSet::from_iter(inputs.iter().copied()).into_iter().collect();
        let (after, copies, undo) = Default::default();
        self.nodes.push(Node { code, is_value, is_lazy, inputs, after, copies, undo });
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

    fn note_transfer(&mut self, node: usize, address: Sum, stores: bool) -> usize {
        let earlier = self
            .transfers
            .iter()
            .filter(|it| (stores || it.2) && it.1.may_meet(address, self.style));
        self.nodes[node].after = earlier.map(|it| it.0).collect();
        self.transfers.push((node, address, stores));
        node
    }

    fn store(&mut self, mad: &MadWord, place: String, address: Sum) {
        let (value, mask) =
            (self.get(mad.r.0).bits, (mad.transfer == Transfer::Store).then(|| self.enabled()));
        let old = format!("old{}", self.nodes.len());
        let new =
            mask.map_or(format!("v{value}"), |mask| format!("SELECT(v{value}, v{mask}, {old})"));
        let node = self.statement(
            format!("V {old} = {place}; {place} = {new}"),
            &[value, mask.unwrap_or(value)],
        );
        self.note_transfer(node, address, true);
        // Any other store is simply made again.
        let is_lossy = mask.is_some() || !self.nodes[node].after.is_empty();
        self.nodes[node].undo = is_lossy.then(|| format!("{place} = {old}"));
    }
}
