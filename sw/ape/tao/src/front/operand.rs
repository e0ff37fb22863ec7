//! What an expression stands for, and the checks that it is of the kind wanted.

use std::rc::Rc;

use troop_zz::{Call, Error, Name, Result, Span, Token, Value};

use super::EXPRESSION_DEPTH;
use super::kernel::Kernel;
use super::lattice::Crossing;
use super::names::{Meaning, is_keyword, suggestion};
use super::types::{Form, Type, phrase};
use crate::tree::{Element, Int, IntId, LocalId, Place, RealId, TestId, Unary};

#[derive(Clone)]
pub enum Operand {
    Number(Number),
    Condition(Condition),
    Stored(Stored),
}

#[derive(Clone, Copy)]
pub enum Number {
    Int(IntId),
    Real(RealId),
    Complex(RealId, RealId),
}

#[derive(Clone, Copy)]
pub enum Condition {
    Test(TestId),
    Local(LocalId),
}

/// A variable, or a part of one.
#[derive(Clone)]
pub struct Stored {
    pub ty: Rc<Type>,
    /// Its first word for each of [`Type::layouts`].
    pub places: Vec<Place>,
    /// Whether its complex numbers read as their conjugates. It then cannot be assigned.
    pub conjugate: bool,
    /// What a field's edges do to it as it is read. It then cannot be assigned either.
    pub crossing: Option<Crossing>,
}

impl Stored {
    /// Whether it reads as it lies in memory.
    pub fn is_plain(&self) -> bool {
        !self.conjugate && self.crossing.is_none()
    }
}

/// An operand as Zz carries it from rule to rule.
pub struct Term {
    operand: Operand,
    depth: u32,
    /// A division within it by an extent of the mesh that left a remainder.
    pub uneven: Option<Error>,
}

impl From<Number> for Operand {
    fn from(number: Number) -> Self {
        Self::Number(number)
    }
}

impl Operand {
    pub fn phrase(&self) -> String {
        match self {
            Self::Number(Number::Int(_)) => phrase(Element::Integer).into(),
            Self::Number(Number::Real(_)) => phrase(Element::Real).into(),
            Self::Number(Number::Complex(..)) => phrase(Element::Complex).into(),
            Self::Condition(_) => "a condition".into(),
            Self::Stored(stored) => stored.ty.phrase(),
        }
    }

    /// The error for this operand where `wanted` belongs.
    pub fn mismatch(&self, span: Span, wanted: &str, hint: &str) -> Error {
        let hint = match self {
            Self::Stored(stored) if stored.ty.is_field() => {
                let hint = "take its element in a sweep, as in `forall s; … u[s] …; endforall`";
                return Error::new(span, format!("expected {wanted}, found a whole field"), hint);
            }
            Self::Stored(stored) => match stored.ty.form {
                Form::Scalar(_) => hint,
                Form::Array(_) => "take one element at a time, as in `v[i]`",
                Form::Matrix(_) => "take one element at a time, as in `m.[i, j]`",
                Form::Record(_) => "take one field at a time, as in `r.field`",
            },
            Self::Condition(_) => "a condition has no value; test it with `if` or `where`",
            Self::Number(_) => hint,
        };
        Error::new(span, format!("expected {wanted}, found {}", self.phrase()), hint)
    }
}

pub fn term_of(value: &Value) -> Option<&Term> {
    match value {
        Value::Host(host) => host.downcast_ref(),
        _ => None,
    }
}

impl Kernel {
    /// The result of a call, with what it inherits from the call's arguments.
    pub fn term(&self, operand: Operand, call: &Call) -> Result<Term> {
        let listed = call.arguments.iter().flat_map(Token::items);
        let mut term = Term { operand, depth: 1, uneven: self.uneven_division(call) };
        for part in call.arguments.iter().chain(listed).filter_map(|token| term_of(&token.value)) {
            term.depth = term.depth.max(part.depth + 1);
            term.uneven = part.uneven.clone().or(term.uneven);
        }
        if term.depth > EXPRESSION_DEPTH {
            let message =
                format!("this chains more operations than the limit of {EXPRESSION_DEPTH}");
            return Err(Error::new(call.span, message, "split it into several statements"));
        }
        Ok(term)
    }

    /// An integer too large for 32 bits is left as it is, since a minus sign may yet save it.
    pub fn literal(&mut self, call: &Call) -> Result<Value> {
        let token = &call.arguments[0];
        let operand = match token.value {
            Value::Int(number) if i32::try_from(number).is_err() => return Ok(token.value.clone()),
            Value::Float(wide) => {
                // From the digits where there are any: rounding twice can miss the nearest real.
                let digits = Some(call.text(token.span)).filter(|text| text.parse() == Ok(wide));
                let narrow = digits.and_then(|digits| digits.parse().ok()).unwrap_or(wide as f32);
                if narrow == 0.0 && wide != 0.0 {
                    let hint = format!("the smallest is {:e}", f32::from_bits(1));
                    return Err(Error::new(
                        token.span,
                        "this number is too small for a real",
                        hint,
                    ));
                }
                self.finite(narrow, wide, token.span)?
            }
            _ => self.operand(token)?,
        };
        Ok(Value::Host(Rc::new(self.term(operand, call)?)))
    }

    fn finite(&mut self, value: f32, full: f64, span: Span) -> Result<Operand> {
        if !value.is_finite() {
            let hint = format!("the largest is {:e}", f32::MAX);
            return Err(Error::new(span, "this number is too large for a real", hint));
        }
        Ok(Number::Real(self.build.constant(value, full)).into())
    }

