//! Gives rust-hdl's untyped expressions the widths that they had in Rust.

use evalexpr::{ContextWithMutableVariables, HashMapContext};
use num_bigint::BigInt;
use rust_hdl::prelude::ast::{VerilogExpression as Source, VerilogOp as Op, VerilogOpUnary};

use super::{
    expr::{Expr, index_width},
    scope::{Role, Scope},
    tree::{literal, wrap},
};

/// Wide enough for any arithmetic on bit positions.
const INDEX_WIDTH: usize = 32;

pub enum Value {
    /// A literal or loop counter, which takes the width of whatever it meets.
    Integer(BigInt),
    Unsigned(Expr),
    Signed(Expr),
}

impl Value {
    fn new(expr: Expr, signed: bool) -> Self {
        if signed { Self::Signed(expr) } else { Self::Unsigned(expr) }
    }

    fn is_signed(&self) -> bool {
        matches!(self, Self::Signed(_))
    }

    fn width(&self) -> Option<usize> {
        match self {
            Self::Integer(_) => None,
            Self::Unsigned(expr) | Self::Signed(expr) => Some(expr.width()),
        }
    }

    pub fn fit(self, width: usize) -> Expr {
        match self {
            Self::Integer(value) => Expr::Number(wrap(&value, width), width),
            Self::Unsigned(expr) => expr.resize(width, false),
            Self::Signed(expr) => expr.resize(width, true),
        }
    }

    pub fn natural(self) -> Expr {
        let width = self.width().unwrap_or(u64::BITS as usize);
        self.fit(width)
    }
}

/// Where an expression stands: its module, and the passes of the loops around it.
pub struct Context<'a> {
    pub scope: &'a Scope,
    pub path: &'a str,
    pub counters: Vec<(String, usize)>,
}

impl Context<'_> {
    pub fn refuse(&self, what: &str) -> ! {
        panic!("cannot emit {}: {what}", self.path)
    }

    fn counter(&self, name: &str) -> Option<usize> {
        self.counters.iter().rev().find(|counter| counter.0 == name).map(|counter| counter.1)
    }

    fn subscript(&self, text: &str) -> usize {
        text.parse().ok().or_else(|| self.counter(text)).unwrap_or_else(|| {
            let mut known = HashMapContext::new();
            self.counters
                .iter()
                .try_for_each(|(name, pass)| known.set_value(name.clone(), (*pass as i64).into()))
                .and_then(|()| evalexpr::eval_int_with_context(text, &known))
                .unwrap_or_else(|cause| self.refuse(&format!("in the index [{text}]: {cause}")))
                as usize
        })
    }

    pub fn signal(&self, written: &str) -> Expr {
        let mut name = String::new();
        let mut rest = written.trim_start_matches('.').trim_end_matches("$next");
        while let Some((before, after)) = rest.split_once('[') {
            let (index, after) = after.split_once(']').unwrap_or((after, ""));
            name += &format!("{before}${}", self.subscript(index));
            rest = after;
        }
        let name = (name + rest).replace("::", "$").replace('.', "$");
        self.scope.signal(&name).unwrap_or_else(|| {
            self.refuse(&format!("`{name}` is no signal, `Constant` or variant of a signal's enum"))
        })
    }

    fn typed(&self, expr: Expr) -> Value {
        let signed = self.scope.as_net(&expr).is_some_and(|net| self.scope.nets[net].signed);
        Value::new(expr, signed)
    }

    /// `context` is the width that Rust's types give the result, where its surroundings tell.
    pub fn value(&self, source: &Source, context: Option<usize>) -> Value {
        match source {
            Source::Signal(name) => match self.counter(name) {
                Some(pass) => Value::Integer(pass.into()),
                None => self.typed(self.signal(name)),
            },
            Source::Literal(text) => match literal(text) {
                (1, truth) => Value::Unsigned(Value::Integer(truth).fit(1)),
                (_, value) => Value::Integer(value),
            },
            Source::Paren(of) => self.value(of, context),
            Source::Cast(of, width) => Value::Unsigned(self.value(of, None).fit(*width)),
            Source::Unsigned(of) => Value::Unsigned(self.value(of, context).natural()),
            Source::Signed(of) => match (self.value(of, None), context) {
                (Value::Unsigned(expr), _) => Value::Signed(expr),
                (resized, Some(width)) => Value::Signed(resized.fit(width)),
                (Value::Integer(value), None) => Value::Integer(value),
                (_, None) => self.refuse("assign a `signed_bit_cast` to a signal of its own"),
            },
            Source::Unary(op, of) => self.unary(op, of, context),
            Source::Binary(left, op, right) => {
                let keeps = matches!(op, Op::Add | Op::Sub | Op::BitAnd | Op::BitOr | Op::BitXor);
                let shifts = matches!(op, Op::Shl | Op::Shr);
                let left = self.value(left, context.filter(|_| keeps || shifts));
                binary(left, op, self.value(right, context.filter(|_| keeps)))
            }
            Source::Index(of, low) => self.select(of, low, 1),
            Source::Slice(of, width, low) => self.select(of, low, *width),
            Source::IndexReplace(of, at, bit) => {
                let (of, bit) = (self.value(of, context).natural(), self.value(bit, None).fit(1));
                Value::Unsigned(replace_bit(of, self.position(at), bit))
            }
        }
    }

    fn unary(&self, op: &VerilogOpUnary, of: &Source, context: Option<usize>) -> Value {
        let reduce = |op| Value::Unsigned(Expr::Reduce(op, self.value(of, None).natural().into()));
        let op = match op {
            VerilogOpUnary::All => return reduce("&"),
            VerilogOpUnary::Any => return reduce("|"),
            VerilogOpUnary::Xor => return reduce("^"),
            VerilogOpUnary::Not => "~",
            VerilogOpUnary::Neg => "-",
        };
        match self.value(of, context) {
            Value::Integer(value) => Value::Integer(if op == "~" { !value } else { -value }),
            Value::Unsigned(expr) => Value::Unsigned(Expr::Unary(op, expr.into())),
            Value::Signed(expr) => Value::Signed(Expr::Unary(op, expr.into())),
        }
    }

    /// A bit position. Arithmetic at its root was done in `usize`, and so does not wrap.
    pub fn position(&self, source: &Source) -> Value {
        let operand = |source: &Source| {
            let source = if let Source::Paren(inner) = source { inner } else { source };
            match self.position(source) {
                Value::Integer(value) => Value::Integer(value),
                value => Value::Unsigned(value.fit(INDEX_WIDTH)),
            }
        };
        if let Source::Binary(left, op, right) = source {
            return binary(operand(left), op, operand(right));
        }
        let value = self.value(source, None);
        let Value::Unsigned(expr) = &value else { return value };
        match self.scope.as_net(expr).map(|net| &self.scope.nets[net].role) {
            Some(Role::Constant(constant)) => Value::Integer(constant.clone().into()),
            _ => value,
        }
    }

    fn select(&self, of: &Source, low: &Source, width: usize) -> Value {
        let of = self.value(of, None).natural();
        let low = match self.position(low) {
            Value::Integer(low) => return self.typed(of.slice(small(&low), width)),
            low => low.natural(),
        };
        Value::Unsigned(match self.scope.as_net(&of) {
            Some(net) if low.most() + width <= of.width().into() => {
                Expr::Select { net, low: low.resize(index_width(of.width()), false).into(), width }
            }
            _ => Expr::Binary(of.into(), ">>", low.into()).slice(0, width),
        })
    }
}

