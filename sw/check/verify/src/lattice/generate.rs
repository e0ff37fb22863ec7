//! Random programs whose result does not depend on the order of sites, and careless ones whose result may.

use std::ops::RangeInclusive;

use rand::{Rng, seq::SliceRandom};

use super::syntax::*;
use crate::{SeededRng, pick, seeded};

/// Each can be spread over about 2,048 nodes. They have two to four axes, odd extents, extents of 1 and 2, and
/// more sites than the compiler merges into one loop.
const LATTICES: [&[i32]; 7] = [
    &[16, 8, 16, 2],
    &[16, 16, 8],
    &[12, 14, 12],
    &[64, 32],
    &[15, 9, 15],
    &[2, 32, 32, 3],
    &[32, 34, 32],
];

/// Steps round these soon come back to their site, or to its parity.
const SMALL_LATTICES: [&[i32]; 5] = [&[4, 4], &[6, 3, 2], &[2, 2, 4, 2], &[4, 1, 2, 3], &[5, 4, 2]];

/// What the sweep that is being made may do.
struct Rules {
    /// For each field that it writes: the one shift at which it does.
    written: [Option<Vec<Step>>; FIELDS.len()],
    /// It visits the sites of one parity.
    is_half: bool,
    /// How many locals have been set.
    locals: usize,
}

struct Generator {
    rng: SeededRng,
    extents: &'static [i32],
    is_exact: bool,
    is_careless: bool,
    has_mu: bool,
    sweep: Option<Rules>,
    subroutines: u32,
}

pub fn generate(seed: u64) -> Program {
    Generator::new(seed, &LATTICES, false).program(seed, 4..=6)
}

pub fn generate_careless(seed: u64) -> Program {
    Generator::new(seed, &SMALL_LATTICES, true).program(seed, 1..=2)
}

