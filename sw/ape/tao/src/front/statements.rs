//! The statements that speak to the host: `write`, `assert`, `pause`, `trap` and the other services.

use troop_spec::isa::Flags;
use troop_zz::{Call, Error, Result, Token, Value};

use super::kernel::Kernel;
use super::operand::{Condition, Number, Operand};
use super::types::Form;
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
        let line = self.line(call, &call.arguments[0])?;
        self.emit(call, Action::Write(line))
    }

    fn line(&mut self, call: &Call, list: &Token) -> Result<Vec<Printed>> {
        let mut printed = Vec::new();
        for item in list.items() {
            printed.extend(self.printed(call, item)?);
        }
        Ok(printed)
    }

    fn printed(&mut self, call: &Call, item: &Token) -> Result<Vec<Printed>> {
        if let Value::Text(text) = &item.value {
            return Ok(vec![Printed::Text(text.to_string())]);
        }
        let mut stored = match self.operand(item)? {
            Operand::Stored(stored) if stored.ty.scalar().is_none() => stored,
            _ => {
                let number = self.numeric(item)?;
                let element = self.build.element(number);
                return Ok(vec![match number {
                    Number::Int(id) => Printed::Int(id),
                    Number::Real(id) => Printed::Reals(element, vec![id]),
                    Number::Complex(re, im) => Printed::Reals(element, vec![re, im]),
                }]);
            }
        };
        self.lattice.shows_mesh |= matches!(&stored.ty.form, Form::Array(grid) if grid.is_field);
        if !stored.is_plain() {
            let at = self.locate(call, call.span);
            let copy = self.allocate("written", stored.ty.clone(), Scope::Hidden, at);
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
        let message = match call.arguments[1].text() {
            "" => call.text(call.arguments[0].span),
            message => message,
        };
        let mesh = self.build.tree.options.mesh;
        match self.build.test_value(test) {
            Some(true) => Ok(()),
            Some(false) if self.block().runs == Some(true) => Err(Error::new(
                call.arguments[0].span,
                format!("assertion failed: {message}"),
                format!("it is false for these constants, on the mesh {mesh}"),
            )),
            _ => self.emit(call, Action::Assert(test, message.into())),
        }
    }

    pub fn trap(&mut self, call: &Call) -> Result<()> {
        let mut flags = Flags::NONE;
        for word in call.arguments[0].items() {
            let is_named = |name| matches!(word.items(), [only] if only.text() == name);
            let (_, flag) =
                EXCEPTIONS.iter().find(|(name, _)| is_named(*name)).ok_or_else(|| {
                    let hint =
                        format!("the exceptions: {}", EXCEPTIONS.map(|(name, _)| name).join(", "));
                    Error::new(word.span, "there is no such exception", hint)
                })?;
            flags = flags | *flag;
        }
        let word = Some(&call.arguments[1]).filter(|word| matches!(word.value, Value::Name(_)));
        let handler = word.map(|word| self.stub(call, word, &[])).transpose()?;
        self.emit(call, Action::TrapOn(flags, handler))
    }

    pub fn timer(&mut self, call: &Call) -> Result<()> {
        let target = &call.arguments[0];
        let is_fit = |element| matches!(element, Some(Element::Integer | Element::Real));
        let mut stored = match self.operand(target)? {
            Operand::Stored(it) if is_fit(it.ty.scalar()) => it,
            _ => {
                let hint = "an integer takes the cycles, and a real the seconds";
                return Err(Error::new(target.span, "`timer` needs a variable to set", hint));
            }
        };
        self.check_not_fetched(&stored, target.span)?;
        self.uncross(&mut stored, target.span)?.map(|check| self.emit(call, check)).transpose()?;
        self.changed.insert(stored.places[0].variable);
        self.emit(call, Action::Timer(stored.places[0].clone()))?;
        let at = self.locate(call, call.span);
        let back = self.store_site(&stored, at);
        self.block_mut().body.extend(back);
        Ok(())
    }

    pub fn seed(&mut self, call: &Call) -> Result<()> {
        let seed = self.integer(&call.arguments[0])?;
        self.emit(call, Action::Seed(seed))
    }

    /// `load` and `save`.
    pub fn file(&mut self, call: &Call) -> Result<()> {
        let (save, word) = (call.arguments[0].text() == "save", &call.arguments[1]);
        let is_own = |scope| matches!(scope, Scope::Global | Scope::Hidden);
        let variable = match self.operand(word)? {
            Operand::Stored(it) if is_own(self.build.tree[it.places[0].variable].scope) => {
                it.places[0].clone()
            }
            _ => {
                let message = "a file holds a whole variable of this module";
                return Err(Error::new(word.span, message, "copy this to one, or from one"));
            }
        };
        let name = self.line(call, &call.arguments[2])?;
        if !name.iter().all(|it| matches!(it, Printed::Text(_) | Printed::Int(_))) {
            let (span, hint) = (call.arguments[2].span, r#"as in `"u", step, ".npy"`"#);
            return Err(Error::new(span, "a file's name is made of strings and integers", hint));
        }
        self.emit(call, Action::File { save, variable, name })
    }
}
