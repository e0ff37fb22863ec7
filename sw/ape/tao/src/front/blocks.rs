//! The blocks that are open, and the loops and `where` among them.

use std::mem::take;

use troop_zz::{Call, Error, Name, Result};

use super::NESTING;
use super::branches::Branches;
use super::exits::Exit;
use super::kernel::Kernel;
use super::operand::Operand;
use super::types::{Fields, Form};
use crate::tree::*;

pub struct Block {
    pub kind: Kind,
    pub body: Vec<Statement>,
    pub at: Location,
    /// Whether a run that gets this far enters the block, if that is known when compiling.
    pub runs: Option<bool>,
    /// What a `break` or a `continue` sets, once this loop has one.
    pub exit: Option<Exit>,
    depth: usize,
    /// The first word of the user's statement, if that is a rule which opens the block for it.
    title: Option<String>,
}

pub enum Kind {
    Braces,
    Record {
        name: Name,
        fields: Fields,
    },
    Subroutine(SubroutineId),
    Do {
        counter: VariableId,
        bounds: [IntId; 3],
    },
    /// Its test, once read, and the statements that must precede each evaluation of it.
    While(Option<(TestId, Vec<Statement>)>),
    /// It has the statements before its `elsewhere`, once that is read.
    Where {
        condition: LocalId,
        then: Option<Vec<Statement>>,
    },
    If(Branches),
}

impl Block {
    pub fn outermost() -> Self {
        let (body, at) = Default::default();
        Self { kind: Kind::Braces, body, at, runs: Some(true), exit: None, depth: 0, title: None }
    }

    /// Code that is sure not to run may hold what only another mesh or `--set` makes right.
    pub fn may_run(&self) -> bool {
        self.runs != Some(false)
    }

    /// The words that open and close it.
    pub fn words(&self) -> (&'static str, &'static str) {
        match self.kind {
            Kind::Braces => ("{", "}"),
            Kind::Record { .. } => ("record", "end"),
            Kind::Subroutine(_) => ("subroutine", "end"),
            Kind::Do { .. } => ("do", "enddo"),
            Kind::While(_) => ("while", "endwhile"),
            Kind::Where { .. } => ("where", "endwhere"),
            Kind::If(_) => ("if", "endif"),
        }
    }

    pub fn phrase(&self) -> String {
        format!(
            "the `{}` of line {}",
            self.title.as_deref().unwrap_or(self.words().0),
            self.at.line
        )
    }

    pub fn closing_hint(&self) -> String {
        format!("close that first, with {}", self.closing())
    }

    fn closing(&self) -> String {
        match &self.title {
            Some(title) => format!("the statement that ends a `{title}`"),
            None => format!("`{}`", self.words().1),
        }
    }
}

/// Whether a block runs, given whether the one around it does and whether it is then entered.
pub fn runs_within(outer: Option<bool>, entered: Option<bool>) -> Option<bool> {
    match (outer, entered) {
        (Some(false), _) | (_, Some(false)) => Some(false),
        _ => outer.and(entered),
    }
}

impl Kernel {
    pub fn block(&self) -> &Block {
        self.blocks.last().unwrap_or(&self.outermost)
    }

    pub fn block_mut(&mut self) -> &mut Block {
        self.blocks.last_mut().unwrap_or(&mut self.outermost)
    }

    pub fn emit(&mut self, call: &Call, action: Action) -> Result<()> {
        let at = self.locate(call, call.span);
        self.block_mut().body.push(Statement { action, at });
        Ok(())
    }

    /// Counts one more level within the innermost block.
    pub fn deepen(&mut self, call: &Call) -> Result<()> {
        self.block_mut().depth += 1;
        if self.block().depth > NESTING {
            let message = format!("blocks are nested deeper than the limit of {NESTING}");
            return Err(Error::new(call.span, message, "move the inner ones into a subroutine"));
        }
        Ok(())
    }

    pub fn open(&mut self, call: &Call, kind: Kind, entered: Option<bool>) -> Result<()> {
        let is_level = !matches!(kind, Kind::Braces);
        let at = self.locate(call, call.span);
        let (runs, depth) = (runs_within(self.block().runs, entered), self.block().depth);
        let origin = Some(call.origin(call.span)).filter(|&origin| origin != call.span);
        let title = origin.and_then(|it| call.text(it).split_whitespace().next()).map(String::from);
        self.blocks.push(Block { kind, body: Vec::new(), at, runs, exit: None, depth, title });
        if is_level { self.deepen(call) } else { Ok(()) }
    }

