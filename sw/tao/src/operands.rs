//! What each expression of a [`Tree`] is made of, for the passes that walk them all.

use crate::tree::*;

/// An expression of any kind.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node {
    Int(IntId),
    Real(RealId),
    Test(TestId),
    Local(LocalId),
}

impl Node {
    /// Adds its operands to `waiting`, from left to right; or gives the place that it reads.
    pub fn open<'t>(self, tree: &'t Tree, waiting: &mut Vec<Self>) -> Option<&'t Place> {
        match self {
            Self::Int(id) => match tree[id] {
                Int::Constant(_) => {}
                Int::Read(ref place) => return Some(place),
                Int::Binary(_, a, b) => waiting.extend([a, b].map(Self::Int)),
            },
            Self::Real(id) => match tree[id] {
                Real::Constant(_) | Real::Coordinate(_) | Real::NodeId | Real::Random => {}
                Real::Read(ref place) => return Some(place),
                Real::FromInt(a) => waiting.push(Self::Int(a)),
                Real::Unary(_, a) => waiting.push(Self::Real(a)),
                Real::Binary(_, a, b) => waiting.extend([a, b].map(Self::Real)),
                Real::Fma(a, b, c) => waiting.extend([a, b, c].map(Self::Real)),
            },
            Self::Test(id) => match tree[id] {
                Test::Constant(_) => {}
                Test::Compare(_, a, b) => waiting.extend([a, b].map(Self::Int)),
                Test::Any(a) | Test::All(a) => waiting.push(Self::Local(a)),
                Test::Not(a) => waiting.push(Self::Test(a)),
                Test::And(a, b) | Test::Or(a, b) => waiting.extend([a, b].map(Self::Test)),
            },
            Self::Local(id) => match tree[id] {
                Local::Compare(_, a, b) => waiting.extend([a, b].map(Self::Real)),
                Local::Uniform(a) => waiting.push(Self::Test(a)),
                Local::Not(a) => waiting.push(Self::Local(a)),
                Local::And(a, b) | Local::Or(a, b) => waiting.extend([a, b].map(Self::Local)),
            },
        }
        None
    }
}
