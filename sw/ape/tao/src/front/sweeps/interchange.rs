//! Orders a sweep's loops for a board's node cache.
//!
//! A neighbour is still in the cache if few sites have been visited since its own pass. So the longest
//! axis goes outermost, where the least of it is lost. The rule knows the program and the mesh alone, so
//! every back end runs the same code.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use troop_spec::Caches;

use super::survey::Survey;
use super::values::{Cell, Value};
use crate::tree::VariableId;

/// A field with fewer words at a site does better in the order of memory, which fills whole lines.
const LINE_WORDS: u64 = Caches::BOARD.line_rows as u64;
/// A field that is used at fewer sites than this gains too little.
const LEAST_SHIFTS: usize = 3;

/// The axes, from the outermost loop's on. `finals` has what the pass leaves in each cell.
pub fn axes(survey: &Survey, finals: &BTreeMap<Cell, Value>) -> Vec<usize> {
    let mesh = survey.tree().options.mesh.extents().into_iter().chain([1]);
    let extents = survey.values.kernel.lattice.extents.iter().zip(mesh);
    let extents = Vec::from_iter(extents.map(|(whole, nodes)| u64::from(whole / nodes)));
    let mut axes = Vec::from_iter(0..extents.len());
    if is_order_hidden(survey, finals) && gains(survey, extents.iter().product()) {
        axes.sort_by_key(|&axis| Reverse(extents[axis]));
    }
    axes
}

/// Whether nothing can show in which order the sites come: not even a sum's last bit.
fn is_order_hidden(survey: &Survey, finals: &BTreeMap<Cell, Value>) -> bool {
    let is_own = |(&cell, &value): (&Cell, &Value)| {
        cell == Cell::Generator
            || survey.is_initial(value, cell)
            || survey.values.traits(value).taint.is_none()
    };
    !survey.is_seen
        && !survey.values.names_mesh()
        && survey.folds.is_empty()
        && finals.iter().all(is_own)
}

fn gains(survey: &Survey, sites: u64) -> bool {
    let mut shifts = BTreeMap::<_, BTreeSet<_>>::new();
    for access in &survey.accesses {
        shifts.entry(access.variable).or_default().insert(access.shift);
    }
    let words = |field: VariableId| survey.tree()[field].words();
    let all = shifts.keys().fold(0, |all: u64, &field| all.saturating_add(words(field)));
    all > Caches::BOARD.node_words().into()
        && shifts.iter().any(|(&field, shifts)| {
            // A loop within the pass makes one shift stand for many.
            let is_looped = |shift: &[Value; 5]| survey.values.traits_of(shift).looped;
            words(field) / sites >= LINE_WORDS
                && (shifts.len() >= LEAST_SHIFTS || shifts.iter().flatten().any(is_looped))
        })
}
