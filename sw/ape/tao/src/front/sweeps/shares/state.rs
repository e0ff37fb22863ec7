//! How each word of the nodes lies on the mesh, at one point of the program.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Origin;
use crate::tree::VariableId;

/// How a real lies on the mesh.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Spread {
    #[default]
    Zero,
    /// The same on every node, and on every mesh.
    Uniform,
    Share(Share),
    /// The program has said that it depends on the mesh.
    Local,
    Unknown,
    Given(Given),
}

/// What a part of a live program has found in some variables, or has made of that by linear operations.
#[derive(Clone, Copy, PartialEq)]
pub struct Given {
    /// Those variables, a bit each; likewise the places where the part may have begun.
    pub variables: u128,
    pub points: u128,
    /// It is just what one variable held.
    pub is_untouched: bool,
}

impl Given {
    pub fn and(self, other: Self) -> Self {
        Self {
            variables: self.variables | other.variables,
            points: self.points | other.points,
            is_untouched: self.is_untouched
                && other.is_untouched
                && self.variables == other.variables,
        }
    }
}

/// What each node has from its own sites.
#[derive(Clone, Copy, PartialEq)]
pub struct Share {
    pub kind: Kind,
    pub origin: Origin,
    pub variable: VariableId,
    pub line: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Sum,
    Picked,
    Leftover,
    /// Computed from one of those, so that nothing combines it.
    Spoilt,
}

impl Spread {
    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Share(a), Self::Share(b)) if a.kind == b.kind => self,
            (Self::Zero | Self::Given(_), share @ Self::Share(_))
            | (share @ Self::Share(_), Self::Zero | Self::Given(_)) => share,
            (Self::Given(a), Self::Given(b)) if a.variables == b.variables => Self::Given(a.and(b)),
            _ if self == other => self,
            (Self::Local, _) | (_, Self::Local) => Self::Local,
            _ => Self::Unknown,
        }
    }
}

/// A variable's words: some by themselves, and all the others.
#[derive(Clone, Default, PartialEq)]
struct Words {
    some: BTreeMap<u32, Spread>,
    others: Spread,
}

#[derive(Clone, Default, PartialEq)]
pub struct State {
    variables: FxHashMap<VariableId, Words>,
    /// What the variables hold that are not among those.
    unset: Spread,
}

/// A variable, and a word of it if that is known.
pub type Address = (VariableId, Option<u32>);

impl State {
    /// The state in which nothing is known.
    pub fn unknown() -> Self {
        Self { unset: Spread::Unknown, ..Self::default() }
    }

    /// What it costs to copy.
    pub fn size(&self) -> usize {
        self.variables.len()
    }

    fn words(&self, variable: VariableId) -> Words {
        let unset = Words { others: self.unset, ..Words::default() };
        self.variables.get(&variable).cloned().unwrap_or(unset)
    }

    pub fn held(&self, (variable, word): Address) -> Spread {
        let Some(Words { some, others }) = self.variables.get(&variable) else { return self.unset };
        match word {
            Some(word) => *some.get(&word).unwrap_or(others),
            None => some.values().fold(*others, |all, &it| all.or(it)),
        }
    }

    pub fn set(&mut self, (variable, word): Address, spread: Spread) {
        let unset = Words { others: self.unset, ..Words::default() };
        let words = self.variables.entry(variable).or_insert(unset);
        if let Some(word) = word {
            words.some.insert(word, spread);
            return;
        }
        // Which words are set is not known, and a zero need not be a share's.
        for held in words.some.values_mut().chain([&mut words.others]) {
            let is_cleared = spread == Spread::Zero && matches!(held, Spread::Share(_));
            *held = if is_cleared { Spread::Unknown } else { held.or(spread) };
        }
    }

    pub fn set_all(&mut self, variable: VariableId, others: Spread) {
        self.variables.insert(variable, Words { others, ..Words::default() });
    }

    /// Gives each word of `to` what that of `from` holds.
    pub fn copy(&mut self, to: VariableId, from: VariableId) {
        self.variables.insert(to, self.words(from));
    }

    pub fn forget(&mut self, variable: VariableId) {
        self.variables.remove(&variable);
    }

    /// Takes in another way to the same point.
    pub fn join(&mut self, other: &Self) {
        let all: FxHashSet<_> =
            self.variables.keys().chain(other.variables.keys()).copied().collect();
        for variable in all {
            let [a, b] = [&*self, other].map(|state| state.words(variable));
            let word = |words: &Words, word| *words.some.get(word).unwrap_or(&words.others);
            let some =
                a.some.keys().chain(b.some.keys()).map(|it| (*it, word(&a, it).or(word(&b, it))));
            self.variables
                .insert(variable, Words { some: some.collect(), others: a.others.or(b.others) });
        }
        self.unset = self.unset.or(other.unset);
    }
}
