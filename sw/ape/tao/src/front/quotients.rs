//! Integer constants that are not what their text says in real arithmetic: `1 / 4`, and those that
//! overflow. Each is an error if it becomes a real.

use rustc_hash::FxHashMap;
use troop_zz::{Call, Error, Result, Token};

use super::kernel::Kernel;
use crate::tree::{IntId, IntOp};

#[derive(Clone)]
struct Truncation {
    error: Error,
    /// Whether no one would mean it, so that what is computed from it is as wrong.
    spreads: bool,
}

#[derive(Default)]
pub struct Truncations {
    known: FxHashMap<IntId, Truncation>,
    /// The first that has become a real since the last check.
    promoted: Option<Error>,
}

impl Truncations {
    pub fn pass_on(&mut self, from: IntId, to: IntId) {
        if let Some(truncation) = self.known.get(&from) {
            self.known.insert(to, truncation.clone());
        }
    }

    pub fn promote(&mut self, id: IntId) {
        let error = || self.known.get(&id).map(|it| it.error.clone());
        self.promoted = self.promoted.take().or_else(error);
    }
}

impl Kernel {
    /// Notes whether the `result` of the call's operation has lost anything.
    pub fn note_truncation(&mut self, call: &Call, result: IntId, op: IntOp, operands: [IntId; 2]) {
        let truncations = &mut self.build.truncations;
        let spreads = |id: &IntId| truncations.known.get(id).is_some_and(|it| it.spreads);
        if let Some(from) = operands.into_iter().find(spreads) {
            return truncations.pass_on(from, result);
        }
        let [Some(a), Some(b), Some(value)] =
            [operands[0], operands[1], result].map(|id| self.build.int_value(id).map(i64::from))
        else {
            return;
        };
        let (sign, is_exact) = match op {
            IntOp::Add => ('+', a + b == value),
            IntOp::Sub => ('-', a - b == value),
            IntOp::Mul => ('*', a * b == value),
            _ => ('/', a == value * b),
        };
        if is_exact || call.in_library() {
            return;
        }
        let [left, right] = [0, 2].map(|at| call.text(call.arguments[at].span));
        let is_literal = |token: &Token| call.text(token.span).parse::<i32>().is_ok();
        let whole = format!("{left} {sign} {right}");
        let (loses, spreads) = match (op, is_literal(&call.arguments[0])) {
            (IntOp::Div, is_number) => {
                ("truncates", is_number && (value == 0 || is_literal(&call.arguments[2])))
            }
            _ => ("overflows", true),
        };
        let real = match (is_literal(&call.arguments[0]), op) {
            (true, _) => format!("{left}.0 {sign} {right}"),
            (false, IntOp::Add | IntOp::Sub) => format!("1.0 * ({left}) {sign} {right}"),
            (false, _) => format!("1.0 * {whole}"),
        };
        let message =
            format!("`{whole}` {loses} to the integer {value}, which then becomes a real");
        let hint = format!("write `{real}`, or `floor({whole})` if the integer is meant");
        let error = Error::new(call.span, message, hint);
        self.build.truncations.known.insert(result, Truncation { error, spreads });
    }

    /// An integer as a `constant` names it. That shows a truncation to be meant, if anything is left.
    pub fn named_integer(&mut self, id: IntId) -> IntId {
        let truncation = self.build.truncations.known.get(&id);
        match truncation.is_some_and(|it| !it.spreads) && self.build.int_value(id) != Some(0) {
            true => self.build.renumbered(id),
            false => id,
        }
    }

    pub fn check_promotions(&mut self) -> Result<()> {
        let error = self.build.truncations.promoted.take();
        error.filter(|_| self.block().may_run()).map_or(Ok(()), Err)
    }
}
