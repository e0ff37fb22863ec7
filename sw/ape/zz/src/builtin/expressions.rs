//! Arithmetic, comparisons, joining and lists.

use std::cmp::Ordering;
use std::mem::take;
use std::rc::Rc;

use super::{give, list_of, mismatch};
use crate::engine::checked_list;
use crate::lexer::is_word;
use crate::{Engine, Error, List, Result, Span, Token, Value};

#[derive(Clone, Copy)]
pub(super) enum Number {
    Int(i64),
    Float(f64),
}

impl Number {
    pub fn float(self) -> f64 {
        match self {
            Self::Int(number) => number as f64,
            Self::Float(number) => number,
        }
    }
}

impl Engine<'_> {
    pub(super) fn number(&self, token: &Token) -> Result<Number> {
        match self.host.number(&token.value).as_ref().unwrap_or(&token.value) {
            Value::Int(number) => Ok(Number::Int(*number)),
            Value::Float(number) => Ok(Number::Float(*number)),
            _ => Err(mismatch(token, "a number")),
        }
    }

    /// The value as `/print` shows it.
    pub(super) fn show(&mut self, token: &Token) -> Result<String> {
        if let Value::List(list) = &token.value {
            self.budget.spend(list.weight, token.span)?;
        }
        let text = match &token.value {
            value @ Value::Host(_) => match (self.host.number(value), self.host.tag(value)) {
                (Some(number), _) => number.to_string(),
                (None, Some(tag)) => format!("<{tag}>"),
                (None, None) => value.to_string(),
            },
            value => value.to_string(),
        };
        self.budget.spend(text.len(), token.span)?;
        Ok(text)
    }
}

pub(super) fn pass(_: &mut Engine, arguments: &mut [Token], _: Span) -> Result<Token> {
    Ok(arguments.first_mut().map(take).unwrap_or_default())
}

pub(super) fn list(engine: &mut Engine, arguments: &mut [Token], span: Span) -> Result<Token> {
    let list = List::new(arguments.iter_mut().map(take), engine.variables.home());
    give(checked_list(Rc::new(list), span)?)
}

pub(super) fn append(_: &mut Engine, arguments: &mut [Token], span: Span) -> Result<Token> {
    let mut list = list_of(&take(&mut arguments[0]))?.clone();
    Rc::make_mut(&mut list).extend([take(&mut arguments[1])]);
    give(checked_list(list, span)?)
}

pub(super) fn join(engine: &mut Engine, arguments: &mut [Token], span: Span) -> Result<Token> {
    let lists = arguments.iter().filter_map(|token| list_of(token).ok());
    if let Some(home) = lists.map(|list| list.home).next() {
        let mut joined = List::new([], home);
        for token in arguments.iter() {
            let part = list_of(token).map_or(std::slice::from_ref(token), |list| list.tokens());
            engine.budget.spend(part.len() / 4, span)?;
            joined.extend(part.iter().cloned());
        }
        if joined.tokens().len() > crate::limits::LIST_TOKENS {
            let limit = crate::limits::LIST_TOKENS;
            let message = format!("this list is longer than the limit of {limit} tokens");
            return Err(Error::new(span, message, "look for a Zz loop that never ends"));
        }
        return give(Value::List(Rc::new(joined)));
    }
    let text = engine.show(&arguments[0])? + &engine.show(&arguments[1])?;
    give(match arguments[0].value {
        Value::Name(_) if is_word(&text) && engine.host.folds_case() => {
            Value::Name(text.to_lowercase().as_str().into())
        }
        Value::Name(_) if is_word(&text) => Value::Name(text.as_str().into()),
        _ => Value::Text(Rc::new(text)),
    })
}

pub(super) fn length(_: &mut Engine, arguments: &mut [Token], _: Span) -> Result<Token> {
    give(Value::Int(list_of(&arguments[0])?.length() as i64))
}

pub(super) fn element(engine: &mut Engine, arguments: &mut [Token], span: Span) -> Result<Token> {
    let list = list_of(&arguments[0])?;
    let Number::Int(number) = engine.number(&arguments[1])? else {
        return Err(mismatch(&arguments[1], "an integer"));
    };
    let index = usize::try_from(number).ok().and_then(|number| number.checked_sub(1));
    let element = index.and_then(|index| list.element(index)).ok_or_else(|| {
        let message = format!("a list of {} has no element {number}", list.length());
        Error::new(span, message, "elements are counted from 1")
    })?;
    Ok(Token { variable: None, ..engine.variables.resolve_element(element) })
}

pub(super) fn arithmetic(
    engine: &mut Engine,
    arguments: &mut [Token],
    span: Span,
) -> Result<Token> {
    let (a, b) = (engine.number(&arguments[0])?, engine.number(&arguments[2])?);
    let operator = arguments[1].text();
    if operator == "/" && b.float() == 0.0 {
        return Err(Error::new(span, "division by zero", "test the divisor with `/if` first"));
    }
    if let (Number::Int(a), Number::Int(b)) = (a, b) {
        let result = match operator {
            "+" => a.checked_add(b),
            "-" => a.checked_sub(b),
            "*" => a.checked_mul(b),
            _ => a.checked_div(b),
        };
        let overflow = || Error::new(span, "this overflows Zz's 64-bit integers", "use floats");
        return give(Value::Int(result.ok_or_else(overflow)?));
    }
    let (a, b) = (a.float(), b.float());
    give(Value::Float(match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        _ => a / b,
    }))
}

pub(super) fn compare(engine: &mut Engine, arguments: &mut [Token], _: Span) -> Result<Token> {
    let (left, right) = (&arguments[0], &arguments[2]);
    let operator = arguments[1].text();
    let is = |wanted: fn(&Value) -> bool| [left, right].map(|token| wanted(&token.value));
    let by_spelling = is(|value| matches!(value, Value::Host(_))) == [false; 2]
        && (matches!(operator, "==" | "!=")
            || is(|value| matches!(value, Value::Text(_))) == [true; 2]);
    let order = match (engine.number(left), engine.number(right)) {
        (Ok(Number::Int(a)), Ok(Number::Int(b))) => Some(a.cmp(&b)),
        (Ok(a), Ok(b)) => a.float().partial_cmp(&b.float()),
        _ if by_spelling => Some(engine.show(left)?.cmp(&engine.show(right)?)),
        (Err(error), _) | (_, Err(error)) => return Err(error),
    };
    let holds = match operator {
        "!=" => order != Some(Ordering::Equal),
        "==" => order.is_some_and(Ordering::is_eq),
        "<" => order.is_some_and(Ordering::is_lt),
        "<=" => order.is_some_and(Ordering::is_le),
        ">" => order.is_some_and(Ordering::is_gt),
        _ => order.is_some_and(Ordering::is_ge),
    };
    give(Value::Int(holds.into()))
}
