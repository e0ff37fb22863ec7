//! The statements that speak to the host: `write`, `assert`, `pause` and `trap`.

use troop_spec::isa::Flags;
use troop_zz::{Call, Error, Result, Token, Value};

use super::kernel::{Kernel, items, text};
use super::operand::{Condition, Number, Operand};
use crate::tree::{Action, Element, Printed, Scope, Test};

const EXCEPTIONS: [(&str, Flags); 5] = [
    ("invalid", Flags::INVALID),
    ("division", Flags::DIVIDE_BY_ZERO),
    ("overflow", Flags::OVERFLOW),
    ("underflow", Flags::UNDERFLOW),
    ("inexact", Flags::INEXACT),
];

impl Kernel {
    pub fn write(&mut self, call: &Call) -> Result<()> {
        let mut printed = Vec::new();
        for item in items(&call.arguments[0]) {
            printed.extend(self.printed(call, item)?);
        }
        self.emit(call, Action::Write(printed))
    }

    fn printed(&mut self, call: &Call, item: &Token) -> Result<Vec<Printed>> {
        if let Value::Text(text) = &item.value {
            return Ok(vec![Printed::Text(text.to_string())]);
        }
        let mut stored = match self.operand(item)? {
            Operand::Stored(stored) if stored.ty.scalar().is_none() => stored,
            _ => {
                return Ok(vec![match self.numeric(item)? {
                    Number::Int(id) => Printed::Int(id),
                    Number::Real(id) => Printed::Reals(Element::Real, vec![], vec![id]),
                    Number::Complex(re, im) => {
                        Printed::Reals(Element::Complex, vec![], vec![re, im])
                    }
                }]);
            }
        };
        if stored.conjugate {
            let at = self.locate(call, call.span);
            let copy = self.allocate("conjugate", stored.ty.clone(), Scope::Hidden, at);
            let statements = self.assignment(&copy, &Operand::Stored(stored), item.span, at)?;
            self.block_mut().body.extend(statements);
            stored = copy;
        }
        let parts = stored.ty.layouts().into_iter().zip(stored.places);
        Ok(parts.map(|((element, shape), place)| Printed::Stored(element, shape, place)).collect())
    }

    pub fn assert(&mut self, call: &Call) -> Result<()> {
        let test = match self.condition(&call.arguments[0])? {
            Condition::Test(test) => test,
            Condition::Local(local) => self.build.test(Test::All(local)),
        };
        let message = match text(&call.arguments[1]) {
            "" => call.text(call.arguments[0].span),
            message => message,
        };
        match self.build.test_value(test) {
            Some(true) => Ok(()),
            Some(false) if self.block().runs == Some(true) => Err(Error::new(
                call.arguments[0].span,
                format!("assertion failed: {message}"),
                format!("it is false for these constants, on the mesh {}", self.build.tree.mesh),
            )),
            _ => self.emit(call, Action::Assert(test, message.into())),
        }
    }

    pub fn pause(&mut self, call: &Call) -> Result<()> {
        self.emit(call, Action::Pause)
    }

    pub fn trap(&mut self, call: &Call) -> Result<()> {
        let mut flags = Flags::NONE;
        for word in items(&call.arguments[0]) {
            let is_named = |name| matches!(items(word), [only] if text(only) == name);
            let (_, flag) =
                EXCEPTIONS.iter().find(|(name, _)| is_named(*name)).ok_or_else(|| {
                    let hint =
                        format!("the exceptions: {}", EXCEPTIONS.map(|(name, _)| name).join(", "));
                    Error::new(word.span, "there is no such exception", hint)
                })?;
            flags = flags | *flag;
        }
        self.emit(call, Action::TrapOn(flags))
    }
}
