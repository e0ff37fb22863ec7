//! Statements as text that is the same for two readings of a source just if they mean the same.
//!
//! It is their `Debug` form, which leaves out nothing that a statement or an expression may come to have. The tree's numbers
//! depend on the rest of the program, so they are replaced by the order of first mention.

use std::{collections::VecDeque, fmt::Write};

use rustc_hash::FxHashMap;

use crate::tree::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Id {
    Variable(VariableId),
    Subroutine(SubroutineId),
    Int(IntId),
    Real(RealId),
    Test(TestId),
    Local(LocalId),
}

pub struct Outline<'t> {
    tree: &'t Tree,
    numbers: FxHashMap<Id, usize>,
    /// What has been mentioned, and is yet to be spelt out.
    pending: VecDeque<Id>,
    /// In the order of first mention.
    pub variables: Vec<VariableId>,
}

/// Each piece of text, with the place that it is for.
pub type Lines = Vec<(Location, String)>;

impl<'t> Outline<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        let (numbers, pending, variables) = Default::default();
        Self { tree, numbers, pending, variables }
    }

    /// Adds a statement, after all that it is the first to mention.
    pub fn statement(&mut self, mut statement: Statement, lines: &mut Lines) {
        let bodies = Vec::from_iter(statement.action.bodies_mut().into_iter().map(std::mem::take));
        let lengths = Vec::from_iter(bodies.iter().map(Vec::len));
        let own = self.renumber(&format!("{:?} {lengths:?}", statement.action));
        let mut callees = Vec::new();
        while let Some(id) = self.pending.pop_front() {
            let tree = self.tree;
            let (at, text) = match id {
                Id::Variable(id) => {
                    self.variables.push(id);
                    (tree[id].at, format!("{:?}", tree[id]))
                }
                Id::Subroutine(id) => {
                    let Subroutine { parameters, locals, at, body, .. } = &tree[id];
                    callees.extend(body.iter().cloned());
                    (*at, format!("{parameters:?} {locals:?} {}", body.len()))
                }
                Id::Int(id) => (statement.at, format!("{:?}", tree[id])),
                Id::Real(id) => (statement.at, format!("{:?}", tree[id])),
                Id::Test(id) => (statement.at, format!("{:?}", tree[id])),
                Id::Local(id) => (statement.at, format!("{:?}", tree[id])),
            };
            lines.push((at, self.renumber(&text)));
        }
        lines.push((statement.at, own));
        bodies.into_iter().flatten().chain(callees).for_each(|it| self.statement(it, lines));
    }

    /// Replaces each `RealId(7)` and the like, outside quotes.
    fn renumber(&mut self, text: &str) -> String {
        let (mut result, mut is_quoted, mut rest) = (String::new(), false, text);
        while let Some(next) = rest.chars().next() {
            if let Some((id, after)) = id(rest).filter(|_| !is_quoted) {
                let count = self.numbers.len();
                let number = self.numbers.entry(id).or_insert_with(|| {
                    self.pending.push_back(id);
                    count
                });
                write!(result, "#{number}").expect("a string takes any length");
                rest = after;
                continue;
            }
            is_quoted ^= next == '"';
            let length = if next == '\\' { 2 } else { next.len_utf8() };
            result += &rest[..length];
            rest = &rest[length..];
        }
        result
    }
}

/// The number that `text` starts with, and what follows it.
fn id(text: &str) -> Option<(Id, &str)> {
    type Kind = (&'static str, fn(u32) -> Id);
    const KINDS: [Kind; 6] = [
        ("VariableId(", |it| Id::Variable(VariableId(it))),
        ("SubroutineId(", |it| Id::Subroutine(SubroutineId(it))),
        ("IntId(", |it| Id::Int(IntId(it))),
        ("RealId(", |it| Id::Real(RealId(it))),
        ("TestId(", |it| Id::Test(TestId(it))),
        ("LocalId(", |it| Id::Local(LocalId(it))),
    ];
    let (rest, make) =
        KINDS.iter().find_map(|(name, make)| Some((text.strip_prefix(name)?, make)))?;
    let (number, rest) = rest.split_once(')')?;
    Some((make(number.parse().ok()?), rest))
}
