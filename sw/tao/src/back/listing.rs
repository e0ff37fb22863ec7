//! A program as text: a line for each word, under the source lines whose work starts there.

use rustc_hash::FxHashSet;
use troop_object::{Program, Sizes};

use crate::tree::Source;

/// Lists `program`, which was compiled from `sources`.
pub fn listing(program: &Program, sources: &[Source]) -> String {
    let Program { mesh, words, sizes: Sizes { node_words, data_words }, .. } = program;
    let mut text = vec![format!(
        "!! mesh {mesh}: {} program words, {node_words} on each node, {data_words} of data memory",
        words.len()
    )];
    for symbol in &program.symbols {
        let memory = if symbol.array.element.on_nodes() { "node" } else { "data" };
        text.push(format!("!! {memory} {:>7}  {}", symbol.array.address, symbol.name));
    }
    let lines: Vec<Vec<_>> = sources.iter().map(|source| source.text.lines().collect()).collect();
    let mut shown = FxHashSet::default();
    for (number, (word, origin)) in words.iter().zip(&program.origins).enumerate() {
        for at in [origin.control, origin.transfer, origin.arithmetic].into_iter().flatten() {
            let (file, line) = (at.file as usize, at.line as usize);
            if let Some(source) = lines[file].get(line - 1).filter(|_| shown.insert((file, line))) {
                text.push(format!("!! {}:{line}: {}", sources[file].name, source.trim()));
            }
        }
        text.push(format!("{number:>6}  {word}"));
    }
    text.join("\n") + "\n"
}
