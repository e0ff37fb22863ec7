//! A batch of blocks as one file of C.

use std::fmt;

use troop_spec::{
    ApeConfig, Direction,
    isa::{Flags, MadOp, address::LOCAL_BITS, lookup},
};

use super::{block::Block, graph::Graph, order::order, plan::Plan};
use crate::ape::{
    WIDTHS,
    hazards::Stores,
    nodes::{FLAGS, MEMORY, SHUFFLED, WHOLE},
};

pub struct Source<'a> {
    pub blocks: &'a [Block],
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
            Plan(block).fmt(f)?;
            kernel(block, depth > 0, f)?;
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
}

/// The function `kernel_START`, which is the MAD's half of a block.
fn kernel(block: &Block, is_in_where: bool, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let graph = Graph::new(block, is_in_where);
    let (order, start, slots) = (order(&graph), block.start, block.slots.len());
    writeln!(
        f,
        "KERNEL({start}) {{\n  BEGIN;\n  for (u32 done = 0; done < count; done++, at += {slots}) {{\n    PASS;"
    )?;
    for (slot, span) in block.spans.iter().enumerate() {
        match span.stores {
            0 => writeln!(f, "    LOADED({slot}, {:#x}, {});", span.loads, span.length())?,
            _ => writeln!(f, "    STORED({slot}, {:#x});", span.all())?,
        }
    }
    for (at, node) in order.iter().map(|&at| (at, &graph.nodes[at])) {
        match node.is_value {
            true => writeln!(f, "    V v{at} = {};", node.code)?,
            false => writeln!(f, "    {};", node.code)?,
        }
    }
    writeln!(f, "    if (ALARM) {{")?;
    let mut undone = order.iter().rev().filter_map(|&at| graph.nodes[at].undo.as_ref());
    undone.try_for_each(|undo| writeln!(f, "      {undo};"))?;
    writeln!(f, "      return done;\n    }}")?;
    graph.carried.iter().try_for_each(|(row, value)| writeln!(f, "    r[{row}] = v{value};"))?;
    writeln!(f, "  }}\n  return count;\n}}")
}
