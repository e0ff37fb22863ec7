//! Copies what rust-hdl's visitor shows of a block into plain data.

use std::collections::HashMap;

use num_bigint::{BigInt, BigUint};
use rust_hdl::prelude::*;

use super::expr::ones;
use crate::parts::attribute;

/// A signal or constant, named with `$` between an interface and its member.
pub struct Member {
    pub name: String,
    pub kind: AtomKind,
    pub shape: TypeDescriptor,
    pub width: usize,
    pub value: Option<BigUint>,
}

pub struct Instance {
    /// Its field in the parent, with `$` before an index.
    pub name: String,
    pub members: Vec<Member>,
    pub children: Vec<Instance>,
    pub attributes: HashMap<String, String>,
    pub code: Verilog,
}

/// Its width and value, from its hexadecimal spelling: the only view that rust-hdl gives of one.
pub fn literal(literal: &VerilogLiteral) -> (usize, BigInt) {
    let text = format!("{literal:x}");
    let parsed = text.split_once("'h").and_then(|(width, digits)| {
        Some((width.parse().ok()?, BigInt::parse_bytes(digits.as_bytes(), 16)?))
    });
    parsed.expect("rust-hdl prints literals as WIDTH'hDIGITS")
}

/// The low bits of the two's complement.
pub fn wrap(value: &BigInt, width: usize) -> BigUint {
    (value & BigInt::from(ones(width))).into_parts().1
}

impl Instance {
    pub fn of(block: &dyn Block, name: &str) -> Self {
        let mut walk = Walk::default();
        block.accept(name, &mut walk);
        walk.open.pop().expect("the top is a block, not a lone signal")
    }

    pub fn ports(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| member.kind.is_parameter())
    }

    /// Whether its body is Verilog text, which knows its members by their rust-hdl names.
    pub fn is_handwritten(&self) -> bool {
        !matches!(self.code, Verilog::Combinatorial(_) | Verilog::Empty)
    }
}

#[derive(Default)]
struct Walk {
    open: Vec<Instance>,
    interfaces: Vec<String>,
}

impl Probe for Walk {
    fn visit_start_scope(&mut self, name: &str, block: &dyn Block) {
        let (members, children, attributes) = Default::default();
        let (name, code) = (name.into(), block.hdl());
        self.open.push(Instance { name, members, children, attributes, code });
    }

    fn visit_start_namespace(&mut self, name: &str, _: &dyn Block) {
        let attribute = name.strip_prefix(attribute::MARK).and_then(|it| it.split_once('='));
        if let (Some((key, value)), Some(owner)) = (attribute, self.open.last_mut()) {
            owner.attributes.insert(key.into(), value.into());
        }
        self.interfaces.push(format!("{name}$"));
    }

    fn visit_atom(&mut self, name: &str, atom: &dyn Atom) {
        let (kind, width) = (atom.kind(), atom.bits());
        let value = (kind == AtomKind::Constant).then(|| wrap(&literal(&atom.verilog()).1, width));
        let name = self.interfaces.concat() + name;
        if let Some(owner) = self.open.last_mut() {
            owner.members.push(Member { name, kind, shape: atom.descriptor(), width, value });
        }
    }

    fn visit_end_namespace(&mut self, _: &str, _: &dyn Block) {
        self.interfaces.pop();
    }

    fn visit_end_scope(&mut self, _: &str, _: &dyn Block) {
        if self.open.len() > 1 {
            let done = self.open.remove(self.open.len() - 1);
            let parent = self.open.len() - 1;
            self.open[parent].children.push(done);
        }
    }
}
