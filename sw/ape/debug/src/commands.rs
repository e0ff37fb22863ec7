//! The procedures that the rules of `debug.zz` call, and the values that they pass.

use std::{any::Any, fmt::Display, ops::Range, rc::Rc};

use troop_bus::Bus;
use troop_zz::{Call, Error, Host, Result, Token, Value};

use crate::Debugger;

/// Why a command fails, and what to do instead.
pub struct Refusal(pub String, pub String);

impl From<troop_runtime::Error> for Refusal {
    fn from(error: troop_runtime::Error) -> Self {
        Self(error.to_string(), String::new())
    }
}

pub type Answer<T = Value> = Result<T, Refusal>;

pub fn refuse<T>(message: impl Display, hint: impl Display) -> Answer<T> {
    Err(Refusal(message.to_string(), hint.to_string()))
}

pub const DONE: Answer = Ok(Value::Nothing);

type Procedure<'a, B> = fn(&mut Debugger<'a, B>, &[Token]) -> Answer;

impl<'a, B: Bus> Debugger<'a, B> {
    /// Each procedure's name and number of arguments.
    fn procedures() -> [(&'static str, usize, Procedure<'a, B>); 34] {
        [
            ("scalar", 1, Self::scalar),
            ("grid", 3, Self::grid),
            ("record", 2, Self::record),
            ("locate", 5, Self::locate),
            ("unknown", 1, Self::unknown),
            ("index", 2, Self::index),
            ("field", 2, Self::field),
            ("integer", 1, Self::integer),
            ("show", 2, Self::show),
            ("deposit", 3, Self::deposit),
            ("symbols", 0, Self::symbols),
            ("describe", 1, Self::describe),
            ("z_registers", 0, Self::z_registers),
            ("mad_registers", 1, Self::mad_registers),
            ("dump", 4, Self::dump),
            ("poke", 4, Self::poke),
            ("code", 1, Self::code),
            ("around", 0, Self::around),
            ("lines", 2, Self::lines),
            ("at_line", 2, Self::at_line),
            ("at_routine", 1, Self::at_routine),
            ("at_word", 1, Self::at_word),
            ("breakpoints", 0, Self::list_breakpoints),
            ("break", 1, Self::add_breakpoint),
            ("delete", 1, Self::delete),
            ("delete_all", 0, Self::delete_all),
            ("where", 0, Self::whereabouts),
            ("start", 0, Self::start),
            ("continue", 0, Self::go_on),
            ("step", 1, Self::step),
            ("cycles", 1, Self::cycles),
            ("help", 0, Self::help),
            ("history", 0, Self::history),
            ("quit", 0, Self::quit),
        ]
    }

    fn help(&mut self, _: &[Token]) -> Answer {
        include_str!("help.txt").lines().for_each(|line| self.say(line));
        DONE
    }

    fn history(&mut self, _: &[Token]) -> Answer {
        let history = self.session.borrow().history.clone();
        (1..).zip(history).for_each(|(number, command)| self.say(format!("{number:4}  {command}")));
        DONE
    }

    fn quit(&mut self, _: &[Token]) -> Answer {
        self.session.borrow_mut().has_quit = true;
        DONE
    }

    /// The nodes that `on` names; all of them if it names none.
    pub(crate) fn nodes(&self, token: &Token) -> Answer<Range<u32>> {
        let mesh = self.machine.program().mesh;
        let numbers = token.items().iter().map(number).collect::<Answer<Vec<_>>>()?;
        let node = match numbers[..] {
            [] => return Ok(0..mesh.nodes()),
            [node] if node < mesh.nodes() => node,
            [x, y, z] if [x, y, z].iter().zip(mesh.extents()).all(|(at, extent)| *at < extent) => {
                mesh.node_at([x, y, z])
            }
            _ => return refuse(format!("a {mesh} mesh has no such node"), "nodes count from 0"),
        };
        Ok(node..node + 1)
    }
}

impl<B: Bus> Host for Debugger<'_, B> {
    fn folds_case(&self) -> bool {
        true
    }

    fn procedure(&self, name: &str) -> Option<(usize, usize)> {
        let mut procedures = Self::procedures().into_iter().enumerate();
        procedures.find(|(_, it)| it.0 == name).map(|(number, it)| (number, it.1))
    }

    fn call(&mut self, procedure: usize, call: &Call) -> Result<Value> {
        let outcome = Self::procedures()[procedure].2(self, call.arguments);
        outcome.map_err(|Refusal(message, hint)| Error::new(call.span, message, hint))
    }

    fn expression(&self) -> Option<&'static str> {
        Some("debug_place")
    }

    fn advise(&self, _: &[Token], _: Option<&Value>) -> Option<String> {
        Some("`help` lists the commands".into())
    }
}

/// A whole number that is not negative.
pub fn number(token: &Token) -> Answer<u32> {
    match token.value {
        Value::Int(number) if u32::try_from(number).is_ok() => Ok(number as u32),
        _ => refuse(format!("expected a whole number from 0, found {}", token.value), ""),
    }
}

/// One of the debugger's own values, as a procedure gives it.
pub fn carry(value: impl Any) -> Answer {
    Ok(Value::Host(Rc::new(value)))
}

/// The same, as a procedure takes it.
pub fn carried<T: Any + Clone>(token: &Token) -> Answer<T> {
    let value = match &token.value {
        Value::Host(value) => value.downcast_ref::<T>().cloned(),
        _ => None,
    };
    value.map_or_else(|| refuse(format!("{} does not belong here", token.value.kind()), ""), Ok)
}
