//! Statements and blocks.

use super::{
    places::{Access, DIRECTIONS},
    *,
};

/// More than the MAD and the Z-CPU have registers.
const CROWD: [usize; 2] = [140, 40];

impl Generator {
    pub(super) fn block(&mut self, length: RangeInclusive<i32>, depth: usize) -> Vec<Statement> {
        (0..self.roll(length)).flat_map(|_| self.statement(depth)).collect()
    }

    fn statement(&mut self, depth: usize) -> Vec<Statement> {
        self.cost += self.passes;
        let room = self.size.statements.saturating_sub(self.cost) / self.passes;
        if self.is_large() && room > 8 && self.chance(10) {
            return vec![self.long_sum()];
        }
        let nested = |this: &mut Self, least| this.block(least..=3, depth - 1);
        vec![match self.roll(0..=31) {
            0..5 if depth > 0 && room > 3 => self.count(room, depth),
            5 if depth > 0 && room > 8 => {
                let (most, condition) = (self.roll(1..=4), self.condition(false, 1));
                let (counter, body) = self.counted(0..=most - 1, most as u32, depth);
                Statement::While { counter, most, condition, body }
            }
            6..8 if depth > 0 => {
                let arms = 0..self.pick(&[1, 1, 2, 3]);
                let arms = arms.map(|_| (self.condition(false, 2), nested(self, 1))).collect();
                Statement::If { arms, otherwise: nested(self, 0), braces: self.chance(4) }
            }
            8 if depth > 0 => return self.guard(depth),
            9..13 if depth > 0 => return self.masked(depth),
            13..17 if !self.callees(room).is_empty() => self.call(room),
            17 if self.passes < 5 => self.write(),
            18 if self.passes < 3 && self.chance(2) => Statement::Pause,
            19 | 20 if mem::take(&mut self.risk) => self.risk(),
            19 | 20 => {
                let hop = self.hop();
                self.set.scalars.insert(hop.clone());
                Statement::assign(&hop[..], self.hop_value())
            }
            21..24 => Statement::assign(self.target(&Type::Integer), self.integer(3)),
            24 | 25 if !self.is_large() || self.passes < 5 => self.copy(),
            _ => {
                let (ty, depth) =
                    (self.pick(&[Type::Real, Type::Real, Type::Complex]), self.roll(1..=3));
                let depth = if ty == Type::Complex { depth.min(2) } else { depth };
                Statement::assign(self.place(&ty, Access::Write, 2), self.number(&ty, depth as u32))
            }
        }]
    }

    /// A `where`, and new values for the integers that it sets.
    fn masked(&mut self, depth: usize) -> Vec<Statement> {
        let (outer, was_in_where) =
            (mem::take(&mut self.set), mem::replace(&mut self.in_where, true));
        let (condition, then) = (self.condition(true, 2), self.block(1..=3, depth - 1));
        let otherwise = if self.chance(2) { self.block(1..=3, depth - 1) } else { Vec::new() };
        let mut statements = vec![Statement::Where { condition, then, otherwise }];
        for name in self.set.scalars.clone() {
            statements.push(Statement::assign(&name[..], self.roll(0..=1)));
        }
        self.set.include(outer);
        self.in_where = was_in_where;
        statements
    }

    /// A place to assign to.
    pub(super) fn target(&mut self, ty: &Type) -> Place {
        loop {
            let place = self.place(ty, Access::Write, 2);
            if *ty == Type::Integer && place.path.is_empty() {
                self.set.scalars.insert(place.variable.clone());
            } else if ty.words().contains(&true) {
                if self.in_where {
                    continue;
                }
                self.set.has_parts = true;
            }
            return place;
        }
    }

    /// A free counter, and a block that may rely on its `range`.
    fn counted(
        &mut self,
        range: RangeInclusive<i32>,
        passes: u32,
        depth: usize,
    ) -> (String, Vec<Statement>) {
        let depth = if passes > 8 { depth.min(2) - 1 } else { depth - 1 };
        self.counting(range, passes, |this, _| this.block(1..=3, depth))
    }

    /// The same, with any `body` that is made of the counter.
    pub(super) fn counting(
        &mut self,
        range: RangeInclusive<i32>,
        passes: u32,
        body: impl FnOnce(&mut Self, &str) -> Vec<Statement>,
    ) -> (String, Vec<Statement>) {
        let mut own = self.scope.iter().rev().filter(|variable| variable.role == Role::Counter);
        let counter = own.nth(self.ranges.len()).expect("each depth has a counter").name.clone();
        self.set.scalars.insert(counter.clone());
        self.ranges.push((counter.clone(), range));
        self.passes *= passes;
        let body = body(self, &counter);
        self.passes /= passes;
        self.ranges.pop();
        (counter, body)
    }

