//! Random programs that are well typed and end, and whose indices are in range but for one that
//! may be meant to trap.

mod expressions;
mod large;
mod places;
mod statements;

use std::{collections::BTreeSet, mem, ops::RangeInclusive};

use rand::Rng;

use super::syntax::*;
use crate::{SeededRng, pick, seeded};

/// The counters of the main program and of each subroutine, which is how deep their blocks nest.
const DEPTH: usize = 3;

/// How large a program may be.
#[derive(Clone, Copy, PartialEq)]
pub struct Size {
    /// The elements of its two long arrays.
    elements: i32,
    /// Once a body runs about this many statements, it gets no more loops or calls.
    statements: u32,
}

impl Size {
    pub const SMALL: Self = Self { elements: 40, statements: 150 };
}

/// Integers that some statements set. None that a `where` has set may be read after it.
#[derive(Clone, Default)]
struct Integers {
    /// These are set anew after a `where`.
    scalars: BTreeSet<String>,
    /// Those in arrays and records cannot be, so a `where` leaves them alone.
    has_parts: bool,
}

impl Integers {
    fn include(&mut self, other: Self) {
        self.scalars.extend(other.scalars);
        self.has_parts |= other.has_parts;
    }
}

struct Generator {
    rng: SeededRng,
    size: Size,
    program: Program,
    /// The variables in sight, the innermost last.
    scope: Vec<Variable>,
    /// The counters of the blocks that are open, and what they can be.
    ranges: Vec<(String, RangeInclusive<i32>)>,
    /// The statements that each finished subroutine runs, at most.
    costs: Vec<u32>,
    /// The same for the body so far, and how often the statement being made will run.
    cost: u32,
    passes: u32,
    in_main: bool,
    /// The integers that each finished subroutine sets, and those that the body has so far.
    effects: Vec<Integers>,
    set: Integers,
    in_where: bool,
    /// Whether the statement that may fail is still to come.
    risk: bool,
    names: u32,
}

pub fn generate(seed: u64) -> Program {
    generate_with(seed, Size::SMALL)
}

pub fn generate_with(seed: u64, size: Size) -> Program {
    let program = Program { seed, whole: seed.is_multiple_of(3), ..Program::default() };
    let mut rng = seeded(seed);
    let generator = Generator {
        risk: rng.random_ratio(1, 8),
        rng,
        size,
        program,
        scope: Vec::new(),
        ranges: Vec::new(),
        costs: Vec::new(),
        cost: 0,
        passes: 1,
        in_main: false,
        effects: Vec::new(),
        set: Integers::default(),
        in_where: false,
        names: 0,
    };
    generator.program()
}

impl Generator {
    fn program(mut self) -> Program {
        let count = Expr::from(self.roll(1..=5)).with("*", Expr::Name("nx")).with("-", 7);
        let rate = self.literal().with("*", Expr::Name("count"));
        self.program.constants = vec![("count", count), ("rate", rate)];
        self.declare_types();
        self.declare_globals();
        for _ in 0..self.roll(0..=3) {
            self.subroutine();
        }
        (self.in_main, self.cost) = (true, 0);
        self.declare_counters();
        let mut body = if self.is_large() { self.large_body() } else { self.block(4..=10, DEPTH) };
        if self.chance(4) {
            let at = self.rng.random_range(0..=body.len());
            // It may not part a `where` from the integers that are set anew after it.
            let is_anew =
                |it: &&Statement| matches!(it, Statement::Assign { from: Expr::Integer(_), .. });
            let at = at + body[at..].iter().take_while(is_anew).count();
            body.splice(at..at, self.crowd());
        }
        // The host cannot see a register.
        for kept in self.scope.clone().iter().filter(|variable| variable.role == Role::Register) {
            let copy = self.declare(kept.ty.clone(), Role::Plain);
            body.push(Statement::assign(&copy[..], &kept.name[..]));
        }
        Program { globals: self.scope, body, ..self.program }
    }

    fn is_large(&self) -> bool {
        self.size != Size::SMALL
    }

    fn roll(&mut self, range: RangeInclusive<i32>) -> i32 {
        self.rng.random_range(range)
    }

