//! The nets of one module.
//!
//! A struct becomes a net for each field, and a `DFF` a plain register of its parent. So the
//! Verilog, the waveforms and the timing reports all speak of `aligned_sticky`, not `aligned$q[77]`.

use std::collections::HashMap;

use num_bigint::BigUint;
use rust_hdl::prelude::{AtomKind, TypeDescriptor, TypeKind};

use super::{
    Direction, Port,
    expr::{Expr, NetId, Part, Statement, index_width, ones},
    flops::Flop,
    names::Names,
    tree::{Instance, Member},
};

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    Port(Direction),
    Local,
    Constant(BigUint),
    /// What drives an input of a child or the clock of a register.
    ToChild,
    FromChild,
    /// Zero at power-up.
    Register,
    /// What `register` takes at the next edge of `clock`.
    Next {
        register: NetId,
        clock: NetId,
    },
}

pub struct Net {
    pub name: String,
    pub width: usize,
    pub signed: bool,
    pub role: Role,
}

/// What a child is to its parent.
pub enum Inner {
    Module(Header),
    Registers(Vec<Flop>),
}

/// What a parent must know of a child's module.
pub struct Header {
    pub name: String,
    /// For each of the block's ports, the Verilog ports that carry it, least significant first.
    pub ports: Vec<Vec<Port>>,
    /// The length of its text, and of that of every instance within it.
    pub bytes: usize,
}

pub struct Child {
    pub module: String,
    pub bytes: usize,
    pub name: String,
    pub connections: Vec<(String, Expr)>,
}

#[derive(Default)]
pub struct Scope {
    pub nets: Vec<Net>,
    pub ports: Vec<Vec<Port>>,
    pub children: Vec<Child>,
    /// The moves within chains of registers.
    pub shifts: Vec<Statement>,
    /// The nets of each signal and enum variant, by its rust-hdl name.
    signals: HashMap<String, Vec<NetId>>,
    names: Names,
    handwritten: bool,
}

/// Appends the name, width and signedness of each field, least significant first.
fn flatten(name: String, shape: &TypeDescriptor, fields: &mut Vec<(String, usize, bool)>) {
    match &shape.kind {
        TypeKind::Bits(width) => fields.push((name, *width, false)),
        TypeKind::Signed(width) => fields.push((name, *width, true)),
        TypeKind::Enum(variants) => fields.push((name, index_width(variants.len()), false)),
        TypeKind::Composite(members) => {
            for member in members {
                flatten(format!("{name}_{}", member.fieldname), &member.kind, fields);
            }
        }
    }
}

impl Scope {
    pub fn new(instance: &Instance, inner: &[Inner], top: bool) -> Self {
        let mut scope = Self { handwritten: instance.is_handwritten(), ..Self::default() };
        for port in instance.ports() {
            let direction = match port.kind {
                AtomKind::InputParameter => Direction::Input,
                AtomKind::InOutParameter => Direction::Inout,
                _ => Direction::Output,
            };
            let nets = scope.declare(&port.name, &port.name, port, top, Role::Port(direction));
            let nets = nets.iter().map(|&net| &scope.nets[net]);
            let ports =
                nets.map(|net| Port { name: net.name.clone(), width: net.width, direction });
            scope.ports.push(ports.collect());
        }
        for member in instance.members.iter().filter(|member| !member.kind.is_parameter()) {
            let (name, role) = match &member.value {
                Some(value) => (member.name.to_uppercase(), Role::Constant(value.clone())),
                None => (member.name.clone(), Role::Local),
            };
            scope.declare(&member.name, &name, member, false, role);
        }
        for (child, inner) in instance.children.iter().zip(inner) {
            match inner {
                Inner::Module(header) => scope.add_child(child, header),
                Inner::Registers(flops) => scope.add_registers(child, flops),
            }
        }
        scope
    }

    fn add_child(&mut self, child: &Instance, header: &Header) {
        // Verilator warns of a signal that has the name of the instance that it is in.
        let hidden = |member: &Member| member.name == child.name;
        let clash = child.members.iter().any(hidden)
            || child.children.iter().any(|inner| inner.name == child.name);
        let label = child.attributes.get("label").unwrap_or(&child.name);
        let name = self.names.take(&format!("{label}{}", if clash { "_i" } else { "" }));
        let mut connections = Vec::new();
        for (port, pins) in child.ports().zip(&header.ports) {
            let key = format!("{}${}", child.name, port.name);
            let output = port.kind == AtomKind::OutputParameter;
            let role = if output { Role::FromChild } else { Role::ToChild };
            let nets = self.declare(&key, &format!("{label}${}", port.name), port, false, role);
            let whole = self.join(&nets);
            let mut low = 0;
            for pin in pins {
                connections.push((pin.name.clone(), whole.slice(low, pin.width)));
                low += pin.width;
            }
        }
        let (module, bytes) = (header.name.clone(), header.bytes);
        self.children.push(Child { module, bytes, name, connections });
    }