    fn count(&mut self, room: u32, depth: usize) -> Statement {
        let longest = self.pick(&[2, 3, 4, 8, self.size.elements - 2]).min(room as i32 / 2);
        let (passes, least) = (self.roll(1..=longest), self.pick(&[0, 0, 0, 1, -2]));
        let (range, step) = (least..=least + passes - 1, self.pick(&[1, 1, 1, 1, -1, 2, -3i32]));
        let mut bounds = [*range.start(), *range.end(), step].map(Expr::from);
        match self.roll(0..=7) {
            0 => bounds[0] = self.between(least..=least + passes, 1),
            1 | 2 => bounds[1] = self.between(least - 1..=*range.end(), 1),
            3 => bounds[2] = self.between(1..=3, 1).with("*", step.signum()),
            _ => {}
        }
        if step < 0 {
            bounds.swap(0, 1);
        }
        let (counter, body) = self.counted(range, passes as u32, depth);
        Statement::Do { counter, bounds, body }
    }

    /// An index that is in range only where it is used, and so must not be checked any sooner.
    fn guard(&mut self, depth: usize) -> Vec<Statement> {
        let (value, most) = (Expr::call("mod", [self.integer(1), 7.into()]), self.roll(1..=4));
        let (counter, body) = self.counted(0..=most, 1, depth);
        let read = Expr::from(&counter[..]);
        let arms = vec![(read.clone().with(">=", 0).with("&&", read.with("<=", most)), body)];
        let guarded = Statement::If { arms, otherwise: Vec::new(), braces: false };
        vec![Statement::assign(&counter[..], value), guarded]
    }

    fn hop_value(&mut self) -> Expr {
        let local = self.index(2, 1);
        let way = self.pick(&DIRECTIONS);
        if self.chance(4) { local } else { local.with("+", Expr::Name(way)) }
    }

    fn copy(&mut self) -> Statement {
        let ty = self.seen_type();
        let ty = if self.in_where && ty.words().contains(&true) { Type::Integer } else { ty };
        self.charge_for(&ty);
        let (to, from) = (self.target(&ty), self.place(&ty, Access::Read, 2));
        let is_complex = matches!(&ty, Type::Array(item, _) | Type::Matrix(_, item, _) if **item == Type::Complex);
        let from = Expr::Read(from);
        let from =
            if is_complex && self.chance(2) { Expr::Postfix(from.into(), "~") } else { from };
        Statement::Assign { to, from, spelling: self.pick(&["=", "=", "extract", "replace"]) }
    }

    fn callees(&self, room: u32) -> Vec<usize> {
        let fits =
            |&it: &usize| self.costs[it] <= room && !(self.in_where && self.effects[it].has_parts);
        (0..self.costs.len()).filter(fits).collect()
    }

    fn call(&mut self, room: u32) -> Statement {
        let callee = self.pick(&self.callees(room));
        self.set.include(self.effects[callee].clone());
        self.cost += self.passes * self.costs[callee];
        let Subroutine { name, parameters, .. } = self.program.subroutines[callee].clone();
        let argument = |Variable { ty, role, .. }| match ty {
            _ if role == Role::Hop => self.hop_value(),
            Type::Integer => self.integer(1),
            Type::Real if self.chance(3) => self.real(1, false).with("+", 1),
            Type::Complex if self.chance(3) => self.complex(1).with("-", 1),
            _ => Expr::Read(self.place(&ty, Access::Pass, 1)),
        };
        Statement::Call(name, parameters.into_iter().map(argument).collect())
    }

    fn write(&mut self) -> Statement {
        // Reals would show what TAO leaves open: the sign of a zero after reordering, and a computed
        // argument on a disabled node.
        let reals = self.in_main && !self.program.whole;
        let items = (0..self.roll(1..=2)).map(|_| match self.roll(0..=3) {
            0 | 1 if reals => self.real(1, false),
            2 if reals => self.complex(1),
            _ => self.integer(2),
        });
        Statement::Write(items.collect())
    }

    fn risk(&mut self) -> Statement {
        let unknown = Expr::Read(self.place(&Type::Integer, Access::Write, 0));
        if self.chance(3) {
            return Statement::Assert(unknown.with(">", 0));
        }
        Statement::assign(Place::element(&self.scope[0].name, unknown), 1)
    }

    /// More live values than there are registers.
    pub(super) fn crowd(&mut self) -> Vec<Statement> {
        let [real, integer] =
            [Type::Real, Type::Integer].map(|ty| self.place(&ty, Access::Write, 0));
        if !self.program.whole && self.chance(3) {
            // The draws are made from the outside in, and used from the inside out.
            let outer = |inner, _| Expr::call("random", []).with("-", inner);
            return vec![Statement::assign(real, (0..CROWD[0]).fold(Expr::from(0), outer))];
        }
        let (mut statements, mut sums) = (Vec::new(), Vec::new());
        for ((ty, total), size) in
            [(Type::Real, real), (Type::Integer, integer)].into_iter().zip(CROWD)
        {
            let is_real = ty == Type::Real;
            let mut value =
                || if is_real { self.real(0, false).with("+", 1) } else { self.integer(1) };
            let values: Vec<_> = (0..size).map(|_| value()).collect();
            let mut sum = Expr::from(0);
            for value in values {
                let name =
                    self.declare(ty.clone(), if is_real { Role::Register } else { Role::Plain });
                statements.push(Statement::assign(&name[..], value));
                sum = sum.with(self.pick(&["+", "-"]), &name[..]);
            }
            sums.push(Statement::assign(total, sum));
        }
        self.cost = self.size.statements / 2;
        [statements, self.block(1..=3, DEPTH), sums].concat()
    }
}
