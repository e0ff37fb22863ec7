//! A larger mesh for a large lattice, where the program could not tell.

use rustc_hash::FxHashSet;
use troop_spec::Mesh;

use crate::front::kernel::Kernel;
use crate::tree::*;
use crate::walk::statements;

/// A lattice of fewer sites keeps its mesh.
const LARGE_SITES: u64 = 1 << 14;
/// They fill the widest vectors of 32 threads.
const MOST_NODES: u32 = 512;
/// With fewer sites, a node would spend too much of its time on its edges.
const LEAST_SITES: u64 = 128;

impl Kernel {
    /// The mesh to take in the place of the given one, if the options ask for that and there is a better.
    pub fn spread_mesh(&self) -> Option<Mesh> {
        let tree = &self.build.tree;
        let exchanged = tree
            .options
            .spreads
            .as_ref()
            .filter(|_| tree.has_lattice && !self.lattice.shows_mesh)?;
        // A file of any other variable has an element for each node.
        let is_whole = |variable: &Variable| variable.distributed || !variable.element.on_nodes();
        let is_exchanged = |it: &&Variable| {
            it.scope == Scope::Global
                && exchanged.iter().any(|name| name.trim().eq_ignore_ascii_case(&it.name))
        };
        let is_blind = |action: &Action| match action {
            Action::File { variable, .. } => is_whole(&tree[variable.variable]),
            Action::Timer(_) | Action::TrapOn(_, Some(_)) => false,
            Action::Do { body, .. } if self.lattice.sweep(action).is_some() => !writes(tree, body),
            _ => true,
        };
        let is_free = tree.variables.iter().filter(is_exchanged).all(is_whole)
            && tree.actions().all(is_blind);
        Some(spread(&self.lattice.extents, tree.options.mesh))
            .filter(|&it| is_free && it != tree.options.mesh)
    }
}

/// Whether they write a line, even through calls.
fn writes(tree: &Tree, body: &[Statement]) -> bool {
    let (mut bodies, mut called) = (vec![body], FxHashSet::default());
    while let Some(body) = bodies.pop() {
        for statement in statements(body) {
            match statement.action {
                Action::Write(_) | Action::File { .. } => return true,
                Action::Call(callee, _) if called.insert(callee) => bodies.push(&tree[callee].body),
                _ => {}
            }
        }
    }
    false
}

/// Divides the longest side of a node's part, again and again. An even side stays even, for the sweeps by parity.
fn spread(extents: &[u32], mut mesh: Mesh) -> Mesh {
    let sites = extents.iter().fold(1, |all: u64, &extent| all.saturating_mul(extent.into()));
    let most =
        if sites < LARGE_SITES { 0 } else { (sites / LEAST_SITES).min(MOST_NODES.into()) as u32 };
    loop {
        let division = |axis: usize| {
            let side = extents[axis] / mesh.extents()[axis];
            let suits = |parts: &u32| {
                side.is_multiple_of(*parts) && side / parts % 2 == side % 2 && side > *parts
            };
            (2..=most / mesh.nodes())
                .find(suits)
                .map(|parts| (parts, std::cmp::Reverse(side), axis))
        };
        // Halving comes first, since a power of two fills vectors best.
        let Some((parts, _, axis)) = (0..3).filter_map(division).min() else { return mesh };
        let mut nodes = mesh.extents();
        nodes[axis] *= parts;
        mesh = Mesh::new(nodes).expect("it has few nodes");
    }
}
