//! The procedures behind Zz's own statements and expressions. `zz.zz` gives them their syntax.

mod control;
mod expressions;
mod rules;
mod statements;

use std::ops::RangeInclusive;
use std::rc::Rc;

use crate::{Engine, Error, List, Name, Result, Span, Token, Value};

pub(crate) type Builtin = fn(&mut Engine, &mut [Token], Span) -> Result<Token>;

/// The procedure of that name, and how many arguments it takes.
fn find(name: &str) -> Option<(Builtin, RangeInclusive<usize>)> {
    Some(match name {
        "pass" => (expressions::pass, 0..=1),
        "list" => (expressions::list, 0..=usize::MAX),
        "append" => (expressions::append, 2..=2),
        "join" => (expressions::join, 2..=2),
        "length" => (expressions::length, 1..=1),
        "element" => (expressions::element, 2..=2),
        "arithmetic" => (expressions::arithmetic, 3..=3),
        "compare" => (expressions::compare, 3..=3),
        "not" => (control::not, 1..=1),
        "and" => (control::and, 2..=2),
        "or" => (control::or, 2..=2),
        "if" => (control::if_else, 2..=3),
        "for" => (control::for_range, 5..=5),
        "foreach" => (control::for_each, 3..=3),
        "while" => (control::while_do, 2..=2),
        "do" => (control::do_while, 2..=2),
        "execute" => (control::execute, 1..=1),
        "local" => (statements::local, 2..=2),
        "global" => (statements::global, 2..=2),
        "return" => (statements::give_back, 0..=1),
        "print" => (statements::print, 0..=1),
        "error" => (statements::error, 0..=1),
        "param" => (statements::param, 0..=0),
        "include" => (statements::include, 1..=1),
        "library" => (statements::library, 1..=1),
        "rule" => (rules::rule, 2..=2),
        "rules" => (rules::rules, 0..=1),
        "push_scope" => (rules::push_scope, 1..=1),
        "pop_scope" => (rules::pop_scope, 0..=0),
        "delete_scope" => (rules::delete_scope, 1..=1),
        _ => return None,
    })
}

/// What a statement returns.
fn done() -> Result<Token> {
    Ok(Token::default())
}

fn give(value: Value) -> Result<Token> {
    Ok(Token::new(value, Span::default()))
}

fn mismatch(token: &Token, wanted: &str) -> Error {
    let hint = match &token.value {
        Value::Name(name) => format!("`{name}` is not a Zz variable; set it with `/{name} = …`"),
        Value::Host(_) => "Zz acts at compile time, and this is known only at run time".to_owned(),
        _ => format!("write {wanted} here"),
    };
    Error::new(token.span, format!("expected {wanted}, found {}", token.value.kind()), hint)
}

fn name_of(token: &Token) -> Result<&Name> {
    match &token.value {
        Value::Name(name) => Ok(name),
        _ => Err(mismatch(token, "a name")),
    }
}

fn list_of(token: &Token) -> Result<&Rc<List>> {
    match &token.value {
        Value::List(list) => Ok(list),
        _ => Err(mismatch(token, "a list")),
    }
}