    /// True once in `times`.
    fn chance(&mut self, times: u32) -> bool {
        self.rng.random_ratio(1, times)
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        pick(&mut self.rng, choices)
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn declare(&mut self, ty: Type, role: Role) -> String {
        let name = self.name(match (role, &ty) {
            (Role::Counter, _) => "i",
            (Role::Hop, _) => "hop",
            (_, Type::Integer) => "k",
            (_, Type::Real) => "x",
            (_, Type::Complex) => "z",
            _ => "v",
        });
        self.scope.push(Variable { name: name.clone(), ty, role });
        name
    }

    fn declare_counters(&mut self) {
        for _ in 0..DEPTH {
            self.declare(Type::Integer, Role::Counter);
        }
    }

    fn declare_types(&mut self) {
        let (item, extents) = (self.number_type(), vec![self.roll(1..=3), self.roll(2..=3)]);
        self.program.types.push(Type::Matrix("block".into(), item.into(), extents));
        for name in ["inner", "outer"] {
            let mut fields = vec![(self.name("f"), self.number_type())];
            for _ in 0..self.roll(1..=2) {
                let ty = if self.chance(4) { Type::Integer } else { self.item_type() };
                let ty = if self.chance(4) { Type::Array(ty.into(), vec![2]) } else { ty };
                fields.insert(self.roll(0..=1) as usize, (self.name("f"), ty));
            }
            self.program.types.push(Type::Record(name.into(), fields));
        }
    }

    fn declare_globals(&mut self) {
        let array = |item, extents: &[i32]| Type::Array(Box::new(item), extents.into());
        let elements = self.size.elements;
        let long = [if self.is_large() { elements } else { self.roll(8..=elements) }];
        let mut types = vec![array(Type::Real, &long); 2];
        types.extend([array(Type::Complex, &[self.roll(2..=12)]), array(Type::Integer, &[6])]);
        for ty in [Type::Integer, Type::Real, Type::Complex] {
            types.extend(vec![ty; self.roll(2..=3) as usize]);
        }
        for _ in 0..self.roll(1..=4) {
            let extents: Vec<_> = (0..self.roll(1..=2)).map(|_| self.roll(1..=3)).collect();
            let item = self.item_type();
            types.push(if self.chance(3) { item } else { array(item, &extents) });
        }
        for ty in types {
            self.declare(ty, Role::Plain);
        }
        let tile = [(); 3].map(|()| self.roll(1..=4));
        self.declare(array(Type::Real, &tile), Role::Distributed);
        self.declare(Type::Integer, Role::Hop);
        for _ in 0..self.roll(0..=3) {
            let ty = self.pick(&[Type::Real, Type::Complex, self.program.types[0].clone()]);
            self.declare(ty, Role::Register);
        }
    }

    fn number_type(&mut self) -> Type {
        self.pick(&[Type::Real, Type::Complex])
    }

    fn item_type(&mut self) -> Type {
        if self.chance(3) { self.number_type() } else { pick(&mut self.rng, &self.program.types) }
    }

    /// The type of something in sight, or of an item of it.
    fn seen_type(&mut self) -> Type {
        match pick(&mut self.rng, &self.scope).ty {
            Type::Array(item, _) if self.chance(2) => *item,
            ty => ty,
        }
    }

    /// Clearing or copying a long array costs as much as many statements.
    fn charge_for(&mut self, ty: &Type) {
        self.cost += if self.is_large() { self.passes * (ty.words().len() as u32 / 8) } else { 0 };
    }

    fn subroutine(&mut self) {
        let (name, globals) = (self.name("sub"), self.scope.len());
        let declare_some = |this: &mut Self, most| {
            for _ in 0..this.roll(0..=most) {
                let ty = this.seen_type();
                this.charge_for(&ty);
                let is_hop = ty == Type::Integer && this.chance(3);
                this.declare(ty, if is_hop { Role::Hop } else { Role::Plain });
            }
            this.scope.len() - globals
        };
        let parameters = declare_some(self, 4);
        declare_some(self, 2);
        self.declare_counters();
        let body = self.block(1..=4, DEPTH - 1);
        let mut parameters_then_locals = self.scope.split_off(globals);
        let locals = parameters_then_locals.split_off(parameters);
        let subroutine = Subroutine { name, parameters: parameters_then_locals, locals, body };
        self.program.subroutines.push(subroutine);
        self.costs.push(mem::take(&mut self.cost));
        self.set.scalars.retain(|name| self.scope.iter().any(|global| global.name == *name));
        self.effects.push(mem::take(&mut self.set));
    }
}
