//! Parts of variables, and indices that stay in range in ways that a compiler can or cannot prove.

use super::*;

pub const DIRECTIONS: [&str; 6] = ["right", "left", "up", "down", "front", "back"];

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    /// By a subroutine, which may add a direction of its own to anything that has indices.
    Pass,
}

impl Generator {
    /// Something of type `wanted`, which a variable in sight contains.
    pub(super) fn place(&mut self, wanted: &Type, access: Access, depth: u32) -> Place {
        let fits = |variable: &&Variable| match variable.role {
            Role::Hop => false,
            Role::Counter if access != Access::Read => false,
            _ => variable.ty.contains(wanted),
        };
        let fitting: Vec<_> = self.scope.iter().filter(fits).collect();
        // Favouring the two long arrays makes loops depend on their earlier passes, and favouring
        // the latest variables puts a subroutine's own to use.
        let favourites = match self.rng.random_range(0..3) {
            0 if !self.ranges.is_empty() => &fitting[..fitting.len().min(2)],
            1 => &fitting[fitting.len().saturating_sub(4)..],
            _ => &fitting[..],
        };
        let Variable { name, mut ty, .. } = pick(&mut self.rng, favourites).clone();
        let is_number = matches!(wanted, Type::Real | Type::Complex);
        let may_hop = !wanted.words().contains(&true) && (is_number || access != Access::Pass);
        let (mut hop, mut path) = (may_hop && self.chance(3), Vec::new());
        while ty != *wanted {
            let step;
            (step, ty) = match ty {
                Type::Array(item, extents) => {
                    (Step::Index(self.indices(&extents, &mut hop, depth)), *item)
                }
                Type::Matrix(_, item, extents) => {
                    (Step::Entry(self.indices(&extents, &mut hop, depth)), *item)
                }
                Type::Record(_, mut fields) => {
                    fields.retain(|(_, ty)| ty.contains(wanted));
                    let (name, ty) = self.pick(&fields);
                    (Step::Field(name), ty)
                }
                _ => (Step::Field(self.pick(&["re", "im"]).into()), Type::Real),
            };
            path.push(step);
        }
        Place { variable: name, path }
    }

    fn indices(&mut self, extents: &[i32], hop: &mut bool, depth: u32) -> Vec<Expr> {
        let index = |&extent| {
            if !*hop || extents.len() > 1 && self.chance(2) {
                return self.index(extent, depth);
            }
            *hop = false;
            self.remote_index(extent, depth)
        };
        extents.iter().map(index).collect()
    }

    /// An index below `extent`, plus a direction.
    pub(super) fn remote_index(&mut self, extent: i32, depth: u32) -> Expr {
        let (way, local) = if extent > 1 && self.chance(3) {
            (Expr::from(&self.hop()[..]), self.index(extent - 1, depth))
        } else {
            (Expr::Name(self.pick(&DIRECTIONS)), self.index(extent, depth))
        };
        if self.chance(4) { way.with("+", local) } else { local.with("+", way) }
    }

    pub(super) fn hop(&mut self) -> String {
        let hops: Vec<_> = self.scope.iter().filter(|it| it.role == Role::Hop).collect();
        pick(&mut self.rng, &hops).name.clone()
    }

    pub(super) fn index(&mut self, extent: i32, depth: u32) -> Expr {
        if !self.ranges.is_empty() && !self.chance(4) {
            let (counter, range) = pick(&mut self.rng, &self.ranges);
            let factor = self.pick(&[1, 1, 1, 1, -1, 2]);
            let ends = [range.start() * factor, range.end() * factor];
            let (least, most) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
            let counter = Expr::from(&counter[..]);
            let scaled = if factor == 1 { counter } else { Expr::from(factor).with("*", counter) };
            if most - least >= extent {
                let shifted = scaled.with("+", self.roll(0..=2) - least);
                return Expr::call("mod", [shifted, extent.into()]);
            }
            return match self.roll(-least..=(extent - 1 - most).min(2 - least)) {
                0 => scaled,
                offset @ ..0 => scaled.with("-", -offset),
                offset => scaled.with("+", offset),
            };
        }
        if depth > 0 && self.chance(4) {
            return self.between(0..=extent - 1, depth - 1);
        }
        self.roll(0..=extent - 1).into()
    }

    /// An integer that is known only at run time, but is in `range`.
    pub(super) fn between(&mut self, range: RangeInclusive<i32>, depth: u32) -> Expr {
        let (value, (least, most)) = (self.integer(depth), range.into_inner());
        if self.chance(3) {
            return Expr::call("min", [Expr::call("max", [value, least.into()]), most.into()]);
        }
        let above = Expr::call("abs", [Expr::call("mod", [value, (most - least + 1).into()])]);
        if least == 0 { above } else { above.with("+", least) }
    }
}
