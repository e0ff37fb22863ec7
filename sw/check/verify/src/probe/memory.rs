//! Writes a memory and reads it back.

use std::{iter, ops::Range};

use anyhow::{Result, bail};
use troop_bus::{Burst, Bus, Step};
use troop_spec::map::ape::NODE;

use super::{Depth, FAILED, scramble};

pub(super) struct Memory {
    pub name: &'static str,
    pub base: u32,
    pub words: u32,
    /// The most words that are tried one after another.
    pub near: u32,
    pub bits: u32,
    /// How many there are, if each node has one.
    pub nodes: Option<u32>,
}

/// Some words of a memory, with the node that has it.
pub(super) struct Run {
    pub node: Option<u32>,
    pub address: u32,
    pub words: Vec<u32>,
}

/// Writes all the runs, or reads them, in one transfer.
pub(super) fn transfer(bus: &mut impl Bus, runs: &mut [Run], write: bool) -> Result<()> {
    let (mut bursts, mut chosen) = (Vec::new(), None);
    for Run { node, address, words } in runs {
        if std::mem::replace(&mut chosen, *node) != *node {
            bursts.push(Burst::Write(NODE.address, Step::Next, node.as_slice()));
        }
        bursts.push(match write {
            true => Burst::Write(*address, Step::Next, words),
            false => Burst::Read(*address, Step::Next, words),
        });
    }
    Ok(bus.transfer(&mut bursts)?)
}

impl Memory {
    fn spans(&self, depth: Depth) -> Vec<Range<u32>> {
        let last = self.words - 1;
        let powers = iter::successors(Some(1), |word| Some(2 * word));
        let mut sample = Vec::from_iter(iter::once(0).chain(powers.take_while(|&it| it < last)));
        sample.extend((last > 0).then_some(last));
        let whole = if depth == Depth::Whole { self.near.min(self.words) } else { 1 };
        let beyond = sample.into_iter().filter(|&word| word >= whole);
        iter::once(0..whole).chain(beyond.map(|word| word..word + 1)).collect()
    }

    pub fn test(
        &self,
        bus: &mut impl Bus,
        depth: Depth,
        passed: &mut dyn FnMut(&str),
    ) -> Result<()> {
        let nodes = self.nodes.map_or(vec![None], |nodes| (0..nodes).map(Some).collect());
        let spans = self.spans(depth);
        for invert in [0, u32::MAX] {
            let pattern = |node: Option<u32>, word: u32| {
                (scramble(node.unwrap_or(0) * self.words + word) ^ invert) >> (32 - self.bits)
            };
            let run = |node, span: &Range<u32>| Run {
                node,
                address: self.base + 4 * span.start,
                words: span.clone().map(|word| pattern(node, word)).collect(),
            };
            let runs = nodes.iter().flat_map(|&node| spans.iter().map(move |it| run(node, it)));
            let mut runs = Vec::from_iter(runs);
            transfer(bus, &mut runs, true)?;
            transfer(bus, &mut runs, false)?;
            for Run { node, address, words } in runs {
                let numbered = ((address - self.base) / 4..).zip(words);
                let mut wrong = numbered.filter(|&(word, read)| read != pattern(node, word));
                if let Some((word, read)) = wrong.next() {
                    let (name, written) = (self.name, pattern(node, word));
                    let place = node.map(|node| format!(" on node {node}")).unwrap_or_default();
                    bail!(
                        "{FAILED}: word {word} of {name}{place} reads {read:#010x}, not {written:#010x}"
                    );
                }
            }
        }
        passed(self.name);
        Ok(())
    }
}
