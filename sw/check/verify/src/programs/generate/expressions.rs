//! Expressions of each type. Most reals stay finite, since a NaN would hide what came before it.

use super::{places::Access, *};

const RELATIONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

/// Whether it has an operator between two constants.
fn folds(integer: &Expr) -> bool {
    let Expr::Infix(a, _, b) = integer else { return false };
    let is_constant = |it: &Expr| matches!(it, Expr::Integer(_) | Expr::Name(_));
    is_constant(a) && is_constant(b) || folds(a) || folds(b)
}

impl Generator {
    fn read(&mut self, ty: &Type, depth: u32) -> Expr {
        Expr::Read(self.place(ty, Access::Read, depth))
    }

    fn either_way(&mut self, a: Expr, operator: &'static str, b: Expr) -> Expr {
        if self.chance(2) { a.with(operator, b) } else { b.with(operator, a) }
    }

    pub(super) fn integer(&mut self, depth: u32) -> Expr {
        if depth == 0 || self.chance(4) {
            return match self.roll(0..=11) {
                0..3 => self.roll(-3..=9).into(),
                3 => self.pick(&[255, 4096, -32_769, 65_536, 16_777_217, i32::MAX]).into(),
                4 => Expr::Name(self.pick(&["nx", "ny", "nz", "nodes", "count"])),
                _ => self.read(&Type::Integer, depth),
            };
        }
        let [a, b] = [(); 2].map(|()| self.integer(depth - 1));
        match self.roll(0..=9) {
            0..6 => a.with(self.pick(&["+", "-", "*"]), b),
            6 => Expr::call(self.pick(&["min", "max"]), [a, b]),
            7 if self.chance(2) => Expr::call("abs", [a]),
            7 => Expr::Prefix("-", a.into()),
            _ => {
                let constant = self.pick(&[1, -1, 2, 3, 4, -4, 7, 10, 256]).into();
                let divisor = if self.chance(3) { b.with("*", 2).with("+", 1) } else { constant };
                if self.chance(2) { a.with("/", divisor) } else { Expr::call("mod", [a, divisor]) }
            }
        }
    }

    pub(super) fn literal(&mut self) -> Expr {
        Expr::Real(match self.roll(0..=19) {
            _ if self.program.whole => self.roll(0..=3) as f32,
            0 => self.pick(&[0.0, 1e-30, 1e-40, 1e20]),
            1..10 => self.pick(&[1.0, 1.0, 2.0, 0.5, 0.25, 3.0, 0.1]),
            _ => self.rng.random_range(0.1..2.0),
        })
    }

    /// An integer to meet a real. It is an error if constants in it have lost a fraction or overflowed.
    fn promoted(&mut self, depth: u32) -> Expr {
        let value = self.integer(depth.min(1));
        if self.program.whole || !self.chance(4) || folds(&value) {
            Expr::call("mod", [value, 5.into()])
        } else {
            value
        }
    }

    /// `random` is called only if `draws`: where every call is made, and from left to right.
    pub(super) fn real(&mut self, depth: u32, draws: bool) -> Expr {
        let rounds = !self.program.whole;
        if depth == 0 || self.chance(6) {
            return match self.roll(0..=15) {
                0 | 1 => self.literal(),
                2 => Expr::Name(self.pick(&["node_x", "node_y", "node_z", "node_id", "rate"])),
                3 if draws && rounds => Expr::call("random", []),
                _ => self.read(&Type::Real, 2),
            };
        }
        let [a, b] = [(); 2].map(|()| self.real(depth - 1, draws));
        match self.roll(0..=23) {
            0 => Expr::Prefix("-", a.into()),
            1 => Expr::call(self.pick(&["abs", "floor"]), [a]),
            2 => Expr::call(self.pick(&["min", "max"]), [a, b]),
            3 => Expr::call("fma", [a, b, self.real(depth - 1, draws)]),
            4 => Expr::call(self.pick(&["global_sum", "global_min", "global_max"]), [a]),
            5 => Expr::Postfix(self.complex(depth - 1).into(), self.pick(&[".re", ".im"])),
            6 | 7 => {
                let (operator, integer) = (self.pick(&["+", "-", "*"]), self.promoted(depth - 1));
                self.either_way(a, operator, integer)
            }
            8 if rounds && self.chance(4) => Expr::call("abs", [self.complex(depth - 1)]),
            8 if rounds && self.chance(8) => Expr::call("sqrt", [a]),
            8 if rounds => Expr::call("sqrt", [Expr::call("abs", [a])]),
            9 if rounds && self.chance(3) => a.with("/", b),
            9 if rounds => a.with("/", Expr::call("abs", [b]).with("+", 1)),
            10 if rounds => a.with("/", self.pick(&[2, 3, -8])),
            _ => a.with(self.pick(&["+", "-", "*"]), b),
        }
    }

