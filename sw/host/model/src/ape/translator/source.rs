//! A batch of blocks as one file of C.

use std::{fmt, sync::Arc};

use troop_spec::{
    ApeConfig, Direction,
    isa::{Flags, MadOp, address::LOCAL_BITS, lookup},
};

use super::{
    block::{Block, Style},
    graph::Graph,
    order::order,
    plan::Plan,
};
use crate::ape::{
    WIDTHS,
    hazards::Stores,
    nodes::{FLAGS, MEMORY, SHUFFLED, WHOLE},
};

/// Rows are asked for about this many MAD words before they are needed, and so many bytes at a time.
const PREFETCH_CLOCKS: usize = 200;
const PREFETCH_BYTES: usize = 1024;

pub struct Source<'a> {
    pub blocks: &'a [Arc<Block>],
    pub style: Style,
    /// How deep in `where` the first of them lies, if the program runs in the order of its words.
    pub depth: u32,
    pub config: ApeConfig,
    pub lanes: usize,
}

/// The depth after a block.
pub fn deepened(depth: u32, block: &Block) -> u32 {
    block.steps.iter().fold(depth, |depth, step| match step.mad.op {
        MadOp::Where => depth + 1,
        MadOp::Endwhere => depth.saturating_sub(1),
        _ => depth,
    })
}

impl fmt::Display for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.constants(f)?;
        f.write_str(include_str!("plan.h"))?;
        f.write_str(include_str!("kernel.h"))?;
        let mut depth = self.depth;
        for block in self.blocks {
            Plan(block, block.style(self.style)).fmt(f)?;
            self.kernel(block, depth > 0, f)?;
            depth = deepened(depth, block);
        }
        for (kind, name) in [("Plan", "plan"), ("Kernel", "kernel")] {
            let each =
                String::from_iter(self.blocks.iter().map(|it| format!("{name}_{}, ", it.start)));
            writeln!(f, "{kind} *const {name}s[] = {{{each}0}};")?;
        }
        Ok(())
    }
}

impl Source<'_> {
    fn constants(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ApeConfig { mesh, node_words, data_words, .. } = self.config;
        let is_flat = |way: &Direction| u32::from(mesh.extents()[way.axis()] == 1);
        let constants = [
            ("LANES", self.lanes as u32),
            ("MAX_LANES", WIDTHS[WIDTHS.len() - 1] as u32),
            ("NODE_WORDS", node_words),
            ("DATA_WORDS", data_words),
            ("LOCAL_BITS", LOCAL_BITS),
            ("FIRST_WAY", Direction::ALL[0].code()),
            ("WAYS", Direction::ALL.len() as u32),
            ("FLAT_WAYS", Direction::ALL.iter().rev().fold(0, |all, way| all << 1 | is_flat(way))),
            ("AGES", Stores::CLOCKS as u32),
            ("FLAGS", FLAGS),
            ("MEMORY", MEMORY),
            ("WHOLE", WHOLE),
            ("SHUFFLED", SHUFFLED),
            ("INEXACT", Flags::INEXACT.0.into()),
            ("UNDERFLOW", Flags::UNDERFLOW.0.into()),
            ("OWN_NAN", MadOp::NAN),
            ("SEED_BITS", lookup::SEED_BITS),
            ("RECIPROCAL_INDEX", lookup::RECIPROCAL_INDEX),
            ("RECIPROCAL_BIAS", lookup::RECIPROCAL_BIAS),
            ("INVERSE_ROOT_INDEX", lookup::INVERSE_ROOT_INDEX),
            ("INVERSE_ROOT_BIAS", lookup::INVERSE_ROOT_BIAS),
        ];
        constants.iter().try_for_each(|(name, value)| writeln!(f, "#define {name} {value}u"))?;
        let tables =
            [("RECIPROCALS", lookup::RECIPROCALS), ("INVERSE_ROOTS", lookup::INVERSE_ROOTS)];
        tables.iter().try_for_each(|(name, table)| {
            writeln!(
                f,
                "static const unsigned char {name}[] = {{{}}};",
                table.map(|it| it.to_string()).join(",")
            )
        })
    }

    /// Those of a pass. A span at a fixed address needs none, nor does one word, which lies beside others.
    fn prefetches(&self, block: &Block) -> Vec<String> {
        let rows = (PREFETCH_BYTES / (4 * self.lanes)) as u32;
        let moving = block
            .spans
            .iter()
            .enumerate()
            .filter(|it| !block.slots[it.0].is_constant() && it.1.length() > 1);
        Vec::from_iter(moving.flat_map(|(slot, span)| {
            let length = span.length();
            let piece = move |first: u32| {
                format!("PREFETCH({slot}, {length}, {first}, {})", length.min(first + rows))
            };
            (0..length).step_by(rows as usize).map(piece)
        }))
    }

    /// The function `kernel_START`, which is the MAD's half of a block.
    fn kernel(&self, block: &Block, is_in_where: bool, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let graph = Graph::new(block, block.style(self.style), is_in_where);
        let (order, slots) = (order(&graph), block.slots.len());
        writeln!(f, "KERNEL({}) {{\n  BEGIN;", block.start)?;
        writeln!(f, "  for (; done < count; done++, at += {slots}) {{\n    PASS;")?;
        for (slot, span) in block.spans.iter().enumerate() {
            match span.stores {
                0 => writeln!(f, "    LOADED({slot}, {:#x}, {});", span.loads, span.length())?,
                _ => writeln!(f, "    STORED({slot}, {:#x});", span.all())?,
            }
        }
        let passes = PREFETCH_CLOCKS.div_ceil(block.steps.len().max(1));
        writeln!(f, "    LOOK_AHEAD({passes}, {slots});")?;
        let prefetches = self.prefetches(block);
        for (place, (at, node)) in order.iter().map(|&at| (at, &graph.nodes[at])).enumerate() {
            let [first, end] =
                [place, place + 1].map(|it| (it * prefetches.len()).div_ceil(order.len()));
            prefetches[first..end].iter().try_for_each(|it| writeln!(f, "    {it}"))?;
            match node.is_value {
                true => writeln!(f, "    V v{at} = {};", node.code)?,
                false => writeln!(f, "    {};", node.code)?,
            }
            node.copies.iter().try_for_each(|row| writeln!(f, "    {row} = v{at};"))?;
        }
        writeln!(f, "    if (ALARM) {{")?;
        let mut undone = order.iter().rev().filter_map(|&at| graph.nodes[at].undo.as_ref());
        undone.try_for_each(|undo| writeln!(f, "      {undo};"))?;
        writeln!(f, "      break;\n    }}\n    if (done + 1 == count) {{")?;
        graph.last.iter().try_for_each(|load| writeln!(f, "      {load};"))?;
        writeln!(f, "    }}\n    TURN;\n  }}\n  if (from != r) {{")?;
        graph.carried.iter().try_for_each(|row| writeln!(f, "    r[{row}] = from[{row}];"))?;
        writeln!(f, "  }}\n  return done;\n}}")
    }
}
