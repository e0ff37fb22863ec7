//! Turns the body of `update` into statements on nets: loops unrolled, interfaces taken apart.

use num_bigint::BigInt;
use rust_hdl::prelude::ast::{
    VerilogBlockOrConditional as Otherwise, VerilogConditional, VerilogLink, VerilogMatch,
    VerilogStatement as Source,
};

use super::{
    expr::{Expr, Statement},
    scope::{Role, Scope},
    value::{Context, Value, small},
};

pub fn lower(body: &[Source], scope: &Scope, path: &str) -> Vec<Statement> {
    let mut statements = Context { scope, path, counters: Vec::new() }.block(body);
    statements.extend_from_slice(&scope.shifts);
    statements
}

impl Context<'_> {
    fn block(&mut self, body: &[Source]) -> Vec<Statement> {
        let mut out = Vec::new();
        body.iter().for_each(|source| self.statement(source, &mut out));
        out
    }

    fn statement(&mut self, source: &Source, out: &mut Vec<Statement>) {
        match source {
            Source::Assignment(target, value) => {
                let target = self.value(target, None).natural();
                let width = target.width();
                self.assign(target, self.value(value, Some(width)).fit(width), out);
            }
            Source::SliceAssignment { base, width, offset, replacement } => {
                let Value::Integer(low) = self.position(offset) else {
                    self.refuse("bits are assigned at a position that is not constant")
                };
                let target = self.value(base, None).natural().slice(small(&low), *width);
                self.assign(target, self.value(replacement, Some(*width)).fit(*width), out);
            }
            Source::If(conditional) => self.conditional(conditional, out),
            Source::Match(choice) => out.push(self.case(choice)),
            Source::Loop(repeat) => {
                for pass in repeat.from.as_usize()..repeat.to.as_usize() {
                    self.counters.push((repeat.index.clone(), pass));
                    out.extend(self.block(&repeat.block));
                    self.counters.pop();
                }
            }
            Source::Link(links) => links.iter().for_each(|link| self.link(link, out)),
            Source::Macro(body) => out.extend(self.block(body)),
            Source::Comment(_) => {}
        }
    }

    fn assign(&self, target: Expr, value: Expr, out: &mut Vec<Statement>) {
        let mut low = 0;
        for piece in target.into_pieces() {
            let Expr::Part(part) = piece else {
                self.refuse("bits past a signal's end are assigned")
            };
            let net = &self.scope.nets[part.net];
            if !net.role.is_driven_here() {
                self.refuse(&format!("`{}` is assigned, but has another driver", net.name));
            }
            // `x = x.replace_bit(3, y)` is `x[3] = y`.
            let pieces = value.slice(low, part.width).into_pieces();
            let mut changed = Vec::new();
            let mut at = 0;
            for value in &pieces {
                let place = piece.slice(at, value.width());
                at += value.width();
                if let (true, Expr::Part(place)) = (*value != place, place) {
                    changed.push(Statement::Assign(place, value.clone()));
                }
            }
            out.push(match changed.pop() {
                Some(only) if changed.is_empty() => only,
                _ => Statement::Assign(part, Expr::concat(pieces)),
            });
            low += part.width;
        }
    }

    fn conditional(&mut self, source: &VerilogConditional, out: &mut Vec<Statement>) {
        let otherwise = match &source.otherwise {
            Otherwise::Block(body) => &body[..],
            Otherwise::Conditional(next) => std::slice::from_ref(&**next),
            Otherwise::None => &[],
        };
        match self.value(&source.test, None).fit(1) {
            // The branch not taken may name an element that a loop's last pass does not have.
            Expr::Number(truth, _) => {
                out.extend(self.block(if truth.bit(0) { &source.then } else { otherwise }));
            }
            test => out.push(Statement::If(test, self.block(&source.then), self.block(otherwise))),
        }
    }

    /// A Rust `match` is exhaustive, so its last arm is the default, and no latch arises.
    fn case(&mut self, source: &VerilogMatch) -> Statement {
        let subject = self.value(&source.test, None).natural();
        let Some((last, others)) = source.cases.split_last() else {
            self.refuse("a `match` has no arms")
        };
        let arms = others
            .iter()
            .map(|arm| (self.label(&arm.condition).fit(subject.width()), self.block(&arm.block)));
        let arms = arms.collect();
        Statement::Case(subject, arms, self.block(&last.block))
    }

    fn label(&self, pattern: &str) -> Value {
        let (radix, digits) = match pattern.split_at_checked(2) {
            Some(("0x", digits)) => (16, digits),
            Some(("0o", digits)) => (8, digits),
            Some(("0b", digits)) => (2, digits),
            _ => (10, pattern),
        };
        match (pattern, BigInt::parse_bytes(digits.as_bytes(), radix)) {
            (_, Some(value)) => Value::Integer(value),
            ("false" | "true", _) => Value::Integer(u8::from(pattern == "true").into()),
            _ => Value::Unsigned(self.signal(pattern)),
        }
    }

    fn link(&self, link: &VerilogLink, out: &mut Vec<Statement>) {
        let (VerilogLink::Forward(ends)
        | VerilogLink::Backward(ends)
        | VerilogLink::Bidirectional(ends)) = link;
        let member = ends.my_name.trim_start_matches('.');
        let [owner, other] = [&ends.owner_name, &ends.other_name]
            .map(|end| self.signal(format!("{end}${member}").trim_end_matches('$')));
        let inward = |end| self.scope.as_net(end).map(|net| &self.scope.nets[net].role);
        match link {
            VerilogLink::Forward(_) => self.assign(other, owner, out),
            VerilogLink::Bidirectional(_) if inward(&other) == Some(&Role::ToChild) => {
                self.assign(other, owner, out);
            }
            _ => self.assign(owner, other, out),
        }
    }
}
