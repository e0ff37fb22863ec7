//! What `lib/lattice.zz` tells the kernel: the grid, its sweeps, and the site that each subscript means.

mod edges;
mod grid;
mod site;
mod spread;
mod whole;

pub use edges::{Crossing, Edge, Has};
use rustc_hash::{FxHashMap, FxHashSet};
use troop_spec::Mesh;
use troop_zz::{Call, Error, Name, Result, Token, Value};

use super::blocks::Kind;
use super::kernel::{Kernel, name};
use super::operand::{Number, Operand};
use crate::tree::*;

const AXES: [&str; 4] = ["x", "y", "z", "t"];

#[derive(Default)]
pub struct Lattice {
    /// The whole grid along x, y and z, and along t if it has that. Empty until it is declared.
    pub extents: Vec<u32>,
    /// How many extents were given.
    dimensions: usize,
    /// Why compiling has failed, if the mesh is to blame: this one would do.
    pub fitting_mesh: Option<Mesh>,
    /// The program names the mesh, or has a result whose shape follows from it.
    pub shows_mesh: bool,
    pub fields: FxHashSet<VariableId>,
    /// The site of each element of a field, by the first of its indices.
    pub reaches: FxHashMap<IntId, Reach>,
    /// The sweeps, by their outermost counters.
    pub sweeps: FxHashMap<VariableId, Sweep>,
    /// The conditions by which nodes sit out the sites of the other parity.
    pub parity_masks: FxHashSet<LocalId>,
    /// The integers that `local` has given.
    pub locals: FxHashSet<IntId>,
    pub edges: edges::Edges,
    /// What fields stand for, while a statement on whole fields is read.
    pub each: Option<whole::Each>,
    /// What the latest sweep calls its site.
    site_name: Option<Name>,
    snapshots: FxHashMap<VariableId, site::Snapshot>,
}

/// The site that a subscript means.
#[derive(Clone, Copy)]
pub enum Reach {
    /// The sweep's, shifted by these distances along the four axes. Their sum follows.
    Shift([IntId; 5]),
    /// One site of the whole grid.
    Site,
    /// One on each node.
    Local,
}

#[derive(Clone)]
pub struct Sweep {
    /// Its loops from the outermost, each with its counter and its passes.
    pub loops: Vec<(VariableId, u32)>,
    /// The site's, on the whole grid.
    pub coordinates: [RealId; 4],
    /// Whether it visits the sites of one parity alone.
    pub has_parity: bool,
}

impl Lattice {
    pub fn is_part_of_site(&self, word: &Name) -> bool {
        self.site_name.as_ref().is_some_and(|site| site == word || AXES.contains(&&**word))
    }

    pub fn site_hint(&self) -> String {
        let s = self.site_name.as_deref().unwrap_or("s");
        format!(
            "in a sweep, `{s}.x` is a coordinate, and a subscript may be `{s}`, `{s} + x`, \
             `{s} - r * y` or `{s} + (r + 1) * z`; a variable is declared before its use"
        )
    }

    /// The sweep that a statement is.
    pub fn sweep(&self, action: &Action) -> Option<(VariableId, &Sweep)> {
        let Action::Do { counter, .. } = action else { return None };
        Some((*counter, self.sweeps.get(counter)?))
    }
}

impl Kernel {
    /// Notes the sweep whose blocks have just been opened: its name, parity and coordinates.
    pub fn sweep(&mut self, call: &Call) -> Result<()> {
        let mut coordinates = [self.build.float(0.0); 4];
        for (coordinate, token) in coordinates.iter_mut().zip(call.arguments[2].items()) {
            *coordinate = self.real(token)?;
        }
        let mut loops = Vec::new();
        for block in self.blocks.iter().rev() {
            match block.kind {
                _ if loops.len() == self.lattice.extents.len() => break,
                Kind::Where { condition, .. } => drop(self.lattice.parity_masks.insert(condition)),
                Kind::Do { counter, bounds: [_, last, _] } => {
                    loops.insert(0, (counter, self.build.int_value(last).unwrap_or(0) as u32 + 1))
                }
                _ => break,
            }
        }
        self.lattice.site_name = Some(name(&call.arguments[0])?.clone());
        let has_parity = matches!(call.arguments[1].value, Value::Int(1));
        if let Some(&(outermost, _)) = loops.first() {
            self.lattice.sweeps.insert(outermost, Sweep { loops, coordinates, has_parity });
        }
        Ok(())
    }

    /// Refuses a step that is spelt as an axis and means something else.
    pub fn check_step(&mut self, call: &Call) -> Result<()> {
        let Some(step) = call.arguments[0].items().first() else { return Ok(()) };
        let is_axis = |word: &Name| AXES.contains(&&**word);
        match step.word().filter(|word| is_axis(word)) {
            Some(word) if !matches!(&step.value, Value::Name(held) if is_axis(held)) => {
                let message = format!("the Zz variable `{word}` hides the axis `{word}`");
                let hint = "rename the variable; letter case makes no difference";
                Err(Error::new(step.span, message, hint))
            }
            _ => Ok(()),
        }
    }

    /// The element of a field at these indices, which lies at this shift from the sweep's site.
    pub fn shifted(&mut self, call: &Call) -> Result<Operand> {
        let mut shift = [self.build.integer(0); 5];
        for (distance, token) in shift.iter_mut().zip(call.arguments[2].items()) {
            *distance = self.integer(token)?;
        }
        let indices = self.indices(call.arguments[1].items())?;
        self.reach(call, indices, Reach::Shift(shift)).map(Operand::Stored)
    }

    /// `local(e)`: a number that is known to depend on the mesh.
    pub fn local(&mut self, argument: &Token) -> Result<Number> {
        self.lattice.shows_mesh = true;
        Ok(match self.numeric(argument)? {
            Number::Int(id) => {
                let id = self.build.renumbered(id);
                self.lattice.locals.insert(id);
                Number::Int(id)
            }
            number => self.build.on_parts(Unary::Local, number),
        })
    }
}
