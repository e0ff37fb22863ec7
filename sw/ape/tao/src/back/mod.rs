//! The back end: from a [`Tree`] to a [`Module`]. `docs/design/compiler.md` describes each pass.

mod allocate;
mod assign;
mod coalesce;
mod dead;
mod effort;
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
mod report;
mod schedule;
mod select;
mod spill;

use troop_object::Module;
use troop_spec::isa::Flags;

use self::effort::{Effort, LADDER};
pub use self::{
    effort::Level,
    error::Error,
    listing::listing,
    report::{Bound, LoopReport, Report},
};
use crate::tree::{Action, Tree};

/// What the user may choose.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// Each operation on reals rounds once, in source order.
    pub strict: bool,
    /// No index is checked at run time.
    pub unchecked: bool,
    /// Without a level, the fastest code that fits `program_words`; or if none does, the fastest.
    pub level: Option<Level>,
    pub program_words: u32,
    /// It is to be linked with others.
    pub module: bool,
}

/// How far the exception flags have to be those of the source.
#[derive(Clone, Copy, Debug)]
struct Care {
    /// Every flag is raised, even `inexact`, and even by a result that is never used.
    every_flag: bool,
    /// A flag may stop the program, so the statements raise theirs in order.
    in_order: bool,
}

/// Compiles a program.
pub fn generate(tree: &Tree, settings: Settings) -> Result<(Module, Report), Error> {
    let attempt = |effort| generate_with(tree, settings, effort);
    let fits = |it: &(Module, _)| it.0.program.words.len() <= settings.program_words as usize;
    let [most, between @ .., least] = LADDER;
    let fastest = attempt(settings.level.map_or(most, Effort::from));
    if settings.level.is_some() || fastest.as_ref().is_ok_and(fits) {
        return fastest;
    }
    match attempt(least) {
        Ok(smallest) if fits(&smallest) => {
            Ok(between.into_iter().find_map(|it| attempt(it).ok().filter(fits)).unwrap_or(smallest))
        }
        smallest => fastest.or(smallest),
    }
}

fn generate_with(
    tree: &Tree,
    settings: Settings,
    mut effort: Effort,
) -> Result<(Module, Report), Error> {
    let traps =
        tree.actions().any(|it| matches!(*it, Action::TrapOn(flags, _) if flags != Flags::NONE));
    let has_handler = tree.actions().any(|it| matches!(it, Action::TrapOn(_, Some(_))));
    let care = Care { every_flag: settings.strict || traps, in_order: traps };
    (effort.exposes, effort.precise) = (effort.exposes || has_handler, has_handler);
    let unit = lower::lower(tree, settings, effort)?;
    let unit = unit.map(|function, areas| number::number(function, areas, care));
    let mut unit = dead::remove(unit, care);
    if !settings.strict {
        unit = unit.map(normals::form);
    }
    if !effort.exposes {
        unit = unit.map(promote::promote);
    }
    unit = layout::reach(unit, tree)?;
    if !effort.stops {
        unit = unit.map(|function, areas| hoist::hoist(function, areas, care));
    }
    let unit = unit.map(|function, _| coalesce::coalesce(function));
    let unit = unit.map(|function, _| allocate::allocate(function));
    let unit = select::select(spill::spill(unit));
    let layout = layout::lay_out(&unit, tree, settings.module)?;
    let unit =
        unit.map(|function, areas| schedule::schedule(function, areas, &layout, care, effort));
    let numbers: Vec<_> = unit.functions.iter().map(assign::assign).collect();
    let module = encode::encode(&unit, &numbers, &layout, tree)?;
    let report = report::report(&unit, &module.program.words);
    Ok((module, report))
}

/// Runs one level of a recursion whose depth the source chooses.
fn deep<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}