impl Generator {
    fn new(seed: u64, lattices: &[&'static [i32]], is_careless: bool) -> Self {
        Self {
            rng: seeded(seed),
            extents: lattices[(seed % lattices.len() as u64) as usize],
            is_exact: seed.is_multiple_of(2),
            is_careless,
            has_mu: false,
            sweep: None,
            subroutines: 0,
        }
    }

    fn program(mut self, seed: u64, length: RangeInclusive<u32>) -> Program {
        let mut body = self.block(length);
        body.extend((0..SCALARS).map(Statement::Total));
        let Self { extents, is_exact, is_careless, .. } = self;
        Program { seed, extents: extents.into(), is_exact, is_careless, body }
    }

    /// Whether to break a rule this once.
    fn slips(&mut self) -> bool {
        self.is_careless && self.chance(3)
    }

    fn below(&mut self, count: usize) -> usize {
        self.rng.random_range(0..count as u32) as usize
    }

    /// True once in `times`.
    fn chance(&mut self, times: u32) -> bool {
        self.rng.random_ratio(1, times)
    }

    fn block(&mut self, length: RangeInclusive<u32>) -> Vec<Statement> {
        (0..self.rng.random_range(length)).map(|_| self.between_sweeps()).collect()
    }

    fn between_sweeps(&mut self) -> Statement {
        match self.below(14) {
            0..3 if !self.has_mu => {
                self.has_mu = true;
                let body = self.block(1..=3);
                self.has_mu = false;
                Statement::Axes(body)
            }
            3 => Statement::Total(self.below(SCALARS)),
            4 => Statement::Set(Scalar::Uniform(self.below(SCALARS)), self.real(1)),
            5 | 6 => {
                let field = self.below(FIELDS.len());
                Statement::Store(self.named(field), self.real(1))
            }
            7 if self.chance(3) => Statement::Seed(self.rng.random()),
            7 => Statement::Greatest(self.below(SCALARS)),
            _ => Statement::Sweep(self.sweep()),
        }
    }

    fn sweep(&mut self) -> Sweep {
        let parity = self.chance(2).then(|| self.integer(2));
        let mut written = [const { None }; FIELDS.len()];
        for _ in 0..=self.below(2) {
            // A store may cross only one boundary, even where a node has a single site.
            let shift = Vec::from_iter(self.chance(2).then(|| self.step(1)));
            written[self.below(FIELDS.len())] = Some(shift);
        }
        self.sweep = Some(Rules { written, is_half: parity.is_some(), locals: 0 });
        let mut body = Vec::new();
        for local in 0..self.below(SCALARS + 1) {
            body.push(Statement::Set(Scalar::Local(local), self.real(2)));
            self.rules().locals += 1;
        }
        body.extend(self.at_site(1..=3, 2));
        self.sweep = None;
        self.subroutines += 1;
        let mut fields = GLOBALS;
        fields[..3].shuffle(&mut self.rng);
        if self.slips() {
            fields[self.below(3)] = self.below(3);
        }
        let subroutine = self.chance(3).then(|| (format!("sweep{}", self.subroutines), fields));
        Sweep { parity, subroutine, body }
    }

    fn rules(&mut self) -> &mut Rules {
        self.sweep.as_mut().expect("a sweep is being made")
    }

    fn at_site(&mut self, length: RangeInclusive<u32>, depth: u32) -> Vec<Statement> {
        let (count, locals) = (self.rng.random_range(length), self.rules().locals);
        let statement = |_| match self.below(11) {
            0 | 1 if depth > 0 => Statement::Where {
                less: [self.real(1), self.real(0)],
                then: self.at_site(1..=2, depth - 1),
                otherwise: self.at_site(0..=1, depth - 1),
            },
            2 if locals > 0 => Statement::Set(Scalar::Local(self.below(locals)), self.real(1)),
            3..6 => {
                // Terms of one sign lose the most in a plain sum.
                let term = if self.chance(2) {
                    Expr::Call("abs", vec![self.real(1)])
                } else {
                    self.real(1)
                };
                Statement::Add { sum: self.below(SCALARS), form: self.below(SUM_FORMS.len()), term }
            }
            6 => Statement::Raise(self.real(1)),
            _ => {
                let written = self.rules().written.iter().cloned().enumerate();
                let written =
                    Vec::from_iter(written.filter_map(|(field, shift)| Some((field, shift?))));
                let (field, shift) = pick(&mut self.rng, &written);
                let shift = if self.slips() { vec![self.step(1)] } else { shift };
                Statement::Store(self.element(field, Site::Shifted(shift)), self.real(2))
            }
        };
        (0..count).map(statement).collect()
    }

    /// One that is at least 0, and below `modulus`.
    fn integer(&mut self, modulus: i32) -> Integer {
        let [factor, offset] = [(); 2].map(|()| self.rng.random_range(0..modulus));
        match self.has_mu && self.chance(2) {
            true => Integer::Varying { factor: factor.max(1), offset, modulus },
            false => Integer::Known(offset),
        }
    }

    fn step(&mut self, length: i32) -> Step {
        let axis = if self.has_mu && self.chance(3) {
            MU
        } else {
            self.integer(self.extents.len() as i32)
        };
        let length = if matches!(axis, Integer::Known(_)) { length } else { length.min(2) };
        Step { axis, is_forward: self.chance(2), distance: Integer::Known(length) }
    }

    /// One that can only be read. Its distance may reach round the lattice, and be known only at run time.
    fn long_step(&mut self) -> Step {
        let length = pick(&mut self.rng, &[1, 1, 1, 1, 2, 3]);
        let step = self.step(length);
        match self.integer(41) {
            distance @ Integer::Varying { .. } if self.chance(2) => Step { distance, ..step },
            _ => step,
        }
    }

    fn element(&mut self, field: usize, site: Site) -> Element {
        Element { field, site, component: self.integer(FIELDS[field].1 as i32) }
    }

    fn named(&mut self, field: usize) -> Element {
        let site = Site::Named(self.extents.iter().map(|&extent| self.integer(extent)).collect());
        self.element(field, site)
    }

    /// Whether a step always leads to a site of the other parity, even round the edge.
    fn changes_parity(&self, step: Step) -> bool {
        match step.axis {
            Integer::Known(axis) => self.extents[axis as usize] % 2 == 0,
            Integer::Varying { .. } => self.extents.iter().all(|extent| extent % 2 == 0),
        }
    }

    fn read(&mut self) -> Element {
        let field = self.below(FIELDS.len());
        let Some(rules) = &self.sweep else { return self.named(field) };
        let (written, is_half) = (rules.written[field].clone(), rules.is_half);
        let shift = match written.filter(|_| !self.slips()) {
            Some(mut shift) => {
                let step = self.step(1);
                let is_apart = shift.iter().chain([&step]).all(|&step| self.changes_parity(step));
                shift.extend((is_half && is_apart && !self.chance(3)).then_some(step));
                shift
            }
            None if self.chance(8) => return self.named(field),
            None => {
                (0..pick(&mut self.rng, &[0, 1, 1, 1, 2, 3])).map(|_| self.long_step()).collect()
            }
        };
        self.element(field, Site::Shifted(shift))
    }

    fn literal(&mut self) -> Expr {
        Expr::Literal(if self.chance(2) {
            pick(&mut self.rng, &[0.1, 0.5, 1.0, 2.0])
        } else {
            self.rng.random()
        })
    }

    /// A factor or a divisor is bounded, so that all values stay finite.
    fn real(&mut self, depth: u32) -> Expr {
        if depth == 0 || self.chance(6) {
            let locals = self.sweep.as_ref().map(|rules| rules.locals);
            return match (self.below(12), locals) {
                (0, _) => self.literal(),
                (1, _) => Expr::Scalar(Scalar::Uniform(self.below(SCALARS))),
                (2, Some(_)) => Expr::Coordinate(self.below(self.extents.len())),
                (3 | 4, _) => Expr::Random,
                (5 | 6, Some(locals @ 1..)) => Expr::Scalar(Scalar::Local(self.below(locals))),
                _ => Expr::Element(self.read()),
            };
        }
        let [a, b] = [(); 2].map(|()| self.real(depth - 1));
        let size = |x| Expr::Call("abs", vec![x]);
        match self.below(12) {
            0 => Expr::Call(pick(&mut self.rng, &["min", "max"]), vec![a, b]),
            1 => a.with('-', Expr::Call("floor", vec![b])),
            2 if !self.is_exact => a.with('/', size(b).with('+', Expr::Literal(1.0))),
            3 if !self.is_exact => Expr::Call("sqrt", vec![size(a)]),
            4 | 5 => a.with('*', Expr::Call("min", vec![size(b), Expr::Literal(1.5)])),
            6 | 7 => self.literal().with('*', a).with('+', b),
            _ => a.with(pick(&mut self.rng, &['+', '-']), b),
        }
    }
}
