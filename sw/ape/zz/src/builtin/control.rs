//! Conditions and loops. Their blocks run among the variables of the statement itself.

use super::expressions::Number;
use super::{done, give, list_of, name_of};
use crate::{Engine, Error, Name, Result, Span, Token, Value};

/// Steps charged for a turn of a loop, so that an empty one ends too.
const TURN: usize = 10;

impl Engine<'_> {
    fn is_true(&self, token: &Token) -> Result<bool> {
        Ok(self.number(token)?.float() != 0.0)
    }

    /// Evaluates a condition that was kept as text.
    fn test(&mut self, condition: &Token) -> Result<bool> {
        let tokens = list_of(condition)?.tokens();
        if tokens.is_empty() {
            return Ok(false);
        }
        let goal = self.grammar.syntagma(&"zz_or".into());
        let reading = self.parse(tokens, goal)?;
        let value = self.evaluate(tokens, reading)?;
        self.is_true(&value)
    }

    /// Runs a loop's body once. False if it returned.
    fn turn(&mut self, body: &Token, span: Span) -> Result<bool> {
        self.budget.spend(TURN, span)?;
        self.run(list_of(body)?.tokens())?;
        Ok(self.returned.is_none())
    }

    /// Runs a loop's body with `name` set to each value. `name` is restored even after an error,
    /// since a debugger reads on.
    fn turns(
        &mut self,
        name: &Name,
        values: impl Iterator<Item = Token>,
        body: &Token,
        span: Span,
    ) -> Result<Token> {
        let (before, mut outcome) = (self.variables.local(name), Ok(true));
        for value in values {
            self.variables.set_local(name.clone(), self.variables.resolve_element(value));
            outcome = self.turn(body, span);
            if !matches!(outcome, Ok(true)) {
                break;
            }
        }
        self.variables.restore(name, before);
        outcome.and_then(|_| done())
    }
}

fn truth(holds: bool) -> Result<Token> {
    give(Value::Int(holds.into()))
}

pub(super) fn not(engine: &mut Engine, arguments: &mut [Token], _: Span) -> Result<Token> {
    truth(!engine.is_true(&arguments[0])?)
}

pub(super) fn and(engine: &mut Engine, arguments: &mut [Token], _: Span) -> Result<Token> {
    truth(engine.is_true(&arguments[0])? && engine.test(&arguments[1])?)
}

pub(super) fn or(engine: &mut Engine, arguments: &mut [Token], _: Span) -> Result<Token> {
    truth(engine.is_true(&arguments[0])? || engine.test(&arguments[1])?)
}

pub(super) fn if_else(engine: &mut Engine, arguments: &mut [Token], _: Span) -> Result<Token> {
    let branch = if engine.is_true(&arguments[0])? { 1 } else { 2 };
    if let Some(block) = arguments.get(branch) {
        engine.run(list_of(block)?.tokens())?;
    }
    done()
}

pub(super) fn for_range(engine: &mut Engine, arguments: &mut [Token], span: Span) -> Result<Token> {
    let name = name_of(&arguments[0])?;
    let [first, last, step] = [1, 2, 3].map(|at| engine.number(&arguments[at]));
    let (first, last, step) = (first?, last?, step?);
    if step.float() == 0.0 {
        return Err(Error::new(arguments[3].span, "the step is zero", "the loop would never end"));
    }
    let values = (0_i64..).map_while(|count| {
        let now = match (first, step) {
            (Number::Int(first), Number::Int(step)) => {
                Number::Int(count.checked_mul(step)?.checked_add(first)?)
            }
            _ => Number::Float(first.float() + count as f64 * step.float()),
        };
        let value = match now {
            _ if (now.float() - last.float()) * step.float() > 0.0 => return None,
            Number::Int(now) => Value::Int(now),
            Number::Float(now) => Value::Float(now),
        };
        Some(Token::new(value, span))
    });
    engine.turns(name, values, &arguments[4], span)
}

pub(super) fn for_each(engine: &mut Engine, arguments: &mut [Token], span: Span) -> Result<Token> {
    let (name, list) = (name_of(&arguments[0])?, list_of(&arguments[1])?);
    engine.turns(name, (0..).map_while(|index| list.element(index)), &arguments[2], span)
}

pub(super) fn while_do(engine: &mut Engine, arguments: &mut [Token], span: Span) -> Result<Token> {
    while engine.test(&arguments[0])? && engine.turn(&arguments[1], span)? {}
    done()
}

pub(super) fn do_while(engine: &mut Engine, arguments: &mut [Token], span: Span) -> Result<Token> {
    while engine.turn(&arguments[1], span)? && engine.test(&arguments[0])? {}
    done()
}

/// Runs a block among the variables of the place where it was written.
pub(super) fn execute(engine: &mut Engine, arguments: &mut [Token], _: Span) -> Result<Token> {
    let block = list_of(&arguments[0])?;
    let outer = engine.variables.enter(Some(block.home));
    let outcome = engine.run(block.tokens());
    engine.variables.leave(outer);
    outcome.and_then(|()| done())
}
