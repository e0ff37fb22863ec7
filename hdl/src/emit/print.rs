//! Spells expressions and statements in Verilog-2005.

use std::collections::BTreeSet;

use num_bigint::BigUint;

use super::{
    expr::{Expr, Part, Statement},
    scope::{Role, Scope},
};

pub const INDENT: &str = "  ";

pub fn number(value: &BigUint, width: usize) -> String {
    match width {
        1 => format!("1'b{value}"),
        _ if value.bits() <= 6 => format!("{width}'d{value}"),
        _ => format!("{width}'h{value:x}"),
    }
}

/// With the space that follows it; nothing for a single bit.
pub fn range(width: usize) -> String {
    if width == 1 { String::new() } else { format!("[{}:0] ", width - 1) }
}

fn bits(low: usize, width: usize) -> String {
    if width == 1 { format!("[{low}]") } else { format!("[{}:{low}]", low + width - 1) }
}

pub struct Printer<'a> {
    pub scope: &'a Scope,
    /// The functions that the text so far calls.
    pub functions: BTreeSet<String>,
}

impl Printer<'_> {
    fn part(&self, part: Part) -> String {
        let net = &self.scope.nets[part.net];
        let whole = part.width == net.width;
        if whole { net.name.clone() } else { net.name.clone() + &bits(part.low, part.width) }
    }

    fn operand(&mut self, expr: &Expr) -> String {
        let text = self.expr(expr);
        let compound = matches!(expr, Expr::Binary(..) | Expr::Compare(..) | Expr::Reduce(..));
        if compound { format!("({text})") } else { text }
    }

    pub fn expr(&mut self, expr: &Expr) -> String {
        match expr {
            Expr::Number(value, width) => number(value, *width),
            Expr::Part(part) => self.part(*part),
            Expr::Concat(pieces) => {
                let pieces: Vec<_> = pieces.iter().rev().map(|piece| self.expr(piece)).collect();
                format!("{{{}}}", pieces.join(", "))
            }
            Expr::Repeat(count, of) => format!("{{{count}{{{}}}}}", self.expr(of)),
            Expr::Unary(op, of) | Expr::Reduce(op, of) => match **of {
                Expr::Unary(..) => format!("{op}({})", self.expr(of)),
                _ => format!("{op}{}", self.operand(of)),
            },
            Expr::Binary(left, op, right) | Expr::Compare(left, op, right) => {
                let chained = matches!(**left, Expr::Binary(_, inner, _) if inner == *op);
                let left = if chained { self.expr(left) } else { self.operand(left) };
                format!("{left} {op} {}", self.operand(right))
            }
            Expr::Signed(of) => format!("$signed({})", self.expr(of)),
            Expr::Select { net, low, width } => {
                let count = if *width == 1 { String::new() } else { format!(" +: {width}") };
                format!("{}[{}{count}]", self.scope.nets[*net].name, self.expr(low))
            }
            Expr::Cut { of, low, width } => {
                let name = format!("bits_{}_{low}_of_{}", low + width - 1, of.width());
                self.functions.insert(format!(
                    "function {}{name}(input {}all_bits); {name} = all_bits{}; endfunction",
                    range(*width),
                    range(of.width()),
                    bits(*low, *width)
                ));
                format!("{name}({})", self.expr(of))
            }
        }
    }

    pub fn assignment(&mut self, target: Part, value: &Expr, clocked: bool) -> String {
        let (target, op) = match self.scope.nets[target.net].role {
            Role::Next { register, .. } if clocked => (Part { net: register, ..target }, "<="),
            _ => (target, "="),
        };
        format!("{} {op} {};", self.part(target), self.expr(value))
    }

    /// What follows `always`, `if` or a label that stands `depth` levels in.
    pub fn block(&mut self, body: &[Statement], depth: usize, clocked: bool) -> String {
        let margin = INDENT.repeat(depth);
        match body {
            [] => ";".into(),
            [Statement::Assign(target, value)] => self.assignment(*target, value, clocked),
            _ => {
                let mut text = String::from("begin\n");
                for statement in body {
                    let statement = self.statement(statement, depth + 1, clocked);
                    text += &format!("{margin}{INDENT}{statement}\n");
                }
                text + &margin + "end"
            }
        }
    }

    fn statement(&mut self, statement: &Statement, depth: usize, clocked: bool) -> String {
        let margin = INDENT.repeat(depth);
        match statement {
            Statement::Assign(target, value) => self.assignment(*target, value, clocked),
            Statement::If(test, then, otherwise) if then.is_empty() => {
                format!("if (!{}) {}", self.operand(test), self.block(otherwise, depth, clocked))
            }
            Statement::If(test, then, otherwise) => {
                let text = format!("if ({}) {}", self.expr(test), self.block(then, depth, clocked));
                let otherwise = match &otherwise[..] {
                    [] => return text,
                    [next @ Statement::If(..)] => self.statement(next, depth, clocked),
                    _ => self.block(otherwise, depth, clocked),
                };
                let gap = if text.ends_with(';') { format!("\n{margin}") } else { " ".into() };
                format!("{text}{gap}else {otherwise}")
            }
            Statement::Case(subject, arms, default) => {
                let mut text = format!("case ({})\n", self.expr(subject));
                for (label, arm) in arms {
                    let (label, arm) = (self.expr(label), self.block(arm, depth + 1, clocked));
                    text += &format!("{margin}{INDENT}{label}: {arm}\n");
                }
                let default = self.block(default, depth + 1, clocked);
                format!("{text}{margin}{INDENT}default: {default}\n{margin}endcase")
            }
        }
    }
}