    fn add_registers(&mut self, leaf: &Instance, flops: &[Flop]) {
        let key = |member: &str| format!("{}${member}", leaf.name);
        let member = |name: &str| leaf.members.iter().find(|member| member.name == name);
        let port = member("clock").expect("registers have a clock");
        let clock = self.declare(&key("clock"), &key("clock"), port, false, Role::ToChild)[0];
        let mut carried = port;
        for Flop { to, from } in flops {
            let input = member(from);
            carried = input.unwrap_or(carried);
            let name = format!("{}${to}$", leaf.name).replacen("$q$", "$", 1);
            let name = name.trim_end_matches('$');
            let registers = self.declare(&key(to), name, carried, false, Role::Register);
            let next = if input.is_some() { key(from) } else { key(to) + "$d" };
            let nexts = self.declare(&next, &format!("{name}_next"), carried, false, Role::Local);
            for (&net, register) in nexts.iter().zip(registers) {
                self.nets[net].role = Role::Next { register, clock };
            }
            if input.is_none() {
                for (&net, &earlier) in nexts.iter().zip(&self.signals[&key(from)]) {
                    let earlier = Expr::Part(self.whole(earlier));
                    self.shifts.push(Statement::Assign(self.whole(net), earlier));
                }
            }
        }
    }

    fn declare(
        &mut self,
        key: &str,
        name: &str,
        member: &Member,
        whole: bool,
        role: Role,
    ) -> Vec<NetId> {
        let mut fields = Vec::new();
        if whole || self.handwritten {
            fields.push((
                name.into(),
                member.width,
                matches!(member.shape.kind, TypeKind::Signed(_)),
            ));
        } else {
            flatten(name.into(), &member.shape, &mut fields);
        }
        let (first, mut low) = (self.nets.len(), 0);
        for (name, width, signed) in fields {
            let role = match &role {
                Role::Constant(value) => Role::Constant((value >> low) & ones(width)),
                role => role.clone(),
            };
            let name = self.names.take(if self.handwritten { key } else { &name });
            self.nets.push(Net { name, width, signed, role });
            low += width;
        }
        let nets: Vec<_> = (first..self.nets.len()).collect();
        self.signals.insert(key.into(), nets.clone());
        self.declare_variants(&member.shape);
        nets
    }

    fn declare_variants(&mut self, shape: &TypeDescriptor) {
        match &shape.kind {
            TypeKind::Enum(variants) => {
                let width = index_width(variants.len());
                for (value, variant) in variants.iter().enumerate() {
                    let (key, role) = (variant.replace("::", "$"), Role::Constant(value.into()));
                    if let Some(known) = self.signals.get(&key).map(|nets| &self.nets[nets[0]]) {
                        assert!(known.role == role, "two enums in one block both have {variant}");
                        continue;
                    }
                    let name = self.names.take(&key);
                    self.signals.insert(key, vec![self.nets.len()]);
                    self.nets.push(Net { name, width, signed: false, role });
                }
            }
            TypeKind::Composite(fields) => {
                fields.iter().for_each(|field| self.declare_variants(&field.kind));
            }
            TypeKind::Bits(_) | TypeKind::Signed(_) => {}
        }
    }

    pub fn whole(&self, net: NetId) -> Part {
        Part { net, low: 0, width: self.nets[net].width }
    }

    fn join(&self, nets: &[NetId]) -> Expr {
        Expr::concat(nets.iter().map(|&net| Expr::Part(self.whole(net))))
    }

    /// A signal by its rust-hdl name, or an enum's variant by any path that leads to it.
    pub fn signal(&self, name: &str) -> Option<Expr> {
        let variant = || self.signals.get(&name[name.rmatch_indices('$').nth(1)?.0 + 1..]);
        let constant = |nets: &&Vec<NetId>| matches!(self.nets[nets[0]].role, Role::Constant(_));
        self.signals.get(name).or_else(|| variant().filter(constant)).map(|nets| self.join(nets))
    }

    /// The net that `expr` is all of.
    pub fn as_net(&self, expr: &Expr) -> Option<NetId> {
        match expr {
            Expr::Part(part) if *part == self.whole(part.net) => Some(part.net),
            _ => None,
        }
    }
}

impl Role {
    /// Whether the module's own statements give the net its value.
    pub fn is_driven_here(&self) -> bool {
        matches!(
            self,
            Self::Port(Direction::Output) | Self::Local | Self::ToChild | Self::Next { .. }
        )
    }
}
