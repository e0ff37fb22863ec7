//! The integers that a statement reads.

use rustc_hash::FxHashSet;

use crate::tree::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Int(IntId),
    Real(RealId),
    Test(TestId),
    Local(LocalId),
}

struct Search<'a> {
    tree: &'a Tree,
    waiting: Vec<Node>,
    found: Vec<VariableId>,
}

/// The integer variables that the action itself reads, apart from the statements within it.
pub fn integers(tree: &Tree, action: &Action) -> Vec<VariableId> {
    let mut search = Search { tree, waiting: Vec::new(), found: Vec::new() };
    search.action(action);
    let mut seen = FxHashSet::default();
    while let Some(node) = search.waiting.pop() {
        if seen.insert(node) {
            search.node(node);
        }
    }
    search.found
}

impl Search<'_> {
    fn address(&mut self, place: &Place) {
        self.waiting.extend(place.subscripts.iter().map(|subscript| Node::Int(subscript.value)));
    }

    fn read(&mut self, place: &Place) {
        self.address(place);
        if !self.tree[place.variable].element.on_nodes() {
            self.found.push(place.variable);
        }
    }

    fn action(&mut self, action: &Action) {
        match action {
            Action::SetInt(to, value) => {
                self.address(to);
                self.waiting.push(Node::Int(*value));
            }
            Action::Assign(stores) => stores.iter().for_each(|(to, value)| {
                self.address(to);
                self.waiting.push(Node::Real(*value));
            }),
            Action::Copy { to, from, .. } => {
                self.address(to);
                self.read(from);
            }
            &Action::Do { first, last, step, .. } => {
                self.waiting.extend([first, last, step].map(Node::Int));
            }
            Action::While { test, .. } | Action::Assert(test, _) => {
                self.waiting.push(Node::Test(*test))
            }
            Action::If { arms, .. } => {
                self.waiting.extend(arms.iter().map(|arm| Node::Test(arm.test)))
            }
            Action::Where { condition, .. } => self.waiting.push(Node::Local(*condition)),
            Action::Call(_, arguments) => arguments.iter().for_each(|argument| match argument {
                Argument::Value(value) => self.waiting.push(Node::Int(*value)),
                Argument::Reference(place) => self.read(place),
            }),
            Action::Write(items) => items.iter().for_each(|item| match item {
                Printed::Text(_) => {}
                Printed::Int(value) => self.waiting.push(Node::Int(*value)),
                Printed::Reals(.., words) => {
                    self.waiting.extend(words.iter().copied().map(Node::Real))
                }
                Printed::Stored(.., place) => self.read(place),
            }),
            Action::Pause | Action::TrapOn(_) => {}
        }
    }

    fn node(&mut self, node: Node) {
        let (tree, waiting) = (self.tree, &mut self.waiting);
        match node {
            Node::Int(id) => match tree[id] {
                Int::Constant(_) => {}
                Int::Read(ref place) => self.read(place),
                Int::Binary(_, a, b) => waiting.extend([a, b].map(Node::Int)),
            },
            Node::Real(id) => match tree[id] {
                Real::Constant(_) | Real::Coordinate(_) | Real::NodeId | Real::Random => {}
                Real::Read(ref place) => self.read(place),
                Real::FromInt(a) => waiting.push(Node::Int(a)),
                Real::Unary(_, a) => waiting.push(Node::Real(a)),
                Real::Binary(_, a, b) => waiting.extend([a, b].map(Node::Real)),
                Real::Fma(a, b, c) => waiting.extend([a, b, c].map(Node::Real)),
            },
            Node::Test(id) => match tree[id] {
                Test::Constant(_) => {}
                Test::Compare(_, a, b) => waiting.extend([a, b].map(Node::Int)),
                Test::Any(a) | Test::All(a) => waiting.push(Node::Local(a)),
                Test::Not(a) => waiting.push(Node::Test(a)),
                Test::And(a, b) | Test::Or(a, b) => waiting.extend([a, b].map(Node::Test)),
            },
            Node::Local(id) => match tree[id] {
                Local::Compare(_, a, b) => waiting.extend([a, b].map(Node::Real)),
                Local::Uniform(a) => waiting.push(Node::Test(a)),
                Local::Not(a) => waiting.push(Node::Local(a)),
                Local::And(a, b) | Local::Or(a, b) => waiting.extend([a, b].map(Node::Local)),
            },
        }
    }
}