    pub(super) fn complex(&mut self, depth: u32) -> Expr {
        if depth == 0 || self.chance(5) {
            return self.read(&Type::Complex, 2);
        }
        let (a, operator) = (self.complex(depth - 1), self.pick(&["+", "-", "*"]));
        match self.roll(0..=15) {
            0 => Expr::Prefix("-", a.into()),
            1 | 2 => Expr::Postfix(a.into(), "~"),
            3 | 4 => Expr::call("complex", [(); 2].map(|()| self.real(depth - 1, false))),
            5 => Expr::call("global_sum", [a]),
            6..9 => {
                let b = if self.chance(4) { self.promoted(0) } else { self.real(depth - 1, false) };
                self.either_way(a, operator, b)
            }
            9 if !self.program.whole => {
                let b = if self.chance(3) { self.real(0, false) } else { self.complex(0) };
                self.either_way(a, "/", b)
            }
            _ => a.with(operator, self.complex(depth - 1)),
        }
    }

    /// A value to assign to a real or complex number.
    pub(super) fn number(&mut self, ty: &Type, depth: u32) -> Expr {
        if self.chance(12) {
            return self.promoted(depth);
        }
        let is_real = *ty == Type::Real || self.chance(8);
        let value = if is_real { self.real(depth, *ty == Type::Real) } else { self.complex(depth) };
        if !self.program.whole || depth == 0 || self.passes == 1 && self.chance(2) {
            return value;
        }
        // Taken modulo 8, whole numbers stay small and still show any error.
        let wrap = |x: Expr| {
            let eights = Expr::call("floor", [x.clone().with("*", Expr::Real(0.125))]);
            x.with("-", eights.with("*", 8))
        };
        let part = |name| wrap(Expr::Postfix(value.clone().into(), name));
        if is_real { wrap(value) } else { Expr::call("complex", [".re", ".im"].map(part)) }
    }

    /// A condition for `where` if `local`, and otherwise one for `if`.
    pub(super) fn condition(&mut self, local: bool, depth: u32) -> Expr {
        let relation = self.pick(&RELATIONS);
        match (self.roll(0..=11), local) {
            (0, _) if depth > 0 => Expr::Prefix("!", self.condition(local, depth - 1).into()),
            (1..4, _) if depth > 0 => {
                let other_is_local = local && !self.chance(4);
                let [a, b] = [local, other_is_local].map(|local| self.condition(local, depth - 1));
                let operator = self.pick(&["&&", "||"]);
                self.either_way(a, operator, b)
            }
            (..7, false) => {
                let vote = self.pick(&["any", "all", "none"]);
                Expr::call(vote, [self.condition(true, depth.saturating_sub(1))])
            }
            (_, false) => self.integer(1).with(relation, self.integer(0)),
            (4, true) => self.complex(0).with(self.pick(&["==", "!="]), self.complex(0)),
            (5 | 6, true) => {
                let coordinate = Expr::Name(self.pick(&["node_x", "node_y", "node_id"]));
                coordinate.with(relation, self.roll(0..=2))
            }
            (_, true) => self.real(1, false).with(relation, self.real(0, false)),
        }
    }
}
