//! Variables with no name: `temporary`, which holds what a Zz rule computes, and `fetch`.

use troop_zz::{Call, Error, Result, Token, Value};

use super::kernel::Kernel;
use super::names::Meaning;
use super::operand::{Operand, Stored};
use crate::tree::{Action, Scope, Subscript};

impl Kernel {
    /// A new variable of the type that `model` names or has.
    pub fn temporary(&mut self, call: &Call, model: &Token) -> Result<Operand> {
        let meaning = match &model.value {
            Value::Name(name) => self.names.find(name).map(|entry| entry.meaning.clone()),
            _ => None,
        };
        let ty = match meaning {
            Some(Meaning::Type(ty)) => ty,
            _ => match self.operand(model)? {
                Operand::Stored(stored) => stored.ty,
                Operand::Number(number) => self.names.scalar(number.element()).clone(),
                other => return Err(other.mismatch(model.span, "a type or a value", "")),
            },
        };
        let at = self.locate(call, call.span);
        Ok(Operand::Stored(self.allocate("temporary", ty, Scope::Hidden, at)))
    }

    /// What `source` is on a neighbour. Every node copies it, and then reads its neighbour's copy.
    pub fn fetch(&mut self, call: &Call, source: &Token, direction: &Token) -> Result<Operand> {
        let source = match self.operand(source)? {
            Operand::Stored(stored) if stored.ty.words[1] == 0 => stored,
            _ => {
                let message = "only what lies in the nodes' memory can be fetched";
                return Err(Error::new(source.span, message, "assign it to a real variable first"));
            }
        };
        let (value, at) = (self.integer(direction)?, self.locate(call, call.span));
        let mut copy = self.allocate("fetch", source.ty.clone(), Scope::Hidden, at);
        let (to, from) = (copy.places[0].clone(), source.places[0].clone());
        self.fetched.insert(to.variable);
        self.emit(call, Action::Copy { to, from, words: source.ty.words[0], everywhere: true })?;
        copy.places[0].subscripts.push(Subscript { value, extent: 1, stride: 0, at });
        Ok(Operand::Stored(Stored { conjugate: source.conjugate, ..copy }))
    }
}
