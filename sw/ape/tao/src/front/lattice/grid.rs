//! The `lattice` statement, and the meshes that fit it.

use troop_spec::Mesh;
use troop_zz::{Call, Error, Result};

use crate::front::kernel::Kernel;

/// Reals hold every coordinate below this exactly.
const MAX_EXTENT: u32 = 1 << 24;

impl Kernel {
    pub fn lattice(&mut self, call: &Call) -> Result<()> {
        let sizes = call.arguments[0].items();
        if self.build.tree.has_lattice {
            return Err(Error::new(
                call.span,
                "the lattice has been declared already",
                "a program has one",
            ));
        }
        if sizes.len() > 4 {
            let message = format!("a lattice has at most four dimensions, not {}", sizes.len());
            return Err(Error::new(call.span, message, "give a field an index of its own instead"));
        }
        let mut extents = vec![1; sizes.len().max(3)];
        for (extent, size) in extents.iter_mut().zip(sizes) {
            *extent = self.extent(size)?;
            if *extent > MAX_EXTENT {
                let message = format!("an extent of {extent} is over the limit of {MAX_EXTENT}");
                return Err(Error::new(size.span, message, "fold it into two dimensions"));
            }
        }
        let mesh = self.build.tree.options.mesh;
        let mut axes = ["nx", "ny", "nz"].into_iter().zip(&extents).zip(mesh.extents());
        if let Some(((axis, size), nodes)) = axes.find(|&((_, size), nodes)| size % nodes != 0) {
            let message = format!(
                "the mesh {mesh} does not divide the grid: {size} is not a multiple of {axis} = {nodes}"
            );
            let meshes = fitting(mesh, &extents);
            self.lattice.fitting_mesh = meshes.first().copied();
            let meshes: Vec<_> = meshes.iter().map(Mesh::to_string).collect();
            let hint = format!("choose a mesh that does, such as --mesh {}", meshes.join(" or "));
            return Err(Error::new(call.span, message, hint));
        }
        (self.lattice.extents, self.lattice.dimensions) = (extents, sizes.len());
        self.build.tree.has_lattice = true;
        Ok(())
    }
}

/// Meshes that divide the grid: the largest that also divides `mesh`, and the nearest on either side.
fn fitting(mesh: Mesh, extents: &[u32]) -> Vec<Mesh> {
    let choices = |axis: usize| {
        let (size, nodes) = (extents[axis], mesh.extents()[axis]);
        let divides = |it: &u32| size % it == 0;
        let common = (1..=nodes).rev().filter(divides).find(|it| nodes % it == 0);
        let below = (1..=nodes).rev().find(divides);
        let above = (nodes..=size.min(Mesh::MAX_NODES)).find(divides).or(below);
        [common, below, above].map(|it| it.unwrap_or(1))
    };
    let [x, y, z] = [0, 1, 2].map(choices);
    let mut meshes = Vec::from_iter((0..3).filter_map(|at| Mesh::new([x[at], y[at], z[at]]).ok()));
    meshes.dedup();
    meshes
}
