//! A program as text: its source beside the analyser's figures, and then its words.

use std::{collections::BTreeMap, fmt::Write};

use rustc_hash::FxHashSet;
use troop_object::{Program, Sizes};

use super::report::{Bound, LoopReport, Report};
use crate::tree::Source;

/// Lists `program`, which was compiled from `sources`.
pub fn listing(program: &Program, report: &Report, sources: &[Source]) -> String {
    let Program { mesh, words, sizes: Sizes { node_words, data_words }, .. } = program;
    let mut text = format!(
        "!! mesh {mesh}: {} program words, {node_words} on each node, {data_words} of data memory\n",
        words.len()
    );
    let mut loops = BTreeMap::<_, Vec<_>>::new();
    for it in &report.loops {
        loops.entry((it.at.file, it.at.line)).or_default().push(verdict(it));
    }
    for (file, source) in (0..).zip(sources) {
        if report.lines.range((file, 0)..(file + 1, 0)).next().is_none() {
            continue;
        }
        let _ = writeln!(text, "\n line   first    last   cycle in {}", source.name);
        for (line, written) in (1..).zip(source.text.lines()) {
            let cycles =
                report.lines.get(&(file, line)).map(|(first, last)| format!("{first:7} {last:7}"));
            let row = format!("{line:5} {:15}   {written}", cycles.unwrap_or_default());
            let _ = writeln!(text, "{}", row.trim_end());
            for verdict in loops.get(&(file, line)).into_iter().flatten() {
                let _ = writeln!(text, "{:21}   ^ {verdict}", "");
            }
        }
    }
    text + "\n" + &instructions(program, sources)
}

fn verdict(it: &LoopReport) -> String {
    let bound = match it.bound {
        Bound::Arithmetic => "arithmetic",
        Bound::Memory => "memory",
        Bound::Integers => "integer arithmetic",
        Bound::Latency => "latency",
    };
    let about = if it.is_exact { "" } else { "about " };
    let (share, clocks) = (100.0 * it.efficiency(), it.clocks);
    let mut text =
        format!("loop: {about}{share:.1}% of peak, bound by {bound}; {about}{clocks} clocks");
    let _ = match it.passes {
        Some(passes) => write!(text, " for {} passes", passes.saturating_mul(it.copies)),
        None => write!(text, " a pass"),
    };
    if it.copies > 1 {
        let _ = write!(text, ", unrolled {} times", it.copies);
    }
    if it.stages > 1 {
        let _ = write!(text, ", pipelined in {} stages", it.stages);
    }
    text
}

/// A line for each word, under the source lines whose work starts there.
fn instructions(program: &Program, sources: &[Source]) -> String {
    let mut text = String::new();
    for symbol in &program.symbols {
        let memory = if symbol.array.element.on_nodes() { "node" } else { "data" };
        let _ = writeln!(text, "!! {memory} {:>7}  {}", symbol.array.address, symbol.name);
    }
    let lines: Vec<Vec<_>> = sources.iter().map(|source| source.text.lines().collect()).collect();
    let mut shown = FxHashSet::default();
    for (number, (word, origin)) in program.words.iter().zip(&program.origins).enumerate() {
        for at in [origin.control, origin.transfer, origin.arithmetic].into_iter().flatten() {
            let (file, line) = (at.file as usize, at.line as usize);
            if let Some(source) = lines[file].get(line - 1).filter(|_| shown.insert((file, line))) {
                let _ = writeln!(text, "!! {}:{line}: {}", sources[file].name, source.trim());
            }
        }
        let _ = writeln!(text, "{number:>6}  {word}");
    }
    text
}
