//! `if`, `elseif` and `else`. Arms whose conditions are known when compiling leave no test behind.

use std::mem::take;

use troop_zz::{Call, Error, Result};

use super::blocks::{Block, Kind, runs_within};
use super::kernel::Kernel;
use crate::tree::{Action, Arm, Location, Statement, TestId};

/// An `if` that is being read.
#[derive(Default)]
pub struct Branches {
    /// Each arm so far, after the statements that its condition expanded into.
    arms: Vec<(Vec<Statement>, Option<Arm>)>,
    /// The arm that is sure to run if none of those does.
    otherwise: Option<Vec<Statement>>,
    /// Whether the next condition is tested, if that is known.
    reached: Option<bool>,
    /// What the statements now being read belong to.
    reading: Reading,
    has_else: bool,
}

#[derive(Clone, Copy, Default)]
enum Reading {
    #[default]
    Condition,
    Arm(TestId, Location),
    Otherwise,
    Nothing,
}

impl Branches {
    fn take(&mut self, body: Vec<Statement>) {
        match (self.reading, self.arms.last_mut()) {
            (Reading::Condition, _) => self.arms.push((body, None)),
            (Reading::Arm(test, at), Some((_, arm))) => *arm = Some(Arm { test, body, at }),
            (Reading::Otherwise, _) => self.otherwise = Some(body),
            _ => {}
        }
    }

    pub fn finish(mut self, body: Vec<Statement>) -> Vec<Statement> {
        self.take(body);
        let (mut rest, mut arms) = (self.otherwise.unwrap_or_default(), Vec::new());
        for (position, (mut before, arm)) in self.arms.into_iter().enumerate().rev() {
            arms.extend(arm);
            if position > 0 && before.is_empty() {
                continue;
            }
            arms.reverse();
            match arms.first().map(|first| first.at) {
                Some(at) => {
                    let action = Action::If { arms: take(&mut arms), otherwise: rest };
                    before.push(Statement { action, at });
                }
                None => before.extend(rest),
            }
            rest = before;
        }
        rest
    }
}

impl Kernel {
    pub fn first_arm(&mut self, call: &Call) -> Result<()> {
        let branches = Branches { reached: self.block().runs, ..Branches::default() };
        self.open(call, Kind::If(branches), Some(true))
    }

    pub fn next_arm(&mut self, call: &Call) -> Result<()> {
        self.turn(call, "elseif", Reading::Condition)
    }

    pub fn last_arm(&mut self, call: &Call) -> Result<()> {
        self.turn(call, "else", Reading::Otherwise)
    }

    fn turn(&mut self, call: &Call, word: &str, reading: Reading) -> Result<()> {
        let Some(Block { kind: Kind::If(branches), body, runs, at, .. }) = self.blocks.last_mut()
        else {
            return Err(self.misplaced(call, word));
        };
        if branches.has_else {
            let message = format!("the `if` of line {} has already had its `else`", at.line);
            return Err(Error::new(call.span, message, "`else` comes last, and once"));
        }
        branches.take(take(body));
        *runs = branches.reached;
        branches.reading = if *runs == Some(false) { Reading::Nothing } else { reading };
        branches.has_else = matches!(reading, Reading::Otherwise);
        Ok(())
    }

    /// Takes the condition of an `if` or `elseif`.
    pub fn arm(&mut self, call: &Call) -> Result<()> {
        let (test, at) = (self.test(&call.arguments[0])?, self.locate(call, call.span));
        let holds = self.build.test_value(test);
        let Some(Block { kind: Kind::If(branches), body, runs, .. }) = self.blocks.last_mut()
        else {
            return Err(self.misplaced(call, "if"));
        };
        let nests = !body.is_empty() && !branches.arms.is_empty();
        branches.take(take(body));
        *runs = runs_within(branches.reached, holds);
        branches.reached = runs_within(branches.reached, holds.map(|holds| !holds));
        branches.reading = match holds {
            _ if *runs == Some(false) => Reading::Nothing,
            Some(_) => Reading::Otherwise,
            None => Reading::Arm(test, at),
        };
        if nests { self.deepen(call) } else { Ok(()) }
    }
}
