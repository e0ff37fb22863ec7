//! Integers. Those that can be computed before a pass are expressions of the tree, for checks to use.

use troop_spec::isa::Relation;

use super::{Function, Term, Traits, Value, Values};
use crate::tree::*;

/// An integer of more operations than this is taken as unknown.
const MAX_SIZE: u32 = 4096;

impl Values<'_> {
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
        let whole = &self.kernel.build.tree[variable];
        let extent = (whole.words() as u32).checked_sub(offset + whole.element.part_words())? + 1;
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
        if let Some([_, other]) = pairs.iter().find(|[counter, _]| *counter == value) {
            return *other;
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

    pub fn choose_int(&mut self, condition: Value, a: Value, b: Value) -> Value {
        if [condition, a, b].iter().any(|&it| self.exact(it).is_none()) {
            return self.choice([condition, a, b]);
        }
        let difference = self.int(IntOp::Sub, a, b);
        let taken = self.int(IntOp::Mul, condition, difference);
        self.int(IntOp::Add, b, taken)
    }
}
