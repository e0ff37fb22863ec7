//! `break` and `continue`.
//!
//! Each sets its loop's *exit*, a hidden integer. As the loop closes, whatever may follow one in a pass is made to
//! depend on that, so later passes of the compiler meet only structured statements.

use std::mem::take;

use troop_spec::isa::Relation;
use troop_zz::{Call, Error, Result};

use super::blocks::Kind;
use super::build::Builder;
use super::kernel::Kernel;
use crate::tree::*;

const RUNNING: i32 = 0;
const CONTINUED: i32 = 1;
const BROKEN: i32 = 2;

#[derive(Clone, Copy)]
pub struct Exit {
    variable: VariableId,
    pub breaks: bool,
}

impl Builder {
    fn relates(&mut self, a: IntId, relation: Relation, b: IntId) -> TestId {
        self.test(Test::Compare(relation, a, b))
    }

    fn holds(&mut self, exit: Exit, relation: Relation, state: i32) -> TestId {
        let (now, state) = (self.int(Int::Read(exit.variable.into())), self.integer(state));
        self.relates(now, relation, state)
    }
}

fn set(variable: VariableId, value: IntId, at: Location) -> Statement {
    Statement { action: Action::SetInt(variable.into(), value), at }
}

fn only_if(test: TestId, body: Vec<Statement>) -> Option<Statement> {
    let at = body.first()?.at;
    let action = Action::If { arms: vec![Arm { test, body, at }], otherwise: Vec::new() };
    Some(Statement { action, at })
}

/// Makes what follows an exit in `body` depend on `is_running`. Tells whether there is one.
fn guard(body: &mut Vec<Statement>, exit: Exit, is_running: TestId) -> bool {
    let (mut runs, mut run) = (Vec::new(), Vec::new());
    for mut statement in take(body) {
        let exits = match &mut statement.action {
            Action::SetInt(to, _) => to.variable == exit.variable,
            branches @ Action::If { .. } => {
                let arms = branches.bodies_mut().into_iter();
                arms.filter_map(|arm| guard(arm, exit, is_running).then_some(())).count() > 0
            }
            _ => false,
        };
        run.push(statement);
        runs.extend(exits.then(|| take(&mut run)));
    }
    let (has_exit, mut runs) = (!runs.is_empty(), runs.into_iter().chain([run]));
    *body = runs.next().unwrap_or_default();
    body.extend(runs.filter_map(|run| only_if(is_running, run)));
    has_exit
}

impl Kernel {
    pub fn leave(&mut self, call: &Call) -> Result<()> {
        let word = call.arguments[0].text();
        let refuse = |place: &str, hint: &str| {
            Err(Error::new(call.span, format!("this `{word}` is {place}"), hint))
        };
        let is_loop = |kind: &Kind| matches!(kind, Kind::Do { .. } | Kind::While(_));
        let Some(depth) = self.blocks.iter().rposition(|it| is_loop(&it.kind)) else {
            return refuse("in no loop", "it belongs in a `do` or a `while`");
        };
        if let Kind::Do { counter, .. } = self.blocks[depth].kind
            && self.lattice.sweeps.values().any(|it| it.loops.iter().any(|it| it.0 == counter))
        {
            let hint = "several sites take each pass together; choose among them with `where`";
            return refuse("in a sweep, and not in a loop of its own", hint);
        }
        if self.blocks[depth..].iter().any(|it| matches!(it.kind, Kind::Where { .. })) {
            let hint = "all nodes leave a loop together; use `if (any(…))` or `if (all(…))`";
            return refuse("inside a `where`, which has no say over it", hint);
        }
        let (at, known) = (self.locate(call, call.span), self.blocks[depth].exit);
        let variable =
            known.map_or_else(|| self.hidden("exit", Element::Integer, at), |it| it.variable);
        let breaks = word == "break";
        self.blocks[depth].exit =
            Some(Exit { variable, breaks: breaks || known.is_some_and(|it| it.breaks) });
        let state = self.build.integer(if breaks { BROKEN } else { CONTINUED });
        self.emit(call, Action::SetInt(variable.into(), state))
    }

    /// One pass of a loop that has an exit.
    pub fn guarded(
        &mut self,
        mut pass: Vec<Statement>,
        exit: Exit,
        at: Location,
    ) -> Vec<Statement> {
        guard(&mut pass, exit, self.build.holds(exit, Relation::EQUAL, RUNNING));
        pass.insert(0, set(exit.variable, self.build.integer(RUNNING), at));
        pass
    }

    /// A `while` that may break. `before` precedes each evaluation of its test.
    pub fn breaking_while(
        &mut self,
        exit: Exit,
        (test, before): (TestId, Vec<Statement>),
        mut body: Vec<Statement>,
        at: Location,
    ) -> Vec<Statement> {
        let goes_on = self.build.holds(exit, !Relation::EQUAL, BROKEN);
        body.extend(only_if(goes_on, before.clone()));
        let action = Action::While { test: self.build.test(Test::And(goes_on, test)), body };
        let start = set(exit.variable, self.build.integer(RUNNING), at);
        before.into_iter().chain([start, Statement { action, at }]).collect()
    }

    /// A `do` that may break, as a `while`. The counter then keeps the value of the pass that broke.
    pub fn breaking_do(
        &mut self,
        exit: Exit,
        (counter, bounds): (VariableId, [IntId; 3]),
        mut body: Vec<Statement>,
        at: Location,
    ) -> Vec<Statement> {
        let held =
            ["now", "last", "step", "before"].map(|it| self.hidden(it, Element::Integer, at));
        let build = &mut self.build;
        let mut statements: Vec<_> =
            held.into_iter().zip(bounds).map(|(to, bound)| set(to, bound, at)).collect();
        let [now, last, step, before] = held.map(|it| build.int(Int::Read(it.into())));
        let step = if build.int_value(bounds[2]).is_some() { bounds[2] } else { step };
        let (zero, next) = (build.integer(0), build.int(Int::Binary(IntOp::Add, now, step)));
        let [rises, falls] = [Relation::GREATER, Relation::LESS].map(|way| {
            let goes_this_way = build.relates(step, way, zero);
            let is_within = build.relates(now, !way, last);
            let has_not_wrapped = build.relates(now, way | Relation::EQUAL, before);
            let is_due = build.test(Test::And(goes_this_way, is_within));
            build.test(Test::And(is_due, has_not_wrapped))
        });
        let moves = build.relates(step, !Relation::EQUAL, zero);
        let action = Action::Assert(moves, "the step of a `do` is zero".into());
        statements.extend([Statement { action, at }, set(held[3], now, at)]);
        let goes_on = build.holds(exit, !Relation::EQUAL, BROKEN);
        body.extend(only_if(goes_on, vec![set(held[3], now, at), set(held[0], next, at)]));
        let test = build.test(Test::Or(rises, falls));
        statements.extend(self.breaking_while(exit, (test, vec![set(counter, now, at)]), body, at));
        statements
    }
}