    /// The error for a word that does not go with the innermost block.
    pub fn misplaced(&self, call: &Call, word: &str) -> Error {
        match self.blocks.last() {
            Some(block) => {
                let message = format!("this `{word}` does not go with {}", block.phrase());
                Error::new(call.span, message, block.closing_hint())
            }
            None => Error::new(
                call.span,
                format!("this `{word}` is in no block"),
                "remove it, or add the line that opens its block",
            ),
        }
    }

    pub fn count(&mut self, call: &Call) -> Result<()> {
        let word = &call.arguments[0];
        let counter = match self.operand(word)? {
            Operand::Stored(stored) if stored.ty.scalar() == Some(Element::Integer) => {
                Some(stored.places[0].variable).filter(|id| self.build.tree[*id].shape.is_empty())
            }
            _ => None,
        };
        let counter = counter.ok_or_else(|| {
            let message = "a loop's counter must be an integer variable";
            Error::new(word.span, message, "declare one, as in `integer i`")
        })?;
        let [first, last, step] = [1, 2, 3].map(|at| self.integer(&call.arguments[at]));
        let bounds = [first?, last?, step?];
        let entered = match bounds.map(|bound| self.build.int_value(bound)) {
            [.., Some(0)] if self.block().may_run() => {
                let span = call.arguments[3].span;
                return Err(Error::new(span, "the step is zero", "the loop would never end"));
            }
            [Some(first), Some(last), Some(step)] => {
                Some(if step > 0 { first <= last } else { first >= last })
            }
            _ => None,
        };
        self.open(call, Kind::Do { counter, bounds }, entered)
    }

    pub fn repeat(&mut self, call: &Call) -> Result<()> {
        let test = self.test(&call.arguments[0])?;
        let entered = self.build.test_value(test);
        let Some(Block { kind: Kind::While(head @ None), body, runs, .. }) = self.blocks.last_mut()
        else {
            return Err(self.misplaced(call, "while"));
        };
        (*head, *runs) = (Some((test, take(body))), runs_within(*runs, entered));
        Ok(())
    }

    pub fn open_where(&mut self, call: &Call) -> Result<()> {
        let condition = self.condition(&call.arguments[0])?;
        let condition = self.build.local(condition);
        self.open(call, Kind::Where { condition, then: None }, Some(true))
    }

    pub fn elsewhere(&mut self, call: &Call) -> Result<()> {
        let Some(Block { kind: Kind::Where { then: then @ None, .. }, body, .. }) =
            self.blocks.last_mut()
        else {
            return Err(self.misplaced(call, "elsewhere"));
        };
        *then = Some(take(body));
        Ok(())
    }

    pub fn close(&mut self, call: &Call) -> Result<()> {
        let word = call.arguments[0].text();
        let Some(block) = self.blocks.pop_if(|block| block.words().1 == word) else {
            return Err(match self.blocks.last().filter(|_| word == "}") {
                Some(block) => self.unclosed(block, " before the `}`"),
                None => self.misplaced(call, word),
            });
        };
        let (at, mut body) = (block.at, if block.may_run() { block.body } else { Vec::new() });
        let statement = |action| Statement { action, at };
        if let Some(exit) = block.exit {
            body = self.guarded(body, exit, at);
        }
        let statements = match (block.kind, block.exit.filter(|it| it.breaks)) {
            (Kind::Do { counter, bounds }, Some(exit)) => {
                self.breaking_do(exit, (counter, bounds), body, at)
            }
            (Kind::While(Some(head)), Some(exit)) => self.breaking_while(exit, head, body, at),
            (Kind::Braces | Kind::While(None), _) => body,
            (Kind::Record { name, fields }, _) => {
                return self.define_type(call, &name, Form::Record(fields), self.spans[&at]);
            }
            (Kind::Subroutine(id), _) => {
                self.build.tree.subroutines[id.0 as usize].body = body;
                self.names.leave_subroutine();
                return Ok(());
            }
            (Kind::Do { counter, bounds }, _) => {
                vec![statement(Action::Do { counter, bounds, body })]
            }
            (Kind::While(Some((test, mut before))), _) => {
                body.extend(before.iter().cloned());
                before.push(statement(Action::While { test, body }));
                before
            }
            (Kind::Where { condition, then }, _) => {
                let (then, otherwise) = match then {
                    Some(then) => (then, body),
                    None => (body, Vec::new()),
                };
                vec![statement(Action::Where { condition, then, otherwise })]
            }
            (Kind::If(branches), _) => branches.finish(body),
        };
        self.block_mut().body.extend(statements);
        Ok(())
    }

    pub fn unclosed(&self, block: &Block, advice: &str) -> Error {
        let opening = block.title.as_deref().unwrap_or(block.words().0);
        let message = format!("this `{opening}` is never closed");
        self.error_at(block.at, message, format!("add {}{advice}", block.closing()))
    }
}
