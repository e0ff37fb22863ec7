//! The integers that a statement reads.

use rustc_hash::FxHashSet;

use crate::{tree::*, walk::Use};

/// The integer variables that the action itself reads, apart from the statements within it.
pub fn integers(tree: &Tree, action: &Action) -> Vec<VariableId> {
    let (mut uses, mut found, mut seen) = (action.uses(), Vec::new(), FxHashSet::default());
    while let Some(used) = uses.pop() {
        let mut operands = Vec::new();
        match used {
            Use::Evaluates(node) if seen.insert(node) => {
                uses.extend(node.open(tree, &mut operands).map(Use::Reads));
            }
            Use::Evaluates(_) => {}
            Use::Writes(place) => operands.extend(place.indices()),
            Use::Reads(place) => {
                operands.extend(place.indices());
                found.extend(Some(place.variable).filter(|&it| !tree[it].element.on_nodes()));
            }
        }
        uses.extend(operands.into_iter().map(Use::Evaluates));
    }
    found
}
