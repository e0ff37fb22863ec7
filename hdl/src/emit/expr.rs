//! Expressions in which every operand has exactly the width of its operator.
//!
//! Verilog widens operands to suit their surroundings and Rust does not. Spelling out each
//! extension and cut leaves Verilog nothing to widen, so that both compute the same bits.

use num_bigint::BigUint;

/// A net's place in its module's list.
pub type NetId = usize;

/// Some adjacent bits of a net.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    pub net: NetId,
    pub low: usize,
    pub width: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Number(BigUint, usize),
    Part(Part),
    /// Least significant first.
    Concat(Vec<Expr>),
    Repeat(usize, Box<Expr>),
    /// An operator that keeps the width.
    Unary(&'static str, Box<Expr>),
    Reduce(&'static str, Box<Expr>),
    /// An operator with the width of its left operand.
    Binary(Box<Expr>, &'static str, Box<Expr>),
    Compare(Box<Expr>, &'static str, Box<Expr>),
    Signed(Box<Expr>),
    /// Bits of a whole net from a computed position, which is always in range.
    Select {
        net: NetId,
        low: Box<Expr>,
        width: usize,
    },
    /// Bits of a computed value, for which Verilog has no syntax but a function.
    Cut {
        of: Box<Expr>,
        low: usize,
        width: usize,
    },
}

pub fn ones(width: usize) -> BigUint {
    (BigUint::from(1_u8) << width) - 1_u8
}

/// The bits needed to tell `count` things apart.
pub fn index_width(count: usize) -> usize {
    count.next_power_of_two().ilog2().max(1) as usize
}

impl Expr {
    pub fn number(value: usize, width: usize) -> Self {
        Self::Number(value.into(), width)
    }

    pub fn width(&self) -> usize {
        match self {
            Self::Number(_, width)
            | Self::Part(Part { width, .. })
            | Self::Select { width, .. }
            | Self::Cut { width, .. } => *width,
            Self::Concat(pieces) => pieces.iter().map(Self::width).sum(),
            Self::Repeat(count, of) => count * of.width(),
            Self::Unary(_, of) | Self::Binary(of, ..) | Self::Signed(of) => of.width(),
            Self::Reduce(..) | Self::Compare(..) => 1,
        }
    }

    fn is_zero(&self) -> bool {
        matches!(self, Self::Number(value, _) if value.bits() == 0)
    }

    /// A bound on the value.
    pub fn most(&self) -> BigUint {
        match self {
            Self::Number(value, _) => value.clone(),
            Self::Concat(pieces) => pieces
                .iter()
                .rev()
                .fold(BigUint::default(), |high, piece| (high << piece.width()) | piece.most()),
            _ => ones(self.width()),
        }
    }

    pub fn concat(pieces: impl IntoIterator<Item = Self>) -> Self {
        let mut joined: Vec<Self> = Vec::new();
        for piece in pieces.into_iter().flat_map(Self::into_pieces) {
            match (joined.last_mut(), piece) {
                (_, piece) if piece.width() == 0 => {}
                (Some(Self::Number(low, below)), Self::Number(high, width)) => {
                    *low |= high << *below;
                    *below += width;
                }
                (Some(Self::Part(low)), Self::Part(high))
                    if low.net == high.net && low.low + low.width == high.low =>
                {
                    low.width += high.width;
                }
                (_, piece) => joined.push(piece),
            }
        }
        if joined.len() == 1 { joined.remove(0) } else { Self::Concat(joined) }
    }

    pub fn into_pieces(self) -> Vec<Self> {
        match self {
            Self::Concat(pieces) => pieces,
            whole => vec![whole],
        }
    }

    /// Bits `low..low + width`, with zeros past the top.
    pub fn slice(&self, low: usize, width: usize) -> Self {
        let inside = width.min(self.width().saturating_sub(low));
        if inside == 0 {
            return Self::number(0, width);
        }
        if inside < width {
            return Self::concat([self.slice(low, inside), Self::number(0, width - inside)]);
        }
        let cut = |of: &Self| Box::new(of.slice(low, width));
        match self {
            _ if width == self.width() => self.clone(),
            Self::Number(value, _) => Self::Number((value >> low) & ones(width), width),
            Self::Part(part) => Self::Part(Part { low: part.low + low, width, ..*part }),
            Self::Concat(pieces) => {
                let mut start = 0;
                Self::concat(pieces.iter().map(|piece| {
                    let below = start;
                    start += piece.width();
                    let (from, to) = (low.max(below), (low + width).min(start));
                    piece.slice(from - below, to.saturating_sub(from))
                }))
            }
            Self::Unary("~", of) => Self::Unary("~", cut(of)),
            Self::Binary(left, op @ ("&" | "|" | "^"), right) => {
                Self::Binary(cut(left), op, cut(right))
            }
            Self::Cut { of, low: below, .. } => of.slice(below + low, width),
            _ => Self::Cut { of: Box::new(self.clone()), low, width },
        }
    }

    pub fn resize(self, width: usize, signed: bool) -> Self {
        let present = self.width();
        if width == present {
            self
        } else if signed && width > present {
            let sign = Self::Repeat(width - present, Box::new(self.slice(present - 1, 1)));
            Self::concat([self, sign])
        } else {
            self.slice(0, width)
        }
    }

    pub fn shift_left(&self, by: usize) -> Self {
        let by = by.min(self.width());
        Self::concat([Self::number(0, by), self.slice(0, self.width() - by)])
    }

    /// `self | other`. rust-hdl has no concatenation but this, on shifted casts; it is printed as one.
    pub fn or(self, other: Self) -> Self {
        let mut edges = vec![0];
        for side in [&self, &other] {
            let pieces = if let Self::Concat(pieces) = side { &pieces[..] } else { &[] };
            edges.extend(pieces.iter().scan(0, |edge, piece| {
                *edge += piece.width();
                Some(*edge)
            }));
        }
        edges.push(self.width());
        edges.sort_unstable();
        edges.dedup();
        let disjoint = edges.windows(2).map(|edge| {
            match [&self, &other].map(|side| side.slice(edge[0], edge[1] - edge[0])) {
                [zero, piece] | [piece, zero] if zero.is_zero() => Some(piece),
                _ => None,
            }
        });
        match disjoint.collect::<Option<Vec<_>>>() {
            Some(pieces) => Self::concat(pieces),
            None => Self::Binary(Box::new(self), "|", Box::new(other)),
        }
    }

    pub fn each_net(&self, visit: &mut impl FnMut(NetId)) {
        match self {
            Self::Number(..) => {}
            Self::Part(part) => visit(part.net),
            Self::Concat(pieces) => pieces.iter().for_each(|piece| piece.each_net(visit)),
            Self::Repeat(_, of)
            | Self::Unary(_, of)
            | Self::Reduce(_, of)
            | Self::Signed(of)
            | Self::Cut { of, .. } => of.each_net(visit),
            Self::Binary(left, _, right) | Self::Compare(left, _, right) => {
                left.each_net(visit);
                right.each_net(visit);
            }
            Self::Select { net, low, .. } => {
                visit(*net);
                low.each_net(visit);
            }
        }
    }
}

#[derive(Clone, Debug)]
pub enum Statement {
    Assign(Part, Expr),
    If(Expr, Vec<Statement>, Vec<Statement>),
    /// The subject, the labelled arms and the default.
    Case(Expr, Vec<(Expr, Vec<Statement>)>, Vec<Statement>),
}

impl Statement {
    /// The bodies that it chooses between.
    pub fn branches(&self) -> Vec<&[Self]> {
        match self {
            Self::Assign(..) => vec![],
            Self::If(_, then, otherwise) => vec![then, otherwise],
            Self::Case(_, arms, default) => {
                arms.iter().map(|arm| &arm.1[..]).chain([&default[..]]).collect()
            }
        }
    }
}
