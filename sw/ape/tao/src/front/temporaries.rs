//! Variables with no name: `temporary`, which holds what a Zz rule computes, and `fetch`.

use std::rc::Rc;

use troop_zz::{Call, Error, Result, Span, Token};

use super::kernel::Kernel;
use super::operand::{Operand, Stored};
use super::types::Type;
use crate::tree::{Action, Element, IntId, Location, Scope, Statement, Subscript};

impl Kernel {
    /// The type that `model` names or has.
    pub fn type_of(&mut self, model: &Token) -> Result<Rc<Type>> {
        if let Ok(ty) = self.named_type(model) {
            return Ok(ty);
        }
        match self.whole_operand(model)? {
            Operand::Stored(stored) => Ok(self.type_at_site(&stored.ty).clone()),
            Operand::Number(number) => Ok(self.names.scalar(self.build.element(number)).clone()),
            other => Err(other.mismatch(model.span, "a type or a value", "")),
        }
    }

    /// A new variable of the first model's type, which is made double if any model's is.
    pub fn temporary(&mut self, call: &Call, models: &[Token]) -> Result<Operand> {
        let types = models.iter().map(|it| self.type_of(it)).collect::<Result<Vec<_>>>()?;
        let ty = self.with_precision(&types[0], types.iter().any(|it| it.is_double));
        let at = self.locate(call, call.span);
        let stored = self.allocate("temporary", ty, Scope::Hidden, at);
        self.build.tree.variables[stored.places[0].variable.0 as usize].loose = call.in_library();
        Ok(Operand::Stored(stored))
    }

    /// What `source` is on a neighbour. Every node copies it, and then reads its neighbour's copy.
    pub fn fetch(&mut self, call: &Call, source: &Token, direction: &Token) -> Result<Operand> {
        let source = self.fetchable(source)?;
        let (direction, at) = (self.integer(direction)?, self.locate(call, call.span));
        let (copy, action) = self.copy_everywhere(&source, at);
        self.emit(call, action)?;
        Ok(Operand::Stored(towards(copy, direction, at)))
    }

    /// What the first argument is on the node that lies a number of hops in a direction.
    pub fn relay(&mut self, call: &Call) -> Result<Operand> {
        let (source, at) = (self.fetchable(&call.arguments[0])?, self.locate(call, call.span));
        let (direction, last) =
            (self.integer(&call.arguments[1])?, self.integer(&call.arguments[2])?);
        let (held, start) = self.copy_everywhere(&source, at);
        let (passed, pass) = self.copy_everywhere(&towards(held.clone(), direction, at), at);
        let body = [pass, copy(&held, &passed)].map(|action| Statement { action, at }).into();
        let (counter, one) = (self.hidden("hop", Element::Integer, at), self.build.integer(1));
        self.emit(call, start)?;
        self.emit(call, Action::Do { counter, bounds: [one, last, one], body })?;
        Ok(Operand::Stored(held))
    }

    fn fetchable(&mut self, source: &Token) -> Result<Stored> {
        match self.operand(source)? {
            Operand::Stored(Stored { crossing: Some(_), .. }) => {
                let message = "an element that may lie beyond an edge cannot be fetched";
                Err(Error::new(source.span, message, "shift its site further instead"))
            }
            Operand::Stored(stored) if stored.ty.words[1] == 0 => Ok(stored),
            _ => {
                let message = "only what lies in the nodes' memory can be fetched";
                Err(Error::new(source.span, message, "assign it to a real variable first"))
            }
        }
    }

    /// A copy that cannot be assigned, and the action that makes it.
    fn copy_everywhere(&mut self, source: &Stored, at: Location) -> (Stored, Action) {
        let made = self.allocate("fetch", source.ty.clone(), Scope::Hidden, at);
        self.fetched.insert(made.places[0].variable);
        let action = copy(&made, source);
        (Stored { conjugate: source.conjugate, ..made }, action)
    }

    /// Refuses to change a copy in the place of what it was fetched from.
    pub fn check_not_fetched(&self, target: &Stored, span: Span) -> Result<()> {
        if self.fetched.contains(&target.places[0].variable) {
            let message = "this is fetched from another node, and cannot be assigned";
            return Err(Error::new(span, message, "a store reaches one neighbour at most"));
        }
        Ok(())
    }
}

fn copy(to: &Stored, from: &Stored) -> Action {
    let words = from.ty.words[0];
    Action::Copy { to: to.places[0].clone(), from: from.places[0].clone(), words, everywhere: true }
}

/// The same variable on a neighbour.
fn towards(mut stored: Stored, value: IntId, at: Location) -> Stored {
    stored.places[0].subscripts.push(Subscript { value, extent: 1, stride: 0, at });
    stored
}
