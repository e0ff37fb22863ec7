//! Integer expressions, and the scalar integer variables.
//!
//! Outside loops, setting a variable also stores it. A loop that neither pauses nor calls keeps its
//! integers in registers and stores them once, when it is over.

use troop_spec::isa::ZOp;

use super::{Lower, Lowered, linear::Linear, places::Pointer, survey::Summary};
use crate::{
    back::{
        deep,
        ir::{AreaId, Class, Offset, Op, Reg},
    },
    tree::*,
};

impl Lower<'_> {
    pub(super) fn int(&mut self, id: IntId) -> Lowered<Linear> {
        let known = self.evaluated.ints.get(&id);
        if let Some((value, _)) = known.filter(|known| self.code.is_open(known.1)) {
            return Ok(value.clone());
        }
        let value = match self.tree[id] {
            Int::Constant(value) => return Ok(value.into()),
            Int::Read(ref place) => deep(|| self.read_int(place))?,
            Int::Address(ref place) => {
                let pointer = self.pointer(place)?;
                self.address_of(&pointer).into()
            }
            Int::Binary(op, a, b) => {
                let (a, b) = (deep(|| self.int(a))?, deep(|| self.int(b))?);
                self.code.arithmetic(op, a, b)
            }
        };
        self.evaluated.ints.insert(id, (value.clone(), self.code.scope()));
        Ok(value)
    }

    pub(super) fn read_int(&mut self, place: &Place) -> Lowered<Linear> {
        if self.tree[place.variable].is_scalar_integer() {
            return Ok(self.integer(place.variable));
        }
        let from = self.pointer(place)?;
        Ok(self.load(&from).into())
    }

    pub(super) fn set_int(&mut self, place: &Place, value: Linear) -> Lowered {
        if self.tree[place.variable].is_scalar_integer() {
            self.set_integer(place.variable, value);
        } else {
            let (to, value) = (self.pointer(place)?, self.code.materialise(&value));
            self.store(&to, value, false);
        }
        Ok(())
    }

    /// The value of a scalar integer, or the address in a reference parameter.
    pub(super) fn integer(&mut self, variable: VariableId) -> Linear {
        if let Some(value) = self.integers.get(&variable) {
            return value.clone();
        }
        let load = Op::Z(ZOp::Load, Offset::within(AreaId(variable.0), 0));
        let value = Linear::from(self.code.value(Class::Z, load, []));
        // What is loaded under a condition is not there afterwards.
        if self.code.scope() == self.steady {
            self.integers.insert(variable, value.clone());
        }
        value
    }

    pub(super) fn set_integer(&mut self, variable: VariableId, value: Linear) {
        if !self.deferring {
            self.store_integer(variable, &value);
        }
        self.integers.insert(variable, value);
    }

    pub(super) fn store_integer(&mut self, variable: VariableId, value: &Linear) {
        let value = self.code.materialise(value);
        self.store(&Pointer::to(AreaId(variable.0), false), value, false);
    }

    pub(super) fn forget_integers(&mut self) {
        self.integers.retain(|variable, _| self.pinned.contains(variable));
    }

    /// Lowers a body that runs under a condition of its own.
    pub(super) fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        self.code.open_scope();
        let outer = std::mem::replace(&mut self.steady, self.code.scope());
        let result = lower(self);
        self.steady = outer;
        self.code.close_scope();
        result
    }

    /// Lowers a loop, with its integers in registers if it allows that.
    pub(super) fn deferred(
        &mut self,
        summary: &Summary,
        lower: impl FnOnce(&mut Self) -> Lowered,
    ) -> Lowered {
        if self.deferring || summary.opaque {
            return lower(self);
        }
        for &variable in &summary.integers {
            if !self.bound.contains_key(&variable) {
                self.integer(variable);
            }
        }
        self.deferring = true;
        lower(self)?;
        self.deferring = false;
        for &variable in &summary.assigned {
            let value = self.integer(variable);
            self.store_integer(variable, &value);
        }
        Ok(())
    }

    /// Gives each variable that a statement may set a register to carry it past the statement's
    /// branches, holding its present value.
    pub(super) fn carriers(&mut self, summary: &Summary) -> Vec<(VariableId, Reg)> {
        let assigned = summary.assigned.iter().filter(|_| self.deferring);
        let assigned: Vec<_> = assigned.copied().collect();
        let carriers: Vec<_> =
            assigned.into_iter().map(|variable| (variable, self.code.register(Class::Z))).collect();
        self.fill(&carriers);
        carriers
    }

    /// Puts each variable's present value in its carrier.
    pub(super) fn fill(&mut self, carriers: &[(VariableId, Reg)]) {
        for &(variable, carrier) in carriers {
            let value = self.integer(variable);
            self.code.assign(self.code.block(), carrier, &value);
        }
    }
}
