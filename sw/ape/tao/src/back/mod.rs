//! The back end: from a [`Tree`] to a [`Module`]. `docs/design/compiler.md` describes each pass.

mod allocate;
mod assign;
mod choice;
mod coalesce;
mod dead;
mod effort;
mod encode;
mod error;
mod estimate;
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
use troop_spec::{Caches, isa::Flags};

use self::{effort::Effort, estimate::Estimate};
pub use self::{
    effort::Level,
    error::Error,
    listing::listing,
    report::{Bound, LoopReport, Report},
};
use crate::tree::{Action, Tree};

/// How far the exception flags have to be those of the source.
#[derive(Clone, Copy, Debug)]
struct Care {
    /// Every flag is raised, even `inexact`, and even by a result that is never used.
    every_flag: bool,
    /// A flag may stop the program, so the statements raise theirs in order.
    in_order: bool,
}

/// The program at one effort.
struct Attempt {
    module: Module,
    report: Report,
    clocks: Estimate,
}

/// Compiles a program at its level, or else at the effort that [`choice`] finds best.
pub fn generate(tree: &Tree) -> Result<(Module, Report), Error> {
    let attempt = |effort| generate_with(tree, effort);
    let chosen = match tree.options.level {
        Some(level) => attempt(level.into()),
        None => choice::choose(attempt, tree.options.program_words),
    };
    chosen.map(|it| (it.module, it.report))
}

fn generate_with(tree: &Tree, mut effort: Effort) -> Result<Attempt, Error> {
    let traps =
        tree.actions().any(|it| matches!(*it, Action::TrapOn(flags, _) if flags != Flags::NONE));
    let has_handler = tree.actions().any(|it| matches!(it, Action::TrapOn(_, Some(_))));
    let care = Care { every_flag: tree.options.strict || traps, in_order: traps };
    (effort.exposes, effort.precise) = (effort.exposes || has_handler, has_handler);
    let unit = lower::lower(tree, effort)?;
    let unit = unit.map(|function, areas| number::number(function, areas, care));
    let mut unit = dead::remove(unit, care);
    if !tree.options.strict {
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
    let layout = layout::lay_out(&unit, tree, tree.is_module)?;
    let unit =
        unit.map(|function, areas| schedule::schedule(function, areas, &layout, care, effort));
    let numbers: Vec<_> = unit.functions.iter().map(assign::assign).collect();
    let module = encode::encode(&unit, &numbers, &layout, tree)?;
    let report = report::report(&unit, &module.program.words);
    let cache_words = tree.options.program_words.unwrap_or(Caches::BOARD.program_words);
    Ok(Attempt { module, report, clocks: estimate::estimate(&unit, cache_words) })
}

/// Runs one level of a recursion whose depth the source chooses.
fn deep<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}
