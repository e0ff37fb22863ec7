//! The wires between neighbours.

use rust_hdl::prelude::*;
use troop_spec::{Direction as Way, Mesh};

use super::node::LINK_BITS;
use crate::parts::several;

/// Shows each node the links of its six neighbours.
#[derive(LogicBlock, Default)]
pub struct Torus {
    pub links: Vec<Signal<In, Bits<LINK_BITS>>>,
    /// Six for each node, in the order of the direction codes.
    pub around: Vec<Signal<Out, Bits<LINK_BITS>>>,
    _neighbours: Vec<usize>,
}

impl Torus {
    pub fn new(mesh: Mesh) -> Self {
        let around = |node| Way::ALL.iter().map(move |&way| mesh.neighbour(node, way) as usize);
        let neighbours: Vec<_> = (0..mesh.nodes()).flat_map(around).collect();
        Self {
            links: several(mesh.nodes() as usize),
            around: several(neighbours.len()),
            _neighbours: neighbours,
        }
    }
}

// `hdl_gen` cannot index by a table, so the assignments are listed here.
impl Logic for Torus {
    fn update(&mut self) {
        for (seen, &neighbour) in self.around.iter_mut().zip(&self._neighbours) {
            seen.next = self.links[neighbour].val();
        }
    }

    fn connect(&mut self) {
        self.around.iter_mut().for_each(Logic::connect);
    }

    fn hdl(&self) -> Verilog {
        let signal = |name, index| ast::VerilogExpression::Signal(format!("{name}${index}"));
        let wire = |(seen, &neighbour)| {
            ast::VerilogStatement::Assignment(signal("around", seen), signal("links", neighbour))
        };
        Verilog::Combinatorial(self._neighbours.iter().enumerate().map(wire).collect())
    }
}
