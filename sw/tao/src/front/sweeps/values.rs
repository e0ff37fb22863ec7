//! The symbols that a pass computes with. Two that are built alike are the same.
//!
//! Sums of reals are exact here, so what only carries a rounding error comes out as zero.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use troop_spec::isa::Relation;

use crate::front::kernel::Kernel;
use crate::tree::*;

/// An integer of more operations than this is taken as unknown.
const MAX_SIZE: u32 = 4096;
/// A sum of more terms than this forgets those that no other site has a part in.
const MAX_TERMS: usize = 32;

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

    pub fn exact(&self, value: Value) -> Option<IntId> {
        match *self.term(value) {
            Term::Exact(id) => Some(id),
            _ => None,
        }
    }

    pub fn known(&self, value: Value) -> Option<i32> {
        self.kernel.build.int_value(self.exact(value)?)
    }

    /// An integer whose operands, if it has any, are `parts`.
    fn enter_int(&mut self, int: Int, parts: &[Value], own: Traits) -> Value {
        let size = 1 + parts.iter().map(|it| self.entries[it.0 as usize].2).sum::<u32>();
        let traits = own.with(self.traits_of(parts));
        if size > MAX_SIZE {
            return self.unknown(traits);
        }
        let id = *self.ints.entry(int).or_insert_with_key(|int| self.kernel.build.int(int.clone()));
        match self.kernel.build.int_value(id) {
            Some(folded) if !parts.is_empty() => self.integer(folded),
            _ => {
                let value = self.enter(Term::Exact(id), traits);
                self.entries[value.0 as usize].2 = size;
                value
            }
        }
    }

    pub fn integer(&mut self, number: i32) -> Value {
        self.enter_int(Int::Constant(number), &[], Traits::default())
    }

    pub fn counter(&mut self, variable: VariableId, traits: Traits) -> Value {
        self.enter_int(Int::Read(variable.into()), &[], traits)
    }

    /// The word `offset` + `index` of a variable. The index is kept within it, since the place may be
    /// used where the program's own conditions do not guard it.
    pub fn place(
        &mut self,
        variable: VariableId,
        index: Value,
        offset: u32,
        at: Location,
    ) -> Option<Place> {
        let extent = (self.kernel.build.tree[variable].words() as u32).checked_sub(offset + 1)? + 1;
        let mut place = Place { offset, ..variable.into() };
        if self.known(index) != Some(0) {
            let [first, last] = [0, extent as i32 - 1].map(|bound| self.integer(bound));
            let raised = self.int(IntOp::Max, index, first);
            let inside = self.int(IntOp::Min, raised, last);
            place.subscripts.push(Subscript { value: self.exact(inside)?, extent, stride: 1, at });
        }
        Some(place)
    }

    /// A word of an integer variable that the sweep leaves alone.
    pub fn stored_integer(
        &mut self,
        variable: VariableId,
        index: Value,
        offset: u32,
    ) -> Option<Value> {
        let place = self.place(variable, index, offset, self.kernel.build.tree[variable].at)?;
        Some(self.enter_int(Int::Read(place), &[index], Traits::default()))
    }

    pub fn int(&mut self, op: IntOp, a: Value, mut b: Value) -> Value {
        use IntOp::*;
        match (op, self.known(a), self.known(b)) {
            (Add | Sub, _, Some(0)) | (Mul | Div, _, Some(1)) | (Mul, Some(0), _) => return a,
            (Add, Some(0), _) | (Mul, Some(1), _) | (Mul, _, Some(0)) => return b,
            (Mod, _, Some(1)) => return self.integer(0),
            (Sub, ..) if a == b => return self.integer(0),
            // A check must not divide by zero where the sweep would not have.
            (Div | Mod, _, None | Some(0)) => {
                let zero = self.integer(0);
                let is_zero = self.compare_ints(Relation::EQUAL, b, zero);
                b = self.int(Add, b, is_zero);
            }
            _ => {}
        }
        match (self.exact(a), self.exact(b)) {
            (Some(x), Some(y)) => self.enter_int(Int::Binary(op, x, y), &[a, b], Traits::default()),
            _ => self.apply(Function::Int(op), &[a, b]),
        }
    }

    pub fn compare_ints(&mut self, relation: Relation, a: Value, b: Value) -> Value {
        let holds = |outcome: Relation| i32::from(relation.0 & outcome.0 != 0);
        let [less, equal, greater] =
            [Relation::LESS, Relation::EQUAL, Relation::GREATER].map(holds);
        if let (Some(a), Some(b)) = (self.known(a), self.known(b)) {
            return self.integer([less, equal, greater][(a.cmp(&b) as i32 + 1) as usize]);
        }
        let [zero, one, mut result] = [0, 1, equal].map(|it| self.integer(it));
        for (outcome, low, high) in [(less, a, b), (greater, b, a)] {
            if outcome != equal {
                let excess = self.int(IntOp::Sub, high, low);
                let raised = self.int(IntOp::Max, excess, zero);
                let is_so = self.int(IntOp::Min, raised, one);
                result =
                    self.int(if outcome == 1 { IntOp::Add } else { IntOp::Sub }, result, is_so);
            }
        }
        result
    }

    /// An integer with each counter of `pairs` replaced by the one beside it.
    pub fn renamed(&mut self, value: Value, pairs: &[[Value; 2]]) -> Value {
        if let Some([_, twin]) = pairs.iter().find(|[counter, _]| *counter == value) {
            return *twin;
        }
        let Some(id) = self.exact(value).filter(|_| self.traits(value).looped) else {
            return value;
        };
        let inner = |values: &mut Self, id| values.renamed(values.numbers[&Term::Exact(id)], pairs);
        match self.kernel.build.tree[id].clone() {
            Int::Binary(op, a, b) => {
                let (a, b) = (inner(self, a), inner(self, b));
                self.int(op, a, b)
            }
            Int::Read(Place { variable, subscripts, offset }) if !subscripts.is_empty() => {
                let index = inner(self, subscripts[0].value);
                let stored = self.stored_integer(variable, index, offset);
                stored.unwrap_or_else(|| self.unknown(self.traits(value)))
            }
            _ => value,
        }
    }

    pub fn not(&mut self, condition: Value) -> Value {
        match *self.term(condition) {
            Term::Not(opposite) => opposite,
            Term::Compare(relation, operands) => {
                self.enter(Term::Compare(!relation, operands), self.traits(condition))
            }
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

    pub fn zero(&mut self) -> Value {
        self.sum([])
    }

    pub fn is_zero(&self, value: Value) -> bool {
        matches!(self.term(value), Term::Sum(terms) if terms.is_empty())
    }

    pub fn terms(&self, value: Value) -> Vec<(Value, i32)> {
        match self.term(value) {
            Term::Sum(terms) => terms.clone(),
            _ => vec![(value, 1)],
        }
    }

    pub fn sum(&mut self, parts: impl IntoIterator<Item = (Value, i32)>) -> Value {
        let mut counts = BTreeMap::<Value, i32>::new();
        for (part, factor) in parts {
            for (term, times) in self.terms(part) {
                let count = counts.entry(term).or_default();
                *count = count.saturating_add(times.saturating_mul(factor));
                if let (0, &Term::Initial(cell)) = (*count, self.term(term)) {
                    self.cancelled.insert(cell);
                }
            }
        }
        let mut terms: Vec<_> = counts.into_iter().filter(|(_, count)| *count != 0).collect();
        let traits = |values: &Self, terms: &[(Value, i32)]| {
            values.traits_of(&Vec::from_iter(terms.iter().map(|it| it.0)))
        };
        if terms.len() > MAX_TERMS {
            let is_initial =
                |(term, _): &(Value, i32)| matches!(self.term(*term), Term::Initial(_));
            let (initial, others): (Vec<_>, Vec<_>) = terms.into_iter().partition(is_initial);
            terms = [initial, vec![(self.unknown(traits(self, &others)), 1)]].concat();
        }
        match terms[..] {
            [(only, 1)] => only,
            _ => {
                let traits = traits(self, &terms);
                self.enter(Term::Sum(terms), traits)
            }
        }
    }

    /// The cell whose initial value this is, or is an extreme of by `op`.
    fn seeker(&self, value: Value, op: Binary) -> Option<Cell> {
        match *self.term(value) {
            Term::Initial(cell) => Some(cell),
            Term::Extreme(cell, by, _) if by == op => Some(cell),
            _ => None,
        }
    }

    fn extreme_of(&mut self, cell: Cell, op: Binary) -> Value {
        let traits = Traits { taint: Some(Taint::Carried(cell)), ..Traits::varying() };
        self.enter(Term::Extreme(cell, op, self.entries.len() as u32), traits)
    }

    /// `min` or `max`.
    pub fn extreme(&mut self, op: Binary, a: Value, b: Value) -> Value {
        let sought =
            |(one, other)| self.seeker(one, op).filter(|_| self.traits(other).taint.is_none());
        match [(a, b), (b, a)].into_iter().find_map(sought) {
            Some(cell) => self.extreme_of(cell, op),
            None => self.apply(Function::Binary(op), &[a, b]),
        }
    }

    /// The real that is `a` where `condition` holds, and else `b`.
    pub fn choose_real(&mut self, condition: Value, a: Value, b: Value) -> Value {
        let mut tainted = self.conjuncts(condition);
        tainted.retain(|&it| self.traits(it).taint.is_some());
        for (op, wins, loses) in [
            (Binary::Max, Relation::GREATER, Relation::LESS),
            (Binary::Min, Relation::LESS, Relation::GREATER),
        ] {
            let Some(cell) = self.seeker(b, op) else { continue };
            let is_order =
                |relation: Relation, side: Relation| relation.0 & (wins | loses).0 == side.0;
            let is_extreme = match tainted[..] {
                [] => {
                    self.seeker(a, op) == Some(cell)
                        && [a, b].iter().any(|&it| matches!(self.term(it), Term::Extreme(..)))
                }
                // As in `where (x > peak); peak = x; endwhere`.
                [race] if self.traits(a).taint.is_none() => {
                    matches!(*self.term(race), Term::Compare(relation, pair)
                    if pair == [a, b] && is_order(relation, wins) || pair == [b, a] && is_order(relation, loses))
                }
                _ => false,
            };
            if is_extreme {
                return self.extreme_of(cell, op);
            }
        }
        let theirs = self.terms(b);
        let (mut common, ours): (Vec<_>, Vec<_>) =
            self.terms(a).into_iter().partition(|it| theirs.contains(it));
        let theirs = self.sum(theirs.into_iter().filter(|it| !common.contains(it)));
        let ours = self.sum(ours);
        common.push((self.choice([condition, ours, theirs]), 1));
        self.sum(common)
    }

    pub fn choose_int(&mut self, condition: Value, a: Value, b: Value) -> Value {
        if [condition, a, b].iter().any(|&it| self.exact(it).is_none()) {
            return self.choice([condition, a, b]);
        }
        let difference = self.int(IntOp::Sub, a, b);
        let taken = self.int(IntOp::Mul, condition, difference);
        self.int(IntOp::Add, b, taken)
    }

    fn choice(&mut self, parts: [Value; 3]) -> Value {
        self.enter(Term::Choice(parts), self.traits_of(&parts))
    }
}
