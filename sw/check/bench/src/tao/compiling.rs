//! The time that each example takes to compile, beside a program of ten copies of it.

use std::collections::HashSet;

use anyhow::Result;
use serde::Serialize;
use troop_tao::{EXAMPLES, Level, Options};

use crate::timing::cpu_seconds;

#[derive(Debug, Serialize)]
pub struct Compiling {
    pub example: &'static str,
    /// With every attempt to fit a board.
    pub seconds: f64,
    /// At `-O3`.
    pub once_seconds: f64,
    pub tenfold_seconds: f64,
}

pub fn measure(options: &Options) -> Result<Vec<Compiling>> {
    let time = |source: &str, level| -> Result<f64> {
        let start = cpu_seconds()?;
        troop_tao::compile(source, "example".as_ref(), &options.at(level))?;
        Ok(cpu_seconds()? - start)
    };
    let each = EXAMPLES.iter().map(|&(example, source)| {
        Ok(Compiling {
            example,
            seconds: time(source, None)?,
            once_seconds: time(source, Some(Level::Fast))?,
            tenfold_seconds: time(&tenfold(source, options)?, Some(Level::Fast))?,
        })
    });
    each.collect()
}

/// The copies share the constants and the lattice, and have names of their own for all else.
fn tenfold(source: &str, options: &Options) -> Result<String> {
    // A module for the debugger has every variable and every subroutine.
    let options = options.at(Level::Debug);
    let module = troop_tao::compile_module(source, "example".as_ref(), &options)?.program;
    let variables = module.program.debugging.variables.iter().map(|it| &it.name);
    let names: HashSet<_> =
        variables.chain(module.routines.iter().map(|it| &it.name)).map(String::as_str).collect();
    let is_gap = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let mut text = source.to_owned();
    for copy in 1..10 {
        let own = source
            .split_inclusive('\n')
            .filter(|it| !it.starts_with("constant") && !it.starts_with("lattice"));
        for piece in own.flat_map(|line| line.split_inclusive(is_gap)) {
            let word = piece.trim_end_matches(is_gap);
            text += &if names.contains(word) {
                format!("{word}_{copy}{}", &piece[word.len()..])
            } else {
                piece.into()
            };
        }
    }
    Ok(text)
}
