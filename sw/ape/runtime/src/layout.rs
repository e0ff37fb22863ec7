//! How a variable that is spread over the nodes appears on the host, as one array.

use troop_fields::{Array, Kind, Shape};
use troop_object::{Element, Program, Symbol};
use troop_spec::Mesh;

use crate::{Error, Result};

/// One of a program's variables, as the host sees it.
#[derive(Clone, Copy, Debug)]
pub struct Variable<'a> {
    pub(crate) symbol: &'a Symbol,
    pub(crate) mesh: Mesh,
}

impl<'a> Variable<'a> {
    /// The variable with this name, in any letter case.
    pub fn find(program: &'a Program, name: &str) -> Result<Self> {
        let symbol = program.symbol(name).ok_or_else(|| Error::NoVariable {
            name: name.into(),
            known: program.symbols.iter().map(|symbol| symbol.name.clone()).collect(),
        })?;
        Ok(Self { symbol, mesh: program.mesh })
    }

    /// Its name, as it was declared.
    pub fn name(self) -> &'a str {
        &self.symbol.name
    }

    /// What it is made of.
    pub fn kind(self) -> Kind {
        match self.symbol.array.element {
            Element::Integer => Kind::Integer,
            Element::Real => Kind::Real,
            Element::Complex => Kind::Complex,
            Element::Double => Kind::Double,
            Element::DoubleComplex => Kind::DoubleComplex,
        }
    }

    pub(crate) fn own_shape(self) -> Vec<usize> {
        self.symbol.array.shape.iter().map(|&extent| extent as usize).collect()
    }

    pub(crate) fn on_nodes(self) -> bool {
        self.symbol.array.element.on_nodes()
    }

    /// Its shape on the host: the whole grid if it is `distributed`, its own if it is made of
    /// integers, and otherwise the mesh's extents followed by its own.
    pub fn shape(self) -> Vec<usize> {
        let (mut shape, mesh) = (self.own_shape(), self.mesh.extents().map(|it| it as usize));
        if self.on_nodes() && self.symbol.distributed {
            shape.iter_mut().zip(mesh).for_each(|(extent, nodes)| *extent *= nodes);
        } else if self.on_nodes() {
            shape.splice(..0, mesh);
        }
        shape
    }

    /// The same without the mesh's extents, for what is the same on all nodes.
    pub fn common_shape(self) -> Vec<usize> {
        if self.symbol.distributed { self.shape() } else { self.own_shape() }
    }

    /// The whole `array` in that shape, unless the nodes differ.
    pub fn common(self, array: Array) -> Option<Array> {
        if self.symbol.distributed {
            return Some(array);
        }
        let mut nodes = array.words().chunks(self.symbol.array.words() as usize);
        let first = nodes.next()?;
        nodes
            .all(|it| it == first)
            .then(|| Array::new(array.kind(), self.own_shape(), first.into()))
    }

    /// Checks that an array of this shape can be written to it. Unless it is `distributed`, its own
    /// shape will also do, and then goes to every node. Axes of extent 1 may be left out of the whole.
    pub fn accepts(self, shape: &[usize]) -> Result<()> {
        let (whole, own) = (self.shape(), self.own_shape());
        let broadcasts = self.on_nodes() && !self.symbol.distributed;
        let long =
            |shape: &[usize]| shape.iter().copied().filter(|&it| it != 1).collect::<Vec<_>>();
        if shape.len() <= whole.len() && long(shape) == long(&whole) || broadcasts && shape == own {
            return Ok(());
        }
        let (whole, own, mesh) = (Shape(&whole), Shape(&own), self.mesh);
        let needed = match broadcasts {
            true => format!("{whole} on a {mesh} mesh, or {own} for the same on every node"),
            false => whole.to_string(),
        };
        Err(Error::Shape { name: self.symbol.name.clone(), found: shape.into(), needed })
    }

    pub(crate) fn check_kind(self, array: &Array) -> Result<()> {
        let (name, found, needed) = (self.symbol.name.clone(), array.kind(), self.kind());
        if found == needed { Ok(()) } else { Err(Error::Kind { name, found, needed }) }
    }

    /// The runs of words that are contiguous both on a node and on the host: their length, and
    /// where each starts on the host, in the order of the nodes and their memories.
    pub(crate) fn runs(self) -> (usize, impl Iterator<Item = usize>) {
        let words = self.symbol.array.words() as usize;
        let mesh = if self.on_nodes() { self.mesh } else { Mesh::SINGLE };
        let [lx, ly] = match self.symbol.array.shape[..] {
            [lx, ly, ..] if self.symbol.distributed => [lx as usize, ly as usize],
            _ => [1, 1],
        };
        let run = words / (lx * ly);
        let [_, ny, nz] = mesh.extents().map(|extent| extent as usize);
        let starts = (0..mesh.nodes()).flat_map(move |node| {
            let [x, y, z] = mesh.place_of(node).map(|place| place as usize);
            (0..lx * ly).map(move |row| {
                let (i, j) = (x * lx + row / ly, y * ly + row % ly);
                ((i * ny * ly + j) * nz + z) * run
            })
        });
        (run, starts)
    }
}