pub fn small(value: &BigInt) -> usize {
    usize::try_from(value).expect("a bit position is not negative")
}

fn replace_bit(of: Expr, at: Value, bit: Expr) -> Expr {
    let width = of.width();
    if let Value::Integer(at) = &at {
        let at = small(at);
        return Expr::concat([of.slice(0, at), bit, of.slice(at + 1, width - at - 1)]);
    }
    let at = at.natural();
    let placed = |bit: Expr| Expr::Binary(bit.resize(width, false).into(), "<<", at.clone().into());
    let others = Expr::Unary("~", placed(Expr::number(1, 1)).into());
    Expr::Binary(of.into(), "&", others.into()).or(placed(bit))
}

fn fold(left: &BigInt, op: &Op, right: &BigInt) -> Value {
    let truth = |holds: bool| Value::Unsigned(Expr::number(holds.into(), 1));
    Value::Integer(match op {
        Op::Add => left + right,
        Op::Sub => left - right,
        Op::Mul => left * right,
        Op::BitAnd | Op::LogicalAnd => left & right,
        Op::BitOr | Op::LogicalOr => left | right,
        Op::BitXor => left ^ right,
        Op::Shl => left << small(right),
        Op::Shr => left >> small(right),
        Op::Eq => return truth(left == right),
        Op::Ne => return truth(left != right),
        Op::Lt => return truth(left < right),
        Op::Le => return truth(left <= right),
        Op::Gt => return truth(left > right),
        Op::Ge => return truth(left >= right),
    })
}

fn binary(left: Value, op: &Op, right: Value) -> Value {
    let symbol = match op {
        Op::Add => "+",
        Op::Sub => "-",
        Op::Mul => "*",
        Op::LogicalAnd => "&&",
        Op::LogicalOr => "||",
        Op::BitAnd => "&",
        Op::BitOr => "|",
        Op::BitXor => "^",
        Op::Shl => "<<",
        Op::Shr => ">>",
        Op::Eq => "==",
        Op::Ne => "!=",
        Op::Lt => "<",
        Op::Le => "<=",
        Op::Gt => ">",
        Op::Ge => ">=",
    };
    let signed = left.is_signed() || right.is_signed();
    let width = match (&left, op, &right) {
        (Value::Integer(left), _, Value::Integer(right)) => return fold(left, op, right),
        (Value::Unsigned(of), Op::Shl, Value::Integer(by)) => {
            return Value::Unsigned(of.shift_left(small(by)));
        }
        (Value::Unsigned(of), Op::Shr, Value::Integer(by)) => {
            return Value::Unsigned(of.slice(small(by), of.width()));
        }
        (Value::Unsigned(of), Op::Mul, Value::Integer(by)) if by.magnitude().count_ones() == 1 => {
            return Value::Unsigned(of.shift_left(by.bits() as usize - 1));
        }
        (_, Op::Shl | Op::Shr, _) => {
            let shifted = Expr::Binary(left.natural().into(), symbol, right.natural().into());
            return Value::new(shifted, signed);
        }
        // The only product in rust-hdl is of 16 bits by 16.
        (_, Op::Mul, _) => 32,
        _ => left.width().max(right.width()).unwrap_or_default(),
    };
    let mark = |expr: Expr| Box::new(if signed { Expr::Signed(expr.into()) } else { expr });
    let (left, right) = (left.fit(width), right.fit(width));
    match op {
        Op::Eq | Op::Ne => Value::Unsigned(Expr::Compare(left.into(), symbol, right.into())),
        Op::Lt | Op::Le | Op::Gt | Op::Ge => {
            Value::Unsigned(Expr::Compare(mark(left), symbol, mark(right)))
        }
        Op::Mul => Value::new(Expr::Binary(mark(left), symbol, mark(right)), signed),
        Op::BitOr => Value::new(left.or(right), signed),
        _ => Value::new(Expr::Binary(left.into(), symbol, right.into()), signed),
    }
}