    pub fn sized(&mut self, number: i64, span: Span) -> Result<Operand> {
        let number = i32::try_from(number).map_err(|_| {
            let message = format!("{number} does not fit in an integer's 32 bits");
            Error::new(span, message, format!("for a real, write `{number}.0`"))
        })?;
        Ok(Number::Int(self.build.integer(number)).into())
    }

    pub fn operand(&mut self, token: &Token) -> Result<Operand> {
        let whole = self.whole_operand(token)?;
        self.at_site(whole, token.span)
    }

    /// Likewise, but a field is never its element at a site.
    pub fn whole_operand(&mut self, token: &Token) -> Result<Operand> {
        match &token.value {
            Value::Name(name) => self.named(name, token.span),
            Value::Int(number) => self.sized(*number, token.span),
            Value::Float(number) => self.finite(*number as f32, *number, token.span),
            value => term_of(value).map(|term| term.operand.clone()).ok_or_else(|| {
                let message = format!("expected an expression, found {}", value.kind());
                Error::new(token.span, message, "a rule for an expression must `/return` one")
            }),
        }
    }

    pub fn named(&self, name: &Name, span: Span) -> Result<Operand> {
        self.names.note_read(name);
        let (what, hint) = match self.names.find(name).map(|entry| &entry.meaning) {
            Some(Meaning::Value(operand)) => return Ok(operand.clone()),
            _ if is_keyword(name) => ("a keyword, not a value", "choose another name".into()),
            Some(Meaning::Type(_)) => ("a type, not a value", format!("declare one: `{name} v`")),
            Some(Meaning::Subroutine(_)) => {
                ("a subroutine, not a value", format!("run it with `call {name}(…)`"))
            }
            None if super::functions::is_function(name) => {
                ("a function, not a value", format!("write `{name}(…)`"))
            }
            None if self.lattice.is_part_of_site(name) => {
                ("part of a site, not a value", self.lattice.site_hint())
            }
            None => {
                let known = self.names.all(|meaning| matches!(meaning, Meaning::Value(_)));
                let declare = || format!("declare it before this line, as in `real {name}`");
                ("not declared", suggestion(name, known).unwrap_or_else(declare))
            }
        };
        Err(Error::new(span, format!("`{name}` is {what}"), hint))
    }

    /// The value of a scalar.
    pub fn load(&mut self, operand: &Operand) -> Option<Number> {
        let stored = match operand {
            Operand::Number(number) => return Some(*number),
            Operand::Condition(_) => return None,
            Operand::Stored(stored) => stored,
        };
        let (element, place) = (stored.ty.scalar()?, stored.places[0].clone());
        if element == Element::Integer {
            return Some(Number::Int(self.build.int(Int::Read(place))));
        }
        let mut part = |offset| {
            let read = self.build.read(Place { offset: place.offset + offset, ..place.clone() });
            self.build.across(stored.crossing, read)
        };
        if !element.is_complex() {
            return Some(Number::Real(part(0)));
        }
        let [re, im] = [0, element.part_words()].map(part);
        let im = if stored.conjugate { self.build.unary(Unary::Negate, im) } else { im };
        Some(Number::Complex(re, im))
    }

    pub fn numeric(&mut self, token: &Token) -> Result<Number> {
        let operand = self.operand(token)?;
        self.load(&operand).ok_or_else(|| operand.mismatch(token.span, "a number", ""))
    }

    pub fn integer(&mut self, token: &Token) -> Result<IntId> {
        let operand = self.operand(token)?;
        match self.load(&operand) {
            Some(Number::Int(id)) => Ok(id),
            _ => Err(operand.mismatch(token.span, "an integer", &self.settings.why_not_integer())),
        }
    }

    pub fn real(&mut self, token: &Token) -> Result<RealId> {
        let operand = self.operand(token)?;
        match self.load(&operand).map(|number| self.build.parts(number)) {
            Some((id, None)) => Ok(id),
            _ => {
                Err(operand.mismatch(token.span, "a real", "take a part of it with `.re` or `.im`"))
            }
        }
    }

    pub fn condition(&mut self, token: &Token) -> Result<Condition> {
        match self.operand(token)? {
            Operand::Condition(condition) => Ok(condition),
            other => Err(other.mismatch(token.span, "a condition", "compare it, as in `i != 0`")),
        }
    }

    /// A condition on which the Z-CPU can branch.
    pub fn test(&mut self, token: &Token) -> Result<TestId> {
        match self.condition(token)? {
            Condition::Test(test) => Ok(test),
            Condition::Local(_) => Err(Error::new(
                token.span,
                "this condition is local: a comparison of reals can differ from node to node",
                "put it in `any(…)`, `all(…)` or `none(…)`, or choose nodes with `where`",
            )),
        }
    }

    /// The operand that a value is or names.
    pub fn peek<'a>(&'a self, value: &'a Value) -> Option<&'a Operand> {
        let Value::Name(name) = value else { return term_of(value).map(|term| &term.operand) };
        match &self.names.find(name)?.meaning {
            Meaning::Value(operand) => Some(operand),
            _ => None,
        }
    }

    pub fn tag_of(&self, value: &Value) -> Option<Name> {
        Some(match (self.peek(value), value) {
            (Some(Operand::Number(number)), _) => {
                self.names.scalar(self.build.element(*number)).name.clone()
            }
            (Some(Operand::Stored(stored)), _) => self.type_at_site(&stored.ty).name.clone(),
            (Some(Operand::Condition(_)), _) => "condition".into(),
            (None, Value::Name(name)) if !is_keyword(name) => {
                match self.names.find(name)?.meaning {
                    Meaning::Type(_) => "tao_type".into(),
                    _ => "subroutine".into(),
                }
            }
            (None, _) => return None,
        })
    }
}
