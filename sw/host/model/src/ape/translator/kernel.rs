//! The MAD's half of a block, in C.
//!
//! It runs passes in *bouts*. Within one, the registers that pass from each to the next stay in the host's, and a
//! store notes the word that it replaces, if the bout may read that. Only at its end is it checked, and kept or undone.

use std::fmt;

use super::{
    block::Block,
    graph::Graph,
    order::{order, rereads},
    prefetch::prefetches,
};

/// The most passes of a bout, and the most stores that it notes, which should stay in the first cache.
pub const BOUT_PASSES: usize = 64;
pub const BOUT_STORES: usize = 128;

/// Displays as the function `kernel_START`.
pub struct Kernel<'a> {
    pub block: &'a Block,
    pub graph: Graph,
    pub lanes: usize,
    /// The host's vector registers.
    pub registers: usize,
}

impl fmt::Display for Kernel<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { block, graph, .. } = self;
        let order = order(&graph.nodes);
        let noted = Vec::from_iter(order.iter().copied().filter(|&at| graph.nodes[at].is_noted));
        let most = if block.has_bouts { BOUT_STORES / noted.len().max(1) } else { 1 };
        let (most, slots) = (most.clamp(1, BOUT_PASSES), block.slots.len());
        let name = |at: &usize| format!("v{at}");

        writeln!(f, "KERNEL({}) {{\n  BEGIN({most}, {});", block.start, noted.len())?;
        self.describe_spans(f)?;
        writeln!(f, "  while (done < count) {{\n    BOUT({slots});")?;
        for carried in graph.carried.iter() {
            match block.has_bouts {
                true => writeln!(f, "    V c{0} = r[{0}];", carried.row)?,
                false => writeln!(f, "    V c{};", carried.row)?,
            }
        }
        writeln!(f, "    do {{")?;
        self.find_spans(f)?;
        self.statements(&order, &noted, f)?;
        if !graph.last.is_empty() {
            writeln!(f, "      if (IS_LAST) {};", graph.last.join(", "))?;
        }
        graph
            .carried
            .iter()
            .try_for_each(|it| writeln!(f, "      c{} = {};", it.row, name(&it.value)))?;
        writeln!(f, "    }} while (NEXT({slots}));")?;
        for (at, carried) in graph.carried.iter().filter(|it| it.is_unchecked).enumerate() {
            writeln!(f, "    CHECK(c{}, {});", carried.row, at % 2)?;
        }
        let rows = noted.iter().filter_map(|&at| graph.nodes[at].row);
        let rows = String::from_iter(rows.map(|(slot, row)| format!("{{{slot}, {row}}}, ")));
        writeln!(f, "    if (ALARM) {{ UNDO({slots}, {rows}{{0}}); }}")?;
        graph.carried.iter().try_for_each(|it| writeln!(f, "    r[{0}] = c{0};", it.row))?;
        writeln!(f, "    KEEP;\n  }}\n  return done;\n}}")
    }
}

impl Kernel<'_> {
    fn describe_spans(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = 0;
        f.write_str("  static const Span spans[] = {")?;
        for span in &self.block.spans {
            write!(f, "{{{:#x}, {}, {rows}}}, ", span.all(), u32::from(span.stores != 0))?;
            rows += if span.stores == 0 { span.length() } else { 0 };
        }
        writeln!(f, "{{0}}}};\n  V copies[{rows} + 1];")
    }

    fn find_spans(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spans = &self.block.spans;
        if spans.is_empty() {
            return Ok(());
        }
        writeln!(f, "      usize far = 0;")?;
        for (slot, span) in spans.iter().enumerate() {
            writeln!(f, "      FIND({}, {slot});", u32::from(span.stores != 0))?;
        }
        let moved = String::from_iter((0..spans.len()).map(|it| format!(" p{it} = moved[{it}];")));
        writeln!(f, "      if (RARE(far & 1)) {{ FETCH({});{moved} }}", spans.len())
    }

    fn statements(
        &self,
        order: &[usize],
        noted: &[usize],
        f: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        let nodes = &self.graph.nodes;
        let rereads = rereads(nodes, order, self.registers);
        let prefetches = prefetches(self.block, nodes, order, self.lanes);
        for (place, (at, node)) in order.iter().map(|&at| (at, &nodes[at])).enumerate() {
            prefetches[place].iter().try_for_each(|it| writeln!(f, "      {it}"))?;
            for &row in &rereads[place] {
                writeln!(f, "      AGAIN; v{row} = {};", nodes[row].code)?;
            }
            if let (Some(number), Some((slot, row))) =
                (noted.iter().position(|&it| it == at), node.row)
            {
                writeln!(f, "      note[{number}] = p{slot}[{row}];")?;
            }
            match node.is_value {
                true => writeln!(f, "      V v{at} = {};", node.code)?,
                false => writeln!(f, "      {};", node.code)?,
            }
            let condition = if self.block.loops() { "if (IS_LAST) " } else { "" };
            node.copies
                .iter()
                .try_for_each(|row| writeln!(f, "      {condition}r[{row}] = v{at};"))?;
        }
        Ok(())
    }
}
