//! The symbols that a pass computes with. Two that are built alike are the same.

mod integers;
mod reals;

use rustc_hash::{FxHashMap, FxHashSet};
use troop_spec::isa::Relation;

use crate::front::kernel::Kernel;
use crate::tree::*;

/// What a pass can set, apart from the fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Cell {
    Word(VariableId, u32),
    /// A variable whose words cannot be told apart.
    Whole(VariableId),
    /// The state behind `random`.
    Generator,
}

impl Cell {
    pub fn variable(self) -> Option<VariableId> {
        match self {
            Self::Word(variable, _) | Self::Whole(variable) => Some(variable),
            Self::Generator => None,
        }
    }
}

/// Why a value would depend on the mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Taint {
    /// It comes from what the site before has left in this cell.
    Carried(Cell),
    /// It was set under the vote there, which other sites take part in.
    Vote(Location),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    /// It may differ from site to site.
    pub varies: bool,
    /// It may differ between the rounds of a loop within the pass.
    pub looped: bool,
    /// It comes from `local`, so its user knows that it depends on the mesh.
    pub is_local: bool,
    pub taint: Option<Taint>,
}

impl Traits {
    pub fn varying() -> Self {
        Self { varies: true, ..Self::default() }
    }

    pub fn tainted(taint: Taint) -> Self {
        Self { taint: Some(taint), ..Self::varying() }
    }

    pub fn with(self, other: Self) -> Self {
        Self {
            varies: self.varies || other.varies,
            looped: self.looped || other.looped,
            is_local: self.is_local || other.is_local,
            taint: self.taint.or(other.taint),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// An integer that can be computed as the pass begins. A condition is 1 or 0.
    Exact(IntId),
    /// What a cell holds as the pass begins.
    Initial(Cell),
    /// Reals, each with how often it is added.
    Sum(Vec<(Value, i32)>),
    /// The greatest or least of what a cell held at first and of other reals.
    Extreme(Cell, Binary, u32),
    /// The second where the first holds, and else the third.
    Choice([Value; 3]),
    /// Conditions that all hold.
    All(Vec<Value>),
    Not(Value),
    Compare(Relation, [Value; 2]),
    Apply(Function, Vec<Value>),
    Unknown(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Constant(u32),
    Int(IntOp),
    FromInt,
    Unary(Unary),
    Binary(Binary),
    /// A word of a variable, after so many stores.
    Load(VariableId, u32),
    Other(&'static str, usize),
}

pub struct Values<'k> {
    pub kernel: &'k mut Kernel,
    /// Each value's term, traits and size.
    entries: Vec<(Term, Traits, u32)>,
    numbers: FxHashMap<Term, Value>,
    ints: FxHashMap<Int, IntId>,
    /// The cells whose initial values have been subtracted from themselves.
    pub cancelled: FxHashSet<Cell>,
}

impl<'k> Values<'k> {
    pub fn new(kernel: &'k mut Kernel) -> Self {
        let (entries, numbers, ints, cancelled) = Default::default();
        Self { kernel, entries, numbers, ints, cancelled }
    }

    pub fn term(&self, value: Value) -> &Term {
        &self.entries[value.0 as usize].0
    }

    pub fn traits(&self, value: Value) -> Traits {
        self.entries[value.0 as usize].1
    }

    pub fn traits_of(&self, values: &[Value]) -> Traits {
        values.iter().fold(Traits::default(), |all, &it| all.with(self.traits(it)))
    }

    /// Whether any value comes from `local`.
    pub fn names_mesh(&self) -> bool {
        self.entries.iter().any(|(_, traits, _)| traits.is_local)
    }

    pub fn enter(&mut self, term: Term, traits: Traits) -> Value {
        *self.numbers.entry(term).or_insert_with_key(|term| {
            self.entries.push((term.clone(), traits, 1));
            Value(self.entries.len() as u32 - 1)
        })
    }

    pub fn unknown(&mut self, traits: Traits) -> Value {
        self.enter(Term::Unknown(self.entries.len() as u32), traits)
    }

    pub fn apply(&mut self, function: Function, operands: &[Value]) -> Value {
        self.enter(Term::Apply(function, operands.into()), self.traits_of(operands))
    }

    /// NaNs are left out, so that `a >= b` is the opposite of `a < b`.
    pub fn compare(&mut self, relation: Relation, operands: [Value; 2]) -> Value {
        let ordered = Relation(relation.0 & !Relation::UNORDERED.0);
        self.enter(Term::Compare(ordered, operands), self.traits_of(&operands))
    }

    pub fn not(&mut self, condition: Value) -> Value {
        match *self.term(condition) {
            Term::Not(opposite) => opposite,
            Term::Compare(relation, operands) => self.compare(!relation, operands),
            Term::Exact(_) => {
                let one = self.integer(1);
                self.int(IntOp::Sub, one, condition)
            }
            _ => self.enter(Term::Not(condition), self.traits(condition)),
        }
    }

    pub fn both(&mut self, a: Value, b: Value) -> Value {
        match (self.known(a), self.known(b)) {
            (Some(0), _) | (_, Some(1)) => a,
            (_, Some(0)) | (Some(1), _) => b,
            _ if self.exact(a).and(self.exact(b)).is_some() => self.int(IntOp::Min, a, b),
            _ => self.enter(
                Term::All([self.conjuncts(a), self.conjuncts(b)].concat()),
                self.traits_of(&[a, b]),
            ),
        }
    }

    pub fn either(&mut self, a: Value, b: Value) -> Value {
        let [a, b] = [a, b].map(|it| self.not(it));
        let neither = self.both(a, b);
        self.not(neither)
    }

    pub fn conjuncts(&self, condition: Value) -> Vec<Value> {
        match self.term(condition) {
            Term::All(all) => all.clone(),
            _ => vec![condition],
        }
    }

    fn choice(&mut self, parts: [Value; 3]) -> Value {
        self.enter(Term::Choice(parts), self.traits_of(&parts))
    }
}
