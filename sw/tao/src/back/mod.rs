//! The back end: from a [`Tree`] to a [`Program`]. `docs/compiler.md` describes each pass.

mod allocate;
mod assign;
mod coalesce;
mod dead;
mod encode;
mod error;
mod fold;
mod hoist;
mod ir;
mod layout;
mod listing;
mod lower;
mod memory;
mod normals;
mod number;
mod promote;
mod schedule;
mod select;
mod spill;

use troop_object::Program;
use troop_spec::isa::Flags;

pub use self::{error::Error, listing::listing};
use crate::tree::Tree;

/// What the user may choose.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// Each operation on reals rounds once, in source order.
    pub strict: bool,
    /// No index is checked at run time.
    pub unchecked: bool,
}

/// How far the exception flags have to be those of the source.
#[derive(Clone, Copy, Debug)]
struct Care {
    /// Every flag is raised, even `inexact`, and even by a result that is never used.
    every_flag: bool,
    /// A flag may stop the program, so the statements raise theirs in order.
    in_order: bool,
}

/// How much code may be spent on speed, in operations.
#[derive(Clone, Copy, Debug)]
struct Effort {
    /// What inlining one subroutine may add.
    inline: u64,
    /// The size of an unrolled loop.
    unroll: u64,
    /// The words that a pass of a copying loop moves.
    chunk: u32,
}

/// Falling efforts. The first whose program fits [`SMALL_MEMORY`] is taken, or else the first.
const EFFORTS: [Effort; 3] = [
    Effort { inline: 600, unroll: 320, chunk: 32 },
    Effort { inline: 200, unroll: 100, chunk: 16 },
    Effort { inline: 16, unroll: 24, chunk: 8 },
];
/// The program memory of a board.
const SMALL_MEMORY: usize = 1024;

/// Compiles a program.
pub fn generate(tree: &Tree, settings: Settings) -> Result<Program, Error> {
    let [most, rest @ ..] = EFFORTS;
    let mut fastest = generate_with(tree, settings, most);
    for effort in rest {
        match &fastest {
            Ok(program) if program.words.len() <= SMALL_MEMORY => break,
            Ok(program) if program.words.len() > 16 * SMALL_MEMORY => break,
            _ => {}
        }
        let smaller = generate_with(tree, settings, effort);
        if fastest.is_err() || smaller.as_ref().is_ok_and(|it| it.words.len() <= SMALL_MEMORY) {
            fastest = smaller;
        }
    }
    fastest
}

fn generate_with(tree: &Tree, settings: Settings, effort: Effort) -> Result<Program, Error> {
    let traps = lower::trapped_flags(tree) != Flags::NONE;
    let care = Care { every_flag: settings.strict || traps, in_order: traps };

    let unit = lower::lower(tree, settings, effort)?;
    let unit = unit.map(|function, areas| number::number(function, areas, care));
    let mut unit = dead::remove(unit, care);
    if !settings.strict {
        unit = unit.map(|function, _| normals::form(function));
    }
    let unit = unit.map(promote::promote);
    let unit = layout::reach(unit, tree)?;
    let unit = unit.map(|function, areas| hoist::hoist(function, areas, care));
    let unit = unit.map(|function, _| coalesce::coalesce(function));
    let unit = unit.map(|function, _| allocate::allocate(function));
    let unit = select::select(spill::spill(unit));
    let layout = layout::lay_out(&unit, tree)?;
    let code = unit.functions.iter().map(|function| {
        assign::assign(function, schedule::schedule(function, &unit.areas, &layout, care))
    });
    encode::encode(&code.collect::<Vec<_>>(), &unit, &layout, tree)
}

/// Runs one level of a recursion whose depth the source chooses.
fn deep<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}
