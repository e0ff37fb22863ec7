//! Runs of words in the memories, and the order in which they are moved.

use std::ops::Range;

use troop_bus::{Batch, Bus};
use troop_object::Item;
use troop_spec::{Mesh, map::ape::*};

use crate::{Error, Result, Variable};

/// So many words of one node are moved before the same ones of the next. A board's cache holds them for all
/// nodes at once, so that they cross the SDRAM's pins once, and not once for each node.
pub(crate) const BLOCK_WORDS: usize = 1024;

/// The same words of some nodes' memories, or some words of data memory.
#[derive(Clone)]
pub(crate) struct Span {
    pub nodes: Option<Range<u32>>,
    pub address: u32,
    pub words: usize,
}

impl Span {
    pub fn whole(array: &troop_object::Array, mesh: Mesh) -> Self {
        let nodes = array.element.on_nodes().then(|| 0..mesh.nodes());
        Self { nodes, address: array.address, words: array.words() as usize }
    }

    /// Those of the values among `items`.
    pub fn of_items(items: &[Item], mesh: Mesh) -> impl Iterator<Item = Self> {
        items.iter().filter_map(move |item| match item {
            Item::Value(array) => Some(Self::whole(array, mesh)),
            Item::Text(_) => None,
        })
    }

    pub fn slice(variable: Variable, node: u32, elements: Range<usize>) -> Result<Self> {
        let Variable { symbol, mesh } = variable;
        let (whole, each) = (Self::whole(&symbol.array, mesh), variable.kind().words());
        if node >= mesh.nodes() {
            return Err(Error::NoNode { mesh, node });
        }
        if elements.start.max(elements.end) > whole.words / each {
            let (name, asked) = (symbol.name.clone(), elements.start.max(whole.words / each));
            return Err(Error::NoElement { name, elements: whole.words / each, asked });
        }
        Ok(Self {
            nodes: whole.nodes.map(|_| node..node + 1),
            address: whole.address + (elements.start * each) as u32,
            words: elements.len() * each,
        })
    }

    pub fn total(&self) -> usize {
        self.words * self.nodes.as_ref().map_or(1, Range::len)
    }

    /// Its pieces in the order of moving: the node, the bus address, and the place among its words node by node.
    fn pieces(&self) -> impl Iterator<Item = (Option<u32>, u32, Range<usize>)> {
        let window = if self.nodes.is_some() { NODE_MEMORY } else { DATA };
        (0..self.words).step_by(BLOCK_WORDS).flat_map(move |first| {
            let (address, words) =
                (window.at(self.address + first as u32), BLOCK_WORDS.min(self.words - first));
            self.nodes.clone().unwrap_or(0..1).enumerate().map(move |(turn, node)| {
                let start = turn * self.words + first;
                (self.nodes.as_ref().map(|_| node), address, start..start + words)
            })
        })
    }

    /// Asks for its words, which [`by_node`] then puts in order.
    pub fn read(&self, batch: &mut Batch) {
        for (node, address, place) in self.pieces() {
            choose(batch, node).read(address, place.len());
        }
    }

    /// `words` go node by node.
    pub fn write<'a>(&self, words: &'a [u32]) -> Batch<'a> {
        let mut batch = Batch::default();
        for (node, address, place) in self.pieces() {
            choose(&mut batch, node).write(address, &words[place]);
        }
        batch
    }
}

fn choose<'b, 'a>(batch: &'b mut Batch<'a>, node: Option<u32>) -> &'b mut Batch<'a> {
    match node {
        Some(node) => batch.set(NODE, node),
        None => batch,
    }
}

/// The words of the spans in order, each node by node, given those that have been `read`.
pub(crate) fn by_node(spans: &[Span], mut read: &[u32]) -> Vec<u32> {
    let (mut words, mut start) = (vec![0; read.len()], 0);
    for span in spans {
        for (_, _, place) in span.pieces() {
            let piece = read.split_off(..place.len()).unwrap_or_default();
            words[start..][place].copy_from_slice(piece);
        }
        start += span.total();
    }
    words
}

/// The words of the spans in order, each node by node. None of them is beyond correction.
pub(crate) fn fetch(bus: &mut impl Bus, spans: impl IntoIterator<Item = Span>) -> Result<Vec<u32>> {
    fetch_by(&Vec::from_iter(spans), |batch| batch.run(bus))
}

/// The same, where `run` makes the transfer.
pub(crate) fn fetch_by(
    spans: &[Span],
    run: impl FnOnce(&Batch) -> troop_bus::Result<Vec<u32>>,
) -> Result<Vec<u32>> {
    let mut batch = Batch::default();
    // A fault that stands would hide one that these reads raise.
    batch.set(CONTROL, control::ACKNOWLEDGE.mask());
    spans.iter().for_each(|span| span.read(&mut batch));
    let mut words = run(batch.get(STATUS).get(FAULT_NODE).get(FAULT_VALUE))?;
    match words.split_off(words.len() - 3)[..] {
        [status, node, word] if status::FAULT.is_set(status) => Err(Error::Lost { node, word }),
        _ => Ok(by_node(spans, &words)),
    }
}
