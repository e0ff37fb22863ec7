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
mod memory_use;
mod normals;
mod number;
mod promote;
mod report;
mod resident;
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
    memory_use::MemoryUse,
    report::{Bound, LoopReport, Report},
    resident::Residence,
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

/// What else is in the machine's memories.
#[derive(Clone, Copy)]
pub enum Place<'a> {
    /// Nothing.
    Alone,
    /// This is a live program, and calls will follow it.
    Main(&'a Residence),
    /// This is one of those calls.
    Call(&'a Residence),
}

/// The program at one effort.
struct Attempt {
    module: Module,
    report: Report,
    clocks: Estimate,
    residence: Residence,
}

/// Compiles a program at its level, or else at the effort that [`choice`] finds best.
pub fn generate(tree: &Tree, place: Place) -> Result<(Module, Report, Residence), Error> {
    let attempt = |effort| generate_with(tree, place, effort);
    let chosen = match tree.options.level {
        Some(level) => attempt(level.into()),
        None => choice::choose(attempt, tree.options.program_words),
    };
    chosen.map(|it| (it.module, it.report, it.residence))
}

fn generate_with(tree: &Tree, place: Place, mut effort: Effort) -> Result<Attempt, Error> {
    let traps =
        tree.actions().any(|it| matches!(*it, Action::TrapOn(flags, _) if flags != Flags::NONE));
    let has_handler = tree.actions().any(|it| matches!(it, Action::TrapOn(_, Some(_))));
    let care = Care { every_flag: tree.options.strict || traps, in_order: traps };
    (effort.exposes, effort.precise) = (effort.exposes || has_handler, has_handler);
    let (mut unit, mut residence) = (lower::lower(tree, effort)?, Residence::default());
    if let Place::Main(given) | Place::Call(given) = place {
        residence = given.clone();
        residence.expose(&mut unit);
    }
    let unit = unit.map(|function, areas| number::number(function, areas, care));
    let mut memory = MemoryUse::new(&unit);
    let mut unit = dead::remove(unit, care);
    memory.note_loads(&unit);
    if !tree.options.strict {
        unit = unit.map(normals::form);
    }
    if !effort.exposes {
        unit = unit.map(promote::promote);
    }
    let overlay = match place {
        Place::Alone => None,
        Place::Main(_) => Residence::reserve(&mut unit, tree)?,
        Place::Call(_) => residence.place_variables(&mut unit).map(|()| None)?,
    };
    unit = layout::reach(unit, tree)?;
    if !effort.stops {
        unit = unit.map(|function, areas| hoist::hoist(function, areas, care));
    }
    let unit = unit.map(|function, _| coalesce::coalesce(function));
    let unit = unit.map(|function, _| allocate::allocate(function));
    let mut unit = select::select(spill::spill(unit));
    if let Place::Call(_) = place {
        residence.place_scratch(&mut unit)?;
    }
    let layout = layout::lay_out(&unit, tree, tree.is_module)?;
    let unit =
        unit.map(|function, areas| schedule::schedule(function, areas, &layout, care, effort));
    let numbers: Vec<_> = unit.functions.iter().map(assign::assign).collect();
    let mut module = encode::encode(&unit, &numbers, &layout, tree)?;
    match place {
        Place::Alone => {}
        Place::Main(_) => residence.settle((&unit, &layout, tree), overlay, &mut module.program),
        Place::Call(_) => residence.complete(&mut module.program),
    }
    memory.note_addresses(&layout);
    let report = Report { memory, ..report::report(&unit, &module.program.words) };
    let cache_words = tree.options.program_words.unwrap_or(Caches::BOARD.program_words);
    Ok(Attempt { module, report, clocks: estimate::estimate(&unit, cache_words), residence })
}

/// Runs one level of a recursion whose depth the source chooses.
fn deep<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}
