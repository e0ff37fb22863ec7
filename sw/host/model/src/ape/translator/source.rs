//! A batch of blocks as one file of C.

use std::{fmt, sync::Arc};

use troop_spec::{
    ApeConfig, Direction,
    isa::{Flags, MadOp, address::LOCAL_BITS, lookup},
};

use super::{
    block::{Block, Style},
    graph::Graph,
    kernel::Kernel,
    plan::Plan,
};
use crate::Vectors;
use crate::ape::{
    WIDTHS,
    hazards::Stores,
    nodes::{FLAGS, MEMORY, SHUFFLED, WHOLE},
};

pub struct Source<'a> {
    pub blocks: &'a [Arc<Block>],
    pub style: Style,
    /// How deep in `where` the first of them lies, if the program runs in the order of its words.
    pub depth: u32,
    pub config: ApeConfig,
    pub lanes: usize,
    pub vectors: Vectors,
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
            let style = block.style(self.style);
            Plan(block, style).fmt(f)?;
            let graph = Graph::new(block, style, depth > 0);
            Kernel { block, graph, lanes: self.lanes, registers: self.vectors.registers() }
                .fmt(f)?;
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
