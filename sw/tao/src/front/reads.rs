//! The integers that a statement reads.

use rustc_hash::FxHashSet;

use crate::{operands::Node, tree::*};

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
        if seen.insert(node)
            && let Some(place) = node.open(tree, &mut search.waiting)
        {
            search.read(place);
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
}
